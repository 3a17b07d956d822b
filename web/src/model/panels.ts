import { BufferGeometry, DoubleSide, Group, Mesh, MeshBasicMaterial, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { PanelInfo, PortionInfo, Triple } from "../protocol.generated";

/** Material settings for what is drawn over a model. */
export const ALWAYS_ON_TOP = { depthTest: false, depthWrite: false, transparent: true, toneMapped: false };

/** Lines through the points of each path. */
export function polylines(paths: Vector3[][], material: LineMaterial): LineSegments2 {
  const ends = paths.flatMap((path) => path.flatMap((point, k) => (k ? [path[k - 1] ?? point, point] : [])));
  const geometry = new LineSegmentsGeometry().setPositions(ends.flatMap((end) => end.toArray()));
  return Object.assign(new LineSegments2(geometry, material), { renderOrder: 1.5, frustumCulled: false });
}

export function closedPath(path: Vector3[]): Vector3[] {
  return [...path, ...path.slice(0, 1)];
}

export const PANEL_COLOUR = "#22c55e";
export const PORTION_COLOUR = "#ff8a1f";

const PANEL_MATERIALS = quadMaterials(PANEL_COLOUR, 0.16);
const PORTION_MATERIALS = quadMaterials(PORTION_COLOUR, 0.5);

/** An aircraft's aerodynamic panels, drawn over the model, in body axes and metres. */
export class Panels extends Group {
  /** Its children are in the flight model's order. */
  readonly fixed = new Group();
  readonly moving = new Group();
  readonly portions: Portion[];

  constructor(panels: PanelInfo[]) {
    super();
    this.portions = panels.flatMap((panel) => panel.portions.map((portion) => new Portion(portion)));
    for (const panel of panels) this.fixed.add(new Quad(panel.corners_body_m, PANEL_MATERIALS));
    for (const portion of this.portions) this.moving.add(portion);
    this.add(this.fixed, this.moving);
  }

  /** `valuesSi` has one value for each of the aircraft's parts. */
  pose(valuesSi: readonly number[]): void {
    for (const portion of this.portions) portion.deflect(valuesSi[portion.info.part] ?? portion.info.zero_si);
  }
}

class Quad extends Mesh {
  constructor(corners: Triple[], { fill, edge }: ReturnType<typeof quadMaterials>) {
    const points = corners.map((corner) => new Vector3(...corner));
    super(new BufferGeometry().setFromPoints(points).setIndex([0, 1, 2, 0, 2, 3]), fill);
    this.renderOrder = 1;
    this.add(polylines([closedPath(points)], edge));
  }
}

/** The part of a panel that a control surface covers. */
class Portion extends Quad {
  constructor(readonly info: PortionInfo) {
    super(info.corners_body_m, PORTION_MATERIALS);
    this.traverse((object) => {
      object.renderOrder += 0.1;
    });
  }

  deflect(valueSi: number): void {
    const { hinge_body_m: hinge, radians_per_si, zero_si } = this.info;
    const start = new Vector3(...hinge[0]);
    const axis = new Vector3(...hinge[1]).sub(start).normalize();
    this.quaternion.setFromAxisAngle(axis, radians_per_si * (valueSi - zero_si));
    this.position.copy(start).sub(start.applyQuaternion(this.quaternion));
  }
}

function quadMaterials(color: string, opacity: number) {
  return {
    fill: new MeshBasicMaterial({ ...ALWAYS_ON_TOP, color, opacity, side: DoubleSide, forceSinglePass: true }),
    edge: new LineMaterial({ ...ALWAYS_ON_TOP, color, linewidth: 1.3 }),
  };
}
