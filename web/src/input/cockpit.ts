import { MathUtils } from "three";
import type { AircraftInfo } from "../net/likeness";
import type { Controls, Gauges } from "../net/moment";
import { STICK_ACTIONS, STICK_AXES } from "./axes";
import type { Demands } from "./input";
import type { Action } from "./keyboard";
import { Levers } from "./levers";
import { LeverKey, lean, paces } from "./slew";

const THROTTLE_RATE = 0.5;
const TRIM_RATE = 0.15;
const FLAP_NOTCHES = 3;
/** The stretch of a throttle lever's travel that holds full power without reheat. */
const DETENT = { from: 0.82, to: 0.92 };

/** A lever that the pilot has moved while the autopilot holds it, and which way. */
export interface Override {
  lever: "throttle" | "trim";
  way: number;
}

/** Where the pilot's keys and devices have put the stick, pedals and levers. */
export class Cockpit {
  readonly controls: Controls;
  private parked: boolean;
  private mayReheat: boolean;
  private isThrottleHeld = false;
  private readonly moves = { throttle: 0, trim: 0 };
  private readonly keyed = { pitch: 0, roll: 0, yaw: 0 };
  private readonly throttleKey = new LeverKey();
  private readonly throttles = new Levers();
  private readonly brakes = new Levers();

  constructor(
    private readonly aircraft: AircraftInfo,
    found: Controls,
  ) {
    this.controls = { ...found, pitch: 0, roll: 0, yaw: 0 };
    this.parked = found.brake > 0;
    this.mayReheat = found.throttle > 1;
  }

  press(action: Action): void {
    const { controls, aircraft } = this;
    if (action === "throttleUp") this.mayReheat = controls.throttle >= 1;
    if (action === "gear" && aircraft.gear_retracts) controls.gear = 1 - Math.round(controls.gear);
    if (action === "airbrake" && aircraft.has_airbrake) controls.airbrake = 1 - Math.round(controls.airbrake);
    if ((action === "flapsDown" || action === "flapsUp") && aircraft.has_flaps) {
      const notch = Math.round(controls.flaps * FLAP_NOTCHES) + (action === "flapsDown" ? 1 : -1);
      controls.flaps = MathUtils.clamp(notch / FLAP_NOTCHES, 0, 1);
    }
  }

  hold({ held, stick, throttles, brakes }: Demands, gauges: Gauges, elapsedS: number): void {
    const { controls, keyed } = this;
    const way = (less: Action, more: Action) => (held.get(more) ?? 0) - (held.get(less) ?? 0);
    const pace = paces(this.aircraft, gauges);
    for (const axis of STICK_AXES) {
      const [less, more] = STICK_ACTIONS[axis];
      keyed[axis] = lean(axis, keyed[axis], way(less, more), pace[axis], elapsedS);
      controls[axis] = MathUtils.clamp(keyed[axis] + stick[axis], -1, 1);
    }
    const trimming = way("trimDown", "trimUp") * TRIM_RATE * pace.pitch;
    controls.trim = MathUtils.clamp(controls.trim + trimming * elapsedS, -1, 1);
    this.moves.trim = Math.sign(trimming);

    this.moveThrottle(way("throttleDown", "throttleUp"), throttles, elapsedS);
    const onceShut = controls.throttle === 0 ? (held.get("throttleDown") ?? 0) : 0;
    controls.brake = Math.max(Number(this.parked), onceShut, held.get("brake") ?? 0, this.brakes.follow(brakes) ?? 0);
  }

  /** Levers that the autopilot holds follow it. The stick stays the pilot's, since a firm push takes over. */
  follow(held: (keyof Controls)[], found: Controls): Override[] {
    for (const name of held) if (!(name in STICK_ACTIONS)) this.controls[name] = found[name];
    if (held.includes("brake")) this.parked = found.brake > 0;
    const wasHeld = this.isThrottleHeld;
    this.isThrottleHeld = held.includes("throttle");
    if (this.isThrottleHeld && !wasHeld) {
      this.throttles.release();
      this.moves.throttle = 0;
    }
    const levers = (["throttle", "trim"] as const).filter((lever) => held.includes(lever) && this.moves[lever]);
    return levers.map((lever) => ({ lever, way: this.moves[lever] }));
  }

  private moveThrottle(way: number, levers: Map<string, number>, elapsedS: number): void {
    const { controls, aircraft } = this;
    const before = controls.throttle;
    if (way) this.throttles.release();
    if (before < 1) this.mayReheat = false;
    const lever = this.throttles.follow(levers);
    const stop = Math.min(this.mayReheat || before > 1 ? Number.POSITIVE_INFINITY : 1, aircraft.max_throttle);
    const keyed = MathUtils.clamp(before + THROTTLE_RATE * this.throttleKey.hold(way, elapsedS), 0, stop);
    controls.throttle = lever === undefined ? keyed : throttleAt(lever, aircraft.max_throttle);
    this.moves.throttle = Math.sign(way || controls.throttle - before);
    if (way > 0 || controls.throttle > before) this.parked = false;
  }
}

function throttleAt(lever: number, maxThrottle: number): number {
  if (maxThrottle <= 1) return lever * maxThrottle;
  const reheat = Math.max(MathUtils.inverseLerp(DETENT.to, 1, lever), 0);
  return Math.min(lever / DETENT.from, 1) + reheat * (maxThrottle - 1);
}
