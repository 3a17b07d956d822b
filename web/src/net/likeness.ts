// Mirrors src/hingeline/record/likeness.py, which says what the fields mean.
import type { PanelInfo } from "../model/panels";
import type { Triple } from "./moment";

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

export interface EngineInfo {
  is_jet: boolean;
  position_body_m: Triple;
  axis_body: Triple;
  diameter_m: number;
  blades: number;
  max_rpm: number;
}

export interface LegInfo {
  contact_body_m: Triple;
  top_body_m: Triple;
  brace_body_m: Triple | null;
  radius_m: number;
  tyres: number;
  steer_rad: number;
  retracts: boolean;
}

export interface AircraftInfo {
  name: string;
  model: ModelInfo;
  body_from_model: number[];
  engines: EngineInfo[];
  mass_kg: number;
  span_m: number;
  stall_speed_m_s: number;
  top_speed_m_s: number;
  stall_speeds_m_s: number[];
  max_throttle: number;
  has_flaps: boolean;
  has_airbrake: boolean;
  gear_retracts: boolean;
  panels: PanelInfo[];
  legs: LegInfo[];
}
