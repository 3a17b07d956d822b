// Mirrors src/hingeline/multiplayer/dead_reckoning.py.
import { MathUtils, Quaternion, Vector3 } from "three";
import type { Moment } from "../net/moment";

/** After so long a silence, an aircraft stops where it is thought to be. */
export const LONGEST_GUESS_S = 2;
const SUBSTEPS = 4;
const ROLL_FADE_S = 0.4;
const GRAVITY_NED = new Vector3(0, 0, 9.80665);

export interface Motion {
  positionNed: Vector3;
  velocityNed: Vector3;
  attitude: Quaternion;
}

/** The force stays fixed to the airframe as it turns, which is exact for a steady turn. */
export function reckoned(moment: Moment, aheadS: number): Motion {
  const [positionNed, velocityNed] = [new Vector3(...moment.position_ned_m), new Vector3(...moment.velocity_ned_m_s)];
  const [w, x, y, z] = moment.attitude_wxyz;
  const [attitude, rates] = [new Quaternion(x, y, z, w).normalize(), new Vector3(...moment.rates_body_rad_s)];
  const bodyFromNed = attitude.clone().invert();
  const dt = MathUtils.clamp(aheadS, -LONGEST_GUESS_S, LONGEST_GUESS_S) / SUBSTEPS;
  const isRolling = moment.instruments.on_ground;
  const forceBody = new Vector3(...moment.acceleration_ned_m_s2).sub(GRAVITY_NED).applyQuaternion(bodyFromNed);
  // A turn about the vertical lasts, and so does a pull. A roll is soon stopped.
  const turn = rates.clone().projectOnVector(new Vector3(0, 0, 1).applyQuaternion(bodyFromNed));
  const rest = rates.sub(turn).multiplyScalar(Number(!isRolling));
  for (let step = 0; step < SUBSTEPS; step++) {
    const fade = Math.exp((-Math.abs(dt) * (step + 0.5)) / ROLL_FADE_S);
    const halfTurn = rotationBy(new Vector3(rest.x * fade, rest.y, rest.z * fade).add(turn).multiplyScalar(dt / 2));
    const acceleration = forceBody.clone().applyQuaternion(attitude.multiply(halfTurn)).add(GRAVITY_NED);
    if (isRolling) acceleration.z = 0;
    positionNed.addScaledVector(velocityNed, dt).addScaledVector(acceleration, (dt * dt) / 2);
    velocityNed.addScaledVector(acceleration, dt);
    attitude.multiply(halfTurn);
  }
  return { positionNed, velocityNed: velocityNed.multiplyScalar(Number(aheadS < LONGEST_GUESS_S)), attitude };
}

/** `turn` is an axis times an angle. */
export function rotationBy(turn: Vector3): Quaternion {
  return new Quaternion().setFromAxisAngle(turn.clone().normalize(), turn.length());
}

/** The axis times the angle, the short way round. */
export function turnOf({ x, y, z, w }: Quaternion): Vector3 {
  const axis = new Vector3(x, y, z);
  return axis.setLength(2 * Math.atan2(axis.length(), Math.abs(w)) * (w < 0 ? -1 : 1));
}
