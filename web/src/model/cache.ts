import { Matrix4, Mesh, Object3D, SkinnedMesh, Texture, type WebGLRenderer } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { ModelInfo } from "../protocol.generated";
import { loadModel, type Model } from "./load";

/** A copy that can be posed by itself, and shares its geometry, materials and textures. */
export interface ModelInstance extends Model {
  release(): void;
}

/** Loads each model once, and frees its GPU memory when the last instance is released. */
export class ModelCache {
  private readonly entries = new Map<string, { original: Promise<Model>; users: number }>();

  constructor(private readonly renderer: WebGLRenderer) {}

  async acquire(info: ModelInfo): Promise<ModelInstance> {
    const key = [info.url, ...info.hidden_nodes].join();
    const entry = this.entries.get(key) ?? { original: loadModel(info, this.renderer), users: 0 };
    this.entries.set(key, entry);
    entry.users++;
    const original = await entry.original.catch((error) => {
      this.entries.delete(key);
      throw error;
    });
    const copy = cloneModel(original);
    const release = () => {
      for (const mesh of copy.meshes) if (mesh instanceof SkinnedMesh) mesh.skeleton.dispose();
      if (--entry.users) return;
      this.entries.delete(key);
      disposeTree(original.root);
    };
    return { ...copy, release };
  }
}

/** Frees the geometry, materials and textures of all that is under `root`. */
export function disposeTree(root: Object3D): void {
  root.traverse((object) => {
    const { geometry, material } = object as Partial<Mesh>;
    geometry?.dispose();
    for (const each of [material ?? []].flat()) {
      for (const value of Object.values(each)) if (value instanceof Texture) value.dispose();
      each.dispose();
    }
  });
}

function cloneModel({ root, nodes, clips, meshes }: Model): Model {
  const copies = new Map<Object3D, Object3D>();
  const link = (object: Object3D, copied: Object3D) => {
    copies.set(object, copied);
    if (copied instanceof SkinnedMesh) skinInLocalSpace(copied);
    Object.assign(copied, { uuid: object.uuid }); // a clip finds an unnamed node by this
    for (const [k, child] of object.children.entries()) link(child, copied.children[k] as Object3D);
  };
  const copy = clone(root);
  link(root, copy);
  return {
    root: copy,
    nodes: nodes.map((node) => copies.get(node) ?? new Object3D()),
    clips,
    meshes: meshes.map((mesh) => copies.get(mesh)).filter((copied) => copied instanceof Mesh),
  };
}

/**
 * Uploads bone matrices relative to the mesh. three.js uploads them in world space as float32, which resolves only a
 * centimetre at 100 km. The mesh must not share its skeleton.
 */
function skinInLocalSpace(mesh: SkinnedMesh): void {
  const { skeleton } = mesh;
  const matrix = new Matrix4();
  skeleton.update = () => {
    for (const [k, bone] of skeleton.bones.entries()) {
      matrix.multiplyMatrices(mesh.bindMatrixInverse, bone.matrixWorld);
      matrix.multiply(skeleton.boneInverses[k] as Matrix4).toArray(skeleton.boneMatrices ?? [], 16 * k);
    }
    if (skeleton.boneTexture) skeleton.boneTexture.needsUpdate = true;
  };
  // The shader would apply it a second time.
  const [inverse, identity] = [mesh.bindMatrixInverse, new Matrix4()];
  mesh.onBeforeRender = mesh.onBeforeShadow = () => {
    mesh.bindMatrixInverse = identity;
  };
  mesh.onAfterRender = mesh.onAfterShadow = () => {
    mesh.bindMatrixInverse = inverse;
  };
}
