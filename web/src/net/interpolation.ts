import { MathUtils, Quaternion, Vector3 } from "three";
import type { AircraftSample, PartInfo, PilotState } from "../protocol.generated";

const KEPT_SAMPLES = 30;

/** An aircraft at one instant, ready to draw. */
export interface Pose {
  timeS: number;
  flightNumber: number;
  positionNed: Vector3;
  attitude: Quaternion;
  partValues: number[];
  sample: AircraftSample;
}

/** One aircraft's recent snapshots, with linear interpolation between them. */
export class InterpolatedTrack {
  private poses: Pose[] = [];

  constructor(private readonly parts: PartInfo[]) {}

  add(timeS: number, { flight_number: flightNumber, sample }: PilotState): void {
    const [w, x, y, z] = sample.attitude_wxyz;
    const positionNed = new Vector3(...sample.position_ned_m);
    this.poses = this.poses
      .filter((pose) => pose.timeS < timeS && pose.flightNumber === flightNumber)
      .slice(-KEPT_SAMPLES);
    this.poses.push({
      timeS,
      flightNumber,
      positionNed,
      attitude: new Quaternion(x, y, z, w),
      partValues: sample.part_values_si,
      sample,
    });
  }

  at(timeS: number): Pose | undefined {
    const next = this.poses.findIndex((pose) => pose.timeS > timeS);
    const [before, after] = [this.poses[next - 1], this.poses[next]];
    if (!before || !after) return after ?? this.poses.at(-1);

    const fraction = MathUtils.inverseLerp(before.timeS, after.timeS, timeS);
    return {
      timeS,
      flightNumber: after.flightNumber,
      positionNed: before.positionNed.clone().lerp(after.positionNed, fraction),
      attitude: before.attitude.clone().slerp(after.attitude, fraction),
      partValues: before.partValues.map((value, k) =>
        (this.parts[k]?.spins ? lerpAngle : MathUtils.lerp)(value, after.partValues[k] ?? value, fraction),
      ),
      sample: after.sample,
    };
  }
}

/** Interpolates the short way round. */
export function lerpAngle(from: number, to: number, fraction: number): number {
  return from + fraction * (MathUtils.euclideanModulo(to - from + Math.PI, 2 * Math.PI) - Math.PI);
}

const DELAY_S = 0.04;
const JUMP_S = 0.3;
const DRIFT_GAIN = 0.002;

/** The session time to draw: slightly behind the latest snapshot, so that network jitter does not show. */
export class InterpolationClock {
  private offsetS = 0;
  private latestS = Number.NEGATIVE_INFINITY;

  update(sessionTimeS: number, localTimeS: number): void {
    const lateS = localTimeS - sessionTimeS - this.offsetS;
    const jumped = lateS > JUMP_S || !Number.isFinite(this.latestS);
    // An early snapshot corrects the offset at once. A late one may be mere jitter, so it is filtered.
    this.offsetS += lateS < 0 || jumped ? lateS : lateS * DRIFT_GAIN;
    this.latestS = sessionTimeS;
  }

  timeS(localTimeS: number): number {
    return Math.min(localTimeS - this.offsetS - DELAY_S, this.latestS);
  }
}
