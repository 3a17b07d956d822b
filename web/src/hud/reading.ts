import type { Moment } from "../net/moment";
import type { AutopilotState } from "../net/protocol";
import type { Pilot, Stage } from "../net/stage";

/** The followed aircraft in the newest snapshot. */
export interface Reading {
  pilot: Pilot;
  flightNumber: number;
  timeS: number;
  moment: Moment;
  autopilot: AutopilotState | null;
}

const LONGEST_STEP_S = 1;

export function readingOf({ followed: pilot, newest }: Stage): Reading | undefined {
  const state = newest?.pilots.find((each) => each.pilot_id === pilot?.pilot_id);
  if (!pilot || !newest || !state) return undefined;
  const { flight_number: flightNumber, moment, autopilot } = state;
  return { pilot, flightNumber, timeS: newest.time_s, moment, autopilot };
}

/** Whether one leads straight to the other, with no restart, jump in a replay or change of aircraft between. */
export function isUnbroken(before: Reading | undefined, now: Reading): before is Reading {
  if (before?.pilot !== now.pilot || before.flightNumber !== now.flightNumber) return false;
  return now.timeS >= before.timeS && now.timeS <= before.timeS + LONGEST_STEP_S;
}
