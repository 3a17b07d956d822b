/** By physical key, so the layout is the same on every keyboard. The first code of each is the one shown in the help. */
export const BINDINGS = {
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

export type Action = keyof typeof BINDINGS;

const ACTIONS = new Map<string, Action>(
  Object.entries(BINDINGS).flatMap(([action, codes]) => codes.map((code) => [code, action as Action])),
);

export class Keyboard {
  private readonly down = new Set<string>();
  private readonly struck = new Set<string>();

  constructor(pressed: (action: Action) => void) {
    addEventListener("keydown", (event) => {
      // The browser keeps its shortcuts, and on macOS no key comes up while Command is down.
      if (event.ctrlKey || event.metaKey || event.altKey) return this.release();
      const action = ACTIONS.get(event.code);
      if (!action) return;
      event.preventDefault();
      this.down.add(event.code);
      this.struck.add(event.code);
      if (!event.repeat) pressed(action);
    });
    addEventListener("keyup", (event) => this.down.delete(event.code));
    for (const name of ["blur", "contextmenu"]) addEventListener(name, () => this.release());
  }

  /** What is held now, or was tapped since the last call. */
  poll(): Set<Action> {
    const codes = [...this.down, ...this.struck];
    this.struck.clear();
    return new Set(codes.flatMap((code) => ACTIONS.get(code) ?? []));
  }

  private release(): void {
    this.down.clear();
    this.struck.clear();
  }
}
