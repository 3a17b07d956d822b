import { Group, type Object3D, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { Model } from "../model/load";
import { THROUGH_THE_SKIN } from "../model/strokes";
import type { Shown } from "./protocol";

export const HINGE_COLOUR = "#00c8ff";
const PLAIN = new LineMaterial({ ...THROUGH_THE_SKIN, color: HINGE_COLOUR, linewidth: 2 });
const PICKED = new LineMaterial({ ...THROUGH_THE_SKIN, color: 0xff2d78, linewidth: 4 });

/** A line on each part's hinge. Make it while the model is still as loaded. */
export class Hinges extends Group {
  /** By part. */
  readonly lines: (HingeLine | undefined)[];

  constructor(shown: Shown, model: Model) {
    super();
    this.lines = shown.notes.map(({ hinge_ends_model: ends }, k) => {
      const node = model.nodes[shown.model.parts[k]?.nodes[0] ?? -1];
      if (!ends || !node) return undefined;
      const line = new HingeLine(node, new Vector3(...ends[0]), new Vector3(...ends[1]));
      this.add(line);
      return line;
    });
  }

  /** The picked part's line shows even when the others do not. */
  update(showsAll: boolean, picked: number | undefined): void {
    this.lines.forEach((line, k) => {
      if (!line) return;
      line.visible = showsAll || k === picked;
      line.material = k === picked ? PICKED : PLAIN;
      line.renderOrder = k === picked ? 3 : 2;
      line.matrixWorld.copy(line.node.matrixWorld);
    });
  }
}

/** Held in its part's own frame. A turn about it leaves it in place, so it moves only with what carries the part. */
class HingeLine extends LineSegments2 {
  constructor(
    readonly node: Object3D,
    ...endsModel: Vector3[]
  ) {
    super(new LineSegmentsGeometry().setPositions(endsModel.flatMap((end) => node.worldToLocal(end).toArray())), PLAIN);
    this.matrixAutoUpdate = this.matrixWorldAutoUpdate = this.frustumCulled = false;
  }
}
