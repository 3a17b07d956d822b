import { Euler, MathUtils, Matrix4, type PerspectiveCamera, Quaternion, Vector3 } from "three";
import type { Frame } from "../fly/view";
import type { Terrain } from "../world/terrain";
import { keepAbove, Look, type Mount } from "./mount";

const FIELD_OF_VIEW_DEG = 62;
const GAZE_DOWN_RAD = MathUtils.degToRad(7);
/** A camera's axes are right, up and back. */
const BODY_FROM_CAMERA = new Quaternion().setFromRotationMatrix(
  new Matrix4().makeBasis(new Vector3(0, 1, 0), new Vector3(0, 0, -1), new Vector3(-1, 0, 0)),
);

/** The pilot's own view. */
export class Cockpit implements Mount {
  readonly name = "Cockpit";
  readonly look = new Look();

  place(camera: PerspectiveCamera, { airframe }: Frame, terrain: Terrain): void {
    const { look } = this;
    const head = new Quaternion().setFromEuler(new Euler(look.upRad - GAZE_DOWN_RAD, -look.rightRad, 0, "YXZ"));
    camera.quaternion.copy(airframe.quaternion).multiply(BODY_FROM_CAMERA).multiply(head);
    camera.position.copy(airframe.eyeBodyM).applyQuaternion(airframe.quaternion).add(airframe.position);
    camera.fov = Math.min(FIELD_OF_VIEW_DEG / look.zoom, 100);
    camera.near = Math.min(0.02 * airframe.radiusM, 0.14);
    keepAbove(camera.position, terrain, 2 * camera.near);
  }
}
