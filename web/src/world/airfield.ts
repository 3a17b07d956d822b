import { Vector3 } from "three";

/** In the tower's cab, for an airfield at altitude 0. */
export const TOWER_EYE_NED = new Vector3(330, -150, -24);
