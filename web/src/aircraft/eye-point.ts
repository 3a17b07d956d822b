import { FrontSide, MathUtils, type Mesh, Ray, Triangle, Vector2, Vector3 } from "three";
import { opacityAt } from "../model/transparency";

/** A triangle of the mesh, in body axes. */
interface Facet extends Triangle {
  isGlass?: boolean;
  isTwoSided?: boolean;
}

/** The top of the aircraft, at one place along its centre line. */
interface Station {
  x: number;
  height: number;
  isGlass: boolean;
}

const STATIONS = 160;
const OVER_NOSE_SLOPE = Math.tan(MathUtils.degToRad(7));
/** The directions that must be mostly clear: along the horizon, to either side, and above it. */
const SIGHT_LINES = [-0.2, -0.1, 0, 0.1, 0.2].flatMap((right) =>
  [-0.04, 0.02, 0.1].map((up) => new Vector3(1, right, -up).normalize()),
);

/** Toward the instrument panel, the side walls and the floor. */
const INTERIOR_RAYS = [new Vector3(1, 0, 0.45), new Vector3(1, 0.5, 0.7), new Vector3(1, -0.5, 0.7)].map((line) =>
  line.normalize(),
);

/**
 * Estimates the pilot's eye point: behind the glazing if there is an interior and a view, or else just above the skin.
 * `meshes` exclude propellers, and their world matrices map into body axes.
 */
export function guessEye(meshes: Mesh[], radiusM: number): Vector3 {
  const facets = meshes.flatMap((mesh) => facetsNearCentreLine(mesh, 0.25 * radiusM));
  const stations = topProfile(facets, 0.002 * radiusM);
  const [nose, tail] = [stations[0], stations.at(-1)];
  if (!nose || !tail) return new Vector3(radiusM, 0, 0);
  const lengthM = nose.x - tail.x;
  const front = stations.filter(({ x }) => x >= nose.x - 0.55 * lengthM);
  const cabinScale = Math.min(1, lengthM / 7);
  const glass = front.filter((station) => station.isGlass && station.x < nose.x - 0.02 * lengthM);
  const canopyTop = glass.length
    ? highest(glass.filter(({ x }) => x > (glass[0]?.x ?? 0) - 2 * cabinScale))
    : undefined;
  const seat =
    canopyTop &&
    candidateEyes(canopyTop, cabinScale).find((eye) => hasInterior(eye, facets) && hasForwardView(eye, facets));
  return seat ?? aboveSkin(canopyTop ?? windscreenTop(front), stations, lengthM);
}

function highest(stations: Station[]): Station {
  return stations.reduce((best, station) => (station.height > best.height ? station : best));
}

/** The first station at 70% of the rise from the nose to the roof. */
function windscreenTop(front: Station[]): Station {
  const top = highest(front);
  const heights = front.map(({ height }) => height).sort((a, b) => a - b);
  const [noseHeight, roofHeight] = [front[0]?.height ?? 0, heights[Math.floor(0.85 * heights.length)] ?? 0];
  return front.find(({ height }) => height >= MathUtils.lerp(noseHeight, roofHeight, 0.7)) ?? top;
}

/** Best first. An offset to the left seat clears a centre post in the windscreen. */
function candidateEyes({ x, height }: Station, cabinScale: number): Vector3[] {
  return [0.17, 0.1].flatMap((below) =>
    [0.3, 0].flatMap((aft) =>
      [0, 0.28, 0.5].map((left) => new Vector3(x - aft * cabinScale, -left * cabinScale, below * cabinScale - height)),
    ),
  );
}

/** Whether the cabin has visible surfaces. A bare shell is back-face culled from inside, and looks broken. */
function hasInterior(eye: Vector3, facets: Facet[]): boolean {
  const hit = new Vector3();
  return INTERIOR_RAYS.every((direction) => {
    const ray = new Ray(eye, direction);
    let [nearestM, isDrawn] = [Number.POSITIVE_INFINITY, false];
    for (const facet of facets) {
      if (facet.isGlass || !ray.intersectTriangle(facet.a, facet.b, facet.c, false, hit)) continue;
      const isVisible = facet.isTwoSided || facet.isFrontFacing(direction);
      const distanceM = hit.distanceTo(eye) * (isVisible ? 0.99 : 1); // a lining may lie on the skin
      if (distanceM < nearestM) [nearestM, isDrawn] = [distanceM, isVisible];
    }
    return isDrawn;
  });
}

function hasForwardView(eye: Vector3, facets: Facet[]): boolean {
  const ahead = facets.filter(({ a, b, c, isGlass }) => !isGlass && Math.max(a.x, b.x, c.x) > eye.x);
  const hit = new Vector3();
  const isBlocked = (direction: Vector3) => {
    const ray = new Ray(eye, direction);
    return ahead.some(({ a, b, c }) => ray.intersectTriangle(a, b, c, false, hit));
  };
  const isOpenAhead = !isBlocked(new Vector3(1, 0, -0.02).normalize());
  return isOpenAhead && SIGHT_LINES.filter(isBlocked).length <= 4;
}

/** High enough that all the nose is below the horizon, and low enough that some of it shows. */
function aboveSkin(at: Station, stations: Station[], lengthM: number): Vector3 {
  const ahead = stations.filter(({ x }) => x >= at.x);
  const clear = Math.max(...ahead.map(({ x, height }) => height + OVER_NOSE_SLOPE * (x - at.x)));
  return new Vector3(at.x, 0, -Math.max(clear, at.height + Math.min(0.025 * lengthM, 0.3)));
}

/** The top of the fuselage from the nose aft, sampled just off the centre line to miss aerials and seams. */
function topProfile(facets: Facet[], rightM: number): Station[] {
  const cut = facets.filter(({ a, b, c }) => Math.min(a.y, b.y, c.y) < rightM && Math.max(a.y, b.y, c.y) > rightM);
  const xs = cut.flatMap(({ a, b, c }) => [a.x, b.x, c.x]).sort((a, b) => b - a);
  const [ray, hit] = [new Ray(new Vector3(), new Vector3(0, 0, 1)), new Vector3()];
  return Array.from({ length: STATIONS }, (_, k) => {
    const x = MathUtils.lerp(xs[0] ?? 0, xs.at(-1) ?? 0, (k + 0.5) / STATIONS);
    const station = { x, height: Number.NEGATIVE_INFINITY, isGlass: false };
    ray.origin.set(x, rightM, -1e4);
    for (const { a, b, c, isGlass = false } of cut) {
      if (ray.intersectTriangle(a, b, c, false, hit) && -hit.z > station.height) {
        Object.assign(station, { height: -hit.z, isGlass });
      }
    }
    return station;
  }).filter(({ height }) => Number.isFinite(height));
}

function facetsNearCentreLine(mesh: Mesh, withinM: number): Facet[] {
  const { index, attributes } = mesh.geometry;
  const count = attributes.position?.count ?? 0;
  const points = Array.from({ length: count }, (_, i) =>
    mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld),
  );
  const [facets, uv]: [Facet[], Vector2] = [[], new Vector2()];
  const isTwoSided = [mesh.material].flat().every(({ side }) => side !== FrontSide);
  const winding = mesh.matrixWorld.determinant() < 0 ? [2, 1, 0] : [0, 1, 2];
  for (let k = 0; k + 2 < (index?.count ?? count); k += 3) {
    const corners = winding.map((i) => index?.getX(k + i) ?? k + i);
    const facet: Facet = new Triangle(...corners.map((i) => points[i]));
    const { a, b, c } = facet;
    if (Math.min(a.y, b.y, c.y) > withinM || Math.max(a.y, b.y, c.y) < -withinM) continue;
    uv.set(0, 0);
    for (const i of corners) uv.add({ x: attributes.uv?.getX(i) ?? 0, y: attributes.uv?.getY(i) ?? 0 });
    facet.isGlass = opacityAt(mesh, uv.divideScalar(3)) < 0.7;
    facet.isTwoSided = isTwoSided;
    facets.push(facet);
  }
  return facets;
}
