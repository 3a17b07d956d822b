import type { PilotInfo } from "../net/protocol";

/** A script's aircraft may have no pilot's name. */
export function nameOf({ name, aircraft, pilot_id }: PilotInfo): string {
  return name || `${aircraft.name} ${pilot_id + 1}`;
}
