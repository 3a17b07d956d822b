import { element, make } from "../page/dom";
import type { ControlInfo } from "./protocol";
import { figure, Slider } from "./slider";

const percent = (value: number) => `${figure(100 * value, 0)}%`;
const toward = (less: string, more: string) => (value: number) =>
  percent(value) === "0%" ? "0%" : `${percent(Math.abs(value))} ${value < 0 ? less : more}`;

const WORDS: Record<string, [string, (value: number) => string]> = {
  pitch: ["Pitch", toward("down", "up")],
  roll: ["Roll", toward("left", "right")],
  yaw: ["Yaw", toward("left", "right")],
  throttle: ["Throttle", percent],
  flaps: ["Flaps", percent],
  airbrake: ["Airbrake", percent],
  gear: ["Gear", (value) => ["up", "down"][value] ?? `${percent(value)} down`],
  alpha_deg: ["Angle of attack", (value) => `${figure(value, 1)}°`],
  wheels: ["Wheel spin", percent],
};

/** A slider for each of the pilot's controls. */
export class ControlList {
  private rows: [ControlInfo, Slider][] = [];

  constructor(private readonly moved: (name: string, value: number) => void) {}

  list(controls: ControlInfo[]): void {
    element("#controls ul").replaceChildren();
    this.rows = controls.map((control) => {
      const [label, format] = WORDS[control.name] ?? [control.name, percent];
      const slider = new Slider(label, control, format, (value) => this.moved(control.name, value));
      const row = make("li", control.moves_parts ? "" : "idle", make("span", "", label), slider.input, slider.output);
      row.title = control.moves_parts ? "Double-click to return it" : "It moves nothing on this model";
      row.ondblclick = () => this.moved(control.name, control.rest);
      element("#controls ul").append(row);
      return [control, slider];
    });
  }

  show(values: Record<string, number>): void {
    for (const [control, slider] of this.rows) slider.show(values[control.name] ?? control.rest);
  }
}
