import { Group, MathUtils, type WebGLRenderer } from "three";
import type { Camera } from "../cameras/camera";
import { Library } from "../model/library";
import type { Pilot, Stage } from "../net/stage";
import type { Pose } from "../net/track";
import { Emitter } from "../page/events";
import type { Terrain } from "../world/terrain";
import { Airframe } from "./airframe";
import { spendDrawCalls } from "./budget";
import { Wreck } from "./wrecks";

/** An airframe for each pilot of the roster, once its model has loaded. */
export class Fleet extends Emitter<{ changed: undefined; failed: { pilot: Pilot; reason: string } }> {
  readonly group = new Group();
  readonly airframes = new Map<Pilot, Airframe>();
  readonly wrecks = new Map<Pilot, Wreck>();
  private readonly library: Library;
  private wanted = new Set<Pilot>();

  constructor(stage: Stage, renderer: WebGLRenderer) {
    super();
    this.library = new Library(renderer);
    stage.on("roster", () => {
      const before = this.wanted;
      this.wanted = new Set(stage.pilots.values());
      // Newcomers first, so that a model that passes from one pilot to another stays loaded.
      for (const pilot of this.wanted) if (!before.has(pilot)) void this.add(pilot);
      for (const pilot of before) if (!this.wanted.has(pilot)) this.remove(pilot);
    });
  }

  show(poseOf: (pilot: Pilot) => Pose | undefined, terrain: Terrain): void {
    for (const [pilot, airframe] of this.airframes) {
      const pose = poseOf(pilot);
      airframe.visible = pose !== undefined;
      if (pose) airframe.show(pose);
      const first = this.wrecks.get(pilot)?.first ?? pose;
      if (
        !pose?.moment.instruments.crashed ||
        !first ||
        pose.flightNumber !== first.flightNumber ||
        pose.timeS < first.timeS
      ) {
        this.clearWreck(pilot);
        continue;
      }
      const wreck = this.wrecks.get(pilot) ?? new Wreck(pose, airframe.radiusM, terrain);
      this.wrecks.set(pilot, wreck);
      if (!wreck.parent) this.group.add(wreck);
      wreck.billow(pose);
    }
  }

  /** Once the camera is in place. */
  trimFor(camera: Camera, followed: Airframe, isPlain: boolean): void {
    for (const airframe of this.airframes.values()) airframe.isPlain = isPlain;
    const heightPerDistance = 2 * Math.tan(MathUtils.degToRad(camera.getEffectiveFOV() / 2));
    followed.trimFor(0, camera.isInside);
    for (const wreck of this.wrecks.values()) wreck.visible = true;
    const others = [...this.airframes]
      .filter(([, airframe]) => airframe !== followed && airframe.visible)
      .map(([pilot, airframe]) => {
        const pictureHeightM = heightPerDistance * camera.position.distanceTo(airframe.position);
        return { airframe, pictureHeightM, wreck: this.wrecks.get(pilot) };
      });
    spendDrawCalls(others, camera);
  }

  private async add(pilot: Pilot): Promise<void> {
    try {
      const model = await this.library.borrow(pilot.aircraft.model);
      if (!this.wanted.has(pilot)) return model.giveBack();
      const airframe = new Airframe(pilot.aircraft, model);
      this.airframes.set(pilot, airframe);
      this.group.add(airframe);
      this.emit("changed", undefined);
    } catch (error) {
      this.emit("failed", { pilot, reason: (error as Error).message });
    }
  }

  private remove(pilot: Pilot): void {
    this.airframes.get(pilot)?.dispose();
    this.airframes.delete(pilot);
    this.clearWreck(pilot);
    this.emit("changed", undefined);
  }

  private clearWreck(pilot: Pilot): void {
    this.wrecks.get(pilot)?.dispose();
    this.wrecks.delete(pilot);
  }
}
