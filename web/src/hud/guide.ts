import { MathUtils } from "three";
import { element } from "../page/dom";
import type { Approach } from "./approach";
import { Meter, setAttribute, setText } from "./meter";
import { figure, type Units } from "./units";

const FULL_SCALE_DEG = { localiser: 2, glidePath: 0.7 };
const FULL_SCALE_PX = 40;

/** The needles of an instrument landing system. Each diamond shows where the path is: fly towards it. */
export class Guide {
  private readonly parts = [...document.querySelectorAll("#panel .guide")];
  private readonly localiser = new Meter("#localiser", "Localiser", -35, 35);
  private readonly glidePath = new Meter("#glidepath", "Glide path", -10, 90);
  private readonly distance = new Meter("#distance", "Distance to the threshold", 0, 32);
  private readonly runway = element("#runway");

  show(approach: Approach | undefined, { distance }: Units): void {
    for (const part of this.parts) part.toggleAttribute("hidden", !approach);
    this.localiser.reveal(approach !== undefined);
    this.distance.reveal(approach !== undefined);
    this.glidePath.reveal(approach?.aboveDeg !== undefined);
    if (!approach) return;

    const { rightDeg, aboveDeg = 0 } = approach;
    setText(this.runway, approach.runway);
    this.distance.showIn(distance, Math.max(approach.toThresholdM, 0));
    this.localiser.show(rightDeg, figure(Math.abs(rightDeg), 0.1), `degrees ${rightDeg < 0 ? "left" : "right"}`);
    this.glidePath.show(aboveDeg, figure(Math.abs(aboveDeg), 0.1), `degrees ${aboveDeg < 0 ? "low" : "high"}`);
    setAttribute(this.localiser.root, "transform", `translate(${needlePx(-rightDeg / FULL_SCALE_DEG.localiser)} 0)`);
    setAttribute(this.glidePath.root, "transform", `translate(0 ${needlePx(aboveDeg / FULL_SCALE_DEG.glidePath)})`);
  }
}

function needlePx(share: number): string {
  return (FULL_SCALE_PX * MathUtils.clamp(share, -1.1, 1.1)).toFixed(1);
}
