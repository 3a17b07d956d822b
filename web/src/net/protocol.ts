// Mirrors src/hingeline/net/protocol.py, which says what the fields mean.
export const VERSION = 1;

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

export interface PartInfo {
  name: string;
  kind: string;
  motion: "rotation" | "translation" | "clip";
  nodes: number[];
  hinge_point_model: Triple;
  hinge_axis_model: Triple;
  rest_si: number;
  clip: number | null;
  spins: boolean;
}

export interface ModelInfo {
  url: string;
  hidden_nodes: number[];
  parts: PartInfo[];
}

export interface AircraftInfo {
  name: string;
  model: ModelInfo;
  body_from_model: number[];
  max_throttle: number;
  has_flaps: boolean;
  has_airbrake: boolean;
  gear_retracts: boolean;
}

export interface Instruments {
  indicated_airspeed_m_s: number;
  altitude_m: number;
  climb_m_s: number;
  heading_rad: number;
  pitch_rad: number;
  bank_rad: number;
  stalled: boolean;
  on_ground: boolean;
  crashed: boolean;
}

export interface PilotState {
  pilot_id: number;
  flight_number: number;
  position_ned_m: Triple;
  attitude_wxyz: [number, number, number, number];
  part_values_si: number[];
  controls: Controls;
  instruments: Instruments;
}

export interface Welcome {
  type: "welcome";
  version: number;
  pilot_id: number;
  aircraft: AircraftInfo;
}

export interface Snapshot {
  type: "snapshot";
  time_s: number;
  pilots: PilotState[];
}

export type ServerMessage = Welcome | Snapshot;

export type ClientMessage =
  | { type: "join"; version: number }
  | { type: "input"; flight_number: number; seen_time_s: number; controls: Controls }
  | { type: "restart" };
