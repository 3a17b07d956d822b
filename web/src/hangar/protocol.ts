// Mirrors src/hingeline/server/hangar/protocol.py, which says what the fields mean.
import type { PanelInfo } from "../model/panels";
import type { ModelInfo } from "../net/likeness";
import type { Triple } from "../net/moment";

export interface ControlInfo {
  name: string;
  min: number;
  max: number;
  rest: number;
  moves_parts: boolean;
}

export interface PartNotes {
  side: string;
  unit: "deg" | "rad" | "m" | "normalized";
  min: number;
  max: number;
  si_per_unit: number;
  why: string;
  is_cut: boolean;
  hinge_ends_model: [Triple, Triple] | null;
}

export interface SkippedInfo {
  node: number;
  name: string;
  why: string;
}

export interface WheelInfo {
  contact_body_m: Triple;
  radius_m: number;
  is_invented: boolean;
}

export interface EngineInfo {
  position_body_m: Triple;
  axis_body: Triple;
  diameter_m: number;
}

export interface StationInfo {
  centre_body_m: Triple;
  width_m: number;
  height_m: number;
}

export interface OverlayInfo {
  body_from_model: number[];
  panels: PanelInfo[];
  neutral_point_body_m: Triple | null;
  wheels: WheelInfo[];
  engines: EngineInfo[];
  stations: StationInfo[];
}

export interface Figures {
  category: string;
  span_m: number | null;
  wing_area_m2: number | null;
  mass_kg: number;
  static_margin: number | null;
}

export interface Shown {
  type: "shown";
  name: string;
  model: ModelInfo;
  notes: PartNotes[];
  skipped: SkippedInfo[];
  controls: ControlInfo[];
  forward: string;
  up: string;
  triangles: number;
  overrides: string | null;
  warnings: string[];
  overlay: OverlayInfo | null;
  figures: Figures | string;
  guesses: string[];
}

export interface Settings {
  type: "settings";
  controls: Record<string, number>;
  held: [string, number][];
}

export type HangarMessage =
  Shown | Settings | { type: "pose"; values_si: number[] } | { type: "fault"; reason: string };
