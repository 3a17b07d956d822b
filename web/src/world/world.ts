import {
  BasicShadowMap,
  FogExp2,
  Frustum,
  HemisphereLight,
  LinearMipmapLinearFilter,
  LinearMipmapNearestFilter,
  Matrix4,
  Mesh,
  PCFShadowMap,
  PerspectiveCamera,
  Scene,
  ShaderMaterial,
  Vector3,
  type WebGLRenderer,
} from "three";
import { Airfield } from "./airfield";
import { createFarmland } from "./farmland";
import { Ground } from "./ground";
import { HAZE, horizonM, VIEWER } from "./haze";
import { LandCover } from "./land-cover";
import { createNoise } from "./noise";
import type { Detail } from "./quality";
import { Clouds, createEnvironment, createSky } from "./sky";
import { Sun } from "./sun";
import type { Terrain } from "./terrain";
import { paintTrees, Trees } from "./trees";

/** One depth buffer cannot span a cockpit and the horizon, so what lies beyond this is drawn in a pass of its own. */
const NEAR_PASS_M = 200;
/** With a near plane at least this far, one pass has enough depth precision. */
const SINGLE_PASS_NEAR_M = 0.8;
const OVERLAP = 1.002;

/** Everything but the aircraft. */
export class World {
  readonly scene = new Scene();
  readonly sun = new Sun();
  private readonly noise = createNoise();
  readonly airfield = new Airfield(this.noise.texture);
  private readonly farmland = createFarmland();
  private readonly foliage = paintTrees();
  private readonly sky = createSky(this.noise.texture);
  private readonly clouds = new Clouds();
  private readonly environment = createEnvironment();
  private readonly skylight = new HemisphereLight("#c4d8f2", "#a3a7a0", 1.5);
  private readonly localCamera = new PerspectiveCamera();
  private land: { terrain: Terrain; cover: LandCover; ground: Ground; trees: Trees } | undefined;

  constructor(public detail: Detail) {
    this.scene.add(this.sun, this.skylight, this.airfield, this.sky, this.clouds);
    this.scene.fog = new FogExp2(HAZE, 1 / 25_000);
    this.scene.environmentIntensity = 0.7;
  }

  setTerrain(terrain: Terrain): void {
    for (const old of this.land ? [this.land.ground, this.land.trees] : []) old.removeFromParent().dispose();
    const cover = new LandCover(terrain, this.noise);
    const ground = new Ground(terrain, cover, this.farmland.texture, this.noise.texture);
    const trees = new Trees(terrain, cover, this.farmland.trees, this.foliage);
    this.land = { terrain, cover, ground, trees };
    this.scene.add(ground, trees);
    this.airfield.placeOn(terrain);
    this.setDetail(this.detail);
  }

  setDetail(detail: Detail): void {
    this.detail = detail;
    this.sun.setDetail(detail);
    this.scene.environment = detail.lowDetailAircraft ? null : this.environment;
    this.skylight.visible = detail.lowDetailAircraft;
    if (!this.land) return;
    for (const texture of [this.noise.texture, this.farmland.texture, this.land.cover.texels.texture]) {
      texture.anisotropy = detail.anisotropy;
      texture.minFilter = detail.fineShading ? LinearMipmapLinearFilter : LinearMipmapNearestFilter; // half the reads
      texture.needsUpdate = true;
    }
    for (const part of [this.land.ground, this.airfield, this.sky]) {
      part.traverse((each) => {
        if (!(each instanceof Mesh && each.material instanceof ShaderMaterial)) return;
        Object.assign(each.material, {
          defines: { ...each.material.defines, FINE: detail.fineShading },
          needsUpdate: true,
        });
      });
    }
  }

  /**
   * Renders with the camera moved to the origin (a floating origin), where float32 is precise. Ignores `camera.far`.
   */
  render(renderer: WebGLRenderer, camera: PerspectiveCamera): void {
    if (!this.land) return;
    const { scene, localCamera } = this;
    const { terrain, ground, trees } = this.land;
    const eye = camera.getWorldPosition(new Vector3());
    VIEWER.eyeAltitude.value = eye.y;
    VIEWER.horizon.value = horizonM(eye.y - terrain.lowestM);
    const farM = 1.5 * VIEWER.horizon.value;

    localCamera.copy(camera, false).position.setScalar(0);
    camera.getWorldQuaternion(localCamera.quaternion);
    localCamera.updateMatrixWorld();
    const wholeView = new Matrix4().multiplyMatrices(
      this.projection(camera.near, farM),
      localCamera.matrixWorldInverse,
    );
    ground.follow(eye, new Frustum().setFromProjectionMatrix(wholeView), this.detail);
    trees.follow(eye, this.detail.treeRangeM);
    this.clouds.follow(eye, terrain.highestM);

    scene.position.copy(eye).negate();
    renderer.autoClear = renderer.info.autoReset = renderer.shadowMap.autoUpdate = false;
    renderer.shadowMap.needsUpdate = this.sun.prepareShadow(eye);
    renderer.shadowMap.type = this.detail.fineShading ? PCFShadowMap : BasicShadowMap;
    renderer.info.reset();
    renderer.setClearColor(HAZE);
    renderer.clear();
    this.pass(renderer, camera.near < SINGLE_PASS_NEAR_M ? NEAR_PASS_M : camera.near, farM);
    if (camera.near < SINGLE_PASS_NEAR_M) {
      renderer.clearDepth();
      this.sky.visible = this.clouds.visible = false;
      this.pass(renderer, camera.near, OVERLAP * NEAR_PASS_M);
      this.sky.visible = this.clouds.visible = true;
    }
    scene.position.setScalar(0);
    scene.updateMatrixWorld();
  }

  private pass(renderer: WebGLRenderer, nearM: number, farM: number): void {
    const { elements } = this.projection(nearM, farM);
    this.land?.ground.drawWithin(farM * Math.hypot(1, 1 / elements[0], 1 / elements[5]));
    renderer.render(this.scene, this.localCamera);
  }

  private projection(near: number, far: number): Matrix4 {
    Object.assign(this.localCamera, { near, far }).updateProjectionMatrix();
    return this.localCamera.projectionMatrix;
  }
}
