import { Euler, MathUtils } from "three";
import type { PartInfo } from "../net/likeness";
import type { Moment } from "../net/moment";
import { lerpAngle } from "../net/track";
import type { Motion } from "./reckoning";

const EASED_GAUGES = [
  "indicated_airspeed_m_s",
  "airspeed_m_s",
  "mach",
  "alpha_rad",
  "beta_rad",
  "load_factor",
  "side_load_factor",
  "gear_extension",
] as const;

/** Parts and gauges, a share of the way from what was shown to what was reported. Flags and levers are the report's. */
export function eased(shown: Moment, reported: Moment, share: number, parts: PartInfo[]): Moment {
  const toward = (from: number[], to: number[], turns?: (k: number) => boolean | undefined) =>
    to.map((value, k) => (turns?.(k) ? lerpAngle : MathUtils.lerp)(from[k] ?? value, value, share));
  const instruments = { ...reported.instruments };
  for (const name of EASED_GAUGES)
    instruments[name] = MathUtils.lerp(shown.instruments[name], instruments[name], share);
  for (const name of ["rpm_shares", "spools"] as const) {
    instruments[name] = toward(shown.instruments[name], instruments[name]);
  }
  const partValues = toward(shown.part_values_si, reported.part_values_si, (k) => parts[k]?.spins);
  return { ...reported, part_values_si: partValues, instruments };
}

/** The moment with this motion, so that its gauges agree with the picture. */
export function moved(moment: Moment, { positionNed, velocityNed, attitude }: Motion, heightM: number): Moment {
  const { x: bank, y: pitch, z: heading } = new Euler().setFromQuaternion(attitude, "ZYX");
  return {
    ...moment,
    position_ned_m: positionNed.toArray(),
    velocity_ned_m_s: velocityNed.toArray(),
    attitude_wxyz: [attitude.w, attitude.x, attitude.y, attitude.z],
    instruments: {
      ...moment.instruments,
      altitude_m: -positionNed.z,
      height_m: heightM,
      climb_m_s: -velocityNed.z,
      heading_rad: MathUtils.euclideanModulo(heading + 1e-9, 2 * Math.PI),
      pitch_rad: pitch,
      bank_rad: bank,
    },
  };
}
