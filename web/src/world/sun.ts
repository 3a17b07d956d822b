import {
  DirectionalLight,
  Group,
  MathUtils,
  Matrix4,
  Mesh,
  type Object3D,
  Quaternion,
  RingGeometry,
  ShadowMaterial,
  Vector3,
} from "three";
import { TO_SUN } from "./haze";
import type { Detail } from "./quality";
import type { Terrain } from "./terrain";

const SHADOW_OPACITY = 0.5;
const [REUSED_FRAMES, REUSED_RAD] = [6, 0.015];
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
  private readonly attitude = new Quaternion();
  private fromEye = new Vector3();
  private lastRender = { frames: 0, attitude: new Quaternion() };
  private subject: Object3D | undefined;
  /** If not, the subject stops shading itself as its shadow on the ground fades. */
  private isFine = true;

  constructor() {
    super();
    this.light.castShadow = true;
    this.patch.receiveShadow = true;
    this.patch.renderOrder = -1;
    this.add(this.light, this.light.target, this.patch);
  }

  /**
   * Whether to render the shadow map in this frame. At low detail the last map moves with the subject for a few frames,
   * or until the subject has rotated.
   */
  prepareShadow(eye: Vector3): boolean {
    const { shadow, target } = this.light;
    const fromEye = target.position.clone().sub(eye);
    shadow.matrix.multiply(new Matrix4().makeTranslation(this.fromEye.sub(fromEye)));
    this.fromEye = fromEye;
    const isStale =
      ++this.lastRender.frames >= REUSED_FRAMES || this.lastRender.attitude.angleTo(this.attitude) > REUSED_RAD;
    if (shadow.map && !this.isFine && !(isStale && shadow.intensity > 0)) return false;
    this.lastRender = { frames: 0, attitude: this.attitude.clone() };
    return true;
  }

  setDetail({ shadowPixels, fineShading }: Detail): void {
    this.isFine = fineShading;
    const { shadow } = this.light;
    shadow.mapSize.setScalar(shadowPixels);
    shadow.map?.depthTexture?.dispose();
    shadow.map?.dispose();
    shadow.map = null;
  }

  follow(subject: Object3D, radiusM: number, terrain: Terrain): void {
    const centre = subject.position;
    if (subject !== this.subject || centre.distanceTo(this.light.target.position) > 2 * radiusM) {
      this.lastRender.frames = REUSED_FRAMES;
    }
    this.subject = subject;
    this.attitude.copy(subject.quaternion);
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
    shadow.intensity = this.isFine ? 1 : strength;
    this.patch.material.opacity = SHADOW_OPACITY * (this.isFine ? strength : 1);
    this.patch.visible = toGroundM < goneM;
    this.fitToGround(radiusM, 0.002 * (radiusM + toGroundM), terrain);
  }

  private fitToGround(radiusM: number, liftM: number, terrain: Terrain): void {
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
