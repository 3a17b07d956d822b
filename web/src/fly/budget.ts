import { type Camera, Frustum, Matrix4, type Mesh, type Object3D, Sphere } from "three";
import type { Airframe } from "./airframe";
import type { Wreck } from "./wrecks";

/** For all aircraft but the followed one. That and the world take about as many again. */
const DRAW_CALLS = 75;
/** Of those, what may go on showing more aircraft rather than more of each. */
const OUTLINE_CALLS = 50;
/** So many are whole at any cost, for a wingman may have a model of very many pieces. */
const ALWAYS_WHOLE = 2;
/** An aircraft whose radius is less than this share of the picture's height is left to its tag's marker. */
const SMALLEST_DRAWN = 0.001;
/** Out of sight but this near, in its own radii, its shadow may be seen. */
const SHADOW_RADII = 3;

interface Other {
  airframe: Airframe;
  /** How high the picture is where the aircraft is. */
  pictureHeightM: number;
  wreck: Wreck | undefined;
}

/** In a crowd the largest in the picture are drawn whole, the next as their main pieces, and the rest not at all. */
export function spendDrawCalls(others: Other[], camera: Camera): void {
  const sight = new Frustum().setFromProjectionMatrix(
    new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse),
  );
  const sizeOf = ({ airframe, pictureHeightM }: Other) => airframe.radiusM / pictureHeightM;
  const queue = [...others].sort((one, other) => sizeOf(other) - sizeOf(one));
  let spent = 0;
  const affords = (calls: number, limit: number) => {
    if (spent + calls > limit) return false;
    spent += calls;
    return true;
  };
  let drawn = 0;
  for (const other of queue) {
    const { airframe } = other;
    const isInSight = sight.intersectsSphere(new Sphere(airframe.position, SHADOW_RADII * airframe.radiusM));
    airframe.trimFor(Infinity, false);
    const isWorthIt = isInSight && sizeOf(other) > SMALLEST_DRAWN;
    airframe.visible = isWorthIt && affords(callsOf(airframe), drawn < ALWAYS_WHOLE ? Infinity : OUTLINE_CALLS);
    drawn += Number(airframe.visible);
  }
  for (const [place, { airframe, pictureHeightM }] of queue.filter(({ airframe }) => airframe.visible).entries()) {
    const outline = callsOf(airframe);
    airframe.trimFor(pictureHeightM, false);
    const isWhole = affords(callsOf(airframe) - outline, place < ALWAYS_WHOLE ? Infinity : DRAW_CALLS);
    if (!isWhole) airframe.trimFor(Infinity, false);
  }
  for (const [place, { wreck }] of queue.filter(({ wreck }) => wreck).entries()) {
    if (wreck) wreck.visible = place === 0 || affords(callsOf(wreck), DRAW_CALLS);
  }
}

function callsOf(root: Object3D): number {
  let calls = 0;
  for (const child of root.children) {
    child.traverseVisible((object) => {
      const { material } = object as Partial<Mesh>;
      if (material && object.layers.mask) calls += Array.isArray(material) ? material.length : 1;
    });
  }
  return calls;
}
