// Mirrors src/hingeline/net/protocol.py, which says what the fields mean.
import type { Choice, Menu, Wind } from "../start/choice";
import type { AircraftInfo } from "./likeness";
import type { Controls, Moment } from "./moment";
import type { WorldInfo } from "./scenery";

export const VERSION = 1;

export interface PilotInfo {
  pilot_id: number;
  name: string;
  aircraft: AircraftInfo;
}

export interface PilotState {
  pilot_id: number;
  flight_number: number;
  moment: Moment;
}

/** By their `type`. */
export interface ServerMessages {
  welcome: {
    version: number;
    mode: "fly" | "watch" | "replay";
    pilot_id: number | null;
    rights: ("pause" | "wind")[];
    viewer_build: string;
  };
  menu: Menu;
  loading: { number: number; stage: string };
  refusal: { number: number; reason: string; offers: string[] };
  surroundings: { world: WorldInfo };
  roster: { pilots: PilotInfo[] };
  snapshot: { time_s: number; paused: boolean; pilots: PilotState[] };
}

export type ServerMessage = {
  [Type in keyof ServerMessages]: { type: Type } & ServerMessages[Type];
}[keyof ServerMessages];

export type ClientMessage =
  | { type: "join"; version: number }
  | { type: "input"; flight_number: number; seen_time_s: number; controls: Controls }
  | { type: "choose"; number: number; choice: Choice }
  | { type: "blow"; wind: Wind }
  | { type: "ping" }
  | { type: "restart" }
  | { type: "pause"; paused: boolean };
