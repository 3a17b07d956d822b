import { Box3, Group, InstancedMesh, Matrix4, Mesh, type Object3D, Texture, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { Model } from "../model/load";
import { ALWAYS_ON_TOP } from "../model/panels";
import { Poser } from "../model/poser";
import type { HangarModel } from "../protocol.generated";
import { LAYERS, Overlay } from "./overlay";

const SCENE_FROM_BODY = new Matrix4().set(0, 1, 0, 0, 0, 0, -1, 0, -1, 0, 0, 0, 0, 0, 0, 1);

/** A model with its hinges and overlay, levelled, turned nose to -Z and top to +Y, and scaled into the unit sphere. */
export class InspectedModel extends Group {
  readonly hinges: HingeLines;
  readonly overlay: Overlay | undefined;
  /** Of the model in its saved pose. */
  readonly bounds: Box3;
  /** In the file's units: width, height and length. */
  readonly size: Vector3;
  values: readonly number[] = [];
  private heldNames = "";
  private readonly poser: Poser;

  constructor(
    readonly info: HangarModel,
    readonly model: Model,
  ) {
    super();
    this.poser = new Poser(model, info.model.parts);
    this.hinges = new HingeLines(info, model);
    const [aft, up] = [axisVector(info.forward).negate(), axisVector(info.up)];
    const { root } = model;
    root.matrixAutoUpdate = false;
    root.matrix.makeBasis(up.clone().cross(aft), up, aft).transpose();
    this.overlay = info.overlay ? new Overlay(info.overlay) : undefined;
    if (this.overlay) root.matrix.extractRotation(this.overlay.bodyFromModel).premultiply(SCENE_FROM_BODY);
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

  /** Frees its GPU memory, which repeated reloads would otherwise fill. */
  dispose(): void {
    this.removeFromParent();
    this.overlay?.removeMarkers();
    this.traverse((object) => {
      if (object instanceof Mesh) object.geometry.dispose();
    });
    for (const material of this.model.meshes.flatMap((mesh) => mesh.material)) {
      for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
      material.dispose();
    }
  }
}

function axisVector(name: string): Vector3 {
  return new Vector3().setComponent("XYZ".indexOf(name.charAt(1)), name.startsWith("-") ? -1 : 1);
}

const HINGE_MATERIAL = new LineMaterial({ ...ALWAYS_ON_TOP, color: LAYERS.hinges.colour, linewidth: 2 });
const SELECTED_HINGE_MATERIAL = new LineMaterial({ ...ALWAYS_ON_TOP, color: 0xff2d78, linewidth: 4 });

/** A line on each part's hinge. Construct it while the model is still in its loaded pose. */
class HingeLines extends Group {
  /** By part. */
  readonly lines: (HingeLine | undefined)[];

  constructor(info: HangarModel, model: Model) {
    super();
    this.lines = info.notes.map(({ hinge_ends_model: ends }, k) => {
      const node = model.nodes[info.model.parts[k]?.nodes[0] ?? -1];
      if (!ends || !node) return undefined;
      const line = new HingeLine(node, new Vector3(...ends[0]), new Vector3(...ends[1]));
      this.add(line);
      return line;
    });
  }

  /** The picked part's line shows even when the others do not. */
  update(showsAll: boolean, selected: number | undefined): void {
    this.lines.forEach((line, k) => {
      if (!line) return;
      line.visible = showsAll || k === selected;
      line.material = k === selected ? SELECTED_HINGE_MATERIAL : HINGE_MATERIAL;
      line.renderOrder = k === selected ? 3 : 2;
      line.matrixWorld.copy(line.node.matrixWorld);
    });
  }
}

/** Fixed in its part's frame. The part rotates about it, so it moves only with the part's parents. */
class HingeLine extends LineSegments2 {
  constructor(
    readonly node: Object3D,
    ...endsModel: Vector3[]
  ) {
    super(
      new LineSegmentsGeometry().setPositions(endsModel.flatMap((end) => node.worldToLocal(end).toArray())),
      HINGE_MATERIAL,
    );
    this.matrixAutoUpdate = this.matrixWorldAutoUpdate = this.frustumCulled = false;
  }
}
