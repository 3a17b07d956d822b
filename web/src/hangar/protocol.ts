// Mirrors src/hingeline/net/hangar/protocol.py, which says what the fields mean.
import type { ModelInfo, Triple } from "../net/protocol";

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
  hinge_ends_model: [Triple, Triple] | null;
}

export interface SkippedInfo {
  node: number;
  name: string;
  why: string;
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
}

export interface Settings {
  type: "settings";
  controls: Record<string, number>;
  held: [string, number][];
}

export type HangarMessage =
  Shown | Settings | { type: "pose"; values_si: number[] } | { type: "fault"; reason: string };
