import { MathUtils } from "three";
import { element, setAttribute, setText } from "../page/dom";
import { formatNumber, type Unit } from "./units";

/** An instrument's reading: as text in its `<b>`, if it has one, and as a value for screen readers and scripts. */
export class Meter {
  readonly root: Element;
  private readonly digits: Element | null;

  constructor(root: Element | string, label: string, min = 0, max = 100) {
    this.root = typeof root === "string" ? element(root) : root;
    this.digits = this.root.querySelector("b");
    this.root.setAttribute("role", "meter");
    this.root.setAttribute("aria-label", label);
    this.root.setAttribute("aria-valuemin", `${min}`);
    this.root.setAttribute("aria-valuemax", `${max}`);
  }

  show(value: number, text: string, unitName = ""): void {
    if (this.digits) setText(this.digits, text);
    setAttribute(this.root, "aria-valuenow", `${Number(value.toFixed(2))}`);
    setAttribute(this.root, "aria-valuetext", `${text} ${unitName}`.trim());
  }

  showIn(unit: Unit, valueSi: number, plus = ""): void {
    this.show(valueSi / unit.size, formatNumber(valueSi / unit.size, unit.resolution, plus), unit.name);
  }

  setVisible(shown: boolean): void {
    this.root.toggleAttribute("hidden", !shown);
  }
}

/** A moving scale behind a fixed pointer, as on a primary flight display. Its few labels are reused. */
export class Tape {
  private readonly scale: Element;
  private readonly labels: Element[];
  private readonly bug: Element;
  private value = 0;
  private step = 1;

  /** `stepPx` runs from one label to the next higher, along the axis. */
  constructor(
    selector: string,
    private readonly axis: "x" | "y",
    private readonly stepPx: number,
    private readonly halfLengthPx: number,
    private readonly label: (value: number) => string,
  ) {
    this.scale = element(`${selector} .scale`);
    this.bug = element(`${selector} .bug`);
    const pattern = element(`${selector} .scale text`);
    const count = Math.ceil(halfLengthPx / Math.abs(stepPx));
    this.labels = Array.from({ length: 2 * count + 1 }, (_, k) => {
      const text = k ? (pattern.cloneNode() as Element) : pattern;
      text.setAttribute(axis, `${(k - count) * stepPx}`);
      return text;
    });
    this.scale.append(...this.labels);
    const ticks = element(`${selector} .scale path`);
    const [long, short] = (ticks.dataset.ticks ?? "").split(",");
    const marks = Array.from({ length: 4 * count + 1 }, (_, k) => {
      return `M${this.at((k / 2 - count) * stepPx)}${k % 2 ? short : long}`;
    });
    ticks.setAttribute("d", marks.join(""));
  }

  /** `step` is the difference between labels. */
  show(value: number, step: number, target?: number): void {
    this.value = value;
    this.step = step;
    const nearest = Math.round(value / step);
    setAttribute(this.scale, "transform", `translate(${this.at(this.offsetPx(nearest * step))})`);
    this.labels.forEach((text, k) => {
      setText(text, this.label((nearest + k - (this.labels.length - 1) / 2) * step));
    });
    this.bug.toggleAttribute("hidden", target === undefined);
    if (target !== undefined) setAttribute(this.bug, "transform", `translate(${this.at(this.offsetPx(target))})`);
  }

  /** Stretches a path along the tape between two values, at a distance across it. */
  showBand(band: Element, acrossPx: number, from: number, to: number): void {
    setAttribute(band, "d", `M${acrossPx} ${this.offsetPx(from).toFixed(1)}V${this.offsetPx(to).toFixed(1)}`);
  }

  private offsetPx(value: number): number {
    return MathUtils.clamp(((value - this.value) / this.step) * this.stepPx, -this.halfLengthPx, this.halfLengthPx);
  }

  private at(px: number): string {
    return this.axis === "x" ? `${px.toFixed(1)} 0` : `0 ${px.toFixed(1)}`;
  }
}
