import { Euler, MathUtils, Quaternion, type Vector3 } from "three";
import type { TerrainInfo } from "../protocol.generated";

const FLAT: TerrainInfo = {
  url: "",
  rows: 2,
  columns: 2,
  spacing_m: 1000,
  origin_north_m: 0,
  origin_east_m: 0,
  repeats: true,
  water_m: null,
};

/** The height field that the wheels touch. */
export class Terrain {
  readonly lowestM: number = Number.POSITIVE_INFINITY;
  readonly highestM: number = Number.NEGATIVE_INFINITY;
  /** The greatest rise from one height to the next, north or east. */
  readonly greatestStepM: number = 0;

  constructor(
    readonly info = FLAT,
    readonly heights = new Float32Array(4),
  ) {
    let [lowest, highest, step] = [this.lowestM, this.highestM, 0];
    for (let i = 0; i < heights.length; i++) {
      const here = heights[i] as number;
      const west = i % info.columns ? (heights[i - 1] as number) : here;
      const south = i < info.columns ? here : (heights[i - info.columns] as number);
      lowest = Math.min(lowest, here);
      highest = Math.max(highest, here);
      step = Math.max(step, Math.abs(here - west), Math.abs(here - south));
    }
    [this.lowestM, this.highestM, this.greatestStepM] = [lowest, highest, step];
  }

  static async load(info: TerrainInfo | null): Promise<Terrain> {
    if (!info) return new Terrain();
    const response = await fetch(info.url);
    if (!response.ok) throw new Error(`the server answered ${response.status} for the terrain`);
    return new Terrain(info, new Float32Array(await response.arrayBuffer()));
  }

  /** Bilinear, as `ground_on_terrain` in physics/contact.py. */
  altitudeAt(northM: number, eastM: number): number {
    const { rows, columns, spacing_m, origin_north_m, origin_east_m } = this.info;
    const row = this.within((northM - origin_north_m) / spacing_m, rows - 1);
    const column = this.within((eastM - origin_east_m) / spacing_m, columns - 1);
    const south = Math.min(Math.floor(row), rows - 2);
    const west = Math.min(Math.floor(column), columns - 2);
    const corner = south * columns + west;
    return MathUtils.lerp(this.along(corner, column - west), this.along(corner + columns, column - west), row - south);
  }

  isWater(altitudeM: number): boolean {
    return this.info.water_m !== null && altitudeM <= Math.fround(this.info.water_m);
  }

  private along(corner: number, fraction: number): number {
    const west = this.heights[corner] as number;
    return west + fraction * ((this.heights[corner + 1] as number) - west);
  }

  private within(index: number, last: number): number {
    return this.info.repeats ? index - last * Math.floor(index / last) : MathUtils.clamp(index, 0, last);
  }
}

/** The scene's axes are east, up and south. This turns north-east-down into them. */
export const SCENE_FROM_NED = new Quaternion().setFromEuler(new Euler(Math.PI / 2, 0, -Math.PI / 2));

/** The altitude of the ground, or of the water, under a point in the scene's axes. */
export function surfaceUnder({ x, z }: Vector3, terrain: Terrain): number {
  return Math.max(terrain.altitudeAt(-z, x), terrain.info.water_m ?? Number.NEGATIVE_INFINITY);
}
