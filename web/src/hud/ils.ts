import { MathUtils } from "three";
import { element, setAttribute, setText } from "../page/dom";
import type { AircraftSample } from "../protocol.generated";
import { AIMING_POINT_M, RUNWAY, RUNWAY_LENGTH_M } from "../world/layout";
import { Meter } from "./meter";
import { formatNumber, type Units } from "./units";

const GLIDE_PATH_DEG = 3;
/** An instrument landing system's coverage (ICAO Annex 10), and how far the aircraft may head across it. */
const [RANGE_M, SECTOR_DEG, MAX_INTERCEPT_DEG] = [31_500, 35, 100];
const MAX_SLOPE_DEG = 15;
const TAXI_M_S = 3;

/** An aircraft's position relative to one runway's localiser and glide path. */
export interface IlsDeviation {
  runway: "36" | "18";
  /** Negative once the threshold is behind. */
  toThresholdM: number;
  /** Right of the centreline, as seen from the far end. */
  rightDeg: number;
  /** Above the glide path. There is none past the aiming point. */
  aboveDeg: number | undefined;
}

/**
 * Undefined outside the coverage. An approach is picked up before the threshold; with `before`, it lasts through the
 * landing roll.
 */
export function ilsDeviation(
  sample: AircraftSample,
  runwayAltitudeM: number,
  before?: IlsDeviation,
): IlsDeviation | undefined {
  const [northM, eastM, downM] = sample.position_ned_m;
  const { instruments, velocity_ned_m_s: velocity } = sample;
  const runway = before?.runway ?? (northM < RUNWAY.south ? "36" : "18");
  const sign = runway === "36" ? 1 : -1;
  const toThresholdM = sign * (RUNWAY.south + (sign < 0 ? RUNWAY_LENGTH_M : 0) - northM);
  const toAimM = toThresholdM + AIMING_POINT_M;
  const rightDeg = MathUtils.radToDeg(Math.atan2(sign * eastM, toThresholdM + RUNWAY_LENGTH_M));
  const slopeDeg = MathUtils.radToDeg(Math.atan2(-downM - runwayAltitudeM, toAimM));

  const isFacing = sign * Math.cos(instruments.heading_rad) > Math.cos(MathUtils.degToRad(MAX_INTERCEPT_DEG));
  const isCovered = Math.abs(rightDeg) < SECTOR_DEG && toThresholdM < RANGE_M;
  const isArriving = toThresholdM > 0 && !instruments.on_ground && slopeDeg < MAX_SLOPE_DEG;
  const isLanding = before && instruments.height_m < 100 && Math.hypot(...velocity) > TAXI_M_S;
  if (instruments.crashed || !isFacing || !isCovered || !(isArriving || isLanding)) return undefined;
  return { runway, toThresholdM, rightDeg, aboveDeg: toAimM > 100 ? slopeDeg - GLIDE_PATH_DEG : undefined };
}

const FULL_SCALE_DEG = { localiser: 2, glidePath: 0.7 };
const FULL_SCALE_PX = 40;

/** The needles of an instrument landing system. Each diamond shows where the path is: fly towards it. */
export class IlsIndicator {
  private readonly parts = [...document.querySelectorAll("#panel .guide")];
  private readonly localiser = new Meter("#localiser", "Localiser", -35, 35);
  private readonly glidePath = new Meter("#glidepath", "Glide path", -10, 90);
  private readonly distance = new Meter("#distance", "Distance to the threshold", 0, 32);
  private readonly runway = element("#runway");

  show(approach: IlsDeviation | undefined, { distance }: Units): void {
    for (const part of this.parts) part.toggleAttribute("hidden", !approach);
    this.localiser.setVisible(approach !== undefined);
    this.distance.setVisible(approach !== undefined);
    this.glidePath.setVisible(approach?.aboveDeg !== undefined);
    if (!approach) return;

    const { rightDeg, aboveDeg = 0 } = approach;
    setText(this.runway, approach.runway);
    this.distance.showIn(distance, Math.max(approach.toThresholdM, 0));
    this.localiser.show(rightDeg, formatNumber(Math.abs(rightDeg), 0.1), `degrees ${rightDeg < 0 ? "left" : "right"}`);
    this.glidePath.show(aboveDeg, formatNumber(Math.abs(aboveDeg), 0.1), `degrees ${aboveDeg < 0 ? "low" : "high"}`);
    setAttribute(this.localiser.root, "transform", `translate(${needlePx(-rightDeg / FULL_SCALE_DEG.localiser)} 0)`);
    setAttribute(this.glidePath.root, "transform", `translate(0 ${needlePx(aboveDeg / FULL_SCALE_DEG.glidePath)})`);
  }
}

function needlePx(fraction: number): string {
  return (FULL_SCALE_PX * MathUtils.clamp(fraction, -1.1, 1.1)).toFixed(1);
}
