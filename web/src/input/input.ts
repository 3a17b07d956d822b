import { MathUtils } from "three";
import type { Stage } from "../net/stage";
import { Emitter } from "../page/events";
import { toast } from "../page/tools";
import type { Axis, StickAxis } from "./axes";
import { Bindings } from "./bindings";
import type { Override } from "./cockpit";
import type { Device } from "./device";
import { Gamepads } from "./gamepads";
import { type Action, isDialogOpen, Keyboard } from "./keyboard";
import { PAD_ACTIONS, type PadAction } from "./layouts";
import { KeyNames } from "./names";

const REPLAY_BAR_KEYS = /^(Space|Arrow)/;

/** What the pilot's hands and feet are doing. */
export interface Demands {
  /** How hard each key or button is pressed, up to 1. */
  held: Map<PadAction, number>;
  stick: Record<StickAxis, number>;
  /** Where each device's lever stands, from 0 to 1, by the device's id. */
  throttles: Map<string, number>;
  brakes: Map<string, number>;
}

/** The pilot's devices. Each press of an action is an event. */
export class Input extends Emitter<Record<Action, undefined> & { rebound: undefined; override: Override }> {
  readonly bindings = new Bindings(() => this.emit("rebound", undefined));
  readonly gamepads = new Gamepads(this.bindings);
  readonly keyNames = new KeyNames(() => this.emit("rebound", undefined));
  /** Whether a gamepad or joystick has been handled since the keyboard last flew. It changes with `rebound`. */
  usesDevices = false;
  private readonly keyboard: Keyboard;

  constructor(stage: Stage) {
    super();
    this.keyboard = new Keyboard(
      (code) =>
        stage.welcome?.mode !== "fly" && REPLAY_BAR_KEYS.test(code) ? undefined : this.bindings.actionOf(code),
      (action) => {
        if (/^(nose|roll)/.test(action)) this.noteDevices(false);
        this.emit(action, undefined);
      },
    );
    this.gamepads.on("pressed", (action) => {
      // The button that opens the menu must close it too.
      const isHeard = action === "menu" ? !document.querySelector("#settings[open]") : !isDialogOpen();
      if (isHeard && action !== "brake" && action !== "freeLook") this.emit(action, undefined);
    });
    this.gamepads.on("used", () => this.noteDevices(true));
    this.gamepads.on("plugged", (device) => this.announce(device, "connected"));
    this.gamepads.on("unplugged", (device) => this.announce(device, "disconnected"));
  }

  /** A key that was tapped since the last call counts as held. */
  poll(): Demands {
    this.gamepads.read();
    const held = new Map<PadAction, number>();
    for (const action of isDialogOpen() ? [] : PAD_ACTIONS) held.set(action, this.gamepads.pressure(action));
    for (const action of this.keyboard.poll()) held.set(action, 1);
    const stick = { pitch: this.sum("pitch"), roll: this.sum("roll"), yaw: this.sum("yaw") };
    return { held, stick, throttles: this.values("throttle"), brakes: this.values("brake") };
  }

  /** What is printed on an action's key. It may change with `rebound`. */
  keyName(action: Action): string {
    const [code] = this.bindings.keysOf(action);
    return code ? this.keyNames.of(code) : "no key";
  }

  /** How hard a gamepad asks to look right and up, each from -1 to 1. */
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

  private announce(device: Device, news: string): void {
    toast(`${device.name} ${news}`);
    this.usesDevices = this.gamepads.devices.length > 0;
    this.emit("rebound", undefined);
  }

  private noteDevices(areUsed: boolean): void {
    if (areUsed === this.usesDevices) return;
    this.usesDevices = areUsed;
    this.emit("rebound", undefined);
  }
}
