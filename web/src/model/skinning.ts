import { Matrix4, type SkinnedMesh } from "three";

/**
 * three.js gives the GPU each bone's place in the world, in floats that are a centimetre apart 100 km out.
 * This gives it their places about the mesh. The mesh must have a skeleton of its own.
 */
export function skinAboutItself(mesh: SkinnedMesh): void {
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
