import type { WebGLRenderer } from "three";
import type { Session } from "../net/session";
import { showMessage } from "../page/dom";
import { Emitter } from "../page/events";
import type { Quality } from "../page/renderer";
import { type Detail, governorFor, pixelRatioFor, type QualityGovernor } from "../world/quality";
import { Terrain } from "../world/terrain";
import { World } from "../world/world";
import { Camera, type CameraTarget } from "./camera";
import { Fleet } from "./fleet";

interface Events {
  terrain: Terrain;
  /** The aircraft and the camera are in place, and about to be drawn. */
  posed: CameraTarget;
  drawn: CameraTarget;
  failed: string;
}

/** Renders the world and the aircraft, but only when something has moved. */
export class View extends Emitter<Events> {
  readonly world: World;
  readonly fleet: Fleet;
  readonly camera = new Camera();
  terrain: Terrain | undefined;
  /** What is on the canvas now. */
  drawn: CameraTarget | undefined;
  private isStale = true;
  private readonly governor: QualityGovernor<Detail>;
  private wantedTerrain = "";

  constructor(
    readonly renderer: WebGLRenderer,
    quality: Quality,
    private readonly session: Session,
  ) {
    super();
    this.governor = governorFor(quality);
    this.world = new World(this.governor.level);
    this.fleet = new Fleet(session, renderer);
    this.world.scene.add(this.fleet.group);
    this.fleet.on("changed", () => this.invalidate());
    this.fleet.on("failed", ({ pilot, reason }) => {
      if (pilot === session.followed) this.emit("failed", `${pilot.aircraft.name} could not be drawn: ${reason}`);
    });
    session.on("surroundings", async ({ world }) => {
      this.world.airfield.windsock.setWind(world);
      this.invalidate();
      const wanted = JSON.stringify(world.terrain);
      if (wanted === this.wantedTerrain) return;
      this.wantedTerrain = wanted;
      try {
        const terrain = await Terrain.load(world.terrain);
        if (wanted !== this.wantedTerrain) return;
        this.terrain = terrain;
        session.groundAltitudeM = (northM, eastM) => terrain.altitudeAt(northM, eastM);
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
    const pilot = this.session.followed;
    const airframe = pilot && this.fleet.airframes.get(pilot);
    const pose = pilot && this.session.poseOf(pilot, nowMs);
    if (!pilot || !airframe || !pose || !this.terrain || (pose === this.drawn?.pose && !this.isStale)) return;
    this.isStale = false;
    this.fleet.show((each) => (each === pilot ? pose : this.session.poseOf(each, nowMs)), this.terrain);
    const frame = { pilot, airframe, pose };
    const canvas = this.renderer.domElement;
    this.camera.follow(frame, this.terrain, canvas.width / canvas.height);
    this.fleet.setDetailFor(this.camera, airframe, this.world.detail.lowDetailAircraft);
    this.emit("posed", frame);
    this.world.airfield.windsock.pose(pose.timeS);
    this.world.sun.follow(airframe, airframe.radiusM, this.terrain);
    this.world.render(this.renderer, this.camera);
    this.drawn = frame;
    this.emit("drawn", frame);
  }

  private fitWindow(): void {
    this.renderer.setDrawingBufferSize(innerWidth, innerHeight, pixelRatioFor(this.world.detail));
    this.invalidate();
  }
}

/** Covers the page with a message while it is loading, after a model has failed, or with no connection. */
export function showLoadingMessages(session: Session, view: View): void {
  let lost = "";
  let failed = "";
  let servedBy: string | undefined;
  const update = () => {
    const { followed } = session;
    const loading = followed ? `Loading ${followed.aircraft.name}…` : "Connecting…";
    showMessage(lost || failed || (followed && view.drawn?.pilot === followed ? "" : loading));
  };
  session.on("welcome", ({ mode, viewer_build }) => {
    // A server that has come back may be another command, or a newer Hingeline.
    servedBy ??= mode + viewer_build;
    if (servedBy !== mode + viewer_build) location.reload();
    lost = "";
    update();
  });
  session.on("lost", (reason) => {
    lost = reason;
    update();
  });
  session.on("follow", () => {
    failed = "";
    update();
  });
  view.on("failed", (reason) => {
    failed = reason;
    update();
  });
  view.on("drawn", update);
}
