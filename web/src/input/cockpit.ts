import { MathUtils } from "three";
import type { AircraftInfo } from "../net/likeness";
import type { Controls } from "../net/moment";
import type { Action } from "./keyboard";

// Full scales a second. A key is all or nothing, so the stick leans in slowly: a tap is a nudge.
const LEAN_RATE = { pitch: 0.45, roll: 0.8, yaw: 1 };
const CENTRING_RATE = 2;
const THROTTLE_RATE = 0.5;
const TRIM_RATE = 0.15;
const FLAP_NOTCHES = 3;

/** Where the pilot's keys have put the stick, pedals and levers. */
export class Cockpit {
  readonly controls: Controls;
  private parked: boolean;

  constructor(
    private readonly aircraft: AircraftInfo,
    found: Controls,
  ) {
    this.controls = { ...found, pitch: 0, roll: 0, yaw: 0 };
    this.parked = found.brake > 0;
  }

  press(action: Action): void {
    const { controls, aircraft } = this;
    if (action === "gear" && aircraft.gear_retracts) controls.gear = 1 - Math.round(controls.gear);
    if (action === "airbrake" && aircraft.has_airbrake) controls.airbrake = 1 - Math.round(controls.airbrake);
    if ((action === "flapsDown" || action === "flapsUp") && aircraft.has_flaps) {
      const notch = Math.round(controls.flaps * FLAP_NOTCHES) + (action === "flapsDown" ? 1 : -1);
      controls.flaps = MathUtils.clamp(notch / FLAP_NOTCHES, 0, 1);
    }
  }

  hold(held: Set<Action>, elapsedS: number): void {
    const { controls } = this;
    const way = (less: Action, more: Action) => Number(held.has(more)) - Number(held.has(less));
    controls.pitch = lean(controls.pitch, way("noseDown", "noseUp"), LEAN_RATE.pitch, elapsedS);
    controls.roll = lean(controls.roll, way("rollLeft", "rollRight"), LEAN_RATE.roll, elapsedS);
    controls.yaw = lean(controls.yaw, way("yawLeft", "yawRight"), LEAN_RATE.yaw, elapsedS);
    controls.trim = MathUtils.clamp(controls.trim + way("trimDown", "trimUp") * TRIM_RATE * elapsedS, -1, 1);

    const throttle = controls.throttle + way("throttleDown", "throttleUp") * THROTTLE_RATE * elapsedS;
    controls.throttle = MathUtils.clamp(throttle, 0, this.aircraft.max_throttle);
    if (held.has("throttleUp")) this.parked = false;
    controls.brake = Number(this.parked || (controls.throttle === 0 && held.has("throttleDown")));
  }
}

function lean(value: number, way: number, rate: number, elapsedS: number): number {
  const centring = value * way <= 0 && value !== 0;
  const [target, reach] = centring ? [0, CENTRING_RATE * elapsedS] : [way, rate * elapsedS];
  return value + MathUtils.clamp(target - value, -reach, reach);
}
