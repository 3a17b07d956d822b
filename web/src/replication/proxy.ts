import { MathUtils, type Vector3 } from "three";
import type { AircraftInfo } from "../net/likeness";
import type { Pose } from "../net/track";
import { eased, moved } from "./easing";
import { Fading } from "./fading";
import type { Report } from "./packing";
import { LONGEST_GUESS_S, type Motion, reckoned, rotationBy, turnOf } from "./reckoning";

/** Parts and gauges take about as long to reach a report as the next takes to come, within these limits. */
const [QUICKEST_EASING_S, SLOWEST_EASING_S] = [0.01, 0.15];
/** A frame's time may be a little before that of an instrument's reading. More is a jump of the clock. */
const MOST_BACKWARD_S = 0.1;
/** How high an aircraft is taken to stand, in spans, until it has been seen on its wheels. */
const STANCE_SPANS = 0.08;

export type GroundAltitude = (northM: number, eastM: number) => number;

/**
 * An aircraft in a shared sky: its newest report, reckoned to the present, plus a fading error that joins it to what
 * was last shown. A report costs nothing until a pose is asked for, so a hidden tab has no work to catch up on.
 */
export class ProxyTrack {
  private report: Report | undefined;
  private isHeld = false;
  private isBlended = false;
  private easingS = QUICKEST_EASING_S;
  private stanceM: number;
  private shown: (Pose & Motion) | undefined;
  private drift = new Fading();
  private twist = new Fading();

  constructor(
    private readonly aircraft: AircraftInfo,
    private readonly groundAltitudeM: GroundAltitude,
  ) {
    this.stanceM = STANCE_SPANS * aircraft.span_m;
  }

  /** An aircraft that `isWaiting` stays where it is, whatever its speed. */
  hear(report: Report, isWaiting = false): void {
    const { part_values_si: partValues, instruments } = report.moment;
    if (partValues.length !== this.aircraft.model.parts.length) return;
    if (report.flightNumber !== this.report?.flightNumber) this.shown = undefined;
    this.easingS = MathUtils.clamp(report.timeS - (this.report?.timeS ?? 0), QUICKEST_EASING_S, SLOWEST_EASING_S);
    if (instruments.on_ground && !instruments.crashed) this.stanceM = instruments.height_m;
    [this.report, this.isHeld, this.isBlended] = [report, isWaiting || instruments.crashed, false];
  }

  at(timeS: number): Pose | undefined {
    const { report } = this;
    if (!report) return undefined;
    if (this.shown?.timeS === timeS) return this.shown;
    const elapsedS = timeS - (this.shown?.timeS ?? Number.NEGATIVE_INFINITY);
    const shown = elapsedS > -MOST_BACKWARD_S && elapsedS < LONGEST_GUESS_S ? this.shown : undefined;
    if (!shown) this.drift = this.twist = new Fading(timeS);
    else if (!this.isBlended) this.blend(report, shown);
    this.isBlended = true;

    const motion = this.expected(report, timeS);
    const drift = this.drift.at(timeS);
    motion.positionNed.add(drift.size);
    motion.velocityNed.add(drift.rate);
    motion.attitude.premultiply(rotationBy(this.twist.at(timeS).size));
    const heightM = this.keepAboveGround(report, motion);
    const share = 1 - Math.exp(-Math.max(elapsedS, 0) / this.easingS);
    const smooth = shown ? eased(shown.moment, report.moment, share, this.aircraft.model.parts) : report.moment;
    const moment = moved(smooth, motion, heightM);
    const pose = { ...motion, timeS, flightNumber: report.flightNumber, partValues: moment.part_values_si, moment };
    if (!shown || elapsedS > 0) this.shown = pose;
    return pose;
  }

  private blend(report: Report, shown: Pose & Motion): void {
    const { timeS, positionNed, velocityNed, attitude } = shown;
    const then = this.expected(report, timeS);
    this.drift = new Fading(
      timeS,
      positionNed.clone().sub(then.positionNed),
      velocityNed.clone().sub(then.velocityNed),
    );
    const turn = turnOf(attitude.clone().multiply(then.attitude.invert()));
    this.twist = new Fading(timeS, turn, this.twist.at(timeS).rate);
  }

  /** On its wheels it follows the ground, and not the bounce of its springs. */
  private expected(report: Report, timeS: number): Motion {
    const { moment } = report;
    const motion = reckoned(moment, this.isHeld ? 0 : timeS - report.timeS);
    if (this.isHeld) motion.velocityNed.setScalar(0);
    if (moment.instruments.on_ground) {
      motion.positionNed.z = moment.position_ned_m[2] - this.riseM(report, motion.positionNed);
      motion.velocityNed.z = this.downhillMS(motion);
    }
    return motion;
  }

  /** A descent ends at the ground, though no report has said so yet. Gives the height. */
  private keepAboveGround(report: Report, motion: Motion): number {
    const { positionNed, velocityNed } = motion;
    const { position_ned_m, instruments } = report.moment;
    const heightM = instruments.height_m + position_ned_m[2] - positionNed.z - this.riseM(report, positionNed);
    const leastM = Math.min(instruments.height_m, this.stanceM);
    if (heightM >= leastM) return heightM;
    positionNed.z -= leastM - heightM;
    velocityNed.z = Math.min(velocityNed.z, this.downhillMS(motion));
    return leastM;
  }

  /** How fast the ground falls away under it. */
  private downhillMS({ positionNed: { x, y }, velocityNed }: Motion): number {
    const dt = 0.1;
    return (this.groundAltitudeM(x, y) - this.groundAltitudeM(x + velocityNed.x * dt, y + velocityNed.y * dt)) / dt;
  }

  /** How much higher the ground is here than under the report. */
  private riseM({ moment: { position_ned_m: from } }: Report, { x, y }: Vector3): number {
    return this.groundAltitudeM(x, y) - this.groundAltitudeM(from[0], from[1]);
  }
}
