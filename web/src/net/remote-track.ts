import { Euler, MathUtils, Vector3 } from "three";
import type { AircraftInfo, AircraftSample, PartInfo } from "../protocol.generated";
import {
  deadReckon,
  MAX_EXTRAPOLATION_S,
  type Motion,
  quaternionFromRotationVector,
  rotationVectorOf,
} from "./dead-reckoning";
import { lerpAngle, type Pose } from "./interpolation";
import type { StateReport } from "./packing";

/** The time constant for parts and instruments is the interval between reports, within these limits. */
const [MIN_SMOOTHING_S, MAX_SMOOTHING_S] = [0.01, 0.15];
/** A frame's time may be slightly before the instruments' last reading. A larger step back is a clock jump. */
const MAX_BACKWARD_S = 0.1;
/** The assumed height of an aircraft on its wheels, until a report gives it. */
const PARKED_HEIGHT_SPANS = 0.08;

export type GroundAltitude = (northM: number, eastM: number) => number;

/**
 * An aircraft in multiplayer: its latest report, dead-reckoned to the present, plus a decaying error that keeps the
 * motion continuous. All work is done when a pose is asked for, so a hidden tab builds up no backlog.
 */
export class RemoteTrack {
  private report: StateReport | undefined;
  private isFrozen = false;
  private isBlended = false;
  private smoothingS = MIN_SMOOTHING_S;
  private parkedHeightM: number;
  private shown: (Pose & Motion) | undefined;
  private positionError = new DecayingError();
  private attitudeError = new DecayingError();

  constructor(
    private readonly aircraft: AircraftInfo,
    private readonly groundAltitudeM: GroundAltitude,
  ) {
    this.parkedHeightM = PARKED_HEIGHT_SPANS * aircraft.span_m;
  }

  /** An aircraft that `isWaiting` stays where it is, whatever its speed. */
  add(report: StateReport, isWaiting = false): void {
    const { part_values_si: partValues, instruments } = report.sample;
    if (partValues.length !== this.aircraft.model.parts.length) return;
    if (report.flightNumber !== this.report?.flightNumber) this.shown = undefined;
    this.smoothingS = MathUtils.clamp(report.timeS - (this.report?.timeS ?? 0), MIN_SMOOTHING_S, MAX_SMOOTHING_S);
    if (instruments.on_ground && !instruments.crashed) this.parkedHeightM = instruments.height_m;
    [this.report, this.isFrozen, this.isBlended] = [report, isWaiting || instruments.crashed, false];
  }

  at(timeS: number): Pose | undefined {
    const { report } = this;
    if (!report) return undefined;
    if (this.shown?.timeS === timeS) return this.shown;
    const elapsedS = timeS - (this.shown?.timeS ?? Number.NEGATIVE_INFINITY);
    const shown = elapsedS > -MAX_BACKWARD_S && elapsedS < MAX_EXTRAPOLATION_S ? this.shown : undefined;
    if (!shown) this.positionError = this.attitudeError = new DecayingError(timeS);
    else if (!this.isBlended) this.blend(report, shown);
    this.isBlended = true;

    const motion = this.predict(report, timeS);
    const positionError = this.positionError.at(timeS);
    motion.positionNed.add(positionError.value);
    motion.velocityNed.add(positionError.rate);
    motion.attitude.premultiply(quaternionFromRotationVector(this.attitudeError.at(timeS).value));
    const heightM = this.keepAboveGround(report, motion);
    const fraction = 1 - Math.exp(-Math.max(elapsedS, 0) / this.smoothingS);
    const smooth = shown
      ? smoothSample(shown.sample, report.sample, fraction, this.aircraft.model.parts)
      : report.sample;
    const sample = withMotion(smooth, motion, heightM);
    const pose = { ...motion, timeS, flightNumber: report.flightNumber, partValues: sample.part_values_si, sample };
    if (!shown || elapsedS > 0) this.shown = pose;
    return pose;
  }

  private blend(report: StateReport, shown: Pose & Motion): void {
    const { timeS, positionNed, velocityNed, attitude } = shown;
    const predicted = this.predict(report, timeS);
    this.positionError = new DecayingError(
      timeS,
      positionNed.clone().sub(predicted.positionNed),
      velocityNed.clone().sub(predicted.velocityNed),
    );
    const rotation = rotationVectorOf(attitude.clone().multiply(predicted.attitude.invert()));
    this.attitudeError = new DecayingError(timeS, rotation, this.attitudeError.at(timeS).rate);
  }

  /** On its wheels it follows the ground, and not the bounce of its springs. */
  private predict(report: StateReport, timeS: number): Motion {
    const { sample } = report;
    const motion = deadReckon(sample, this.isFrozen ? 0 : timeS - report.timeS);
    if (this.isFrozen) motion.velocityNed.setScalar(0);
    if (sample.instruments.on_ground) {
      motion.positionNed.z = sample.position_ned_m[2] - this.groundRiseM(report, motion.positionNed);
      motion.velocityNed.z = this.groundSinkRateMS(motion);
    }
    return motion;
  }

  /** Stops an extrapolated descent at the ground. Returns the height. */
  private keepAboveGround(report: StateReport, motion: Motion): number {
    const { positionNed, velocityNed } = motion;
    const { position_ned_m, instruments } = report.sample;
    const heightM = instruments.height_m + position_ned_m[2] - positionNed.z - this.groundRiseM(report, positionNed);
    const minHeightM = Math.min(instruments.height_m, this.parkedHeightM);
    if (heightM >= minHeightM) return heightM;
    positionNed.z -= minHeightM - heightM;
    velocityNed.z = Math.min(velocityNed.z, this.groundSinkRateMS(motion));
    return minHeightM;
  }

  /** How fast the ground falls away under it. */
  private groundSinkRateMS({ positionNed: { x, y }, velocityNed }: Motion): number {
    const dt = 0.1;
    return (this.groundAltitudeM(x, y) - this.groundAltitudeM(x + velocityNed.x * dt, y + velocityNed.y * dt)) / dt;
  }

  /** How much higher the ground is here than under the report. */
  private groundRiseM({ sample: { position_ned_m: from } }: StateReport, { x, y }: Vector3): number {
    return this.groundAltitudeM(x, y) - this.groundAltitudeM(from[0], from[1]);
  }
}

/** After a second, 0.3% is left. */
const DECAY_RAD_S = 8;

/** An error that decays as a critically damped spring does, from an initial value and rate. */
class DecayingError {
  constructor(
    private readonly sinceS = 0,
    private readonly value = new Vector3(),
    private readonly rate = new Vector3(),
  ) {}

  /** x = (x0 + (v0 + w x0) t) exp(-w t), and its derivative. */
  at(timeS: number): { value: Vector3; rate: Vector3 } {
    const t = timeS - this.sinceS;
    const growth = this.rate.clone().addScaledVector(this.value, DECAY_RAD_S);
    const decay = Math.exp(-DECAY_RAD_S * t);
    const value = this.value.clone().addScaledVector(growth, t).multiplyScalar(decay);
    return { value, rate: growth.multiplyScalar(decay).addScaledVector(value, -DECAY_RAD_S) };
  }
}

const SMOOTHED_INSTRUMENTS = [
  "indicated_airspeed_m_s",
  "airspeed_m_s",
  "mach",
  "alpha_rad",
  "beta_rad",
  "load_factor",
  "side_load_factor",
  "gear_extension",
] as const;

/**
 * Moves part values and instruments a fraction of the way to the reported ones. Flags and controls are not smoothed.
 */
function smoothSample(
  shown: AircraftSample,
  reported: AircraftSample,
  fraction: number,
  parts: PartInfo[],
): AircraftSample {
  const toward = (from: number[], to: number[], isAngle?: (k: number) => boolean | undefined) =>
    to.map((value, k) => (isAngle?.(k) ? lerpAngle : MathUtils.lerp)(from[k] ?? value, value, fraction));
  const instruments = { ...reported.instruments };
  for (const name of SMOOTHED_INSTRUMENTS)
    instruments[name] = MathUtils.lerp(shown.instruments[name], instruments[name], fraction);
  for (const name of ["rpm_shares", "spools", "tilts_rad"] as const) {
    instruments[name] = toward(shown.instruments[name], instruments[name]);
  }
  const partValues = toward(shown.part_values_si, reported.part_values_si, (k) => parts[k]?.spins);
  return { ...reported, part_values_si: partValues, instruments };
}

/** The sample with this motion, so that its instruments agree with what is drawn. */
function withMotion(
  sample: AircraftSample,
  { positionNed, velocityNed, attitude }: Motion,
  heightM: number,
): AircraftSample {
  const { x: bank, y: pitch, z: heading } = new Euler().setFromQuaternion(attitude, "ZYX");
  return {
    ...sample,
    position_ned_m: positionNed.toArray(),
    velocity_ned_m_s: velocityNed.toArray(),
    attitude_wxyz: [attitude.w, attitude.x, attitude.y, attitude.z],
    instruments: {
      ...sample.instruments,
      altitude_m: -positionNed.z,
      height_m: heightM,
      climb_m_s: -velocityNed.z,
      heading_rad: MathUtils.euclideanModulo(heading + 1e-9, 2 * Math.PI),
      pitch_rad: pitch,
      bank_rad: bank,
    },
  };
}
