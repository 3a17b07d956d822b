import {
  Box3,
  BufferGeometry,
  DoubleSide,
  InstancedMesh,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  type Raycaster,
  SkinnedMesh,
  Vector3,
} from "three";
import type { Model } from "../model/load";
import type { HangarModel } from "../protocol.generated";

/** A part or a skipped node by its place in its list, or any other node by its index. */
export interface ModelSelection {
  list: "parts" | "skipped" | "nodes";
  index: number;
}

export function selectionName({ list, index }: ModelSelection, info: HangarModel, model: Model): string {
  if (list === "parts") return info.model.parts[index]?.name ?? "";
  const node = list === "nodes" ? index : info.skipped[index]?.node;
  return (list === "nodes" ? model.nodes[index]?.userData.name : info.skipped[index]?.name) || `Node ${node}`;
}

/** The first thing that a ray hits. It passes through glass to a part behind. */
export function pickAlong(ray: Raycaster, info: HangarModel, model: Model): ModelSelection | undefined {
  for (const mesh of model.meshes) if (mesh instanceof SkinnedMesh) mesh.computeBoundingSphere();
  let nearest: ModelSelection | undefined;
  for (const { object, face } of ray.intersectObjects<Mesh>(model.meshes, false)) {
    const carrier = (object instanceof SkinnedMesh && face && dominantBone(object, face.a)) || object;
    const selection = selectionOf(carrier, info, model);
    if (selection.list === "parts") return selection;
    nearest ??= selection;
    if (![object.material].flat().some((material) => material.transparent && material.opacity < 1)) break;
  }
  return nearest;
}

function selectionOf(object: Object3D, info: HangarModel, model: Model): ModelSelection {
  const ancestors: number[] = [];
  for (let above: Object3D | null = object; above; above = above.parent) {
    if (model.nodes.includes(above)) ancestors.push(model.nodes.indexOf(above));
  }
  for (const node of ancestors) {
    const index = info.model.parts.findIndex((part) => part.nodes.includes(node));
    if (index >= 0) return { list: "parts", index };
  }
  const own = ancestors[0] ?? -1;
  const standsFor = (index: number) => objectsOf({ list: "nodes", index }, info, model).includes(object);
  for (const node of ancestors) {
    const index = info.skipped.findIndex((each) => each.node === node);
    if (index >= 0 && standsFor(node)) return { list: "skipped", index };
  }
  return { list: "nodes", index: own };
}

/** Everything that a part moves. For another node, its own mesh, or all its descendants if it has none. */
export function objectsOf({ list, index }: ModelSelection, info: HangarModel, model: Model): Object3D[] {
  if (list === "parts")
    return (info.model.parts[index]?.nodes ?? []).flatMap((node) => visibleUnder(model.nodes[node]));
  const node = model.nodes[list === "nodes" ? index : (info.skipped[index]?.node ?? -1)];
  if (!node) return [];
  const own = [node, ...node.children.filter((child) => !model.nodes.includes(child))];
  return own.some((object) => object instanceof Mesh) ? own : visibleUnder(node);
}

function visibleUnder(root: Object3D | undefined): Object3D[] {
  const objects: Object3D[] = [];
  root?.traverse((object) => object.layers.mask && objects.push(object));
  return objects;
}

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
    for (const object of chosen) if (object instanceof Mesh) this.addGlow(object, object.geometry);
    for (const mesh of model.meshes) {
      const piece = mesh instanceof SkinnedMesh && !chosen.has(mesh) && trianglesWeightedTo(chosen, mesh);
      if (piece) this.addGlow(mesh, piece);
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

  private addGlow(mesh: Mesh, geometry: Mesh["geometry"]): void {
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

/** The bone that moves a vertex most. */
function dominantBone(mesh: SkinnedMesh, vertex: number): Object3D | undefined {
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  if (!skinIndex || !skinWeight) return undefined;
  const weights = [0, 1, 2, 3].map((slot) => skinWeight.getComponent(vertex, slot));
  return mesh.skeleton.bones[skinIndex.getComponent(vertex, weights.indexOf(Math.max(...weights)))];
}

/** The triangles of a skin that follow some bones, if any do. */
function trianglesWeightedTo(bones: Set<Object3D | undefined>, mesh: SkinnedMesh): BufferGeometry | undefined {
  if (!mesh.skeleton.bones.some((bone) => bones.has(bone))) return undefined;
  const { index, attributes, morphAttributes, morphTargetsRelative } = mesh.geometry;
  const corners: number[] = [];
  for (let first = 0; first < (index?.count ?? attributes.position?.count ?? 0); first += 3) {
    const triangle = [first, first + 1, first + 2].map((corner) => index?.getX(corner) ?? corner);
    if (triangle.filter((vertex) => bones.has(dominantBone(mesh, vertex))).length >= 2) corners.push(...triangle);
  }
  if (!corners.length) return undefined;
  return Object.assign(new BufferGeometry(), { attributes, morphAttributes, morphTargetsRelative }).setIndex(corners);
}
