import { Box3, DoubleSide, InstancedMesh, Mesh, MeshBasicMaterial, type Object3D, SkinnedMesh, Vector3 } from "three";
import type { Model } from "../model/load";
import { carriedBy } from "./bones";

const GLOW = new MeshBasicMaterial({
  color: 0xffa51f,
  opacity: 0.5,
  transparent: true,
  depthTest: false,
  side: DoubleSide,
  forceSinglePass: true,
  toneMapped: false,
});

/** A glow over some meshes, which shows through whatever is in front. It moves with them. */
export class Highlight {
  readonly glows: Mesh[] = [];

  /** `objects` are meshes, hidden or not, and bones. */
  constructor(model: Model, objects: Object3D[]) {
    const chosen = new Set(objects);
    for (const object of chosen) if (object instanceof Mesh) this.cover(object, object.geometry);
    for (const mesh of model.meshes) {
      const piece = mesh instanceof SkinnedMesh && !chosen.has(mesh) && carriedBy(chosen, mesh);
      if (piece) this.cover(mesh, piece);
    }
  }

  bounds(): Box3 {
    const [bounds, point] = [new Box3(), new Vector3()];
    for (const glow of this.glows) {
      const { index } = glow.geometry;
      if (!index || glow instanceof InstancedMesh) bounds.expandByObject(glow, true);
      else {
        for (const vertex of index.array)
          bounds.expandByPoint(glow.localToWorld(glow.getVertexPosition(vertex, point)));
      }
    }
    return bounds;
  }

  remove(): void {
    for (const glow of this.glows) glow.removeFromParent();
  }

  private cover(mesh: Mesh, geometry: Mesh["geometry"]): void {
    const glow = Object.assign(mesh.clone(false), { geometry, material: GLOW, castShadow: false, renderOrder: 1 });
    glow.name = "";
    glow.morphTargetInfluences = mesh.morphTargetInfluences;
    glow.matrixAutoUpdate = false;
    glow.matrix.identity();
    glow.layers.set(0);
    mesh.add(glow);
    glow.updateMatrixWorld(true);
    this.glows.push(glow);
  }
}
