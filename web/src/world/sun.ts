import { DirectionalLight, Group, MathUtils, Mesh, PlaneGeometry, ShadowMaterial, type Vector3 } from "three";
import { TO_SUN } from "./sky";

const SHADOW_OPACITY = 0.5;
const SHADOW_GONE_RADII = 60;

/** Sunlight, and the shadow of one subject on a patch of ground just large enough for it. */
export class Sun extends Group {
  private readonly light = new DirectionalLight("#fff4e2", 2.5);
  private readonly patch = new Mesh(
    new PlaneGeometry(2, 2).rotateX(-Math.PI / 2),
    new ShadowMaterial({ color: "#060c18", depthWrite: false, polygonOffset: true, polygonOffsetUnits: -16 }),
  );

  constructor(shadowPixels: number) {
    super();
    this.light.castShadow = true;
    this.light.shadow.mapSize.setScalar(shadowPixels);
    this.patch.receiveShadow = true;
    this.patch.renderOrder = -1;
    this.add(this.light, this.light.target, this.patch);
  }

  shineOn(centre: Vector3, radiusM: number): void {
    const toGroundM = centre.y / TO_SUN.y;
    const goneM = SHADOW_GONE_RADII * radiusM;
    this.light.target.position.copy(centre);
    this.light.position.copy(centre).addScaledVector(TO_SUN, radiusM);

    const { shadow } = this.light;
    const far = MathUtils.clamp(toGroundM, 0, goneM) + 4 * radiusM;
    Object.assign(shadow.camera, { left: -radiusM, right: radiusM, top: radiusM, bottom: -radiusM, near: 0, far });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = (5 * radiusM) / shadow.mapSize.x;
    shadow.bias = (-0.006 * radiusM) / far;

    this.patch.position.copy(centre).addScaledVector(TO_SUN, -toGroundM);
    this.patch.position.y = 0.002 * radiusM;
    this.patch.scale.setScalar(radiusM / TO_SUN.y);
    this.patch.material.opacity = SHADOW_OPACITY * (1 - MathUtils.smoothstep(toGroundM, goneM / 4, goneM));
  }
}
