import { MathUtils, PerspectiveCamera, Quaternion, Vector3 } from "three";
import type { Pose } from "../net/track";
import { GROUND_RADIUS_M } from "../world/ground";
import type { Airframe } from "./airframe";

const LAG_S = 0.35;
const FIELD_OF_VIEW_DEG = 50;
const NARROWEST_ASPECT = 1.1;
// In the aircraft's radii.
const BEHIND = 2.7;
const ABOVE = 0.72;
const AIM_ABOVE = 0.12;

const FORWARD_BODY = new Vector3(1, 0, 0);
const UP_BODY = new Vector3(0, 0, -1);
const UP_SCENE = new Vector3(0, 1, 0);

/** Trails the aircraft on a boom that swings after it. The horizon stays nearly level, except in aerobatics. */
export class ChaseCamera extends PerspectiveCamera {
  private readonly boom = new Quaternion();
  private last: Pose | undefined;

  constructor() {
    super(FIELD_OF_VIEW_DEG);
  }

  follow(airframe: Airframe, pose: Pose, aspect: number): void {
    const { last } = this;
    const sameFlight = last?.flightNumber === pose.flightNumber;
    const elapsedS = last && sameFlight ? Math.abs(pose.timeS - last.timeS) : Number.POSITIVE_INFINITY;
    this.boom.slerp(airframe.quaternion, 1 - Math.exp(-elapsedS / LAG_S));
    this.last = pose;

    const forward = FORWARD_BODY.clone().applyQuaternion(this.boom);
    const top = UP_BODY.clone().applyQuaternion(this.boom);
    // Toward the vertical and upside down, "level" stops meaning anything, so the camera rolls with the aircraft.
    const upright = MathUtils.smoothstep(top.y, -0.4, 0.7);
    this.up.lerpVectors(top, UP_SCENE, 0.85 * upright).normalize();
    forward.setY(forward.y * (1 - 0.55 * upright)).normalize(); // so that a climb keeps the ground in view

    const { radiusM, position: centre } = airframe;
    this.position
      .copy(centre)
      .addScaledVector(forward, -BEHIND * radiusM)
      .addScaledVector(this.up, ABOVE * radiusM);
    this.position.y = Math.max(this.position.y, 0.25 * radiusM);
    this.lookAt(centre.clone().addScaledVector(this.up, AIM_ABOVE * radiusM));

    this.near = 0.2 * radiusM;
    this.far = GROUND_RADIUS_M;
    this.aspect = aspect;
    this.zoom = Math.min(1, aspect / NARROWEST_ASPECT);
    this.updateProjectionMatrix();
  }
}
