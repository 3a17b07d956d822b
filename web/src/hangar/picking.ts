import { Mesh, type Object3D, type Raycaster, SkinnedMesh } from "three";
import type { Model } from "../model/load";
import { mainBone } from "./bones";
import type { Shown } from "./protocol";

/** A part or a skipped node by its place in its list, or any other node by its index. */
export interface Pick {
  list: "parts" | "skipped" | "nodes";
  index: number;
}

export function nameOf({ list, index }: Pick, shown: Shown, model: Model): string {
  if (list === "parts") return shown.model.parts[index]?.name ?? "";
  const node = list === "nodes" ? index : shown.skipped[index]?.node;
  return (list === "nodes" ? model.nodes[index]?.userData.name : shown.skipped[index]?.name) || `Node ${node}`;
}

/** What a ray meets first. It goes on through glass to a part behind. */
export function pickAlong(ray: Raycaster, shown: Shown, model: Model): Pick | undefined {
  for (const mesh of model.meshes) if (mesh instanceof SkinnedMesh) mesh.computeBoundingSphere();
  let nearest: Pick | undefined;
  for (const { object, face } of ray.intersectObjects<Mesh>(model.meshes, false)) {
    const carrier = (object instanceof SkinnedMesh && face && mainBone(object, face.a)) || object;
    const pick = owner(carrier, shown, model);
    if (pick.list === "parts") return pick;
    nearest ??= pick;
    if (![object.material].flat().some((material) => material.transparent && material.opacity < 1)) break;
  }
  return nearest;
}

function owner(object: Object3D, shown: Shown, model: Model): Pick {
  const lineage: number[] = [];
  for (let above: Object3D | null = object; above; above = above.parent) {
    if (model.nodes.includes(above)) lineage.push(model.nodes.indexOf(above));
  }
  for (const node of lineage) {
    const index = shown.model.parts.findIndex((part) => part.nodes.includes(node));
    if (index >= 0) return { list: "parts", index };
  }
  const own = lineage[0] ?? -1;
  const standsFor = (index: number) => objectsOf({ list: "nodes", index }, shown, model).includes(object);
  for (const node of lineage) {
    const index = shown.skipped.findIndex((each) => each.node === node);
    if (index >= 0 && standsFor(node)) return { list: "skipped", index };
  }
  return { list: "nodes", index: own };
}

/** All that a part moves. For any other node its own mesh, or with none all that hangs from it. */
export function objectsOf({ list, index }: Pick, shown: Shown, model: Model): Object3D[] {
  if (list === "parts") return (shown.model.parts[index]?.nodes ?? []).flatMap((node) => drawn(model.nodes[node]));
  const node = model.nodes[list === "nodes" ? index : (shown.skipped[index]?.node ?? -1)];
  if (!node) return [];
  const own = [node, ...node.children.filter((child) => !model.nodes.includes(child))];
  return own.some((object) => object instanceof Mesh) ? own : drawn(node);
}

function drawn(root: Object3D | undefined): Object3D[] {
  const objects: Object3D[] = [];
  root?.traverse((object) => object.layers.mask && objects.push(object));
  return objects;
}
