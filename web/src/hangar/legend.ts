import { PANEL_COLOUR, PORTION_COLOUR } from "../model/panels";
import { element, make, reveal } from "../page/dom";
import type { Exhibit } from "./exhibit";
import { HINGE_COLOUR } from "./hinges";

export const LAYERS = {
  panels: { label: "Panels", colour: PANEL_COLOUR },
  portions: { label: "Control portions", colour: PORTION_COLOUR },
  hinges: { label: "Hinges", colour: HINGE_COLOUR },
  fuselage: { label: "Fuselage", colour: "#a78bfa" },
  engines: { label: "Thrust lines", colour: "#ff5a52" },
  wheels: { label: "Wheels", colour: "#ffe14d" },
  invented: { label: "Invented wheels", colour: "#ff6bf0" },
  centre: { label: "Centre of mass", colour: "#ffe14d" },
  neutral: { label: "Neutral point", colour: "#2f7bff" },
};
export type Layer = keyof typeof LAYERS;

const ROOMY = "(min-width: 1000px) and (min-height: 500px)";

/** A key to what is drawn over the model, with a switch for each layer. */
export class Legend {
  private readonly rows = new Map<Layer, { row: HTMLElement; box: HTMLInputElement }>();

  constructor(switched: () => void) {
    for (const name of Object.keys(LAYERS) as Layer[]) {
      const box = Object.assign(make("input"), { type: "checkbox", checked: true, onchange: switched });
      const symbol = make("i", `mark ${name}`);
      symbol.style.color = LAYERS[name].colour;
      const row = make("li", "", make("label", "", box, symbol, LAYERS[name].label));
      this.rows.set(name, { row, box });
      element("#legend ul").append(row);
    }
    element<HTMLDetailsElement>("#legend").open = matchMedia(ROOMY).matches;
    reveal("#legend", false);
  }

  /** Only the layers that it has. */
  list({ overlay, hinges }: Exhibit): void {
    for (const [name, { row }] of this.rows) {
      row.hidden = name === "hinges" ? !hinges.children.length : !overlay?.drawn.has(name);
    }
    const hasLayers = [...this.rows.values()].some(({ row }) => !row.hidden);
    reveal("#legend", hasLayers);
  }

  shows(name: Layer): boolean {
    return this.rows.get(name)?.box.checked ?? false;
  }
}
