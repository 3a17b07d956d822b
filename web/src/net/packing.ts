// Reads the binary frames that packing.py in hingeline.multiplayer writes, and documents.

import { DataUtils } from "three";
import type { AircraftSample, ControlSample, InstrumentSample, Triple } from "../protocol.generated";

const FORMAT = 2;
const CONTROLS = [
  "pitch",
  "roll",
  "yaw",
  "throttle",
  "flaps",
  "airbrake",
  "gear",
  "brake",
  "trim",
  "brake_left",
  "brake_right",
] as const;
const INSTRUMENTS = [
  "indicated_airspeed_m_s",
  "airspeed_m_s",
  "mach",
  "height_m",
  "heading_rad",
  "pitch_rad",
  "bank_rad",
  "alpha_rad",
  "beta_rad",
  "load_factor",
  "side_load_factor",
  "gear_extension",
  "touchdown_sink_m_s",
] as const;
const FLAGS = ["stall_warning", "stalled", "on_ground", "crashed"] as const;
const BATTERY = ["charge", "voltage_v", "current_a"] as const;
const [HAS_FUEL, HAS_BATTERY, HAS_TILTS] = [1, 2, 4];
const CONTROL_COUNTS = 100;

/** Where an aircraft was at a time of the server's clock. */
export interface StateReport {
  pilotId: number;
  flightNumber: number;
  timeS: number;
  sample: AircraftSample;
}

/** Returns none for a frame that has another format, is truncated, or holds a number that is not finite. */
export function unpackFrame(frame: ArrayBuffer): StateReport[] {
  const reader = new Reader(new DataView(frame));
  const reports: StateReport[] = [];
  try {
    if (reader.uint8() !== FORMAT) return [];
    while (!reader.isAtEnd) reports.push(readReport(reader));
  } catch (error) {
    if (error instanceof RangeError) return [];
    throw error;
  }
  return reports;
}

function readReport(read: Reader): StateReport {
  const [pilotId, flightNumber, timeS] = [read.uint16(), read.uint16(), read.float64()];
  const [engines, parts, flags, stores] = [read.uint8(), read.uint16(), read.uint8(), read.uint8()];
  const motion = {
    position_ned_m: triple(() => read.int32() / 256),
    velocity_ned_m_s: triple(() => read.int16() / 32),
    acceleration_ned_m_s2: triple(() => read.int16() / 128),
    attitude_wxyz: arrayOf(4, () => read.int16() / 32767) as AircraftSample["attitude_wxyz"],
    rates_body_rad_s: triple(() => read.int16() / 1024),
    wind_ned_m_s: triple(() => read.half()),
  };
  const controls: ControlSample = recordOf(CONTROLS, () => read.int8() / CONTROL_COUNTS);
  const readings = Object.assign(
    recordOf(INSTRUMENTS, () => read.half()),
    recordOf(FLAGS, (bit) => Boolean((flags >> bit) & 1)),
    {
      altitude_m: -motion.position_ned_m[2],
      climb_m_s: -motion.velocity_ned_m_s[2],
      rpm_shares: arrayOf(engines, () => read.half()),
      spools: arrayOf(engines, () => read.half()),
      tilts_rad: arrayOf(stores & HAS_TILTS ? engines : 0, () => read.half()),
      crash_cause: flags >> FLAGS.length,
    },
  );
  const part_values_si = arrayOf(parts, () => read.half());
  const fuel_kg = stores & HAS_FUEL ? read.float32() : null;
  const battery = recordOf(BATTERY, () => (stores & HAS_BATTERY ? read.half() : null));
  const instruments: InstrumentSample = { ...readings, fuel_kg, ...battery };
  const sample = { ...motion, controls, instruments, part_values_si };
  return { pilotId, flightNumber, timeS, sample };
}

function arrayOf(length: number, next: () => number): number[] {
  return Array.from({ length }, next);
}

function triple(next: () => number): Triple {
  return [next(), next(), next()];
}

function recordOf<Name extends string, Value>(names: readonly Name[], next: (index: number) => Value) {
  return Object.fromEntries(names.map((name, index) => [name, next(index)])) as Record<Name, Value>;
}

/** Throws a RangeError past the end, and for a number that is not finite. */
class Reader {
  private offset = 0;

  constructor(private readonly view: DataView) {}

  get isAtEnd(): boolean {
    return this.offset >= this.view.byteLength;
  }

  readonly uint8 = () => this.view.getUint8(this.take(1));
  readonly int8 = () => this.view.getInt8(this.take(1));
  readonly uint16 = () => this.view.getUint16(this.take(2), true);
  readonly int16 = () => this.view.getInt16(this.take(2), true);
  readonly int32 = () => this.view.getInt32(this.take(4), true);
  readonly half = () => finite(DataUtils.fromHalfFloat(this.uint16()));
  readonly float32 = () => finite(this.view.getFloat32(this.take(4), true));
  readonly float64 = () => finite(this.view.getFloat64(this.take(8), true));

  private take(bytes: number): number {
    this.offset += bytes;
    return this.offset - bytes;
  }
}

function finite(value: number): number {
  if (!Number.isFinite(value)) throw new RangeError("a number is not finite");
  return value;
}
