import { MathUtils } from "three";
import type { Session } from "../net/session";
import { Emitter } from "../page/events";
import { Bindings } from "./bindings";
import { Gamepads } from "./gamepads";
import { type Action, isDialogOpen, Keyboard } from "./keyboard";
import { KeyNames } from "./labels";
import { type Axis, PAD_ACTIONS, type PadAction, STICK_AXES } from "./layouts";
import type { InputState, LeverOverride } from "./pilot-controls";

type InputKind = "keys" | "gamepad" | "touch";

const REPLAY_BAR_KEYS = /^(Space|Arrow)/;

/** What the fingers on the touch controls ask for. */
export class TouchState {
  readonly stick = { pitch: 0, roll: 0, yaw: 0 };
  readonly held = new Set<PadAction>();
  throttle: number | undefined;
  /** While it is not, `throttle` is read once more, so that a tap counts. */
  isOnThrottle = false;
}

/** The pilot's devices. Each press of an action is an event. */
export class Input extends Emitter<Record<Action, undefined> & { rebound: undefined; override: LeverOverride }> {
  readonly bindings = new Bindings(() => this.emit("rebound", undefined));
  readonly gamepads = new Gamepads(this.bindings);
  readonly keyNames = new KeyNames(() => this.emit("rebound", undefined));
  readonly touch = new TouchState();
  /** What was used last. A change emits `rebound`. */
  lastUsed: InputKind = "keys";
  private readonly keyboard: Keyboard;

  constructor(session: Session) {
    super();
    this.keyboard = new Keyboard(
      (code) =>
        session.welcome?.mode !== "fly" && REPLAY_BAR_KEYS.test(code) ? undefined : this.bindings.actionOf(code),
      (action) => {
        if (/^(nose|roll)/.test(action)) this.use("keys");
        this.emit(action, undefined);
      },
    );
    this.gamepads.on("pressed", (action) => {
      // The button that opens the menu must close it too.
      const isHeard = action === "menu" ? !document.querySelector("#settings[open]") : !isDialogOpen();
      if (isHeard && action !== "brake" && action !== "freeLook") this.emit(action, undefined);
    });
    this.gamepads.on("used", () => this.use("gamepad"));
    this.gamepads.on("plugged", () => this.devicesChanged());
    this.gamepads.on("unplugged", () => this.devicesChanged());
  }

  /** A key that was tapped since the last call counts as held. */
  poll(): InputState {
    this.gamepads.read();
    const held = new Map<PadAction, number>();
    for (const action of isDialogOpen() ? [] : PAD_ACTIONS) held.set(action, this.gamepads.pressure(action));
    const { touch } = this;
    for (const action of [...this.keyboard.poll(), ...touch.held]) held.set(action, 1);
    const stick = { ...touch.stick };
    for (const axis of STICK_AXES) stick[axis] += this.sum(axis);
    const touchedThrottle = touch.throttle;
    if (!touch.isOnThrottle) touch.throttle = undefined;
    const brakes = {
      brake: this.values("brake"),
      brakeLeft: this.values("brakeLeft"),
      brakeRight: this.values("brakeRight"),
    };
    return { held, stick, throttles: this.values("throttle"), touchedThrottle, brakes };
  }

  use(kind: InputKind): void {
    if (kind === this.lastUsed) return;
    this.lastUsed = kind;
    this.emit("rebound", undefined);
  }

  /** What is printed on an action's key. It may change with `rebound`. */
  keyName(action: Action): string {
    const [code] = this.bindings.keysOf(action);
    return code ? this.keyNames.of(code) : "no key";
  }

  /** The gamepad's free-look rates, right and up, each from -1 to 1. */
  look(): { right: number; up: number } {
    if (!this.gamepads.pressure("freeLook")) return { right: 0, up: 0 };
    return { right: this.sum("lookRight"), up: this.sum("lookUp") };
  }

  private values(axis: Axis): Map<string, number> {
    return isDialogOpen() ? new Map() : this.gamepads.values(axis);
  }

  private sum(axis: Axis): number {
    const total = [...this.values(axis).values()].reduce((sum, value) => sum + value, 0);
    return MathUtils.clamp(total, -1, 1);
  }

  private devicesChanged(): void {
    this.lastUsed = this.gamepads.devices.length > 0 ? "gamepad" : "keys";
    this.emit("rebound", undefined);
  }
}
