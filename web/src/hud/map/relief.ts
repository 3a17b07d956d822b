import { Color, MathUtils } from "three";
import type { Terrain } from "../../world/terrain";

const CELLS = 160;
const WATER = new Color().setRGB(0.25, 0.47, 0.66);
const LOWLAND = new Color().setRGB(0.33, 0.47, 0.29);
const UPLAND = new Color().setRGB(0.53, 0.5, 0.36);
const SUMMIT = new Color().setRGB(0.66, 0.64, 0.62);
const [UPLAND_M, SUMMIT_M] = [350, 1200];

/** A square of terrain, tinted by height and lit from the north-west. It is painted again only when outgrown. */
export class Relief {
  readonly picture = Object.assign(document.createElement("canvas"), { width: CELLS, height: CELLS });
  northM = 0;
  eastM = 0;
  sideM = 0;
  private terrain: Terrain | undefined;

  /** Makes sure of a square this wide, about this place. */
  cover(terrain: Terrain, northM: number, eastM: number, widthM: number): void {
    const sideM = 1.4 * widthM;
    const strayedM = Math.max(Math.abs(northM - this.northM), Math.abs(eastM - this.eastM));
    if (terrain === this.terrain && sideM === this.sideM && strayedM < (sideM - widthM) / 2) return;
    const cellM = sideM / CELLS;
    this.terrain = terrain;
    this.sideM = sideM;
    // On whole cells, so that a coast keeps its shape from one painting to the next.
    this.northM = cellM * Math.round(northM / cellM);
    this.eastM = cellM * Math.round(eastM / cellM);
    this.paint(terrain, cellM);
  }

  private paint(terrain: Terrain, cellM: number): void {
    const image = new ImageData(CELLS, CELLS);
    const waterM = terrain.info.water_m ?? -Infinity;
    const colour = new Color();
    for (let row = 0; row < CELLS; row++) {
      for (let column = 0; column < CELLS; column++) {
        const northM = this.northM - (row + 0.5 - CELLS / 2) * cellM;
        const eastM = this.eastM + (column + 0.5 - CELLS / 2) * cellM;
        const altitudeM = terrain.altitudeAt(northM, eastM);
        const slope = (altitudeM - terrain.altitudeAt(northM + cellM, eastM - cellM)) / cellM;
        if (altitudeM <= waterM) colour.copy(WATER);
        else {
          colour.lerpColors(LOWLAND, UPLAND, MathUtils.clamp(altitudeM / UPLAND_M, 0, 1));
          colour.lerp(SUMMIT, MathUtils.smoothstep(altitudeM, UPLAND_M, SUMMIT_M));
          colour.multiplyScalar(1 + 0.22 * Math.tanh(3 * slope));
        }
        image.data.set([255 * colour.r, 255 * colour.g, 255 * colour.b, 255], 4 * (row * CELLS + column));
      }
    }
    this.picture.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  }
}
