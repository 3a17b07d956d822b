import type { Device } from "./device";

type LayoutAware = Navigator & { keyboard?: { getLayoutMap(): Promise<Map<string, string>> } };

const KEYS: Record<string, string> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  ShiftLeft: "Left Shift",
  ShiftRight: "Right Shift",
};
const BUTTONS = "A,B,X,Y,LB,RB,LT,RT,Back,Start,L3,R3,D-pad ↑,D-pad ↓,D-pad ←,D-pad →,Home".split(",");
const SONY_BUTTONS = "✕,○,□,△,L1,R1,L2,R2,Share,Options".split(",");

/** Key labels in the user's layout. Where the browser has no layout API, each letter is learnt on its first press. */
export class KeyNames {
  private printed = new Map<string, string>();

  constructor(changed: () => void) {
    (navigator as LayoutAware).keyboard?.getLayoutMap().then(
      (layout) => {
        this.printed = new Map([...layout, ...this.printed]);
        changed();
      },
      () => {},
    );
    const learn = ({ code, key, altKey }: KeyboardEvent) => {
      if (altKey || !/^\p{L}$/u.test(key) || this.of(code) === key.toUpperCase()) return;
      this.printed.set(code, key);
      changed();
    };
    addEventListener("keydown", learn, { capture: true });
  }

  of(code: string): string {
    // The top row bears its digits even where they need Shift.
    const printed = code.startsWith("Digit") ? "" : this.printed.get(code)?.trim().toUpperCase();
    return printed || KEYS[code] || code.replace(/^(Key|Digit)/, "").replace(/(?<=[a-z])(?=[A-Z\d])/g, " ");
  }
}

/**
 * The label of a control such as `a1`, or of one direction of it, such as `a1-`. Numbered from 1, as on the devices.
 */
export function controlName({ id, isStandard }: Device, control: string): string {
  const index = Number.parseInt(control.slice(1), 10);
  if (control.startsWith("b")) {
    const sony = /054c|dualsense|dualshock/i.test(id) ? SONY_BUTTONS[index] : undefined;
    return (isStandard && (sony ?? BUTTONS[index])) || `Button ${index + 1}`;
  }
  const direction = control.endsWith("-") ? 1 : control.endsWith("+") ? 2 : 0;
  const arrow = (isUpright: boolean) => (isUpright ? "↕↑↓" : "↔←→")[direction];
  if (!control.startsWith("a")) return `Hat ${arrow(control.startsWith("y"))}`;
  if (isStandard && index < 4) return `${index < 2 ? "Left" : "Right"} stick ${arrow(index % 2 === 1)}`;
  return `Axis ${index + 1}${["", " −", " +"][direction]}`;
}
