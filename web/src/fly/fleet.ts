import { Frustum, Group, MathUtils, Matrix4, type Mesh, type Object3D, Sphere, type WebGLRenderer } from "three";
import { Airframe } from "../aircraft/airframe";
import { CrashEffect } from "../aircraft/crash-effect";
import { Launcher } from "../aircraft/launcher";
import { disposeTree, ModelCache } from "../model/cache";
import type { Pose } from "../net/interpolation";
import type { Pilot, Session } from "../net/session";
import { Emitter } from "../page/events";
import type { Terrain } from "../world/terrain";
import type { Camera } from "./camera";

/** An airframe for each pilot of the roster, once its model has loaded. */
export class Fleet extends Emitter<{ changed: undefined; failed: { pilot: Pilot; reason: string } }> {
  readonly group = new Group();
  readonly airframes = new Map<Pilot, Airframe>();
  readonly crashEffects = new Map<Pilot, CrashEffect>();
  private readonly launchers = new Map<Pilot, Launcher>();
  private readonly models: ModelCache;
  private wanted = new Set<Pilot>();

  constructor(session: Session, renderer: WebGLRenderer) {
    super();
    this.models = new ModelCache(renderer);
    session.on("roster", () => {
      const before = this.wanted;
      this.wanted = new Set(session.pilots.values());
      // Add before removing, so that a model that passes from one pilot to another stays loaded.
      for (const pilot of this.wanted) if (!before.has(pilot)) void this.add(pilot);
      for (const pilot of before) if (!this.wanted.has(pilot)) this.remove(pilot);
    });
  }

  show(poseOf: (pilot: Pilot) => Pose | undefined, terrain: Terrain): void {
    for (const [pilot, airframe] of this.airframes) {
      const pose = poseOf(pilot);
      airframe.visible = pose !== undefined;
      if (pose) airframe.show(pose);
      if (pose) this.launchers.get(pilot)?.show(pose);
      const first = this.crashEffects.get(pilot)?.first ?? pose;
      if (
        !pose?.sample.instruments.crashed ||
        !first ||
        pose.flightNumber !== first.flightNumber ||
        pose.timeS < first.timeS
      ) {
        this.clearCrashEffect(pilot);
        continue;
      }
      const crashEffect = this.crashEffects.get(pilot) ?? new CrashEffect(pose, airframe.radiusM, terrain);
      this.crashEffects.set(pilot, crashEffect);
      if (!crashEffect.parent) this.group.add(crashEffect);
      crashEffect.update(pose);
    }
  }

  /** Chooses each aircraft's level of detail. Call it after the camera is placed. */
  setDetailFor(camera: Camera, followed: Airframe, isLowDetail: boolean): void {
    for (const airframe of this.airframes.values()) airframe.isLowDetail = isLowDetail;
    const heightPerDistance = 2 * Math.tan(MathUtils.degToRad(camera.getEffectiveFOV() / 2));
    followed.setDetailFor(0, camera.isInside);
    for (const crashEffect of this.crashEffects.values()) crashEffect.visible = true;
    const others = [...this.airframes]
      .filter(([, airframe]) => airframe !== followed && airframe.visible)
      .map(([pilot, airframe]) => {
        const viewHeightM = heightPerDistance * camera.position.distanceTo(airframe.position);
        return { airframe, viewHeightM, crashEffect: this.crashEffects.get(pilot) };
      });
    allocateDrawCalls(others, camera);
    for (const [pilot, launcher] of this.launchers) launcher.visible &&= this.airframes.get(pilot) === followed;
  }

  private async add(pilot: Pilot): Promise<void> {
    try {
      const model = await this.models.acquire(pilot.aircraft.model);
      if (!this.wanted.has(pilot)) return model.release();
      const airframe = new Airframe(pilot.aircraft, model);
      this.airframes.set(pilot, airframe);
      this.group.add(airframe);
      if (pilot.aircraft.launcher) {
        const launcher = new Launcher(pilot.aircraft.launcher);
        this.launchers.set(pilot, launcher);
        this.group.add(launcher);
      }
      this.emit("changed", undefined);
    } catch (error) {
      this.emit("failed", { pilot, reason: (error as Error).message });
    }
  }

  private remove(pilot: Pilot): void {
    this.airframes.get(pilot)?.dispose();
    this.airframes.delete(pilot);
    const launcher = this.launchers.get(pilot);
    if (launcher) disposeTree(launcher.removeFromParent());
    this.launchers.delete(pilot);
    this.clearCrashEffect(pilot);
    this.emit("changed", undefined);
  }

  private clearCrashEffect(pilot: Pilot): void {
    this.crashEffects.get(pilot)?.dispose();
    this.crashEffects.delete(pilot);
  }
}

/** The budget for all aircraft but the followed one. That one and the world take about as many again. */
const MAX_DRAW_CALLS = 75;
/** The part of the budget for drawing aircraft at all, by their largest meshes only. */
const MAX_OUTLINE_CALLS = 50;
/** This many of the nearest have full detail whatever it costs, since a wingman's model may have many meshes. */
const ALWAYS_FULL_DETAIL = 2;
/** An aircraft whose radius is a smaller fraction of the view's height is shown only by its name tag. */
const MIN_DRAWN_FRACTION = 0.001;
/** An aircraft within this many radii of the frustum is drawn, since its shadow may be in view. */
const SHADOW_RADII = 3;

interface OtherAircraft {
  airframe: Airframe;
  /** The height of the view at the aircraft's distance. */
  viewHeightM: number;
  crashEffect: CrashEffect | undefined;
}

/** Draws the largest aircraft on screen in full, the next by their largest meshes, and the rest not at all. */
function allocateDrawCalls(others: OtherAircraft[], camera: Camera): void {
  const frustum = new Frustum().setFromProjectionMatrix(
    new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse),
  );
  const sizeOf = ({ airframe, viewHeightM }: OtherAircraft) => airframe.radiusM / viewHeightM;
  const queue = [...others].sort((one, other) => sizeOf(other) - sizeOf(one));
  let spent = 0;
  const affords = (calls: number, limit: number) => {
    if (spent + calls > limit) return false;
    spent += calls;
    return true;
  };
  let drawn = 0;
  for (const other of queue) {
    const { airframe } = other;
    const isInSight = frustum.intersectsSphere(new Sphere(airframe.position, SHADOW_RADII * airframe.radiusM));
    airframe.setDetailFor(Infinity, false);
    const isWanted = isInSight && sizeOf(other) > MIN_DRAWN_FRACTION;
    airframe.visible =
      isWanted && affords(countDrawCalls(airframe), drawn < ALWAYS_FULL_DETAIL ? Infinity : MAX_OUTLINE_CALLS);
    drawn += Number(airframe.visible);
  }
  for (const [rank, { airframe, viewHeightM }] of queue.filter(({ airframe }) => airframe.visible).entries()) {
    const outline = countDrawCalls(airframe);
    airframe.setDetailFor(viewHeightM, false);
    const isFullDetail = affords(
      countDrawCalls(airframe) - outline,
      rank < ALWAYS_FULL_DETAIL ? Infinity : MAX_DRAW_CALLS,
    );
    if (!isFullDetail) airframe.setDetailFor(Infinity, false);
  }
  for (const [rank, { crashEffect }] of queue.filter(({ crashEffect }) => crashEffect).entries()) {
    if (crashEffect) crashEffect.visible = rank === 0 || affords(countDrawCalls(crashEffect), MAX_DRAW_CALLS);
  }
}

function countDrawCalls(root: Object3D): number {
  let calls = 0;
  for (const child of root.children) {
    child.traverseVisible((object) => {
      const { material } = object as Partial<Mesh>;
      if (material && object.layers.mask) calls += Array.isArray(material) ? material.length : 1;
    });
  }
  return calls;
}
