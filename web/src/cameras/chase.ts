import { MathUtils, type PerspectiveCamera, Quaternion, Vector3 } from "three";
import type { Frame } from "../fly/view";
import type { Terrain } from "../world/terrain";
import { Look, type Mount, swingRound, UP_SCENE } from "./mount";

const LAG_S = 0.35;
// In the aircraft's radii.
const BEHIND = 2.7;
const ABOVE = 0.62;

const FORWARD_BODY = new Vector3(1, 0, 0);
const UP_BODY = new Vector3(0, 0, -1);

/** Trails the aircraft on a boom that swings after it. The horizon stays nearly level, except in aerobatics. */
export class Chase implements Mount {
  readonly name = "Chase";
  readonly look = new Look();
  private readonly boom = new Quaternion();
  private last: Frame | undefined;

  place(camera: PerspectiveCamera, frame: Frame, terrain: Terrain): void {
    const { pilot, pose, airframe } = frame;
    const last = this.last;
    const sameFlight = last?.pilot === pilot && last.pose.flightNumber === pose.flightNumber;
    const elapsedS = sameFlight ? Math.abs(pose.timeS - last.pose.timeS) : Number.POSITIVE_INFINITY;
    this.boom.slerp(airframe.quaternion, 1 - Math.exp(-elapsedS / LAG_S));
    this.last = frame;

    const forward = FORWARD_BODY.clone().applyQuaternion(this.boom);
    const top = UP_BODY.clone().applyQuaternion(this.boom);
    // Toward the vertical and upside down, "level" stops meaning anything, so the camera rolls with the aircraft.
    const upright = MathUtils.smoothstep(top.y, -0.4, 0.7);
    camera.up.lerpVectors(top, UP_SCENE, 0.85 * upright).normalize();
    forward.setY(forward.y * (1 - 0.55 * upright)).normalize(); // so that a climb keeps the ground in view
    swingRound(camera, frame, terrain, forward.multiplyScalar(-BEHIND).addScaledVector(camera.up, ABOVE), this.look);
  }
}
