import type { Mount } from "../cameras/mount";
import { Orbit } from "../cameras/orbit";
import type { View } from "../fly/view";

/** Borrows the camera, to show the aircraft from ahead and to its left. */
export class Preview {
  private borrowedFrom: Mount | undefined;

  constructor(private readonly view: View) {}

  show(): void {
    this.borrowedFrom ??= this.view.camera.mount;
    this.view.camera.mount = new Orbit();
    this.view.invalidate();
  }

  hide(): void {
    this.view.camera.mount = this.borrowedFrom ?? this.view.camera.mount;
    this.borrowedFrom = undefined;
    this.view.invalidate();
  }
}
