import { type PerspectiveCamera, Vector3 } from "three";
import type { Frame } from "../fly/view";
import type { Terrain } from "../world/terrain";
import { Look, type Mount, swingRound, UP_SCENE } from "./mount";

/** In the aircraft's radii, for one that heads north: ahead, to its left and a little above. */
const FRONT_QUARTER = new Vector3(-1.6, 0.45, -1.9);

/** Goes along with the aircraft but does not turn with it, and stays level. */
export class Orbit implements Mount {
  readonly name = "Orbit";
  readonly look = new Look();
  private headingRad: number | undefined;

  place(camera: PerspectiveCamera, frame: Frame, terrain: Terrain): void {
    this.headingRad ??= frame.pose.moment.instruments.heading_rad;
    camera.up.copy(UP_SCENE);
    swingRound(camera, frame, terrain, FRONT_QUARTER.clone().applyAxisAngle(UP_SCENE, -this.headingRad), this.look);
  }
}
