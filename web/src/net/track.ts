import { MathUtils, Quaternion, Vector3 } from "three";
import type { Instruments, PartInfo, PilotState } from "./protocol";

const KEPT_SAMPLES = 30;

/** An aircraft at one moment. */
export interface Pose {
  timeS: number;
  positionNed: Vector3;
  attitude: Quaternion;
  partValues: number[];
  state: PilotState;
}

/** One aircraft's recent snapshots, and its pose at any time between them. */
export class Track {
  private poses: Pose[] = [];

  constructor(private readonly parts: PartInfo[]) {}

  add(timeS: number, state: PilotState): void {
    const [w, x, y, z] = state.attitude_wxyz;
    const positionNed = new Vector3(...state.position_ned_m);
    this.poses = this.poses
      .filter((pose) => pose.timeS < timeS && pose.state.flight_number === state.flight_number)
      .slice(-KEPT_SAMPLES);
    this.poses.push({
      timeS,
      positionNed,
      attitude: new Quaternion(x, y, z, w),
      partValues: state.part_values_si,
      state,
    });
  }

  at(timeS: number): Pose | undefined {
    const next = this.poses.findIndex((pose) => pose.timeS > timeS);
    const [before, after] = [this.poses[next - 1], this.poses[next]];
    if (!before || !after) return after ?? this.poses.at(-1);

    const share = MathUtils.inverseLerp(before.timeS, after.timeS, timeS);
    const instruments = blendInstruments(before.state.instruments, after.state.instruments, share);
    return {
      timeS,
      positionNed: before.positionNed.clone().lerp(after.positionNed, share),
      attitude: before.attitude.clone().slerp(after.attitude, share),
      partValues: before.partValues.map((value, k) =>
        (this.parts[k]?.spins ? lerpAngle : MathUtils.lerp)(value, after.partValues[k] ?? value, share),
      ),
      state: { ...after.state, instruments },
    };
  }
}

function blendInstruments(before: Instruments, after: Instruments, share: number): Instruments {
  return {
    ...after,
    pitch_rad: MathUtils.lerp(before.pitch_rad, after.pitch_rad, share),
    bank_rad: lerpAngle(before.bank_rad, after.bank_rad, share),
    heading_rad: lerpAngle(before.heading_rad, after.heading_rad, share),
  };
}

/** The short way round. */
export function lerpAngle(from: number, to: number, share: number): number {
  return from + share * (MathUtils.euclideanModulo(to - from + Math.PI, 2 * Math.PI) - Math.PI);
}
