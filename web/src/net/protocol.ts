// Mirrors src/hingeline/server/protocol.py, which says what the fields mean.
import type { Choice, Menu, Wind } from "../start/choice";
import type { AircraftInfo } from "./likeness";
import type { Controls, Moment, Triple } from "./moment";
import type { WorldInfo } from "./scenery";

export const VERSION = 1;

export interface PilotInfo {
  pilot_id: number;
  name: string;
  aircraft: AircraftInfo;
}

export interface Attendance {
  pilot_id: number;
  ping_ms: number | null;
  flown_by: "owner" | "guest" | "nobody";
}

export type Hold = "altitude" | "heading" | "airspeed";
export type Switch = Hold | "land";

export interface AutopilotState {
  targets_si: Partial<Record<Hold, number>>;
  is_landing: boolean;
  phase: string;
  held: (keyof Controls)[];
  unfitted: Switch[];
}

export interface PilotState {
  pilot_id: number;
  flight_number: number;
  moment: Moment;
  autopilot: AutopilotState | null;
  engage_number: number;
}

export interface Loads {
  points_body_m: Triple[];
  forces_body_n: Triple[];
  separated: number[];
}

/** By their `type`. */
export interface ServerMessages {
  welcome: {
    version: number;
    mode: "fly" | "watch" | "replay";
    pilot_id: number | null;
    rights: ("pause" | "wind")[];
    viewer_build: string;
    is_shared: boolean;
    ticket: string;
  };
  pong: { sent_s: number; time_s: number };
  menu: Menu;
  loading: { number: number; stage: string };
  refusal: { number: number; reason: string; offers: string[] };
  forces: { pilot_id: number; flight_number: number; loads: Loads | null; lack: string };
  surroundings: { world: WorldInfo };
  reel: { name: string; duration_s: number; marks: { time_s: number; kind: string; pilot_id: number }[]; note: string };
  playback: { position_s: number; speed: number; paused: boolean };
  roster: { pilots: PilotInfo[] };
  arrival: { pilot: PilotInfo };
  notice: { text: string };
  departure: { pilot_id: number };
  presence: { pilots: Attendance[] };
  snapshot: { time_s: number; paused: boolean; pilots: PilotState[] };
}

export type ServerMessage = {
  [Type in keyof ServerMessages]: { type: Type } & ServerMessages[Type];
}[keyof ServerMessages];

export type ClientMessage =
  | { type: "join"; version: number; name: string; ticket: string; spare_tickets: string[] }
  | { type: "rename"; name: string }
  | { type: "follow"; pilot_id: number | null }
  | { type: "input"; flight_number: number; seen_time_s: number; controls: Controls }
  | { type: "choose"; number: number; choice: Choice }
  | { type: "blow"; wind: Wind }
  | { type: "ping"; sent_s?: number; ping_s?: number }
  | { type: "probe"; pilot_id: number | null }
  | { type: "engage"; switch: Switch; on: boolean; target_si?: number; number?: number }
  | { type: "seek"; position_s: number }
  | { type: "pace"; speed: number }
  | { type: "restart" }
  | { type: "pause"; paused: boolean };
