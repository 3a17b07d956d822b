import { Euler, MathUtils, Matrix4, PerspectiveCamera, Quaternion, Vector3 } from "three";
import type { Airframe } from "../aircraft/airframe";
import type { Pose } from "../net/interpolation";
import type { Pilot } from "../net/session";
import { TOWER_EYE_NED } from "../world/airfield";
import { SCENE_FROM_NED, surfaceUnder, type Terrain } from "../world/terrain";

/** The followed aircraft in one frame. */
export interface CameraTarget {
  pilot: Pilot;
  airframe: Airframe;
  pose: Pose;
}

const UP_SCENE = new Vector3(0, 1, 0);
const MAX_LOOK_ELEVATION_RAD = MathUtils.degToRad(72);

/** How far the user has turned and zoomed the camera from its mode's own aim. */
class FreeLook {
  rightRad = 0;
  upRad = 0;
  zoom = 1;

  turn(rightRad: number, upRad: number): void {
    this.rightRad += rightRad;
    this.upRad = MathUtils.clamp(this.upRad + upRad, -MAX_LOOK_ELEVATION_RAD, MAX_LOOK_ELEVATION_RAD);
  }

  magnify(factor: number): void {
    this.zoom = MathUtils.clamp(this.zoom * factor, 0.04, 4);
  }

  recentre(): void {
    Object.assign(this, new FreeLook());
  }
}

/** One way to place the camera. */
export interface CameraMode {
  readonly name: string;
  readonly look: FreeLook;
  /** Sets the camera's position, attitude, field of view and near plane. */
  place(camera: PerspectiveCamera, target: CameraTarget, terrain: Terrain): void;
}

function keepAbove(point: Vector3, terrain: Terrain, clearanceM: number): void {
  point.y = Math.max(point.y, surfaceUnder(point, terrain) + clearanceM);
}

/** Puts the camera at `offset`, in aircraft radii, rotated about the aircraft by `look`, and aims it. */
function placeAround(
  camera: PerspectiveCamera,
  target: CameraTarget,
  terrain: Terrain,
  offset: Vector3,
  look: FreeLook,
): void {
  const { radiusM, position: centre } = target.airframe;
  const right = camera.up.clone().cross(offset).normalize();
  offset.applyAxisAngle(right, look.upRad).applyAxisAngle(camera.up, -look.rightRad);
  offset.setLength(radiusM * Math.max(offset.length() / look.zoom, 1.25));
  keepAbove(camera.position.addVectors(centre, offset), terrain, 0.2 * radiusM);
  camera.lookAt(centre.clone().addScaledVector(camera.up, -0.04 * radiusM));
  camera.fov = 50;
  camera.near = 0.06 * offset.length();
}

const CHASE_LAG_S = 0.35;
const CHASE_BEHIND_RADII = 2.7;
const CHASE_ABOVE_RADII = 0.62;

const FORWARD_BODY = new Vector3(1, 0, 0);
const UP_BODY = new Vector3(0, 0, -1);

/** Follows behind, with a first-order lag in attitude. The horizon stays nearly level, except in aerobatics. */
class ChaseMode implements CameraMode {
  readonly name = "Chase";
  readonly look = new FreeLook();
  private readonly laggedAttitude = new Quaternion();
  private last: CameraTarget | undefined;

  place(camera: PerspectiveCamera, target: CameraTarget, terrain: Terrain): void {
    const { pilot, pose, airframe } = target;
    const last = this.last;
    const sameFlight = last?.pilot === pilot && last.pose.flightNumber === pose.flightNumber;
    const elapsedS = sameFlight ? Math.abs(pose.timeS - last.pose.timeS) : Number.POSITIVE_INFINITY;
    this.laggedAttitude.slerp(airframe.quaternion, 1 - Math.exp(-elapsedS / CHASE_LAG_S));
    this.last = target;

    const forward = FORWARD_BODY.clone().applyQuaternion(this.laggedAttitude);
    const top = UP_BODY.clone().applyQuaternion(this.laggedAttitude);
    // Near the vertical and inverted, "level" is undefined, so the camera rolls with the aircraft.
    const upright = MathUtils.smoothstep(top.y, -0.4, 0.7);
    camera.up.lerpVectors(top, UP_SCENE, 0.85 * upright).normalize();
    forward.setY(forward.y * (1 - 0.55 * upright)).normalize(); // so that a climb keeps the ground in view
    const offset = forward.multiplyScalar(-CHASE_BEHIND_RADII).addScaledVector(camera.up, CHASE_ABOVE_RADII);
    placeAround(camera, target, terrain, offset, this.look);
  }
}

const COCKPIT_FOV_DEG = 62;
const GAZE_DOWN_RAD = MathUtils.degToRad(7);
/** A camera's axes are right, up and back. */
const BODY_FROM_CAMERA = new Quaternion().setFromRotationMatrix(
  new Matrix4().makeBasis(new Vector3(0, 1, 0), new Vector3(0, 0, -1), new Vector3(-1, 0, 0)),
);

/** The view from the pilot's eye point. */
class CockpitMode implements CameraMode {
  readonly name = "Cockpit";
  readonly look = new FreeLook();

  place(camera: PerspectiveCamera, { airframe }: CameraTarget, terrain: Terrain): void {
    const { look } = this;
    const head = new Quaternion().setFromEuler(new Euler(look.upRad - GAZE_DOWN_RAD, -look.rightRad, 0, "YXZ"));
    camera.quaternion.copy(airframe.quaternion).multiply(BODY_FROM_CAMERA).multiply(head);
    camera.position.copy(airframe.eyeBodyM).applyQuaternion(airframe.quaternion).add(airframe.position);
    camera.fov = Math.min(COCKPIT_FOV_DEG / look.zoom, 100);
    camera.near = Math.min(0.02 * airframe.radiusM, 0.14);
    keepAbove(camera.position, terrain, 2 * camera.near);
  }
}

/** In the aircraft's radii, for one that heads north: ahead, to its left and a little above. */
const FRONT_QUARTER = new Vector3(-1.6, 0.45, -1.9);

/** Moves with the aircraft, but keeps its own heading and stays level. */
export class OrbitMode implements CameraMode {
  readonly name = "Orbit";
  readonly look = new FreeLook();
  private headingRad: number | undefined;

  place(camera: PerspectiveCamera, target: CameraTarget, terrain: Terrain): void {
    this.headingRad ??= target.pose.sample.instruments.heading_rad;
    camera.up.copy(UP_SCENE);
    placeAround(camera, target, terrain, FRONT_QUARTER.clone().applyAxisAngle(UP_SCENE, -this.headingRad), this.look);
  }
}

const TOWER_HALF_HEIGHT_RADII = 1.8;
const ABOVE_THE_TREES_M = 25;
const SIGHT_SAMPLES = 40;

/** Zooms in from the tower, or from beside the flight path when the tower has no line of sight. */
class TowerMode implements CameraMode {
  readonly name = "Tower";
  readonly look = new FreeLook();
  private viewpoint: Vector3 | undefined;

  place(camera: PerspectiveCamera, target: CameraTarget, terrain: Terrain): void {
    const { position: centre, radiusM } = target.airframe;
    const rangeM = MathUtils.clamp(350 * radiusM, 1000, 4000);
    const canSee = (from: Vector3, withinM: number) =>
      from.distanceTo(centre) < withinM && hasLineOfSight(from, centre, terrain);
    const tower = TOWER_EYE_NED.clone().applyQuaternion(SCENE_FROM_NED);
    tower.y += surfaceUnder(tower, terrain);
    if (canSee(tower, 0.8 * rangeM)) this.viewpoint = tower;
    else if (!this.viewpoint || !canSee(this.viewpoint, rangeM))
      this.viewpoint = viewpointAhead(target, terrain, rangeM);

    const distanceM = camera.position.copy(this.viewpoint).distanceTo(centre);
    const halfHeightM = (TOWER_HALF_HEIGHT_RADII * radiusM) / this.look.zoom;
    camera.fov = Math.min(MathUtils.radToDeg(2 * Math.atan2(halfHeightM, distanceM)), 70);
    camera.near = MathUtils.clamp(0.1 * distanceM, 0.2, 15); // which also keeps the tower's own frame out of view
    camera.up.copy(UP_SCENE);
    camera.lookAt(centre);
    // Free look slows down as the view zooms in.
    const fraction = camera.fov / 60;
    camera.rotateOnWorldAxis(UP_SCENE, -fraction * this.look.rightRad).rotateX(fraction * this.look.upRad);
  }
}

/** A point ahead and to the left, for a fly-by. It moves nearer until the terrain does not hide the aircraft. */
function viewpointAhead({ airframe, pose }: CameraTarget, terrain: Terrain, rangeM: number): Vector3 {
  const { heading_rad, airspeed_m_s } = pose.sample.instruments;
  const offset = new Vector3(-20 * airframe.radiusM, 0, -Math.min(8 * airspeed_m_s, 0.5 * rangeM));
  offset.clampLength(0, 0.7 * rangeM).applyAxisAngle(UP_SCENE, -heading_rad);
  for (let tries = 0; ; tries++, offset.multiplyScalar(0.6)) {
    const viewpoint = offset.clone().add(airframe.position);
    viewpoint.y -= 0.12 * offset.length();
    keepAbove(viewpoint, terrain, ABOVE_THE_TREES_M);
    if (tries === 8 || hasLineOfSight(viewpoint, airframe.position, terrain)) return viewpoint;
  }
}

function hasLineOfSight(from: Vector3, to: Vector3, terrain: Terrain): boolean {
  const point = new Vector3();
  for (let k = 0; k < SIGHT_SAMPLES; k++) {
    if (surfaceUnder(point.lerpVectors(from, to, k / SIGHT_SAMPLES), terrain) > point.y) return false;
  }
  return true;
}

const MIN_ASPECT = 1.1;
const FAR_PLANE_M = 300_000;

/** The flight page's camera. It has several modes, and is placed by one at a time. */
export class Camera extends PerspectiveCamera {
  private readonly modes: [CameraMode, ...CameraMode[]] = [
    new ChaseMode(),
    new CockpitMode(),
    new OrbitMode(),
    new TowerMode(),
  ];
  mode = this.modes[0];
  override far = FAR_PLANE_M;

  get isInside(): boolean {
    return this.mode instanceof CockpitMode;
  }

  nextMode(): void {
    this.mode = this.modes[this.modes.indexOf(this.mode) + 1] ?? this.modes[0];
  }

  follow(target: CameraTarget, terrain: Terrain, aspect: number): void {
    this.mode.place(this, target, terrain);
    this.aspect = aspect;
    this.zoom = Math.min(1, aspect / (this.isInside ? 0.7 : MIN_ASPECT));
    this.updateProjectionMatrix();
    this.updateMatrixWorld();
  }
}
