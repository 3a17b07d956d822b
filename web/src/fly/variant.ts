import type { Input } from "../input/input";
import { isDialogOpen } from "../input/keyboard";
import { createElement, element } from "../page/dom";

const KEYS = ["Digit5", "Digit6", "Digit7", "Digit8", "Digit9"];

/** A slider for each axis that a variant of the flight model adds. The first five also have a key. */
export class VariantPanel {
  private sliders: HTMLInputElement[] = [];

  constructor(private readonly input: Input) {
    const sliderOf = (code: string) => (this.isFree(code) ? this.sliders[KEYS.indexOf(code)] : undefined);
    const held = new Set<HTMLInputElement>();
    const release = (slider: HTMLInputElement | undefined) => {
      if (slider && held.delete(slider)) slider.value = "0";
    };
    addEventListener("keydown", ({ code, ctrlKey, metaKey, altKey, shiftKey }) => {
      const slider = sliderOf(code);
      if (!slider || ctrlKey || metaKey || altKey || isDialogOpen()) return;
      slider.value = shiftKey ? "-1" : "1";
      held.add(slider);
    });
    addEventListener("keyup", ({ code }) => release(sliderOf(code)));
    addEventListener("blur", () => held.forEach(release));
  }

  /** Each from -1 to 1, in the order of the aircraft's `variant_axes`. */
  get values(): number[] {
    return this.sliders.map((slider) => slider.valueAsNumber);
  }

  /** For a new flight: every axis starts at 0. */
  reset(axes: readonly string[]): void {
    this.sliders = [];
    const rows = axes.map((name, index) => {
      const slider = Object.assign(createElement("input"), { type: "range", min: "-1", max: "1", step: "0.1" });
      slider.value = "0";
      this.sliders.push(slider);
      const code = KEYS[index];
      const key = code && this.isFree(code) ? createElement("kbd", "", this.input.keyNames.of(code)) : "";
      return createElement("label", "", key, createElement("span", "", name), slider);
    });
    element("#variant-axes").replaceChildren(...rows);
  }

  private isFree(code: string): boolean {
    return !this.input.bindings.actionOf(code);
  }
}
