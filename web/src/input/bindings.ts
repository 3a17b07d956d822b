import { controlOf, type Device } from "./device";
import { ACTIONS, type Action, DEFAULT_KEYS } from "./keyboard";
import {
  AXES,
  type Axis,
  type AxisBinding,
  defaultLayout,
  isLever,
  isLook,
  type Layout,
  leverBinding,
  MAX_DEAD_ZONE,
  PAD_ACTIONS,
  type PadAction,
  stickBinding,
} from "./layouts";

/**
 * The default bindings with the pilot's changes. A control has one use, so each `bind` returns the uses it displaced.
 */
export class Bindings {
  isSaved = true;
  private readonly saved = loadBindings();
  private readonly defaults = new WeakMap<Device, Layout>();

  constructor(private readonly changed: () => void) {}

  /** A default gives way to the pilot's own use of its key, which may be older than that default. */
  keysOf(action: Action): readonly string[] {
    const { keys } = this.saved;
    return keys[action] ?? DEFAULT_KEYS[action].filter((code) => !Object.values(keys).flat().includes(code));
  }

  actionOf(code: string): Action | undefined {
    return ACTIONS.find((action) => this.keysOf(action).includes(code));
  }

  layoutOf(device: Device): Layout {
    const layout = this.saved.layouts.get(device.id) ?? this.defaults.get(device) ?? defaultLayout(device);
    this.defaults.set(device, layout);
    return layout;
  }

  /** Puts a key in one of an action's slots. With no `code`, clears that slot. */
  bindKey(action: Action, slot: number, code?: string): Action[] {
    const displaced = ACTIONS.filter((other) => other !== action && code && this.keysOf(other).includes(code));
    for (const other of displaced) this.saved.keys[other] = this.keysOf(other).filter((key) => key !== code);
    this.saved.keys[action] = [...new Set(this.keysOf(action).toSpliced(slot, 1, ...(code ? [code] : [])))];
    this.save();
    return displaced;
  }

  bindButton(device: Device, action: PadAction, button?: string): { axes: Axis[]; actions: PadAction[] } {
    const layout = this.edit(device);
    delete layout.buttons[action];
    const axes = AXES.filter((axis) => button && !isLook(axis) && layout.axes[axis]?.control === controlOf(button));
    const actions = PAD_ACTIONS.filter((other) => button && layout.buttons[other] === button);
    if (button) layout.buttons[action] = button;
    return this.unbind(layout, axes, actions);
  }

  /** A look axis may share a control with a flight axis, since the free-look button tells them apart. */
  bindAxis(device: Device, axis: Axis, moved?: Pick<AxisBinding, "control" | "inverted">) {
    const layout = this.edit(device);
    if (!moved) return this.unbind(layout, [axis], []);
    const { control } = moved;
    layout.axes[axis] = { ...(layout.axes[axis] ?? (isLever(axis) ? leverBinding : stickBinding)(control)), ...moved };
    const rivals = AXES.filter((other) => other !== axis && isLook(other) === isLook(axis));
    return this.unbind(
      layout,
      rivals.filter((other) => layout.axes[other]?.control === control),
      PAD_ACTIONS.filter((action) => !isLook(axis) && controlOf(layout.buttons[action] ?? "") === control),
    );
  }

  tune(device: Device, axis: Axis, change: Partial<AxisBinding>): void {
    Object.assign(this.edit(device).axes[axis] ?? {}, change);
    this.save();
  }

  /** Restores a device's defaults, or the keyboard's if none is given. */
  reset(device?: Device): void {
    if (device) {
      this.saved.layouts.delete(device.id);
      this.defaults.delete(device);
    } else this.saved.keys = {};
    this.save();
  }

  private edit(device: Device): Layout {
    const layout = this.layoutOf(device);
    this.saved.layouts.set(device.id, layout);
    return layout;
  }

  private unbind(layout: Layout, axes: Axis[], actions: PadAction[]): { axes: Axis[]; actions: PadAction[] } {
    for (const axis of axes) delete layout.axes[axis];
    for (const action of actions) delete layout.buttons[action];
    this.save();
    return { axes, actions };
  }

  private save(): void {
    this.isSaved = saveBindings(this.saved);
    this.changed();
  }
}

const STORAGE_KEY = "hingeline.controls";
const STORAGE_VERSION = 1;

/** Only what the pilot has changed, so that the rest follows the defaults. */
interface SavedBindings {
  keys: Partial<Record<Action, string[]>>;
  layouts: Map<string, Layout>;
}

/** Invalid entries are dropped. */
function loadBindings(): SavedBindings {
  try {
    const saved = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "");
    if (saved.version === STORAGE_VERSION) {
      const layouts = Object.entries(fields(saved.layouts)).map(([id, layout]) => [id, validLayout(layout)] as const);
      return { keys: validEntries(saved.keys, ACTIONS, isCodes), layouts: new Map(layouts) };
    }
  } catch {
    // Storage is blocked, empty or corrupt.
  }
  return { keys: {}, layouts: new Map() };
}

/** Bindings that a newer Hingeline saved are neither read nor overwritten. */
export function hasNewerSavedBindings(): boolean {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "").version > STORAGE_VERSION;
  } catch {
    return false;
  }
}

/** Returns whether they were saved. */
function saveBindings({ keys, layouts }: SavedBindings): boolean {
  if (hasNewerSavedBindings()) return false;
  try {
    localStorage.setItem(
      STORAGE_KEY,
      JSON.stringify({ version: STORAGE_VERSION, keys, layouts: Object.fromEntries(layouts) }),
    );
    return true;
  } catch {
    return false;
  }
}

function validLayout(layout: unknown): Layout {
  const { axes, buttons } = fields(layout);
  return { axes: validEntries(axes, AXES, isAxisBinding), buttons: validEntries(buttons, PAD_ACTIONS, isControl) };
}

function validEntries<Name extends string, Value>(
  saved: unknown,
  names: Name[],
  isValid: (value: unknown) => value is Value,
) {
  const entries = names.map((name) => [name, fields(saved)[name]]).filter(([, value]) => isValid(value));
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
  const isUpTo = (number: unknown, max: number) => typeof number === "number" && number >= 0 && number <= max;
  return isControl(control) && typeof inverted === "boolean" && isUpTo(deadZone, MAX_DEAD_ZONE) && isUpTo(curve, 1);
}
