import { Box3, Group, Matrix4, Vector3 } from "three";
import type { Model } from "../model/load";
import { Poser } from "../model/poser";
import type { AircraftInfo } from "../net/likeness";
import type { Pose } from "../net/track";
import { SCENE_FROM_NED } from "../world/axes";

/** A drawn aircraft. Its own axes are forward, right and down, in metres about the centre of mass. */
export class Airframe extends Group {
  /** From the centre of mass to beyond its farthest point. */
  readonly radiusM: number = 0.01;
  private readonly poser: Poser;

  constructor(
    info: AircraftInfo,
    readonly model: Model,
  ) {
    super();
    this.poser = new Poser(model, info.model.parts);
    model.root.matrix.copy(new Matrix4().fromArray(info.body_from_model).transpose());
    model.root.matrixAutoUpdate = false;
    this.add(model.root);
    this.updateMatrixWorld(true);
    const point = new Vector3();
    for (const mesh of model.meshes) {
      for (let i = 0; i < mesh.geometry.getAttribute("position").count; i++) {
        mesh.getVertexPosition(i, point).applyMatrix4(mesh.matrixWorld);
        this.radiusM = Math.max(this.radiusM, 1.05 * point.length());
      }
    }
    if (!model.meshes.length) this.radiusM = new Box3().setFromObject(model.root).getSize(point).length() / 2;
  }

  show(pose: Pose): void {
    this.position.copy(pose.positionNed).applyQuaternion(SCENE_FROM_NED);
    this.quaternion.multiplyQuaternions(SCENE_FROM_NED, pose.attitude);
    this.poser.pose(pose.partValues);
  }
}
