import { ArrowHelper, type Box3, Group, Vector3 } from "three";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import { make } from "../page/dom";

const LENGTH = 0.18;
const GAP = 0.04;

/** Labelled arrows that stand off the model's nose and its top. */
export class Compass extends Group {
  private readonly nose = new Pointer(new Vector3(0, 0, -1), 0x7be495);
  private readonly top = new Pointer(new Vector3(0, 1, 0), 0xe3b5ff);

  constructor() {
    super();
    this.add(this.nose, this.top);
  }

  mark(bounds: Box3, forward: string, up: string): void {
    this.nose.position.set(0, 0, bounds.min.z - GAP);
    this.top.position.set(0, bounds.max.y + GAP, 0);
    this.nose.label.textContent = `Nose ${forward}`;
    this.top.label.textContent = `Up ${up}`;
  }
}

class Pointer extends Group {
  readonly label = make("span");

  constructor(direction: Vector3, colour: number) {
    super();
    const tag = new CSS2DObject(this.label);
    tag.position.copy(direction).multiplyScalar(LENGTH);
    tag.center.set(0.5, 1.6);
    this.label.style.color = `#${colour.toString(16)}`;
    this.add(new ArrowHelper(direction, new Vector3(), LENGTH, colour, 0.05, 0.025), tag);
  }
}
