import { make } from "../page/dom";

const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
const KEY_STEPS_END_TO_END = 40;

/** A range input and its reading. */
export class Slider {
  readonly input = make("input");
  readonly output = make("output");

  constructor(
    name: string,
    { min, max }: { min: number; max: number },
    private readonly format: (value: number) => string,
    moved: (value: number) => void,
  ) {
    const { input } = this;
    Object.assign(input, { type: "range", min, max, step: "any", ariaLabel: name, disabled: min === max });
    input.oninput = () => moved(input.valueAsNumber);
    // Browsers disagree on how far a key moves a slider that has no step.
    input.onkeydown = (event) => {
      const steps = KEY_STEPS[event.key];
      if (!steps) return;
      event.preventDefault();
      input.valueAsNumber += (steps * (max - min)) / KEY_STEPS_END_TO_END;
      moved(input.valueAsNumber);
    };
  }

  show(value: number): void {
    const text = this.format(value);
    if (this.input.valueAsNumber !== value) this.input.valueAsNumber = value;
    if (this.output.value !== text) this.output.value = this.input.ariaValueText = text;
  }
}

/** With no sign on a zero. */
export function figure(value: number, decimals: number): string {
  return String(Number(value.toFixed(decimals))).replace("-", "−");
}
