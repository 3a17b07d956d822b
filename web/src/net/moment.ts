// Mirrors src/hingeline/record/moment.py, which says what the fields mean.
export type Triple = [number, number, number];

export interface Controls {
  pitch: number;
  roll: number;
  yaw: number;
  throttle: number;
  flaps: number;
  airbrake: number;
  gear: number;
  brake: number;
  trim: number;
}

export interface Gauges {
  indicated_airspeed_m_s: number;
  airspeed_m_s: number;
  mach: number;
  altitude_m: number;
  height_m: number;
  climb_m_s: number;
  heading_rad: number;
  pitch_rad: number;
  bank_rad: number;
  alpha_rad: number;
  beta_rad: number;
  load_factor: number;
  side_load_factor: number;
  rpm_shares: number[];
  spools: number[];
  gear_extension: number;
  touchdown_sink_m_s: number;
  stall_warning: boolean;
  stalled: boolean;
  on_ground: boolean;
  crashed: boolean;
  crash_cause: number;
}

export interface Moment {
  position_ned_m: Triple;
  velocity_ned_m_s: Triple;
  acceleration_ned_m_s2: Triple;
  attitude_wxyz: [number, number, number, number];
  rates_body_rad_s: Triple;
  wind_ned_m_s: Triple;
  part_values_si: number[];
  controls: Controls;
  instruments: Gauges;
}
