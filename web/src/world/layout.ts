/** A rectangle on the ground, in metres north and east of the origin. */
export interface GroundRectangle {
  south: number;
  north: number;
  west: number;
  east: number;
}

/** As `hingeline.Runway()`. */
export const RUNWAY: GroundRectangle = { south: -45, north: 3355, west: -22.5, east: 22.5 };
export const RUNWAY_LENGTH_M = RUNWAY.north - RUNWAY.south;
/** From each threshold to where the glide path meets the runway. */
export const AIMING_POINT_M = 300;
export const TAXIWAY_EAST_M = -85;
export const APRON: GroundRectangle = { south: 90, north: 420, west: -165, east: TAXIWAY_EAST_M };
/** The runway with its shoulders. */
export const STRIP: GroundRectangle = { south: RUNWAY.south - 10, north: RUNWAY.north + 10, west: -30, east: 30 };
/** The mown ground round it all. */
export const AIRFIELD: GroundRectangle = {
  south: RUNWAY.south - 220,
  north: RUNWAY.north + 220,
  west: -230,
  east: 120,
};

const APPROACH_M = 450;

/** How far a place is outside the airfield and the ground under its approaches, where no tree stands. */
export function distanceFromAirfieldM(northM: number, eastM: number): number {
  const { south, north, west, east } = AIRFIELD;
  return Math.max(west - eastM, eastM - east, south - APPROACH_M - northM, northM - north - APPROACH_M);
}
