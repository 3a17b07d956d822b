import type { Moment } from "../net/moment";
import type { Pilot, Stage } from "../net/stage";

/** The followed aircraft in the newest snapshot. */
export interface Reading {
  pilot: Pilot;
  flightNumber: number;
  timeS: number;
  moment: Moment;
}

const LONGEST_STEP_S = 1;

export function readingOf({ followed: pilot, newest }: Stage): Reading | undefined {
  const state = newest?.pilots.find((each) => each.pilot_id === pilot?.pilot_id);
  return (
    pilot && newest && state && { pilot, flightNumber: state.flight_number, timeS: newest.time_s, moment: state.moment }
  );
}

/** Whether one leads straight to the other, with no restart, jump in a replay or change of aircraft between. */
export function isUnbroken(before: Reading | undefined, now: Reading): before is Reading {
  if (before?.pilot !== now.pilot || before.flightNumber !== now.flightNumber) return false;
  return now.timeS >= before.timeS && now.timeS <= before.timeS + LONGEST_STEP_S;
}
