import { MathUtils } from "three";
import type { TerrainInfo } from "../net/scenery";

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
  constructor(
    readonly info = FLAT,
    readonly heights = new Float32Array(4),
  ) {}

  static async load(info: TerrainInfo | null): Promise<Terrain> {
    if (!info) return new Terrain();
    const response = await fetch(info.url);
    if (!response.ok) throw new Error(`the server answered ${response.status} for the terrain`);
    return new Terrain(info, new Float32Array(await response.arrayBuffer()));
  }

  /** As `field_under` in physics/ground.py. */
  altitudeAt(northM: number, eastM: number): number {
    const { rows, columns, spacing_m, origin_north_m, origin_east_m } = this.info;
    const row = this.within((northM - origin_north_m) / spacing_m, rows - 1);
    const column = this.within((eastM - origin_east_m) / spacing_m, columns - 1);
    const [south, west] = [Math.min(Math.floor(row), rows - 2), Math.min(Math.floor(column), columns - 2)];
    const along = (corner: number) =>
      MathUtils.lerp(this.heights[corner] ?? 0, this.heights[corner + 1] ?? 0, column - west);
    return MathUtils.lerp(along(south * columns + west), along((south + 1) * columns + west), row - south);
  }

  private within(index: number, last: number): number {
    return this.info.repeats ? MathUtils.euclideanModulo(index, last) : MathUtils.clamp(index, 0, last);
  }
}
