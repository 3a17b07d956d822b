import { MathUtils } from "three";
import type { AircraftInfo, ControlSample, InstrumentSample } from "../protocol.generated";
import type { Action } from "./keyboard";
import { type PadAction, STICK_ACTIONS, STICK_AXES, type StickAxis } from "./layouts";

/** Full scales a second, for a held key. */
const THROTTLE_RATE = 0.5;
const TRIM_RATE = 0.15;
const FLAP_NOTCHES = 3;
/** The range of a throttle lever's travel that gives full dry thrust, before the afterburner. */
const DETENT = { from: 0.82, to: 0.92 };

type Brake = "brake" | "brakeLeft" | "brakeRight";

/** The state of all keys, buttons and axes, by their function. */
export interface InputState {
  /** How hard each key or button is pressed, up to 1. */
  held: Map<PadAction, number>;
  stick: Record<StickAxis, number>;
  /** Each device's lever position, from 0 to 1, by the device's id. */
  throttles: Map<string, number>;
  /** The lever on the screen, from 0 to 1, while a finger is on it. */
  touchedThrottle?: number;
  brakes: Record<Brake, Map<string, number>>;
}

/** A lever that the pilot has moved while the autopilot holds it. `direction` is -1 or 1. */
export interface LeverOverride {
  lever: "throttle" | "trim";
  direction: number;
}

/** Turns keys, buttons and axes into the positions of the stick, pedals and levers. */
export class PilotControls {
  readonly controls: ControlSample;
  private isParkingBrakeOn: boolean;
  /** The throttle key stops at full dry thrust, and lights the afterburner only on a second press. */
  private mayReheat: boolean;
  private isThrottleHeld = false;
  private readonly leverMotion = { throttle: 0, trim: 0 };
  private readonly keyed = { pitch: 0, roll: 0, yaw: 0 };
  private readonly throttleKey = new LeverKey();
  private readonly throttles = new LeverSelector();
  private readonly brakes = {
    brake: new LeverSelector(),
    brakeLeft: new LeverSelector(),
    brakeRight: new LeverSelector(),
  };

  constructor(
    private readonly aircraft: AircraftInfo,
    reported: ControlSample,
  ) {
    this.controls = { ...reported, pitch: 0, roll: 0, yaw: 0 };
    this.isParkingBrakeOn = reported.brake > 0;
    this.mayReheat = reported.throttle > 1;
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

  update(state: InputState, instruments: InstrumentSample, elapsedS: number): void {
    const { held, stick, brakes } = state;
    const { controls, keyed } = this;
    const direction = (less: Action, more: Action) => (held.get(more) ?? 0) - (held.get(less) ?? 0);
    const rateScale = keyRateScales(this.aircraft, instruments);
    for (const axis of STICK_AXES) {
      const [less, more] = STICK_ACTIONS[axis];
      keyed[axis] = slewStick(axis, keyed[axis], direction(less, more), rateScale[axis], elapsedS);
      controls[axis] = MathUtils.clamp(keyed[axis] + stick[axis], -1, 1);
    }
    const trimming = direction("trimDown", "trimUp") * TRIM_RATE * rateScale.pitch;
    controls.trim = MathUtils.clamp(controls.trim + trimming * elapsedS, -1, 1);
    this.leverMotion.trim = Math.sign(trimming);

    this.moveThrottle(direction("throttleDown", "throttleUp"), state, elapsedS);
    const idleBrake = controls.throttle === 0 ? (held.get("throttleDown") ?? 0) : 0;
    const pressure = (brake: Brake) => Math.max(held.get(brake) ?? 0, this.brakes[brake].select(brakes[brake]) ?? 0);
    controls.brake = Math.max(Number(this.isParkingBrakeOn), idleBrake, pressure("brake"));
    controls.brake_left = pressure("brakeLeft");
    controls.brake_right = pressure("brakeRight");
  }

  /**
   * Levers that the autopilot holds follow it; returns those that the pilot is moving. The stick does not follow, since
   * a firm push on it disengages the autopilot.
   */
  followAutopilot(held: string[], reported: ControlSample): LeverOverride[] {
    for (const name of held as (keyof ControlSample)[])
      if (!(name in STICK_ACTIONS)) this.controls[name] = reported[name];
    if (held.includes("brake")) this.isParkingBrakeOn = reported.brake > 0;
    const wasHeld = this.isThrottleHeld;
    this.isThrottleHeld = held.includes("throttle");
    if (this.isThrottleHeld && !wasHeld) {
      this.throttles.release();
      this.leverMotion.throttle = 0;
    }
    const levers = (["throttle", "trim"] as const).filter((lever) => held.includes(lever) && this.leverMotion[lever]);
    return levers.map((lever) => ({ lever, direction: this.leverMotion[lever] }));
  }

  private moveThrottle(direction: number, { throttles, touchedThrottle }: InputState, elapsedS: number): void {
    const { controls, aircraft } = this;
    const before = controls.throttle;
    if (direction || touchedThrottle !== undefined) this.throttles.release();
    if (before < 1) this.mayReheat = false;
    const lever = touchedThrottle ?? this.throttles.select(throttles);
    const stop = Math.min(this.mayReheat || before > 1 ? Number.POSITIVE_INFINITY : 1, aircraft.max_throttle);
    const keyed = MathUtils.clamp(before + THROTTLE_RATE * this.throttleKey.update(direction, elapsedS), 0, stop);
    controls.throttle = lever === undefined ? keyed : throttleAt(lever, aircraft.max_throttle);
    this.leverMotion.throttle = Math.sign(direction || controls.throttle - before);
    if (direction > 0 || controls.throttle > before) this.isParkingBrakeOn = false;
  }
}

function throttleAt(lever: number, maxThrottle: number): number {
  if (maxThrottle <= 1) return lever * maxThrottle;
  const reheat = Math.max(MathUtils.inverseLerp(DETENT.to, 1, lever), 0);
  return Math.min(lever / DETENT.from, 1) + reheat * (maxThrottle - 1);
}

/** The inverse of `throttleAt`. */
export function leverAt(throttle: number, maxThrottle: number): number {
  if (maxThrottle <= 1) return throttle / maxThrottle;
  return throttle <= 1 ? throttle * DETENT.from : MathUtils.mapLinear(throttle, 1, maxThrottle, DETENT.to, 1);
}

const MIN_LEVER_MOVE = 0.03;

/** Chooses among several devices' levers for one control: the one that moved last, until it is released. */
class LeverSelector {
  private readonly lastPositions = new Map<string, number>();
  private active: string | undefined;

  /** Takes each device's lever position, and returns the active one's, if any. */
  select(positions: Map<string, number>): number | undefined {
    for (const id of this.lastPositions.keys()) if (!positions.has(id)) this.lastPositions.delete(id);
    if (this.active && !positions.has(this.active)) this.release();
    for (const [id, position] of positions) {
      const last = this.lastPositions.get(id);
      if (last !== undefined && Math.abs(position - last) > MIN_LEVER_MOVE) this.active = id;
      if (last === undefined || id === this.active) this.lastPositions.set(id, position);
    }
    return positions.get(this.active ?? "");
  }

  release(): void {
    this.active = undefined;
  }
}

/**
 * How a key moves the stick. The rate starts low and grows exponentially, so a tap is a small input and a long press
 * reaches full deflection. Released, the stick decays slowly enough for taps to hold it part way. Rates are in full
 * scales a second.
 */
const SLEW = {
  pitch: { startRate: 0.2, growthS: 1, endRate: 0.03, decayS: 0.8 },
  roll: { startRate: 0.6, growthS: 1, endRate: 0.5, decayS: 0.15 },
  yaw: { startRate: 0.5, growthS: 0.5, endRate: 0.5, decayS: 0.15 },
};
const SNAP_RATE = 3;
/** Beyond this deflection a released stick returns at `SNAP_RATE`, or the nose would overshoot after a long pull. */
const SLOW_RETURN_WITHIN = 0.3;
const FULL_RATE_SPEED = { stallSpeeds: 1.4, spansPerS: 3 };
const MIN_RATE_SCALE = 0.25;
const FINE_LEVER_S = 0.5;

/** Keys act more slowly at speed: control power grows with airspeed, and roll rate with airspeed over span. */
function keyRateScales(aircraft: AircraftInfo, instruments: InstrumentSample): Record<StickAxis, number> {
  const speedMS = Math.max(instruments.indicated_airspeed_m_s, 0.1);
  const rateScale = MathUtils.clamp(
    (FULL_RATE_SPEED.stallSpeeds * aircraft.stall_speed_m_s) / speedMS,
    MIN_RATE_SCALE,
    1,
  );
  const roll = MathUtils.clamp((FULL_RATE_SPEED.spansPerS * aircraft.span_m) / speedMS, MIN_RATE_SCALE, 1.5);
  return { pitch: rateScale, roll, yaw: rateScale };
}

/** The stick's position after `elapsedS` of moving toward `target`, which is 0 with no key down. */
export function slewStick(axis: StickAxis, value: number, target: number, rateScale: number, elapsedS: number): number {
  const { startRate, growthS, endRate, decayS } = SLEW[axis];
  const pushed = (from: number, forS: number) =>
    toward(from, target, (Math.abs(from) + startRate * growthS) * Math.expm1((rateScale * forS) / growthS));
  if (value * target < 0) {
    const leftS = elapsedS - Math.abs(value) / SNAP_RATE;
    return leftS > 0 ? pushed(0, leftS) : toward(value, 0, SNAP_RATE * elapsedS);
  }
  if (Math.abs(target) >= Math.abs(value)) return pushed(value, elapsedS);
  const gap = Math.abs(value - target);
  const snapped = MathUtils.clamp(gap - SLOW_RETURN_WITHIN, 0, SNAP_RATE * elapsedS);
  const decayed = -(gap - snapped + endRate * decayS) * Math.expm1((snapped / SNAP_RATE - elapsedS) / decayS);
  return toward(value, target, snapped + decayed);
}

/** Moves a lever by key: finely for a tap, and at the full rate after half a second. */
class LeverKey {
  private direction = 0;
  private heldS = 0;

  /** The signed seconds of travel at the lever's full rate. */
  update(pressure: number, elapsedS: number): number {
    if (Math.sign(pressure) !== this.direction) [this.direction, this.heldS] = [Math.sign(pressure), 0];
    const travelS = (heldS: number) => heldS * Math.min(heldS / FINE_LEVER_S, 1);
    const before = travelS(this.heldS);
    this.heldS += elapsedS;
    return pressure * (travelS(this.heldS) - before);
  }
}

function toward(value: number, target: number, maxStep: number): number {
  return Math.abs(target - value) <= maxStep ? target : value + Math.sign(target - value) * maxStep;
}
