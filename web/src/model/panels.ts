import { BufferGeometry, DoubleSide, Group, Mesh, MeshBasicMaterial, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import type { Triple } from "../net/moment";
import { closed, strokes, THROUGH_THE_SKIN } from "./strokes";

// These two mirror src/hingeline.record.panels.py, which says what the fields mean.
export interface PortionInfo {
  part: number;
  kind: string;
  corners_body_m: Triple[];
  hinge_body_m: [Triple, Triple];
  radians_per_si: number;
  zero_si: number;
}

export interface PanelInfo {
  surface: string;
  corners_body_m: Triple[];
  portions: PortionInfo[];
}

export const PANEL_COLOUR = "#22c55e";
export const PORTION_COLOUR = "#ff8a1f";

const PANEL_PAINT = paint(PANEL_COLOUR, 0.16);
const PORTION_PAINT = paint(PORTION_COLOUR, 0.5);

/** An aircraft's aerodynamic panels, seen through its skin. Its axes are the body's, in metres. */
export class Panels extends Group {
  /** Its children are in the kernel's order. */
  readonly fixed = new Group();
  readonly moving = new Group();
  readonly portions: Portion[];

  constructor(panels: PanelInfo[]) {
    super();
    this.portions = panels.flatMap((panel) => panel.portions.map((portion) => new Portion(portion)));
    for (const panel of panels) this.fixed.add(new Quad(panel.corners_body_m, PANEL_PAINT));
    for (const portion of this.portions) this.moving.add(portion);
    this.add(this.fixed, this.moving);
  }

  /** `valuesSi` has one value for each of the aircraft's parts. */
  pose(valuesSi: readonly number[]): void {
    for (const portion of this.portions) portion.turn(valuesSi[portion.info.part] ?? portion.info.zero_si);
  }
}

class Quad extends Mesh {
  constructor(corners: Triple[], { fill, edge }: ReturnType<typeof paint>) {
    const points = corners.map((corner) => new Vector3(...corner));
    super(new BufferGeometry().setFromPoints(points).setIndex([0, 1, 2, 0, 2, 3]), fill);
    this.renderOrder = 1;
    this.add(strokes([closed(points)], edge));
  }
}

class Portion extends Quad {
  constructor(readonly info: PortionInfo) {
    super(info.corners_body_m, PORTION_PAINT);
    this.traverse((object) => {
      object.renderOrder += 0.1;
    });
  }

  turn(valueSi: number): void {
    const { hinge_body_m: hinge, radians_per_si, zero_si } = this.info;
    const start = new Vector3(...hinge[0]);
    const axis = new Vector3(...hinge[1]).sub(start).normalize();
    this.quaternion.setFromAxisAngle(axis, radians_per_si * (valueSi - zero_si));
    this.position.copy(start).sub(start.applyQuaternion(this.quaternion));
  }
}

function paint(color: string, opacity: number) {
  return {
    fill: new MeshBasicMaterial({ ...THROUGH_THE_SKIN, color, opacity, side: DoubleSide, forceSinglePass: true }),
    edge: new LineMaterial({ ...THROUGH_THE_SKIN, color, linewidth: 1.3 }),
  };
}
