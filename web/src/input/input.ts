import { MathUtils } from "three";
import type { Session } from "../net/session";
import { Emitter } from "../page/events";
import { Bindings } from "./bindings";
import { Gamepads } from "./gamepads";
import { type Action, isDialogOpen, Keyboard } from "./keyboard";
import { KeyNames } from "./labels";
import { type Axis, PAD_ACTIONS, type PadAction } from "./layouts";
import type { InputState, LeverOverride } from "./pilot-controls";

const REPLAY_BAR_KEYS = /^(Space|Arrow)/;

/** The pilot's devices. Each press of an action is an event. */
export class Input extends Emitter<Record<Action, undefined> & { rebound: undefined; override: LeverOverride }> {
  readonly bindings = new Bindings(() => this.emit("rebound", undefined));
  readonly gamepads = new Gamepads(this.bindings);
  readonly keyNames = new KeyNames(() => this.emit("rebound", undefined));
  /** Whether a gamepad or joystick was used more recently than the flight keys. A change emits `rebound`. */
  usesGamepads = false;
  private readonly keyboard: Keyboard;

  constructor(session: Session) {
    super();
    this.keyboard = new Keyboard(
      (code) =>
        session.welcome?.mode !== "fly" && REPLAY_BAR_KEYS.test(code) ? undefined : this.bindings.actionOf(code),
      (action) => {
        if (/^(nose|roll)/.test(action)) this.setUsesGamepads(false);
        this.emit(action, undefined);
      },
    );
    this.gamepads.on("pressed", (action) => {
      // The button that opens the menu must close it too.
      const isHeard = action === "menu" ? !document.querySelector("#settings[open]") : !isDialogOpen();
      if (isHeard && action !== "brake" && action !== "freeLook") this.emit(action, undefined);
    });
    this.gamepads.on("used", () => this.setUsesGamepads(true));
    this.gamepads.on("plugged", () => this.devicesChanged());
    this.gamepads.on("unplugged", () => this.devicesChanged());
  }

  /** A key that was tapped since the last call counts as held. */
  poll(): InputState {
    this.gamepads.read();
    const held = new Map<PadAction, number>();
    for (const action of isDialogOpen() ? [] : PAD_ACTIONS) held.set(action, this.gamepads.pressure(action));
    for (const action of this.keyboard.poll()) held.set(action, 1);
    const stick = { pitch: this.sum("pitch"), roll: this.sum("roll"), yaw: this.sum("yaw") };
    const brakes = {
      brake: this.values("brake"),
      brakeLeft: this.values("brakeLeft"),
      brakeRight: this.values("brakeRight"),
    };
    return { held, stick, throttles: this.values("throttle"), brakes };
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
    this.usesGamepads = this.gamepads.devices.length > 0;
    this.emit("rebound", undefined);
  }

  private setUsesGamepads(areUsed: boolean): void {
    if (areUsed === this.usesGamepads) return;
    this.usesGamepads = areUsed;
    this.emit("rebound", undefined);
  }
}
