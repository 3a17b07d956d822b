import type { WebGLRenderer } from "three";
import { Camera } from "../cameras/camera";
import type { Pilot, Stage } from "../net/stage";
import type { Pose } from "../net/track";
import { Emitter } from "../page/events";
import type { Quality } from "../page/renderer";
import type { Governor } from "../world/governor";
import { type Detail, governorFor, pixelRatioFor } from "../world/quality";
import { Terrain } from "../world/terrain";
import { World } from "../world/world";
import type { Airframe } from "./airframe";
import { Fleet } from "./fleet";

/** The followed aircraft in one frame. */
export interface Frame {
  pilot: Pilot;
  airframe: Airframe;
  pose: Pose;
}

interface Events {
  terrain: Terrain;
  /** The aircraft and the camera are in place, and about to be drawn. */
  posed: Frame;
  drawn: Frame;
  failed: string;
}

/** The picture: world, aircraft and camera. It is drawn only when something has moved. */
export class View extends Emitter<Events> {
  readonly world: World;
  readonly fleet: Fleet;
  readonly camera = new Camera();
  terrain: Terrain | undefined;
  /** What is on the canvas now. */
  drawn: Frame | undefined;
  private isStale = true;
  private readonly governor: Governor<Detail>;
  private wantedTerrain = "";

  constructor(
    readonly renderer: WebGLRenderer,
    quality: Quality,
    private readonly stage: Stage,
  ) {
    super();
    this.governor = governorFor(quality);
    this.world = new World(this.governor.level);
    this.fleet = new Fleet(stage, renderer);
    this.world.scene.add(this.fleet.group);
    this.fleet.on("changed", () => this.invalidate());
    this.fleet.on("failed", ({ pilot, reason }) => {
      if (pilot === stage.followed) this.emit("failed", `${pilot.aircraft.name} could not be drawn: ${reason}`);
    });
    stage.on("surroundings", async ({ world }) => {
      this.world.airfield.windsock.feel(world);
      this.invalidate();
      const wanted = JSON.stringify(world.terrain);
      if (wanted === this.wantedTerrain) return;
      this.wantedTerrain = wanted;
      try {
        const terrain = await Terrain.load(world.terrain);
        if (wanted !== this.wantedTerrain) return;
        this.terrain = terrain;
        stage.groundAltitudeM = (northM, eastM) => terrain.altitudeAt(northM, eastM);
        this.world.setTerrain(terrain);
        this.emit("terrain", this.terrain);
        this.invalidate();
      } catch (error) {
        this.wantedTerrain = "";
        this.emit("failed", `The world could not be drawn: ${(error as Error).message}`);
      }
    });
    addEventListener("resize", () => this.fitWindow());
    this.fitWindow();
    renderer.setAnimationLoop((nowMs) => this.animate(nowMs));
  }

  /** Draw the next frame even if no aircraft has moved. */
  invalidate(): void {
    this.isStale = true;
  }

  private animate(nowMs: number): void {
    if (this.governor.level !== this.world.detail) {
      this.world.setDetail(this.governor.level);
      this.fitWindow();
    }
    const before = this.drawn;
    this.draw(nowMs);
    this.governor.frame(nowMs, this.drawn !== before);
  }

  private draw(nowMs: number): void {
    const pilot = this.stage.followed;
    const airframe = pilot && this.fleet.airframes.get(pilot);
    const pose = pilot && this.stage.poseOf(pilot, nowMs);
    if (!pilot || !airframe || !pose || !this.terrain || (pose === this.drawn?.pose && !this.isStale)) return;
    this.isStale = false;
    this.fleet.show((each) => (each === pilot ? pose : this.stage.poseOf(each, nowMs)), this.terrain);
    const frame = { pilot, airframe, pose };
    const canvas = this.renderer.domElement;
    this.camera.follow(frame, this.terrain, canvas.width / canvas.height);
    this.fleet.trimFor(this.camera, airframe, this.world.detail.plainAircraft);
    this.emit("posed", frame);
    this.world.airfield.windsock.pose(pose.timeS);
    this.world.sun.shineOn(airframe, airframe.radiusM, this.terrain);
    this.world.render(this.renderer, this.camera);
    this.drawn = frame;
    this.emit("drawn", frame);
  }

  private fitWindow(): void {
    this.renderer.setDrawingBufferSize(innerWidth, innerHeight, pixelRatioFor(this.world.detail));
    this.invalidate();
  }
}
