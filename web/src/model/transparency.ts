import {
  Box2,
  type BufferAttribute,
  LessDepth,
  MathUtils,
  type Mesh,
  type MeshStandardMaterial,
  type Texture,
  Vector2,
} from "three";

type BlendedMaterial = MeshStandardMaterial;

const OPAQUE_ALPHA = 0.95;
const ALPHA_MAP_SIZE = 128;
const alphaMaps = new WeakMap<object, Uint8ClampedArray>();

/**
 * Many files mark every material as alpha-blended, which writes no depth and so sorts wrongly. Meshes that are really
 * opaque are drawn as opaque, and partly opaque ones in two passes: the opaque texels, and then the rest.
 */
export function splitOpaqueFromBlended(meshes: Mesh[]): void {
  const [fullyOpaque, partlyOpaque] = [
    new Map<BlendedMaterial, BlendedMaterial>(),
    new Map<BlendedMaterial, BlendedMaterial>(),
  ];
  const opaqueCopy = (copies: Map<BlendedMaterial, BlendedMaterial>, material: BlendedMaterial, alphaTest: number) => {
    const copy =
      copies.get(material) ?? Object.assign(material.clone(), { transparent: false, depthWrite: true, alphaTest });
    copies.set(material, copy);
    return copy;
  };
  for (const mesh of meshes) {
    const material = mesh.material as BlendedMaterial;
    if (!material.transparent) continue;
    const [min, max] = opacityRange(mesh, material);
    if (min >= OPAQUE_ALPHA) mesh.material = opaqueCopy(fullyOpaque, material, 0);
    else if (max < OPAQUE_ALPHA) mesh.castShadow = min > 0.7;
    else {
      material.depthFunc = LessDepth; // which skips what the first pass drew
      mesh.material = [opaqueCopy(partlyOpaque, material, OPAQUE_ALPHA), material];
      mesh.geometry.clearGroups();
      const count = (mesh.geometry.index ?? mesh.geometry.getAttribute("position")).count;
      for (const pass of [0, 1]) mesh.geometry.addGroup(0, count, pass);
    }
  }
}

/** The mesh's opacity at a texture coordinate, from 0 to 1. */
export function opacityAt(mesh: Mesh, uv: Vector2): number {
  const material = [mesh.material].flat().at(-1) as BlendedMaterial;
  if (!material.transparent && !material.alphaTest) return 1;
  const texels = material.map && texelsOf(material.map);
  return (
    material.opacity *
    (texels ? alphaOf(texels, Math.floor(uv.x * ALPHA_MAP_SIZE), Math.floor(uv.y * ALPHA_MAP_SIZE)) : 1)
  );
}

/** Bounds on the mesh's opacity. */
function opacityRange({ geometry: { attributes } }: Mesh, { map, opacity }: BlendedMaterial): [number, number] {
  let [min, max] = [1, 1];
  if (map) [min, max] = alphaRange(map, attributes.uv as BufferAttribute | undefined);
  if (attributes.color?.itemSize === 4) {
    let minAlpha = 1;
    for (let i = 0; i < attributes.color.count; i++) minAlpha = Math.min(minAlpha, attributes.color.getW(i));
    min *= minAlpha;
  }
  return [min * opacity, max * opacity];
}

/** Over the patch of the texture that the mesh uses. */
function alphaRange(map: Texture, uv: BufferAttribute | undefined): [number, number] {
  const texels = texelsOf(map);
  if (!texels || !uv || map.channel) return [0, 1];
  map.updateMatrix();
  const [patch, point] = [new Box2(), new Vector2()];
  for (let i = 0; i < uv.count; i++) {
    patch.expandByPoint(
      point.fromBufferAttribute(uv, i).applyMatrix3(map.matrix).multiplyScalar(ALPHA_MAP_SIZE).floor(),
    );
  }
  patch.max.min(patch.min.clone().addScalar(ALPHA_MAP_SIZE));
  let min = 1;
  for (let row = patch.min.y; row <= patch.max.y; row++) {
    for (let column = patch.min.x; column <= patch.max.x; column++) min = Math.min(min, alphaOf(texels, column, row));
  }
  // The copy is coarse: a small hole only dims one of its texels, and a thin solid line may not show at all.
  return [min < 0.99 ? 0 : min, 1];
}

function alphaOf(texels: Uint8ClampedArray, column: number, row: number): number {
  const index =
    MathUtils.euclideanModulo(row, ALPHA_MAP_SIZE) * ALPHA_MAP_SIZE + MathUtils.euclideanModulo(column, ALPHA_MAP_SIZE);
  return (texels[4 * index + 3] ?? 255) / 255;
}

/** A downscaled copy of the texture. A GPU-compressed texture cannot be read. */
function texelsOf({ image }: Texture): Uint8ClampedArray | undefined {
  if (!(image instanceof ImageBitmap || image instanceof HTMLImageElement)) return undefined;
  if (!alphaMaps.has(image)) {
    const context = new OffscreenCanvas(ALPHA_MAP_SIZE, ALPHA_MAP_SIZE).getContext("2d", { willReadFrequently: true });
    if (!context) return undefined;
    context.imageSmoothingQuality = "medium";
    context.drawImage(image, 0, 0, ALPHA_MAP_SIZE, ALPHA_MAP_SIZE);
    alphaMaps.set(image, context.getImageData(0, 0, ALPHA_MAP_SIZE, ALPHA_MAP_SIZE).data);
  }
  return alphaMaps.get(image);
}
