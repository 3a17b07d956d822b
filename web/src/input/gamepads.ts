import { Emitter } from "../page/events";
import type { Bindings } from "./bindings";
import { connectedPads, controlOf, Device } from "./device";
import {
  type Axis,
  axisResponse,
  isLever,
  isLook,
  LOOK_AXES,
  PAD_ACTIONS,
  type PadAction,
  STICK_AXES,
} from "./layouts";

const READ_EVERY_MS = 16;
const [PRESSED, RELEASED] = [0.5, 0.3];
const MIN_PRESSURE = 0.1;

interface Events {
  plugged: Device;
  unplugged: Device;
  pressed: PadAction;
  /** A button was pressed, or a stick moved. */
  used: Device;
  /** Every device has fresh readings. */
  read: undefined;
}

interface Plugged {
  device: Device;
  down: Set<PadAction>;
  /** The controls in use for free look, or not yet centred since. */
  looking: Set<string>;
}

/** Polls all devices on a timer, since browsers have no button events. It runs while the flight is paused too. */
export class Gamepads extends Emitter<Events> {
  private readonly plugged = new Map<string, Plugged>();

  constructor(private readonly bindings: Bindings) {
    super();
    setInterval(() => this.read(), READ_EVERY_MS);
  }

  get devices(): Device[] {
    return [...this.plugged.values()].map(({ device }) => device);
  }

  read(): void {
    const pads = connectedPads();
    for (const [id, { device }] of this.plugged) {
      if (pads.has(id)) continue;
      this.plugged.delete(id);
      this.emit("unplugged", device);
    }
    for (const [id, pad] of pads) {
      const known = this.plugged.get(id);
      const each: Plugged = known ?? { device: new Device(id, pad), down: new Set(), looking: new Set() };
      this.plugged.set(id, each);
      each.device.read(pad);
      this.updateLookControls(each);
      const presses = this.updatePresses(each);
      // A browser shows a device once a button is pressed, and that press means nothing more.
      if (!known) this.emit("plugged", each.device);
      else for (const action of presses) this.emit("pressed", action);
      const isSteering = STICK_AXES.some((axis) => Math.abs(this.valueOf(each, axis) ?? 0) > MIN_PRESSURE);
      if (presses.length || isSteering) this.emit("used", each.device);
    }
    this.emit("read", undefined);
  }

  /** How hard an action is pressed, on whichever device presses it hardest. */
  pressure(action: PadAction): number {
    const hardest = Math.max(0, ...[...this.plugged.values()].map((each) => this.pressureOn(each, action)));
    return hardest < MIN_PRESSURE ? 0 : hardest;
  }

  /** Each device's value for an axis, by its id. */
  values(axis: Axis): Map<string, number> {
    const values = [...this.plugged].map(([id, each]) => [id, this.valueOf(each, axis)] as const);
    return new Map(values.flatMap(([id, value]) => (value === undefined ? [] : [[id, value]])));
  }

  private valueOf({ device, looking }: Plugged, axis: Axis): number | undefined {
    const binding = this.bindings.layoutOf(device).axes[axis];
    const position = binding && device.position(binding.control);
    if (!binding || position === undefined) return undefined;
    const isTrusted = isLever(axis) ? device.hasReported(binding.control) : device.hasCentred(binding.control);
    return isTrusted && looking.has(binding.control) === isLook(axis)
      ? axisResponse(axis, binding, position)
      : undefined;
  }

  private pressureOn({ device, looking }: Plugged, action: PadAction): number {
    const button = this.bindings.layoutOf(device).buttons[action];
    return button && !looking.has(controlOf(button)) ? device.pressure(button) : 0;
  }

  private updateLookControls({ device, looking }: Plugged): void {
    const { axes } = this.bindings.layoutOf(device);
    const wasLooking = new Set(looking);
    looking.clear();
    for (const axis of LOOK_AXES) {
      const binding = axes[axis];
      if (!binding) continue;
      const isPushed = axisResponse(axis, binding, device.position(binding.control) ?? 0) !== 0;
      if (this.pressure("freeLook") || (isPushed && wasLooking.has(binding.control))) looking.add(binding.control);
    }
  }

  private updatePresses(each: Plugged): PadAction[] {
    const before = each.down;
    const isDown = (action: PadAction) => this.pressureOn(each, action) > (before.has(action) ? RELEASED : PRESSED);
    each.down = new Set(PAD_ACTIONS.filter(isDown));
    return [...each.down].filter((action) => !before.has(action));
  }
}
