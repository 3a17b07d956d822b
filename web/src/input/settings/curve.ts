import { make } from "../../page/dom";
import { type Axis, type AxisBinding, isLever, shaped } from "../axes";

const POSITIONS = Array.from({ length: 41 }, (_, step) => step / 20 - 1);

/** An axis's curve with a dot where it stands, and a bar of what comes out. */
export class CurvePlot {
  readonly plot = make("div", "plot");
  readonly bar = make("div", "bar", make("i"));
  private drawn = "";

  constructor(private readonly axis: Axis) {
    this.plot.innerHTML =
      '<svg viewBox="-1.15 -1.15 2.3 2.3" aria-hidden="true"><path d="M-1 0H1M0-1V1"/><polyline/><circle r=".14"/></svg>';
    Object.assign(this.bar, { role: "meter", ariaLabel: "Output", ariaValueMax: "1" });
    this.bar.ariaValueMin = isLever(axis) ? "0" : "-1";
  }

  show(binding: AxisBinding, position: number): void {
    const state = JSON.stringify([binding, position]);
    if (state === this.drawn) return;
    this.drawn = state;
    const share = (value: number) => (isLever(this.axis) ? value : (1 + value) / 2);
    const height = (at: number) => 1 - 2 * share(shaped(this.axis, binding, at));
    this.plot.querySelector("polyline")?.setAttribute("points", POSITIONS.map((at) => [at, height(at)]).join(" "));
    this.plot.querySelector("circle")?.setAttribute("transform", `translate(${position} ${height(position)})`);
    const value = shaped(this.axis, binding, position);
    this.bar.ariaValueNow = value.toFixed(2);
    this.bar.style.setProperty("--from", `${100 * share(Math.min(value, 0))}%`);
    this.bar.style.setProperty("--to", `${100 * share(Math.max(value, 0))}%`);
  }
}
