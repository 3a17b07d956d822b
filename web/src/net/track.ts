import { MathUtils, Quaternion, Vector3 } from "three";
import type { PartInfo } from "./likeness";
import type { Moment } from "./moment";
import type { PilotState } from "./protocol";

const KEPT_SAMPLES = 30;

/** An aircraft at one moment. */
export interface Pose {
  timeS: number;
  flightNumber: number;
  positionNed: Vector3;
  attitude: Quaternion;
  partValues: number[];
  moment: Moment;
}

/** One aircraft's recent snapshots, and its pose at any time between them. */
export class Track {
  private poses: Pose[] = [];

  constructor(private readonly parts: PartInfo[]) {}

  add(timeS: number, { flight_number: flightNumber, moment }: PilotState): void {
    const [w, x, y, z] = moment.attitude_wxyz;
    const positionNed = new Vector3(...moment.position_ned_m);
    this.poses = this.poses
      .filter((pose) => pose.timeS < timeS && pose.flightNumber === flightNumber)
      .slice(-KEPT_SAMPLES);
    this.poses.push({
      timeS,
      flightNumber,
      positionNed,
      attitude: new Quaternion(x, y, z, w),
      partValues: moment.part_values_si,
      moment,
    });
  }

  at(timeS: number): Pose | undefined {
    const next = this.poses.findIndex((pose) => pose.timeS > timeS);
    const [before, after] = [this.poses[next - 1], this.poses[next]];
    if (!before || !after) return after ?? this.poses.at(-1);

    const share = MathUtils.inverseLerp(before.timeS, after.timeS, timeS);
    return {
      timeS,
      flightNumber: after.flightNumber,
      positionNed: before.positionNed.clone().lerp(after.positionNed, share),
      attitude: before.attitude.clone().slerp(after.attitude, share),
      partValues: before.partValues.map((value, k) =>
        (this.parts[k]?.spins ? lerpAngle : MathUtils.lerp)(value, after.partValues[k] ?? value, share),
      ),
      moment: after.moment,
    };
  }
}

/** The short way round. */
export function lerpAngle(from: number, to: number, share: number): number {
  return from + share * (MathUtils.euclideanModulo(to - from + Math.PI, 2 * Math.PI) - Math.PI);
}
