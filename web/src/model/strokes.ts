import type { Vector3 } from "three";
import type { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";

/** Material settings for what is drawn over a model. */
export const THROUGH_THE_SKIN = { depthTest: false, depthWrite: false, transparent: true, toneMapped: false };

/** Lines through the points of each path. */
export function strokes(paths: Vector3[][], material: LineMaterial): LineSegments2 {
  const ends = paths.flatMap((path) => path.flatMap((point, k) => (k ? [path[k - 1] ?? point, point] : [])));
  const geometry = new LineSegmentsGeometry().setPositions(ends.flatMap((end) => end.toArray()));
  return Object.assign(new LineSegments2(geometry, material), { renderOrder: 1.5, frustumCulled: false });
}

export function closed(path: Vector3[]): Vector3[] {
  return [...path, ...path.slice(0, 1)];
}
