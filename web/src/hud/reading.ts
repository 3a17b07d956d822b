import type { Pilot, Session } from "../net/session";
import type { AircraftSample, AutopilotStatus } from "../protocol.generated";

/** What the instruments show: the latest snapshot, or in multiplayer the state extrapolated to the present. */
export interface Reading {
  pilot: Pilot;
  flightNumber: number;
  timeS: number;
  sample: AircraftSample;
  autopilot: AutopilotStatus | null;
  engageNumber: number;
}

const MAX_STEP_S = 1;

export function readingOf(session: Session, pilot = session.followed): Reading | undefined {
  const { latest } = session;
  if (!pilot || !latest) return undefined;
  const state = latest.pilots.find((each) => each.pilot_id === pilot.pilot_id);
  const reported = state && { flightNumber: state.flight_number, timeS: latest.time_s, sample: state.sample };
  const shown = session.isShared ? session.poseOf(pilot, performance.now()) : reported;
  if (!shown) return undefined;
  const { flightNumber, timeS, sample } = shown;
  return {
    pilot,
    flightNumber,
    timeS,
    sample,
    autopilot: state?.autopilot ?? null,
    engageNumber: state?.engage_number ?? 0,
  };
}

/** Whether `now` follows `before` with no restart, jump in a replay or change of aircraft. */
export function isContinuous(before: Reading | undefined, now: Reading): before is Reading {
  if (before?.pilot !== now.pilot || before.flightNumber !== now.flightNumber) return false;
  return now.timeS >= before.timeS && now.timeS <= before.timeS + MAX_STEP_S;
}

/** Whether the wheels touched between two samples, even if they have left the ground again. */
export function hasTouchedDown({ instruments: before }: AircraftSample, { instruments: now }: AircraftSample): boolean {
  return now.touchdown_sink_m_s > 0 && now.touchdown_sink_m_s !== before.touchdown_sink_m_s;
}

const GEAR_WARNING_M = 150;
const GEAR_WARNING_STALL_SPEEDS = 1.8;

/** Low, slow, sinking and throttled back, with the gear's lever still up. */
export function hasGearWarning({ pilot: { aircraft }, sample: { instruments, controls } }: Reading): boolean {
  const isSlow = instruments.indicated_airspeed_m_s < GEAR_WARNING_STALL_SPEEDS * aircraft.stall_speed_m_s;
  const isLanding = instruments.climb_m_s < -0.5 && (controls.throttle < 0.6 || controls.flaps > 0.6);
  const isLow = instruments.height_m < GEAR_WARNING_M && !instruments.on_ground && !instruments.crashed;
  return aircraft.gear_retracts && controls.gear < 0.5 && isLow && isSlow && isLanding;
}
