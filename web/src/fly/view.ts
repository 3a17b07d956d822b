import type { WebGLRenderer } from "three";
import type { Pose } from "../net/track";
import type { Quality } from "../page/renderer";
import { World } from "../world/world";
import type { Airframe } from "./airframe";
import { ChaseCamera } from "./chase";

/** The picture: world, aircraft and camera. */
export class View {
  readonly world: World;
  readonly camera = new ChaseCamera();
  /** The pose on the canvas now. */
  drawn: Pose | undefined;

  constructor(
    readonly renderer: WebGLRenderer,
    quality: Quality,
    readonly airframe: Airframe,
  ) {
    this.world = new World(quality);
    this.world.scene.add(airframe);
    for (const mesh of airframe.model.meshes) mesh.receiveShadow = quality === "high";
    addEventListener("resize", () => this.fitWindow());
    this.fitWindow();
  }

  draw(pose: Pose): void {
    const canvas = this.renderer.domElement;
    this.airframe.show(pose);
    this.camera.follow(this.airframe, pose, canvas.width / canvas.height);
    this.world.follow(this.camera.position);
    this.world.sun.shineOn(this.airframe.position, this.airframe.radiusM);
    this.renderer.render(this.world.scene, this.camera);
    this.drawn = pose;
  }

  private fitWindow(): void {
    this.renderer.setSize(innerWidth, innerHeight, false);
    if (this.drawn) this.draw(this.drawn);
  }
}
