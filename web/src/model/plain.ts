import { type Material, MeshLambertMaterial, MeshStandardMaterial } from "three";

const twins = new WeakMap<Material, Material>();

/** The same colours with no shine, which software WebGL draws much sooner. It is freed with the original. */
export function plainTwin(paint: Material): Material {
  if (!(paint instanceof MeshStandardMaterial)) return paint;
  const known = twins.get(paint);
  if (known) return known;
  const { color, map, vertexColors, emissive, emissiveMap, flatShading, side } = paint;
  const { transparent, opacity, alphaTest, depthWrite, depthFunc } = paint;
  const twin = new MeshLambertMaterial({ color, map, vertexColors, emissive, emissiveMap, flatShading, side });
  twin.setValues({ transparent, opacity, alphaTest, depthWrite, depthFunc, forceSinglePass: true });
  twins.set(paint, twin);
  paint.addEventListener("dispose", () => twin.dispose());
  return twin;
}
