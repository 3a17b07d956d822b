import type { Reading } from "./reading";

const GEAR_WARNING_M = 150;
const GEAR_WARNING_STALL_SPEEDS = 1.8;

/** Low, slow, sinking and throttled back, with the gear's lever still up. */
export function needsGear({ pilot: { aircraft }, moment: { instruments, controls } }: Reading): boolean {
  const isSlow = instruments.indicated_airspeed_m_s < GEAR_WARNING_STALL_SPEEDS * aircraft.stall_speed_m_s;
  const isLanding = instruments.climb_m_s < -0.5 && (controls.throttle < 0.6 || controls.flaps > 0.6);
  const isLow = instruments.height_m < GEAR_WARNING_M && !instruments.on_ground && !instruments.crashed;
  return aircraft.gear_retracts && controls.gear < 0.5 && isLow && isSlow && isLanding;
}
