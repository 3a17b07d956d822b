// The same method as the Python's in hingeline.multiplayer. A test compares the two.

import { MathUtils, Quaternion, Vector3 } from "three";
import type { AircraftSample } from "../protocol.generated";

/** With no report for this long, the aircraft stops at its extrapolated position. */
export const MAX_EXTRAPOLATION_S = 2;
const SUBSTEPS = 4;
const ROLL_DECAY_S = 0.4;
const GRAVITY_NED = new Vector3(0, 0, 9.80665);

export interface Motion {
  positionNed: Vector3;
  velocityNed: Vector3;
  attitude: Quaternion;
}

/** Dead reckoning with constant specific force in body axes, which is exact for a steady turn. */
export function deadReckon(sample: AircraftSample, aheadS: number): Motion {
  const [positionNed, velocityNed] = [new Vector3(...sample.position_ned_m), new Vector3(...sample.velocity_ned_m_s)];
  const [w, x, y, z] = sample.attitude_wxyz;
  const [attitude, rates] = [new Quaternion(x, y, z, w).normalize(), new Vector3(...sample.rates_body_rad_s)];
  const bodyFromNed = attitude.clone().invert();
  const dt = MathUtils.clamp(aheadS, -MAX_EXTRAPOLATION_S, MAX_EXTRAPOLATION_S) / SUBSTEPS;
  const isOnGround = sample.instruments.on_ground;
  const forceBody = new Vector3(...sample.acceleration_ned_m_s2).sub(GRAVITY_NED).applyQuaternion(bodyFromNed);
  // The rates about the vertical and in pitch persist. The remaining roll and yaw rates decay.
  const turn = rates.clone().projectOnVector(new Vector3(0, 0, 1).applyQuaternion(bodyFromNed));
  const otherRates = rates.sub(turn).multiplyScalar(Number(!isOnGround));
  for (let step = 0; step < SUBSTEPS; step++) {
    const decay = Math.exp((-Math.abs(dt) * (step + 0.5)) / ROLL_DECAY_S);
    const halfTurn = quaternionFromRotationVector(
      new Vector3(otherRates.x * decay, otherRates.y, otherRates.z * decay).add(turn).multiplyScalar(dt / 2),
    );
    const acceleration = forceBody.clone().applyQuaternion(attitude.multiply(halfTurn)).add(GRAVITY_NED);
    if (isOnGround) acceleration.z = 0;
    positionNed.addScaledVector(velocityNed, dt).addScaledVector(acceleration, (dt * dt) / 2);
    velocityNed.addScaledVector(acceleration, dt);
    attitude.multiply(halfTurn);
  }
  return { positionNed, velocityNed: velocityNed.multiplyScalar(Number(aheadS < MAX_EXTRAPOLATION_S)), attitude };
}

/** A rotation vector is the axis times the angle in radians. */
export function quaternionFromRotationVector(vector: Vector3): Quaternion {
  return new Quaternion().setFromAxisAngle(vector.clone().normalize(), vector.length());
}

/** The short way round. */
export function rotationVectorOf({ x, y, z, w }: Quaternion): Vector3 {
  const axis = new Vector3(x, y, z);
  return axis.setLength(2 * Math.atan2(axis.length(), Math.abs(w)) * (w < 0 ? -1 : 1));
}
