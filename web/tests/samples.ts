// Builders of the server's messages, and an approximate comparison.

import { ok } from "node:assert/strict";
import type { Reading } from "../src/hud/reading";
import { InterpolatedTrack } from "../src/net/interpolation";
import type { Pilot } from "../src/net/session";
import type {
  AircraftInfo,
  AircraftSample,
  AutopilotStatus,
  ControlSample,
  InstrumentSample,
  PartInfo,
} from "../src/protocol.generated";

/** Each value must be within `tolerance` of its own expected value, or of the only one. */
export function near(
  actual: number | number[] | null | undefined,
  expected: number | number[],
  tolerance = 1e-9,
): void {
  const values = [actual ?? Number.NaN].flat();
  const wanted = Array.isArray(expected) ? expected : values.map(() => expected);
  const isNear = values.every((value, k) => Math.abs(value - (wanted[k] as number)) <= tolerance);
  ok(isNear && values.length > 0 && values.length === wanted.length, `${actual} is not ${expected} ± ${tolerance}`);
}

export function makePart(changes: Partial<PartInfo> = {}): PartInfo {
  return {
    name: "part",
    kind: "other",
    motion: "rotation",
    nodes: [],
    hinge_point_model: [0, 0, 0],
    hinge_axis_model: [0, 1, 0],
    rest_si: 0,
    clip: null,
    spins: false,
    ...changes,
  };
}

/** A light aircraft with two parts: a surface, and a wheel that spins. */
export function makeAircraft(changes: Partial<AircraftInfo> = {}): AircraftInfo {
  return {
    name: "Trainer",
    model: { url: "trainer.glb", hidden_nodes: [], parts: [makePart(), makePart({ spins: true })] },
    body_from_model: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1],
    engines: [
      { is_jet: false, position_body_m: [2, 0, 0], axis_body: [1, 0, 0], diameter_m: 2, blades: 2, max_rpm: 2700 },
    ],
    mass_kg: 1000,
    span_m: 10,
    stall_speed_m_s: 25,
    top_speed_m_s: 65,
    stall_speeds_m_s: [25, 23, 21],
    variant: "",
    variant_axes: [],
    max_throttle: 1,
    has_flaps: true,
    has_airbrake: false,
    launcher: null,
    castors: false,
    fuel_kg: 0,
    battery_cells: 0,
    gear_retracts: false,
    panels: [],
    legs: [],
    ...changes,
  };
}

/** The fields of a sample, its controls and its instruments, side by side. */
export type SampleValues = Partial<Omit<AircraftSample, "controls" | "instruments">> &
  Partial<ControlSample> &
  Partial<InstrumentSample>;

/** At rest at the origin, but for `values`. The height and the attitude follow from the position and the bank. */
export function makeSample(values: SampleValues = {}): AircraftSample {
  const given = <Fields extends object>(defaults: Fields): Fields => ({
    ...defaults,
    ...Object.fromEntries(Object.entries(values).filter(([name]) => name in defaults)),
  });
  const [altitudeM, halfBankRad] = [-(values.position_ned_m?.[2] ?? 0), (values.bank_rad ?? 0) / 2];
  return given<AircraftSample>({
    position_ned_m: [0, 0, 0],
    velocity_ned_m_s: [0, 0, 0],
    acceleration_ned_m_s2: [0, 0, 0],
    attitude_wxyz: [Math.cos(halfBankRad), Math.sin(halfBankRad), 0, 0],
    rates_body_rad_s: [0, 0, 0],
    wind_ned_m_s: [0, 0, 0],
    part_values_si: [0, 0],
    controls: given({
      pitch: 0,
      roll: 0,
      yaw: 0,
      throttle: 0,
      flaps: 0,
      airbrake: 0,
      gear: 1,
      brake: 0,
      trim: 0,
      brake_left: 0,
      brake_right: 0,
    }),
    instruments: given({
      indicated_airspeed_m_s: 0,
      airspeed_m_s: 0,
      mach: 0,
      altitude_m: altitudeM,
      height_m: altitudeM,
      climb_m_s: 0,
      heading_rad: 0,
      pitch_rad: 0,
      bank_rad: 0,
      alpha_rad: 0,
      beta_rad: 0,
      load_factor: 1,
      side_load_factor: 0,
      rpm_shares: [0],
      tilts_rad: [],
      spools: [0],
      gear_extension: 1,
      touchdown_sink_m_s: 0,
      stall_warning: false,
      stalled: false,
      on_ground: false,
      crashed: false,
      crash_cause: 0,
      fuel_kg: null,
      charge: null,
      voltage_v: null,
      current_a: null,
    }),
  });
}

export function makePilot(aircraft = makeAircraft()): Pilot {
  return { pilot_id: 0, name: "", aircraft, track: new InterpolatedTrack(aircraft.model.parts) };
}

export function makeReading(pilot: Pilot, timeS: number, values: SampleValues, flightNumber = 1): Reading {
  return { pilot, flightNumber, timeS, sample: makeSample(values), autopilot: null, engageNumber: 0 };
}

export function makeAutopilot(changes: Partial<AutopilotStatus> = {}): AutopilotStatus {
  return { targets_si: {}, is_landing: false, phase: "off", held: [], unfitted: [], ...changes };
}
