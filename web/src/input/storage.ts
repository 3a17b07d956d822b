import { AXES, type AxisBinding, WIDEST_DEAD_ZONE } from "./axes";
import { ACTIONS, type Action } from "./keyboard";
import { type Layout, PAD_ACTIONS } from "./layouts";

const NAME = "hingeline.controls";
const VERSION = 1;

/** Only what the pilot has changed, so that the rest follows the defaults. */
export interface Choices {
  keys: Partial<Record<Action, string[]>>;
  layouts: Map<string, Layout>;
}

/** Whatever cannot be understood is left out. */
export function loadChoices(): Choices {
  try {
    const saved = JSON.parse(localStorage.getItem(NAME) ?? "");
    if (saved.version === VERSION) {
      const layouts = Object.entries(fields(saved.layouts)).map(([id, layout]) => [id, soundLayout(layout)] as const);
      return { keys: pick(saved.keys, ACTIONS, isCodes), layouts: new Map(layouts) };
    }
  } catch {
    // Storage is blocked, empty or spoilt.
  }
  return { keys: {}, layouts: new Map() };
}

/** Whether a newer Hingeline has saved its choices here. They are neither read nor overwritten. */
export function holdsNewerChoices(): boolean {
  try {
    return JSON.parse(localStorage.getItem(NAME) ?? "").version > VERSION;
  } catch {
    return false;
  }
}

/** Says whether they were saved. */
export function saveChoices({ keys, layouts }: Choices): boolean {
  if (holdsNewerChoices()) return false;
  try {
    localStorage.setItem(NAME, JSON.stringify({ version: VERSION, keys, layouts: Object.fromEntries(layouts) }));
    return true;
  } catch {
    return false;
  }
}

function soundLayout(layout: unknown): Layout {
  const { axes, buttons } = fields(layout);
  return { axes: pick(axes, AXES, isAxisBinding), buttons: pick(buttons, PAD_ACTIONS, isControl) };
}

function pick<Name extends string, Value>(saved: unknown, names: Name[], isSound: (value: unknown) => value is Value) {
  const entries = names.map((name) => [name, fields(saved)[name]]).filter(([, value]) => isSound(value));
  return Object.fromEntries(entries) as Partial<Record<Name, Value>>;
}

function fields(value: unknown): Record<string, unknown> {
  return typeof value === "object" ? { ...value } : {};
}

function isCodes(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((code) => typeof code === "string" && /^\w{1,24}$/.test(code));
}

function isControl(value: unknown): value is string {
  return typeof value === "string" && /^[abxy]\d{1,3}[+-]?$/.test(value);
}

function isAxisBinding(value: unknown): value is AxisBinding {
  const { control, inverted, deadZone, curve } = fields(value);
  const isUpTo = (number: unknown, most: number) => typeof number === "number" && number >= 0 && number <= most;
  return isControl(control) && typeof inverted === "boolean" && isUpTo(deadZone, WIDEST_DEAD_ZONE) && isUpTo(curve, 1);
}
