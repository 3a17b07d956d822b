import { MathUtils } from "three";
import { TO_SUN } from "./air";
import { beyondAirfieldM } from "./layout";
import type { Terrain } from "./terrain";
import { Texels } from "./texels";

/** The channels. Woods and water begin at 0.5, and the slope is rise over run, halved. */
export const [SUNWARD, WOODS, SLOPE, WATER] = [0, 1, 2, 3];
/** Fields end at this slope, or this far above the terrain's lowest point. */
export const FARMED = { slope: 0.27, riseM: 430 };

const TREE_LINE_M = 1050;
const FEWEST_TEXELS = 256;
const MOST_TEXELS = 1024;
const MARGIN_TEXELS = 3;
const NOISE_TEXEL_M = 48;

/** What covers a terrain and how the sun falls on it, in a picture that stays the same at every level of detail. */
export class Cover {
  readonly texels: Texels;
  /** Of the first texel's centre, and from one texel to the next. */
  readonly north: Axis;
  readonly east: Axis;

  constructor(terrain: Terrain, noise: Texels) {
    const { rows, columns, spacing_m, origin_north_m, origin_east_m, repeats } = terrain.info;
    const north = axis(origin_north_m, rows - 1, spacing_m, repeats);
    const east = axis(origin_east_m, columns - 1, spacing_m, repeats);
    const texels = new Texels(east.count, north.count, repeats);
    [this.north, this.east, this.texels] = [north, east, texels];

    const heights = new Float32Array(north.count * east.count).map((_, i) =>
      terrain.altitudeAt(placeM(north, Math.floor(i / east.count)), placeM(east, i % east.count)),
    );
    const wet = new Uint8Array(heights.length).map((_, i) => Number(terrain.isWater(heights[i] as number)));
    const hasRoomForWoods = Math.min(rows - 1, columns - 1) * spacing_m > 5000;
    for (let y = 0, i = 0; y < north.count; y++) {
      for (let x = 0; x < east.count; x++, i++) {
        const n = texels.indexOf(x, y + 1);
        const s = texels.indexOf(x, y - 1);
        const e = texels.indexOf(x + 1, y);
        const w = texels.indexOf(x - 1, y);
        const riseNorth = ((heights[n] as number) - (heights[s] as number)) / (2 * north.stepM);
        const riseEast = ((heights[e] as number) - (heights[w] as number)) / (2 * east.stepM);
        const slope = Math.sqrt(riseNorth * riseNorth + riseEast * riseEast);
        const stress = 1 + 1.2 / (1 + 4 * slope); // gentle hills would hardly show in their true light
        const sunward =
          (TO_SUN.y + stress * (TO_SUN.z * riseNorth - TO_SUN.x * riseEast)) / Math.sqrt(1 + (stress * slope) ** 2);
        const wetAround = (wet[n] as number) + (wet[s] as number) + (wet[e] as number) + (wet[w] as number);
        const water = 0.36 * (wet[i] as number) + 0.16 * wetAround;

        const northM = placeM(north, y);
        const eastM = placeM(east, x);
        const isInside = repeats || (x > 0 && y > 0 && x < east.count - 1 && y < north.count - 1);
        const luck = hasRoomForWoods ? noise.at(eastM / NOISE_TEXEL_M, northM / NOISE_TEXEL_M, 1) - 0.5 : 0;
        const woods =
          woodedness(slope, (heights[i] as number) - terrain.lowestM, luck) *
          MathUtils.smoothstep(beyondAirfieldM(northM, eastM), 0, 250);
        texels.set(i, sunward, isInside ? woods - water : 0, slope / 2, water);
      }
    }
  }

  at(northM: number, eastM: number, channel: number): number {
    const { north, east } = this;
    return this.texels.at((eastM - east.firstM) / east.stepM, (northM - north.firstM) / north.stepM, channel);
  }
}

/** Woods take what is too steep or high to farm, up to the cliffs and the tree line. */
function woodedness(slope: number, riseM: number, luck: number): number {
  const unfarmed = Math.min(0.5, 1.7 * slope + 0.3 * MathUtils.smoothstep(riseM, 250, FARMED.riseM));
  const bare =
    MathUtils.smoothstep(riseM, 0.6 * TREE_LINE_M, 1.5 * TREE_LINE_M) + MathUtils.smoothstep(slope, 0.6, 1.5);
  return 0.24 + 1.1 * luck + unfarmed - 0.8 * bare;
}

interface Axis {
  firstM: number;
  stepM: number;
  count: number;
}

/** A field that does not repeat gets a margin, for the ground that carries on past its edge. */
function axis(originM: number, cells: number, spacingM: number, repeats: boolean): Axis {
  const steps = Math.min(cells * Math.ceil(FEWEST_TEXELS / cells), MOST_TEXELS);
  const stepM = (cells * spacingM) / steps;
  if (repeats) return { firstM: originM, stepM, count: steps };
  return { firstM: originM - MARGIN_TEXELS * stepM, stepM, count: steps + 1 + 2 * MARGIN_TEXELS };
}

function placeM({ firstM, stepM }: Axis, texel: number): number {
  return firstM + texel * stepM;
}
