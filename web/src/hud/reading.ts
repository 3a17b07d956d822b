import type { Moment } from "../net/moment";
import type { AutopilotState } from "../net/protocol";
import type { Pilot, Stage } from "../net/stage";

/** An aircraft in the newest snapshot, or in a shared sky as it is thought to be now. */
export interface Reading {
  pilot: Pilot;
  flightNumber: number;
  timeS: number;
  moment: Moment;
  autopilot: AutopilotState | null;
  engageNumber: number;
}

const LONGEST_STEP_S = 1;

export function readingOf(stage: Stage, pilot = stage.followed): Reading | undefined {
  const { newest } = stage;
  if (!pilot || !newest) return undefined;
  const state = newest.pilots.find((each) => each.pilot_id === pilot.pilot_id);
  const reported = state && { flightNumber: state.flight_number, timeS: newest.time_s, moment: state.moment };
  const shown = stage.isShared ? stage.poseOf(pilot, performance.now()) : reported;
  if (!shown) return undefined;
  const { flightNumber, timeS, moment } = shown;
  return {
    pilot,
    flightNumber,
    timeS,
    moment,
    autopilot: state?.autopilot ?? null,
    engageNumber: state?.engage_number ?? 0,
  };
}

/** Whether one leads straight to the other, with no restart, jump in a replay or change of aircraft between. */
export function isUnbroken(before: Reading | undefined, now: Reading): before is Reading {
  if (before?.pilot !== now.pilot || before.flightNumber !== now.flightNumber) return false;
  return now.timeS >= before.timeS && now.timeS <= before.timeS + LONGEST_STEP_S;
}
