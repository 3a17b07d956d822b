import { FogExp2, Scene, type Vector3 } from "three";
import type { Quality } from "../page/renderer";
import { createFarmland } from "./farmland";
import { createGround } from "./ground";
import { createSky, createSurroundings, HAZE } from "./sky";
import { Sun } from "./sun";
import { Trees } from "./trees";

const SETTINGS = {
  low: { anisotropy: 1, shadowPixels: 512, treeReachM: 1500 },
  high: { anisotropy: 8, shadowPixels: 2048, treeReachM: 3000 },
};
const HAZE_DISTANCE_M = 8000;

/** Everything but the aircraft. */
export class World {
  readonly scene = new Scene();
  readonly sun: Sun;
  private readonly haze = new FogExp2(HAZE);
  private readonly ground;
  private readonly trees;

  constructor(quality: Quality) {
    const settings = SETTINGS[quality];
    const farmland = createFarmland();
    this.ground = createGround(farmland.texture, settings.anisotropy);
    this.trees = new Trees(farmland.trees, settings.treeReachM);
    this.sun = new Sun(settings.shadowPixels);
    this.scene.add(this.ground, this.trees.mesh, this.sun, createSky());
    this.scene.fog = this.haze;
    this.scene.background = HAZE;
    this.scene.environment = createSurroundings();
    this.scene.environmentIntensity = 0.7;
  }

  follow(camera: Vector3): void {
    this.ground.position.set(camera.x, 0, camera.z);
    this.trees.follow(camera);
    this.haze.density = 1 / (HAZE_DISTANCE_M + 4 * camera.y); // haze lies low, so one sees farther from above
  }
}
