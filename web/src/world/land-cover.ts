import { MathUtils } from "three";
import { TO_SUN } from "./haze";
import { distanceFromAirfieldM } from "./layout";
import { SampledTexture } from "./noise";
import type { Terrain } from "./terrain";

/** The channels. Woods and water begin at 0.5, and the slope is rise over run, halved. */
export const [SUNWARD, WOODS, SLOPE, WATER] = [0, 1, 2, 3];
/** Fields end at this slope, or this far above the terrain's lowest point. */
export const FARMED = { slope: 0.27, riseM: 430 };

const TREE_LINE_M = 1050;
const MIN_TEXELS = 256;
const MAX_TEXELS = 1024;
const MARGIN_TEXELS = 3;
const NOISE_TEXEL_M = 48;

/** A texture of a terrain's sunlight, woods, slope and water. It is the same at every level of detail. */
export class LandCover {
  readonly texels: SampledTexture;
  /** Of the first texel's centre, and from one texel to the next. */
  readonly north: TexelAxis;
  readonly east: TexelAxis;

  constructor(terrain: Terrain, noise: SampledTexture) {
    const { rows, columns, spacing_m, origin_north_m, origin_east_m, repeats } = terrain.info;
    const north = texelAxis(origin_north_m, rows - 1, spacing_m, repeats);
    const east = texelAxis(origin_east_m, columns - 1, spacing_m, repeats);
    const texels = new SampledTexture(east.count, north.count, repeats);
    [this.north, this.east, this.texels] = [north, east, texels];

    const heights = new Float32Array(north.count * east.count).map((_, i) =>
      terrain.altitudeAt(positionM(north, Math.floor(i / east.count)), positionM(east, i % east.count)),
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
        const exaggeration = 1 + 1.2 / (1 + 4 * slope); // gentle hills would hardly show in their true light
        const sunward =
          (TO_SUN.y + exaggeration * (TO_SUN.z * riseNorth - TO_SUN.x * riseEast)) /
          Math.sqrt(1 + (exaggeration * slope) ** 2);
        const wetAround = (wet[n] as number) + (wet[s] as number) + (wet[e] as number) + (wet[w] as number);
        const water = 0.36 * (wet[i] as number) + 0.16 * wetAround;

        const northM = positionM(north, y);
        const eastM = positionM(east, x);
        const isInside = repeats || (x > 0 && y > 0 && x < east.count - 1 && y < north.count - 1);
        const noiseValue = hasRoomForWoods ? noise.at(eastM / NOISE_TEXEL_M, northM / NOISE_TEXEL_M, 1) - 0.5 : 0;
        const woods =
          woodedness(slope, (heights[i] as number) - terrain.lowestM, noiseValue) *
          MathUtils.smoothstep(distanceFromAirfieldM(northM, eastM), 0, 250);
        texels.set(i, sunward, isInside ? woods - water : 0, slope / 2, water);
      }
    }
  }

  at(northM: number, eastM: number, channel: number): number {
    const { north, east } = this;
    return this.texels.at((eastM - east.firstM) / east.stepM, (northM - north.firstM) / north.stepM, channel);
  }
}

/** Woods grow where it is too steep or high to farm, up to the cliffs and the tree line. */
function woodedness(slope: number, riseM: number, noiseValue: number): number {
  const unfarmed = Math.min(0.5, 1.7 * slope + 0.3 * MathUtils.smoothstep(riseM, 250, FARMED.riseM));
  const bare =
    MathUtils.smoothstep(riseM, 0.6 * TREE_LINE_M, 1.5 * TREE_LINE_M) + MathUtils.smoothstep(slope, 0.6, 1.5);
  return 0.24 + 1.1 * noiseValue + unfarmed - 0.8 * bare;
}

interface TexelAxis {
  firstM: number;
  stepM: number;
  count: number;
}

/** A field that does not repeat gets a margin, for the ground that carries on past its edge. */
function texelAxis(originM: number, cells: number, spacingM: number, repeats: boolean): TexelAxis {
  const steps = Math.min(cells * Math.ceil(MIN_TEXELS / cells), MAX_TEXELS);
  const stepM = (cells * spacingM) / steps;
  if (repeats) return { firstM: originM, stepM, count: steps };
  return { firstM: originM - MARGIN_TEXELS * stepM, stepM, count: steps + 1 + 2 * MARGIN_TEXELS };
}

function positionM({ firstM, stepM }: TexelAxis, texel: number): number {
  return firstM + texel * stepM;
}
