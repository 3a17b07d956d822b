import { MathUtils } from "three";
import type { AircraftInfo } from "../net/likeness";
import type { Gauges } from "../net/moment";
import type { StickAxis } from "./axes";

/**
 * A key is all or nothing, so the stick leans in slowly and gathers pace: a tap is a nudge, and a long press moves even
 * an airliner. Let go, it sinks back slowly enough that taps can hold it part way. Rates are in full scales a second.
 */
const SLEW = {
  pitch: { startRate: 0.2, growthS: 1, endRate: 0.03, decayS: 0.8 },
  roll: { startRate: 0.6, growthS: 1, endRate: 0.5, decayS: 0.15 },
  yaw: { startRate: 0.5, growthS: 0.5, endRate: 0.5, decayS: 0.15 },
};
const SNAP_RATE = 3;
/** Beyond this much a released stick snaps back, or the nose would run on after a long pull. */
const LINGERS_WITHIN = 0.3;
const FULL_PACE = { stallSpeeds: 1.4, spansPerS: 3 };
const SLOWEST_PACE = 0.25;
const FINE_LEVER_S = 0.5;

/** How fast keys act. Controls bite harder with speed, and an aircraft's roll rate goes as its speed over its span. */
export function paces(aircraft: AircraftInfo, gauges: Gauges): Record<StickAxis, number> {
  const speedMS = Math.max(gauges.indicated_airspeed_m_s, 0.1);
  const pace = MathUtils.clamp((FULL_PACE.stallSpeeds * aircraft.stall_speed_m_s) / speedMS, SLOWEST_PACE, 1);
  const roll = MathUtils.clamp((FULL_PACE.spansPerS * aircraft.span_m) / speedMS, SLOWEST_PACE, 1.5);
  return { pitch: pace, roll, yaw: pace };
}

/** Moves a stick for a while toward `target`, which is 0 with no key down. */
export function lean(axis: StickAxis, value: number, target: number, pace: number, elapsedS: number): number {
  const { startRate, growthS, endRate, decayS } = SLEW[axis];
  const pushed = (from: number, forS: number) =>
    toward(from, target, (Math.abs(from) + startRate * growthS) * Math.expm1((pace * forS) / growthS));
  if (value * target < 0) {
    const leftS = elapsedS - Math.abs(value) / SNAP_RATE;
    return leftS > 0 ? pushed(0, leftS) : toward(value, 0, SNAP_RATE * elapsedS);
  }
  if (Math.abs(target) >= Math.abs(value)) return pushed(value, elapsedS);
  const gap = Math.abs(value - target);
  const snapped = MathUtils.clamp(gap - LINGERS_WITHIN, 0, SNAP_RATE * elapsedS);
  const sunk = -(gap - snapped + endRate * decayS) * Math.expm1((snapped / SNAP_RATE - elapsedS) / decayS);
  return toward(value, target, snapped + sunk);
}

/** A key's press, weighed so that a tap moves a lever finely, and a longer press has caught up after half a second. */
export class LeverKey {
  private way = 0;
  private heldS = 0;

  /** The signed seconds of travel at the lever's full rate. */
  hold(pressure: number, elapsedS: number): number {
    if (Math.sign(pressure) !== this.way) [this.way, this.heldS] = [Math.sign(pressure), 0];
    const travelS = (heldS: number) => heldS * Math.min(heldS / FINE_LEVER_S, 1);
    const before = travelS(this.heldS);
    this.heldS += elapsedS;
    return pressure * (travelS(this.heldS) - before);
  }
}

function toward(value: number, target: number, reach: number): number {
  return Math.abs(target - value) <= reach ? target : value + Math.sign(target - value) * reach;
}
