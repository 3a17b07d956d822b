import { BufferAttribute, BufferGeometry, type Material, MeshLambertMaterial, MeshStandardMaterial } from "three";

type Simplifier = typeof import("three/addons/libs/meshopt_simplifier.module.js").MeshoptSimplifier;

const simplified = new WeakMap<BufferGeometry, BufferGeometry>();
let simplifier: Simplifier | undefined;
let isRequested = false;

/**
 * A geometry with the same vertices and fewer triangles, within `error` in its own units, for software WebGL. Returns
 * the original until the simplifier has loaded.
 */
export function simplifiedGeometry(geometry: BufferGeometry, error: number): BufferGeometry {
  if (!isRequested) loadSimplifier().catch(() => undefined); // without it, drawing is only slower
  isRequested = true;
  if (!simplifier || !geometry.index || geometry.groups.length) return geometry;
  const cached = simplified.get(geometry);
  if (cached) return cached;
  const positions = geometry.getAttribute("position");
  const flat = new Float32Array(3 * positions.count).map((_, i) => positions.getComponent(Math.floor(i / 3), i % 3));
  const corners = Uint32Array.from(geometry.index.array.subarray(0, geometry.index.count - (geometry.index.count % 3)));
  const [kept] = simplifier.simplify(corners, flat, 3, 0, error, ["ErrorAbsolute"]);
  const { attributes, morphAttributes, morphTargetsRelative } = geometry;
  const copy = Object.assign(new BufferGeometry(), { attributes, morphAttributes, morphTargetsRelative });
  simplified.set(geometry, copy.setIndex(new BufferAttribute(kept, 1)));
  geometry.addEventListener("dispose", () => copy.dispose());
  return copy;
}

async function loadSimplifier(): Promise<void> {
  const { MeshoptSimplifier } = await import("three/addons/libs/meshopt_simplifier.module.js");
  await MeshoptSimplifier.ready;
  simplifier = MeshoptSimplifier;
}

const mattes = new WeakMap<Material, Material>();

/** A Lambert copy of a PBR material, which software WebGL draws much faster. It is disposed with the original. */
export function matteMaterial(material: Material): Material {
  if (!(material instanceof MeshStandardMaterial)) return material;
  const cached = mattes.get(material);
  if (cached) return cached;
  const { color, map, vertexColors, emissive, emissiveMap, flatShading, side } = material;
  const { transparent, opacity, alphaTest, depthWrite, depthFunc } = material;
  const copy = new MeshLambertMaterial({ color, map, vertexColors, emissive, emissiveMap, flatShading, side });
  copy.setValues({ transparent, opacity, alphaTest, depthWrite, depthFunc, forceSinglePass: true });
  mattes.set(material, copy);
  material.addEventListener("dispose", () => copy.dispose());
  return copy;
}
