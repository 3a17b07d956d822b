import { BufferAttribute, BufferGeometry } from "three";

type Simplifier = typeof import("three/addons/libs/meshopt_simplifier.module.js").MeshoptSimplifier;

const twins = new WeakMap<BufferGeometry, BufferGeometry>();
let simplifier: Simplifier | undefined;
let isAskedFor = false;

/**
 * The same vertices under fewer triangles, within `error` of their own units: software WebGL pays for each triangle.
 * Until the simplifier has loaded, it is the original.
 */
export function coarseTwin(geometry: BufferGeometry, error: number): BufferGeometry {
  if (!isAskedFor) load().catch(() => undefined); // without it, drawing is only slower
  isAskedFor = true;
  if (!simplifier || !geometry.index || geometry.groups.length) return geometry;
  const known = twins.get(geometry);
  if (known) return known;
  const places = geometry.getAttribute("position");
  const flat = new Float32Array(3 * places.count).map((_, i) => places.getComponent(Math.floor(i / 3), i % 3));
  const corners = Uint32Array.from(geometry.index.array.subarray(0, geometry.index.count - (geometry.index.count % 3)));
  const [kept] = simplifier.simplify(corners, flat, 3, 0, error, ["ErrorAbsolute"]);
  const { attributes, morphAttributes, morphTargetsRelative } = geometry;
  const twin = Object.assign(new BufferGeometry(), { attributes, morphAttributes, morphTargetsRelative });
  twins.set(geometry, twin.setIndex(new BufferAttribute(kept, 1)));
  geometry.addEventListener("dispose", () => twin.dispose());
  return twin;
}

async function load(): Promise<void> {
  const { MeshoptSimplifier } = await import("three/addons/libs/meshopt_simplifier.module.js");
  await MeshoptSimplifier.ready;
  simplifier = MeshoptSimplifier;
}
