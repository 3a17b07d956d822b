import { DirectionalLight, Group, MathUtils, Mesh, RingGeometry, ShadowMaterial, type Vector3 } from "three";
import { TO_SUN } from "./air";
import type { Detail } from "./quality";
import type { Terrain } from "./terrain";

const SHADOW_OPACITY = 0.5;
const SHADOW_GONE_RADII = 60;

/** Sunlight, and the shadow of one subject on a patch of ground just large enough for it. */
export class Sun extends Group {
  private readonly light = new DirectionalLight("#fff4e2", 2.5);
  private readonly patch = new Mesh(
    // The shadow of a sphere of radius 1.
    new RingGeometry(0, 1.02, 16, 4)
      .scale(1 / TO_SUN.y, 1, 1)
      .rotateZ(Math.atan2(-TO_SUN.z, TO_SUN.x))
      .rotateX(-Math.PI / 2),
    new ShadowMaterial({
      color: "#060c18",
      depthWrite: false,
      polygonOffset: true,
      polygonOffsetFactor: -2,
      polygonOffsetUnits: -16,
    }),
  );
  private readonly flat = this.patch.geometry.getAttribute("position").clone();
  /** Whether the subject still shades itself once its shadow on the ground has faded. */
  private shadesAloft = true;

  constructor() {
    super();
    this.light.castShadow = true;
    this.patch.receiveShadow = true;
    this.patch.renderOrder = -1;
    this.add(this.light, this.light.target, this.patch);
  }

  get needsShadowMap(): boolean {
    return this.light.shadow.intensity > 0 || !this.light.shadow.map;
  }

  setDetail({ shadowPixels, fineShading }: Detail): void {
    this.shadesAloft = fineShading;
    const { shadow } = this.light;
    shadow.mapSize.setScalar(shadowPixels);
    shadow.map?.depthTexture?.dispose();
    shadow.map?.dispose();
    shadow.map = null;
  }

  shineOn(centre: Vector3, radiusM: number, terrain: Terrain): void {
    const goneM = SHADOW_GONE_RADII * radiusM;
    const toGroundM = alongRayToGroundM(centre, terrain, goneM);
    this.light.target.position.copy(centre);
    this.light.position.copy(centre).addScaledVector(TO_SUN, radiusM);

    const { shadow } = this.light;
    const far = toGroundM + 5 * radiusM;
    Object.assign(shadow.camera, { left: -radiusM, right: radiusM, top: radiusM, bottom: -radiusM, near: 0, far });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = (5 * radiusM) / shadow.mapSize.x;
    shadow.bias = (-0.006 * radiusM) / far;

    this.patch.position.copy(centre).addScaledVector(TO_SUN, -toGroundM);
    const strength = 1 - MathUtils.smoothstep(toGroundM, goneM / 4, goneM);
    shadow.intensity = this.shadesAloft ? 1 : strength;
    this.patch.material.opacity = SHADOW_OPACITY * (this.shadesAloft ? strength : 1);
    this.patch.visible = toGroundM < goneM;
    this.drape(radiusM, 0.002 * (radiusM + toGroundM), terrain);
  }

  private drape(radiusM: number, liftM: number, terrain: Terrain): void {
    const { position: middle, geometry } = this.patch;
    const corners = geometry.getAttribute("position");
    for (let i = 0; i < corners.count; i++) {
      const [x, z] = [radiusM * this.flat.getX(i), radiusM * this.flat.getZ(i)];
      const aboveMiddleM = terrain.altitudeAt(-middle.z - z, middle.x + x) - middle.y;
      corners.setXYZ(i, x, aboveMiddleM + liftM + 0.005 * Math.abs(aboveMiddleM), z);
    }
    corners.needsUpdate = true;
    geometry.computeBoundingSphere();
  }
}

/** By bisection, which gives `farthestM` where the ray from the sun meets no ground before that. */
function alongRayToGroundM(from: Vector3, terrain: Terrain, farthestM: number): number {
  let [above, below] = [0, farthestM];
  for (let i = 0; i < 14; i++) {
    const middle = (above + below) / 2;
    const { x, y, z } = from.clone().addScaledVector(TO_SUN, -middle);
    if (y > terrain.altitudeAt(-z, x)) above = middle;
    else below = middle;
  }
  return below;
}
