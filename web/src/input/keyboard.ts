/** By physical position (`KeyboardEvent.code`), so any keyboard layout works. The help shows the first of each. */
export const DEFAULT_KEYS = {
  noseDown: ["KeyW", "ArrowUp"],
  noseUp: ["KeyS", "ArrowDown"],
  rollLeft: ["KeyA", "ArrowLeft"],
  rollRight: ["KeyD", "ArrowRight"],
  yawLeft: ["KeyQ"],
  yawRight: ["KeyE"],
  throttleUp: ["Space"],
  throttleDown: ["KeyV"],
  flapsUp: ["KeyR"],
  flapsDown: ["KeyF"],
  trimDown: ["KeyZ"],
  trimUp: ["KeyX"],
  gear: ["KeyG"],
  airbrake: ["KeyB"],
  brakeLeft: ["Comma"],
  brakeRight: ["Period"],
  restart: ["Backspace"],
  help: ["KeyH"],
  pause: ["KeyP"],
  menu: ["Escape"],
  settings: ["KeyK"],
  camera: ["KeyC"],
  lookAhead: ["KeyL"],
  nextPilot: ["KeyN"],
  mute: ["KeyM"],
  units: ["KeyU"],
  holdAltitude: ["Digit1"],
  holdHeading: ["Digit2"],
  holdAirspeed: ["Digit3"],
  autoland: ["Digit4"],
  debug: ["F6"],
} as const satisfies Record<string, readonly string[]>;

export type Action = keyof typeof DEFAULT_KEYS;

export const ACTIONS = Object.keys(DEFAULT_KEYS) as Action[];

/** A dialog that has closed may keep the focus for a while. */
const FIELDS = ":is(textarea, select, [contenteditable], input):not([type=range], [type=checkbox], dialog *)";

export function isDialogOpen(): boolean {
  return document.querySelector("dialog[open]") !== null;
}

export class Keyboard {
  private readonly down = new Map<string, Action>();
  private readonly tapped = new Set<Action>();

  constructor(actionOf: (code: string) => Action | undefined, pressed: (action: Action) => void) {
    let wasInDialog = false; // noted first, since the key may close the dialog on its way here
    const noteDialog = () => {
      wasInDialog = isDialogOpen();
    };
    addEventListener("keydown", noteDialog, { capture: true });
    addEventListener("keydown", (event) => {
      // The browser keeps its shortcuts, and on macOS no key comes up while Command is down.
      const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
      const isTyped = event.target instanceof Element && event.target.closest(FIELDS);
      if (isShortcut || isTyped || wasInDialog) return this.release();
      const action = actionOf(event.code);
      if (!action) return;
      event.preventDefault();
      this.down.set(event.code, action);
      if (event.repeat) return;
      this.tapped.add(action);
      pressed(action);
    });
    addEventListener("keyup", (event) => this.down.delete(event.code), { capture: true });
    for (const name of ["blur", "contextmenu"]) addEventListener(name, () => this.release());
    document.addEventListener("visibilitychange", () => this.release());
  }

  /** What is held now, or was tapped since the last call. */
  poll(): Action[] {
    if (isDialogOpen()) this.release();
    const actions = [...this.down.values(), ...this.tapped];
    this.tapped.clear();
    return actions;
  }

  private release(): void {
    this.down.clear();
    this.tapped.clear();
  }
}
