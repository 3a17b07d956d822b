import { MathUtils, type PerspectiveCamera, Vector3 } from "three";
import type { Frame } from "../fly/view";
import type { Terrain } from "../world/terrain";

export const UP_SCENE = new Vector3(0, 1, 0);
const STEEPEST_RAD = MathUtils.degToRad(72);

/** How far the viewer has turned and zoomed a camera from where it would point by itself. */
export class Look {
  rightRad = 0;
  upRad = 0;
  zoom = 1;

  turn(rightRad: number, upRad: number): void {
    this.rightRad += rightRad;
    this.upRad = MathUtils.clamp(this.upRad + upRad, -STEEPEST_RAD, STEEPEST_RAD);
  }

  magnify(factor: number): void {
    this.zoom = MathUtils.clamp(this.zoom * factor, 0.04, 4);
  }

  recentre(): void {
    Object.assign(this, new Look());
  }
}

/** One way to hold the camera. */
export interface Mount {
  readonly name: string;
  readonly look: Look;
  /** Sets the camera's position, attitude, field of view and near plane. */
  place(camera: PerspectiveCamera, frame: Frame, terrain: Terrain): void;
}

/** The height of the ground, or of the water, under a point of the scene. */
export function surfaceUnder({ x, z }: Vector3, terrain: Terrain): number {
  return Math.max(terrain.altitudeAt(-z, x), terrain.info.water_m ?? Number.NEGATIVE_INFINITY);
}

export function keepAbove(point: Vector3, terrain: Terrain, clearanceM: number): void {
  point.y = Math.max(point.y, surfaceUnder(point, terrain) + clearanceM);
}

/** Puts the camera at `offset` from the aircraft, swung round it by `look`, and aims it. */
export function swingRound(
  camera: PerspectiveCamera,
  frame: Frame,
  terrain: Terrain,
  offset: Vector3,
  look: Look,
): void {
  const { radiusM, position: centre } = frame.airframe;
  const right = camera.up.clone().cross(offset).normalize();
  offset.applyAxisAngle(right, look.upRad).applyAxisAngle(camera.up, -look.rightRad);
  offset.setLength(radiusM * Math.max(offset.length() / look.zoom, 1.25));
  keepAbove(camera.position.addVectors(centre, offset), terrain, 0.2 * radiusM);
  camera.lookAt(centre.clone().addScaledVector(camera.up, -0.04 * radiusM));
  camera.fov = 50;
  camera.near = 0.06 * offset.length();
}
