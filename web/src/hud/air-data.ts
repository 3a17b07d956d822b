import { MathUtils } from "three";
import { element, setAttribute, setText } from "../page/dom";
import type { AircraftInfo, AircraftSample } from "../protocol.generated";
import { Meter, Tape } from "./meter";
import type { Reading } from "./reading";
import { formatNumber, niceStep, type Units } from "./units";

const RADIO_ALTIMETER_M = 762; // 2,500 ft, where a radio altimeter comes alive
const CLIMB_MARKS_PX = [28, 52] as const;
/** The minimum design flap speed V_F, in stall speeds with flaps up and down (14 CFR 23.345). */
const FLAP_LIMIT = { clean: 1.4, flapped: 1.8 };
const CAUTION_STALL_SPEEDS = 1.1;

/** Airspeed, Mach number, altitude, height and climb. */
export class AirDataDisplay {
  private readonly airspeed = new Meter("#airspeed", "Airspeed", 0, 4000);
  private readonly mach = new Meter("#mach", "Mach number", 0, 4);
  private readonly altitude = new Meter("#altitude", "Altitude", -2000, 100_000);
  private readonly height = new Meter("#height", "Height above the ground", 0, 2500);
  private readonly climb = new Meter("#climb", "Climb", -100_000, 100_000);
  private readonly speedTape = new Tape("#speed-tape", "y", -30, 60, (value) => (value < 0 ? "" : formatNumber(value)));
  private readonly altitudeTape = new Tape("#altitude-tape", "y", -30, 60, formatNumber);
  private readonly stallBand = element("#stall-band");
  private readonly cautionBand = element("#caution-band");
  private readonly flapBand = element("#flap-band");
  private readonly groundBand = element("#ground-band");
  private readonly climbNeedle = element("#climb-needle");
  private readonly climbLabels = [...document.querySelectorAll("#climb-scale text")];

  show({ pilot: { aircraft }, sample }: Reading, units: Units, held: { airspeed?: number; altitude?: number }): void {
    this.showSpeed(aircraft, sample, units, held.airspeed);
    this.showAltitude(aircraft, sample, units, held.altitude);
    this.showClimb(sample.instruments.climb_m_s, units);
  }

  private showSpeed(
    aircraft: AircraftInfo,
    { instruments, controls }: AircraftSample,
    { speed }: Units,
    held?: number,
  ): void {
    this.airspeed.showIn(speed, instruments.indicated_airspeed_m_s);
    this.mach.setVisible(aircraft.engines.some((engine) => engine.is_jet));
    this.mach.show(instruments.mach, formatNumber(instruments.mach, 0.01));

    const stallAt = (flaps: number) => stallSpeed(aircraft, flaps) / speed.size;
    const step = Math.max(niceStep(aircraft.stall_speed_m_s / speed.size / 7), 1);
    this.speedTape.show(instruments.indicated_airspeed_m_s / speed.size, step, held && held / speed.size);
    const load = instruments.on_ground ? 1 : Math.max(instruments.load_factor, 1);
    const stall = stallAt(controls.flaps) * Math.sqrt(load);
    const flapLimit = Math.max(FLAP_LIMIT.clean * stallAt(0), FLAP_LIMIT.flapped * stallAt(1));
    this.speedTape.showBand(this.stallBand, -2.5, 0, stall);
    this.speedTape.showBand(this.cautionBand, -2.5, stall, CAUTION_STALL_SPEEDS * stall);
    this.speedTape.showBand(this.flapBand, -2.5, stallAt(1), aircraft.has_flaps ? flapLimit : stallAt(1));
  }

  private showAltitude(
    aircraft: AircraftInfo,
    { instruments }: AircraftSample,
    { height }: Units,
    held?: number,
  ): void {
    const { altitude_m: altitudeM, height_m: heightM } = instruments;
    this.altitude.showIn(height, altitudeM);
    this.height.setVisible(heightM < RADIO_ALTIMETER_M);
    this.height.showIn(height, heightM);
    const step = Math.max(niceStep((0.8 * aircraft.stall_speed_m_s) / height.size), 1);
    this.altitudeTape.show(altitudeM / height.size, step, held && held / height.size);
    this.altitudeTape.showBand(this.groundBand, 34, -Infinity, (altitudeM - heightM) / height.size);
  }

  /** The scale is finer near zero, where a landing needs it. */
  private showClimb(climbMS: number, { climb, climbMarks: [inner, outer] }: Units): void {
    this.climb.showIn(climb, climbMS, "+");
    const rate = Math.abs(climbMS) / climb.size;
    const px =
      rate < inner
        ? (rate / inner) * CLIMB_MARKS_PX[0]
        : MathUtils.mapLinear(Math.min(rate, 1.2 * outer), inner, outer, ...CLIMB_MARKS_PX);
    setAttribute(this.climbNeedle, "d", `M0 0V${(-Math.sign(climbMS) * px).toFixed(1)}h12`);
    this.climbLabels.forEach((label, k) => {
      setText(label, `${k % 2 ? outer : inner}`);
    });
  }
}

function stallSpeed(aircraft: AircraftInfo, flaps: number): number {
  const [up = aircraft.stall_speed_m_s, half = up, full = half] = aircraft.stall_speeds_m_s;
  return MathUtils.lerp(half, flaps < 0.5 ? up : full, Math.abs(2 * flaps - 1));
}
