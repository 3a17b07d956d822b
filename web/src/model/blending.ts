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

type Paint = MeshStandardMaterial;

const SOLID = 0.95;
const SIZE = 128;
const alphaMaps = new WeakMap<object, Uint8ClampedArray>();

/**
 * Blended surfaces hide nothing behind them, and many files mark every material as blended. So what is really solid
 * is drawn as solid, and a mesh that is solid only in places is drawn twice: those places, and then the rest.
 */
export function separateSolidFromClear(meshes: Mesh[]): void {
  const [whole, inPlaces] = [new Map<Paint, Paint>(), new Map<Paint, Paint>()];
  const solidTwin = (twins: Map<Paint, Paint>, paint: Paint, alphaTest: number) => {
    const twin = twins.get(paint) ?? Object.assign(paint.clone(), { transparent: false, depthWrite: true, alphaTest });
    twins.set(paint, twin);
    return twin;
  };
  for (const mesh of meshes) {
    const paint = mesh.material as Paint;
    if (!paint.transparent) continue;
    const [least, most] = opacityRange(mesh, paint);
    if (least >= SOLID) mesh.material = solidTwin(whole, paint, 0);
    else if (most < SOLID) mesh.castShadow = least > 0.7;
    else {
      paint.depthFunc = LessDepth; // which skips what the first pass drew
      mesh.material = [solidTwin(inPlaces, paint, SOLID), paint];
      mesh.geometry.clearGroups();
      const count = (mesh.geometry.index ?? mesh.geometry.getAttribute("position")).count;
      for (const pass of [0, 1]) mesh.geometry.addGroup(0, count, pass);
    }
  }
}

/** How much of what is behind a point of the mesh it hides, from 0 to 1. */
export function opacityAt(mesh: Mesh, uv: Vector2): number {
  const paint = [mesh.material].flat().at(-1) as Paint;
  if (!paint.transparent && !paint.alphaTest) return 1;
  const texels = paint.map && texelsOf(paint.map);
  return paint.opacity * (texels ? alphaOf(texels, Math.floor(uv.x * SIZE), Math.floor(uv.y * SIZE)) : 1);
}

/** The least and the most that it may be. */
function opacityRange({ geometry: { attributes } }: Mesh, { map, opacity }: Paint): [number, number] {
  let [least, most] = [1, 1];
  if (map) [least, most] = alphaRange(map, attributes.uv as BufferAttribute | undefined);
  if (attributes.color?.itemSize === 4) {
    let faintest = 1;
    for (let i = 0; i < attributes.color.count; i++) faintest = Math.min(faintest, attributes.color.getW(i));
    least *= faintest;
  }
  return [least * opacity, most * opacity];
}

/** Over the patch of the texture that the mesh uses. */
function alphaRange(map: Texture, uv: BufferAttribute | undefined): [number, number] {
  const texels = texelsOf(map);
  if (!texels || !uv || map.channel) return [0, 1];
  map.updateMatrix();
  const [patch, point] = [new Box2(), new Vector2()];
  for (let i = 0; i < uv.count; i++) {
    patch.expandByPoint(point.fromBufferAttribute(uv, i).applyMatrix3(map.matrix).multiplyScalar(SIZE).floor());
  }
  patch.max.min(patch.min.clone().addScalar(SIZE));
  let least = 1;
  for (let row = patch.min.y; row <= patch.max.y; row++) {
    for (let column = patch.min.x; column <= patch.max.x; column++)
      least = Math.min(least, alphaOf(texels, column, row));
  }
  // The copy is coarse: a small hole only dims one of its texels, and a thin solid line may not show at all.
  return [least < 0.99 ? 0 : least, 1];
}

function alphaOf(texels: Uint8ClampedArray, column: number, row: number): number {
  const index = MathUtils.euclideanModulo(row, SIZE) * SIZE + MathUtils.euclideanModulo(column, SIZE);
  return (texels[4 * index + 3] ?? 255) / 255;
}

/** A small copy. A compressed texture cannot be read. */
function texelsOf({ image }: Texture): Uint8ClampedArray | undefined {
  if (!(image instanceof ImageBitmap || image instanceof HTMLImageElement)) return undefined;
  if (!alphaMaps.has(image)) {
    const context = new OffscreenCanvas(SIZE, SIZE).getContext("2d", { willReadFrequently: true });
    if (!context) return undefined;
    context.imageSmoothingQuality = "medium";
    context.drawImage(image, 0, 0, SIZE, SIZE);
    alphaMaps.set(image, context.getImageData(0, 0, SIZE, SIZE).data);
  }
  return alphaMaps.get(image);
}
