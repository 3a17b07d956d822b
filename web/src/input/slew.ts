import { MathUtils } from "three";
import type { StickAxis } from "./axes";

/**
 * A key is all or nothing, so the stick leans in slowly and gathers pace: a tap is a nudge, and a long press moves even
 * an airliner. Let go, it sinks back slowly enough that taps can hold it part way. Rates are in full scales a second.
 */
const SLEW = {
  pitch: { startRate: 0.2, growthS: 1, endRate: 0.03, decayS: 0.5 },
  roll: { startRate: 0.6, growthS: 1, endRate: 0.5, decayS: 0.15 },
  yaw: { startRate: 0.5, growthS: 0.5, endRate: 0.5, decayS: 0.15 },
};
const REVERSING_RATE = 3;
const FULL_RATE_STALL_SPEEDS = 1.4;
const FINE_LEVER_S = 0.5;

/** Controls bite harder with speed, so keys move them more gently. */
export function gentleness(stallSpeeds: number): number {
  return MathUtils.clamp(FULL_RATE_STALL_SPEEDS / stallSpeeds || 1, 0.25, 1);
}

/** Moves a stick for a while toward `target`, which is 0 with no key down. */
export function lean(axis: StickAxis, value: number, target: number, gentle: number, elapsedS: number): number {
  const { startRate, growthS, endRate, decayS } = SLEW[axis];
  const pushed = (from: number, forS: number) =>
    toward(from, target, (Math.abs(from) + startRate * growthS) * Math.expm1((gentle * forS) / growthS));
  if (value * target < 0) {
    const leftS = elapsedS - Math.abs(value) / REVERSING_RATE;
    return leftS > 0 ? pushed(0, leftS) : toward(value, 0, REVERSING_RATE * elapsedS);
  }
  if (Math.abs(target) >= Math.abs(value)) return pushed(value, elapsedS);
  return toward(value, target, -(Math.abs(value - target) + endRate * decayS) * Math.expm1(-elapsedS / decayS));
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
