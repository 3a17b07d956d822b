import { MathUtils } from "three";
import type { AircraftInfo } from "../net/likeness";
import type { Gauges } from "../net/moment";
import { Tone, Voice } from "./voice";

const { clamp, lerp } = MathUtils;
/** A piston engine's note repeats over four beats, which are never quite alike. */
const BEATS = 4;
const PISTON = Array.from({ length: 64 }, (_, k) => ((k + 1) % BEATS ? 0.2 : 1) * Math.min(BEATS / (k + 1), 1));
const TURBINE = [1, 0.3, 0.12];
const WHINE_HZ = 1900;
/** Two engines never turn at quite one speed, and the beat between them is the sound of a twin. */
const MISMATCH = 1.006;

/** The outermost engines' notes, over the roar of them all. */
export class Engines {
  private readonly sides: { piston: Tone; turbine: Tone }[];
  private readonly roar: Voice;
  private readonly reheat: Voice;

  constructor(noise: AudioNode, output: AudioNode) {
    this.sides = [0, 1].map(() => ({ piston: new Tone(PISTON, output), turbine: new Tone(TURBINE, output) }));
    this.roar = new Voice(noise, "lowpass", -3, output);
    this.reheat = new Voice(noise, "lowpass", 2, output);
  }

  play({ engines, max_throttle: maxThrottle }: AircraftInfo, { rpm_shares: shares, spools, crashed }: Gauges): void {
    const heard = crashed ? [] : [...new Set([0, engines.length - 1])];
    this.sides.forEach(({ piston, turbine }, side) => {
      const number = heard[side] ?? -1;
      const [engine, share, power] = [engines[number], shares[number] ?? 0, clamp(spools[number] ?? 0, 0, 1)];
      const level = engine ? clamp(5 * share, 0, 1) / Math.sqrt(heard.length) : 0;
      const pace = share * (side ? MISMATCH : 1);
      const beatHz = engine ? clamp((Math.max(engine.blades, 2) * engine.max_rpm * pace) / 60, 0, 1200) : 0;
      const brightHz = lerp(380, 950, power) + 2 * beatHz;
      piston.sound(engine?.is_jet ? 0 : level * lerp(0.16, 0.3, power), beatHz / BEATS, brightHz);
      turbine.sound(engine?.is_jet ? level * lerp(0.012, 0.02, power) : 0, WHINE_HZ * Math.min(pace, 1.2), 4000);
    });

    const isJet = engines.some((engine) => engine.is_jet);
    const [turning, spool] = crashed ? [0, 0] : [clamp(5 * Math.max(0, ...shares), 0, 1), Math.max(0, ...spools)];
    const power = Math.min(spool, 1);
    this.roar.hold(turning * (isJet ? lerp(0.3, 0.7, power) : 0.15 * power), lerp(320, 900, power));
    this.reheat.hold(isJet && spool > 1 ? 1.7 * Math.min((spool - 1) / (maxThrottle - 1), 1) : 0, 130);
  }
}
