import { Box3, Group, InstancedMesh, Matrix4, Mesh, Texture, Vector3 } from "three";
import type { Model } from "../model/load";
import { Poser } from "../model/poser";
import { Hinges } from "./hinges";
import { Overlay } from "./overlay";
import type { Shown } from "./protocol";

const STAGE_FROM_BODY = new Matrix4().set(0, 1, 0, 0, 0, 0, -1, 0, -1, 0, 0, 0, 0, 0, 0, 1);

/** A model with its hinges and overlay, levelled, turned nose to -Z and top to +Y, and scaled into the unit sphere. */
export class Exhibit extends Group {
  readonly hinges: Hinges;
  readonly overlay: Overlay | undefined;
  /** As it was saved. */
  readonly bounds: Box3;
  /** In the file's units: width, height and length. */
  readonly size: Vector3;
  values: readonly number[] = [];
  private heldNames = "";
  private readonly poser: Poser;

  constructor(
    readonly shown: Shown,
    readonly model: Model,
  ) {
    super();
    this.poser = new Poser(model, shown.model.parts);
    this.hinges = new Hinges(shown, model);
    const [aft, up] = [axis(shown.forward).negate(), axis(shown.up)];
    const { root } = model;
    root.matrixAutoUpdate = false;
    root.matrix.makeBasis(up.clone().cross(aft), up, aft).transpose();
    this.overlay = shown.overlay ? new Overlay(shown.overlay) : undefined;
    if (this.overlay) root.matrix.extractRotation(this.overlay.bodyFromModel).premultiply(STAGE_FROM_BODY);
    this.add(root, this.hinges);

    this.bounds = this.measure();
    this.size = this.bounds.getSize(new Vector3());
    const centre = this.bounds.getCenter(new Vector3());
    let radius = 0;
    this.forEachPoint((point) => {
      radius = Math.max(radius, point.distanceTo(centre));
    });
    const scale = 1 / (radius || 1);
    const fit = new Matrix4().makeScale(scale, scale, scale).setPosition(centre.multiplyScalar(-scale));
    root.matrix.premultiply(fit);
    this.bounds.applyMatrix4(fit);
    if (this.overlay) this.add(this.overlay.placedOn(root));
    this.updateMatrixWorld(true);
  }

  /** Returns whether that may have moved anything. */
  pose(values: readonly number[], held: ReadonlyMap<string, number>): boolean {
    const heldNames = JSON.stringify([...held.keys()]);
    if (values === this.values && heldNames === this.heldNames) return false;
    [this.values, this.heldNames] = [values, heldNames];
    this.poser.pose(values, (part) => held.has(part.name));
    this.overlay?.panels.pose(values);
    this.updateMatrixWorld(true);
    return true;
  }

  /** The box round what is drawn now. */
  measure(): Box3 {
    const box = new Box3();
    this.forEachPoint((point) => box.expandByPoint(point));
    return box.isEmpty() ? box.expandByPoint(new Vector3()) : box;
  }

  /** Each vertex that is drawn. The corners of a box stand for instances, and for a model of only lines or points. */
  private forEachPoint(visit: (point: Vector3) => void): void {
    this.updateMatrixWorld(true);
    const { meshes, root } = this.model;
    const point = new Vector3();
    for (const object of meshes.length ? meshes : [root]) {
      if (object instanceof Mesh && !(object instanceof InstancedMesh)) {
        const count = object.geometry.attributes.position?.count ?? 0;
        for (let i = 0; i < count; i++) visit(object.getVertexPosition(i, point).applyMatrix4(object.matrixWorld));
      } else {
        const box = new Box3().setFromObject(object);
        if (!box.isEmpty()) [box.min, box.max].forEach(visit);
      }
    }
  }

  /** Frees its memory on the graphics card, which a day of saving would otherwise fill. */
  discard(): void {
    this.removeFromParent();
    this.overlay?.discardMarks();
    this.traverse((object) => {
      if (object instanceof Mesh) object.geometry.dispose();
    });
    for (const material of this.model.meshes.flatMap((mesh) => mesh.material)) {
      for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
      material.dispose();
    }
  }
}

function axis(name: string): Vector3 {
  return new Vector3().setComponent("XYZ".indexOf(name.charAt(1)), name.startsWith("-") ? -1 : 1);
}
