import { Group, type Texture, Vector3 } from "three";
import { createBuildings } from "./buildings";
import { AIRFIELD, type Plot, RUNWAY } from "./layout";
import { Lights } from "./lights";
import { createGrounds, createRunway } from "./runway";
import type { Terrain } from "./terrain";
import { Windsock } from "./windsock";

/** In the tower's cab, for an airfield at altitude 0. */
export const TOWER_EYE_NED = new Vector3(330, -150, -24);

const LEVEL_WITHIN_M = 0.02;

export class Airfield extends Group {
  readonly windsock = new Windsock();
  private readonly surrounds = new Group();

  constructor(noise: Texture) {
    super();
    this.windsock.position.set(36, 0, -75);
    this.surrounds.add(...createGrounds(noise), createBuildings(TOWER_EYE_NED), this.windsock);
    this.add(...createRunway(noise), new Lights(), this.surrounds);
  }

  /** Shows as much as has level, dry ground under it: all, the runway alone, or nothing. */
  standOn(terrain: Terrain): void {
    this.position.y = terrain.altitudeAt(RUNWAY.south, 0);
    this.visible = !terrain.isWater(this.position.y) && isLevel(terrain, RUNWAY, this.position.y);
    this.surrounds.visible = this.visible && isLevel(terrain, AIRFIELD, this.position.y);
  }
}

function isLevel(terrain: Terrain, { south, north, west, east }: Plot, altitudeM: number): boolean {
  const stepM = Math.min(Math.max(terrain.info.spacing_m / 2, 2), 20);
  for (let northM = south; northM <= north; northM += stepM) {
    for (let eastM = west; eastM <= east; eastM += stepM) {
      if (Math.abs(terrain.altitudeAt(northM, eastM) - altitudeM) > LEVEL_WITHIN_M) return false;
    }
  }
  return true;
}
