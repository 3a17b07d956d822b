import { Mesh, Object3D, SkinnedMesh, Texture, type WebGLRenderer } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { ModelInfo } from "../net/likeness";
import { loadModel, type Model } from "./load";
import { skinAboutItself } from "./skinning";

/** A copy that can be posed by itself, and shares its geometry, materials and textures. */
export interface Loan extends Model {
  giveBack(): void;
}

/** Loads each model once, and frees its GPU memory when the last copy comes back. */
export class Library {
  private readonly shelf = new Map<string, { original: Promise<Model>; loans: number }>();

  constructor(private readonly renderer: WebGLRenderer) {}

  async borrow(info: ModelInfo): Promise<Loan> {
    const key = [info.url, ...info.hidden_nodes].join();
    const entry = this.shelf.get(key) ?? { original: loadModel(info, this.renderer), loans: 0 };
    this.shelf.set(key, entry);
    entry.loans++;
    const original = await entry.original.catch((error) => {
      this.shelf.delete(key);
      throw error;
    });
    const copy = copyOf(original);
    const giveBack = () => {
      for (const mesh of copy.meshes) if (mesh instanceof SkinnedMesh) mesh.skeleton.dispose();
      if (--entry.loans) return;
      this.shelf.delete(key);
      disposeOf(original.root);
    };
    return { ...copy, giveBack };
  }
}

/** Frees the geometry, materials and textures of all that is under `root`. */
export function disposeOf(root: Object3D): void {
  root.traverse((object) => {
    const { geometry, material } = object as Partial<Mesh>;
    geometry?.dispose();
    for (const each of [material ?? []].flat()) {
      for (const value of Object.values(each)) if (value instanceof Texture) value.dispose();
      each.dispose();
    }
  });
}

function copyOf({ root, nodes, clips, meshes }: Model): Model {
  const twins = new Map<Object3D, Object3D>();
  const pair = (object: Object3D, twin: Object3D) => {
    twins.set(object, twin);
    if (twin instanceof SkinnedMesh) skinAboutItself(twin);
    Object.assign(twin, { uuid: object.uuid }); // a clip finds an unnamed node by this
    for (const [k, child] of object.children.entries()) pair(child, twin.children[k] as Object3D);
  };
  const copy = clone(root);
  pair(root, copy);
  return {
    root: copy,
    nodes: nodes.map((node) => twins.get(node) ?? new Object3D()),
    clips,
    meshes: meshes.map((mesh) => twins.get(mesh)).filter((twin) => twin instanceof Mesh),
  };
}
