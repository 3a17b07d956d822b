import { MathUtils, PerspectiveCamera, type Sphere, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

/** From the model to the camera. The nose is along -Z. */
export const VIEWS = {
  whole: new Vector3(-1, 0.62, -0.9),
  front: new Vector3(0, 0, -1),
  side: new Vector3(-1, 0, 0),
  top: new Vector3(0, 1, 0.001),
  below: new Vector3(0, -1, -0.001),
};
const FIELD_DEG = 30;

/** Orbits a model that fits the unit sphere. */
export class OrbitCamera extends PerspectiveCamera {
  readonly controls: OrbitControls;

  constructor(canvas: HTMLElement, moved: () => void) {
    super();
    this.position.copy(VIEWS.whole);
    this.controls = new OrbitControls(this, canvas);
    Object.assign(this.controls, { minDistance: 0.005, maxDistance: 40, zoomToCursor: true });
    this.controls.addEventListener("change", moved);
  }

  /** By default, from the side that it is on now. */
  frame(sphere: Sphere, direction = this.position.clone().sub(this.controls.target)): void {
    const distance = sphere.radius / Math.sin(MathUtils.degToRad(FIELD_DEG / 2));
    this.position.copy(direction).setLength(distance).add(sphere.center);
    this.controls.target.copy(sphere.center);
    this.controls.update();
  }

  /** The field of view spans the shorter side, so that what is framed stays in view in any window. */
  fit(aspect: number): void {
    const halfHeight = Math.tan(MathUtils.degToRad(FIELD_DEG / 2)) / Math.min(aspect, 1);
    this.fov = MathUtils.radToDeg(2 * Math.atan(halfHeight));
    this.aspect = aspect;
    this.near = 0.03 * this.controls.getDistance();
    this.far = this.position.length() + 100;
    this.updateProjectionMatrix();
  }
}
