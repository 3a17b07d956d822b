import { MathUtils } from "three";
import type { Moment } from "../net/moment";
import { AIMING_POINT_M, RUNWAY as PAVING } from "../world/layout";

export const RUNWAY = { startNorthM: PAVING.south, lengthM: PAVING.north - PAVING.south };
const GLIDE_PATH_DEG = 3;
/** An instrument landing system's coverage (ICAO Annex 10), and how far the aircraft may head across it. */
const [RANGE_M, SECTOR_DEG, WIDEST_INTERCEPT_DEG] = [31_500, 35, 100];
const HIGHEST_DEG = 15;
const TAXI_M_S = 3;

/** Where an aircraft is, as one end of the runway sees it. */
export interface Approach {
  runway: "36" | "18";
  /** Negative once the threshold is behind. */
  toThresholdM: number;
  /** Right of the centreline, as seen from the far end. */
  rightDeg: number;
  /** Above the glide path. There is none past the aiming point. */
  aboveDeg: number | undefined;
}

/** An approach starts before the threshold, and `before` carries it on along the runway. */
export function approachOf(moment: Moment, runwayAltitudeM: number, before?: Approach): Approach | undefined {
  const [northM, eastM, downM] = moment.position_ned_m;
  const { instruments, velocity_ned_m_s: velocity } = moment;
  const runway = before?.runway ?? (northM < RUNWAY.startNorthM ? "36" : "18");
  const way = runway === "36" ? 1 : -1;
  const toThresholdM = way * (RUNWAY.startNorthM + (way < 0 ? RUNWAY.lengthM : 0) - northM);
  const toAimM = toThresholdM + AIMING_POINT_M;
  const rightDeg = MathUtils.radToDeg(Math.atan2(way * eastM, toThresholdM + RUNWAY.lengthM));
  const slopeDeg = MathUtils.radToDeg(Math.atan2(-downM - runwayAltitudeM, toAimM));

  const isFacing = way * Math.cos(instruments.heading_rad) > Math.cos(MathUtils.degToRad(WIDEST_INTERCEPT_DEG));
  const isCovered = Math.abs(rightDeg) < SECTOR_DEG && toThresholdM < RANGE_M;
  const isArriving = toThresholdM > 0 && !instruments.on_ground && slopeDeg < HIGHEST_DEG;
  const isLanding = before && instruments.height_m < 100 && Math.hypot(...velocity) > TAXI_M_S;
  if (instruments.crashed || !isFacing || !isCovered || !(isArriving || isLanding)) return undefined;
  return { runway, toThresholdM, rightDeg, aboveDeg: toAimM > 100 ? slopeDeg - GLIDE_PATH_DEG : undefined };
}
