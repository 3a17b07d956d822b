import { Euler, Quaternion } from "three";

/** The scene's axes are east, up and south. This turns north-east-down into them. */
export const SCENE_FROM_NED = new Quaternion().setFromEuler(new Euler(Math.PI / 2, 0, -Math.PI / 2));
