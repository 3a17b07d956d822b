import { Box3, type Frustum, MathUtils, type Vector3 } from "three";
import type { Detail } from "./quality";
import type { Terrain } from "./terrain";

/** Along a patch's side. */
export const PATCH_SQUARES = 4;

const FINEST_SQUARE_M = 4;
const NEAREST_RANGE = 2;
const USUAL_LEVELS = 5;
const SKYLINE_PATCH_M = 1100;

/** A square of ground, measured in the terrain's cells from its origin. */
export interface Patch {
  column: number;
  row: number;
  size: number;
  /** From the viewer. */
  distance: number;
  /** Between these distances its vertices slide onto those of the next larger patch. */
  morphStart: number;
  morphEnd: number;
}

/**
 * The patches that cover the ground in view, nearest first, as in Strugar's continuous distance-dependent level of
 * detail. `frustum` is about the eye. Distances are to a level plane through the ground under the eye.
 */
export function choosePatches(
  terrain: Terrain,
  eye: Vector3,
  frustum: Frustum,
  rangeM: number,
  detail: Detail,
): Patch[] {
  const { spacing_m: cellM, origin_north_m, origin_east_m } = terrain.info;
  const [eyeColumn, eyeRow] = [(eye.x - origin_east_m) / cellM, (-eye.z - origin_north_m) / cellM];
  const [height, reach] = [(eye.y - terrain.altitudeAt(-eye.z, eye.x)) / cellM, rangeM / cellM];
  const smallest = Math.min(PATCH_SQUARES / 8, 2 ** Math.floor(Math.log2((PATCH_SQUARES * FINEST_SQUARE_M) / cellM)));
  const largest = Math.max(smallest, 2 ** Math.ceil(Math.log2(reach)));

  // A finer field has more levels to share the triangles among. Below one cell, splitting only rounds off its twist.
  const levels = Math.log2(reach / Math.max(PATCH_SQUARES * detail.groundRange, height));
  const fraction = terrain.greatestStepM ? Math.sqrt(USUAL_LEVELS / Math.max(levels, USUAL_LEVELS)) : 0;
  const splitWithin = (size: number) => {
    const range = size * cellM > SKYLINE_PATCH_M ? detail.groundRange : detail.nearGroundRange;
    return size * Math.max(size > PATCH_SQUARES ? fraction * range : 0, NEAREST_RANGE);
  };

  const [patches, box] = [[] as Patch[], new Box3()];
  const visit = (column: number, row: number, size: number) => {
    const across = MathUtils.clamp(eyeColumn, column, column + size) - eyeColumn;
    const along = MathUtils.clamp(eyeRow, row, row + size) - eyeRow;
    const distance = Math.sqrt(across * across + along * along + height * height);
    if (distance > reach) return;

    const half = size / 2;
    const middleM = terrain.altitudeAt(origin_north_m + (row + half) * cellM, origin_east_m + (column + half) * cellM);
    const lowM = Math.max(middleM - size * terrain.greatestStepM, terrain.lowestM);
    const highM = Math.min(middleM + size * terrain.greatestStepM, terrain.highestM);
    box.min.set((column - eyeColumn) * cellM, lowM - eye.y, (eyeRow - row - size) * cellM);
    box.max.set((column + size - eyeColumn) * cellM, highM - eye.y, (eyeRow - row) * cellM);
    if (!frustum.intersectsBox(box)) return;

    if (size > smallest && distance < splitWithin(size)) {
      for (let k = 0; k < 4; k++) visit(column + half * (k & 1), row + half * (k >> 1), half);
    } else {
      const morphStart = splitWithin(size) + Math.SQRT2 * size; // beyond any edge shared with a smaller patch
      patches.push({ column, row, size, distance, morphStart, morphEnd: 0.99 * splitWithin(2 * size) });
    }
  };
  for (let k = 0; k < 9; k++) {
    const [column, row] = [Math.floor(eyeColumn / largest) + (k % 3), Math.floor(eyeRow / largest) + Math.floor(k / 3)];
    visit((column - 1) * largest, (row - 1) * largest, largest);
  }
  return patches.sort((a, b) => a.distance - b.distance);
}
