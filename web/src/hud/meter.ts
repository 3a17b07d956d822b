import { element } from "../page/dom";
import { figure, type Unit } from "./units";

/** Touches the page only on a change, which spares the browser a layout or a repaint. */
export function setAttribute(target: Element, name: string, value: string): void {
  if (target.getAttribute(name) !== value) target.setAttribute(name, value);
}

export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** An instrument's reading: as text in its `<b>`, if it has one, and as a value for screen readers and scripts. */
export class Meter {
  readonly root: Element;
  private readonly digits: Element | null;

  constructor(root: Element | string, label: string, least = 0, most = 100) {
    this.root = typeof root === "string" ? element(root) : root;
    this.digits = this.root.querySelector("b");
    this.root.setAttribute("role", "meter");
    this.root.setAttribute("aria-label", label);
    this.root.setAttribute("aria-valuemin", `${least}`);
    this.root.setAttribute("aria-valuemax", `${most}`);
  }

  show(value: number, text: string, unitName = ""): void {
    if (this.digits) setText(this.digits, text);
    setAttribute(this.root, "aria-valuenow", `${Number(value.toFixed(2))}`);
    setAttribute(this.root, "aria-valuetext", `${text} ${unitName}`.trim());
  }

  showIn(unit: Unit, valueSi: number, plus = ""): void {
    this.show(valueSi / unit.size, figure(valueSi / unit.size, unit.grain, plus), unit.name);
  }

  reveal(shown: boolean): void {
    this.root.toggleAttribute("hidden", !shown);
  }
}
