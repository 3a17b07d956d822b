import { PerspectiveCamera } from "three";
import type { Frame } from "../fly/view";
import type { Terrain } from "../world/terrain";
import { Chase } from "./chase";
import { Cockpit } from "./cockpit";
import type { Mount } from "./mount";
import { Orbit } from "./orbit";
import { Tower } from "./tower";

const NARROWEST_ASPECT = 1.1;
const FARTHEST_M = 300_000;

/** The page's one camera, which moves from mount to mount. */
export class Camera extends PerspectiveCamera {
  private readonly mounts: [Mount, ...Mount[]] = [new Chase(), new Cockpit(), new Orbit(), new Tower()];
  mount = this.mounts[0];
  override far = FARTHEST_M;

  get isInside(): boolean {
    return this.mount instanceof Cockpit;
  }

  nextMount(): void {
    this.mount = this.mounts[this.mounts.indexOf(this.mount) + 1] ?? this.mounts[0];
  }

  follow(frame: Frame, terrain: Terrain, aspect: number): void {
    this.mount.place(this, frame, terrain);
    this.aspect = aspect;
    this.zoom = Math.min(1, aspect / (this.isInside ? 0.7 : NARROWEST_ASPECT));
    this.updateProjectionMatrix();
    this.updateMatrixWorld();
  }
}
