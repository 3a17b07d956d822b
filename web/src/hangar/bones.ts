import { BufferGeometry, type Object3D, type SkinnedMesh } from "three";

/** The bone that moves a vertex most. */
export function mainBone(mesh: SkinnedMesh, vertex: number): Object3D | undefined {
  const { skinIndex, skinWeight } = mesh.geometry.attributes;
  if (!skinIndex || !skinWeight) return undefined;
  const weights = [0, 1, 2, 3].map((slot) => skinWeight.getComponent(vertex, slot));
  return mesh.skeleton.bones[skinIndex.getComponent(vertex, weights.indexOf(Math.max(...weights)))];
}

/** The triangles of a skin that follow some bones, if any do. */
export function carriedBy(bones: Set<Object3D | undefined>, mesh: SkinnedMesh): BufferGeometry | undefined {
  if (!mesh.skeleton.bones.some((bone) => bones.has(bone))) return undefined;
  const { index, attributes, morphAttributes, morphTargetsRelative } = mesh.geometry;
  const corners: number[] = [];
  for (let first = 0; first < (index?.count ?? attributes.position?.count ?? 0); first += 3) {
    const triangle = [first, first + 1, first + 2].map((corner) => index?.getX(corner) ?? corner);
    if (triangle.filter((vertex) => bones.has(mainBone(mesh, vertex))).length >= 2) corners.push(...triangle);
  }
  if (!corners.length) return undefined;
  return Object.assign(new BufferGeometry(), { attributes, morphAttributes, morphTargetsRelative }).setIndex(corners);
}
