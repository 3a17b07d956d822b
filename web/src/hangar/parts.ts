import type { PartInfo } from "../net/likeness";
import { make } from "../page/dom";
import type { PartNotes } from "./protocol";
import { figure, Slider } from "./slider";

const UNITS = { deg: ["°", 1], rad: [" rad", 2], m: [" m", 3], normalized: ["", 2] } as const;

/** One part in the list. Its slider follows the mixing until it is moved, and then holds the part. */
export class PartRow {
  readonly element: HTMLLIElement;
  /** Its kind, side and travel. */
  readonly summary: string;
  private readonly slider: Slider;
  private readonly release = make("button", "release", "Release");

  constructor(
    private readonly part: PartInfo,
    private readonly notes: PartNotes,
    hold: (value: number | undefined) => void,
  ) {
    const [sign, decimals] = UNITS[notes.unit];
    const format = (value: number) => figure(value, decimals) + sign;
    const kind =
      part.kind.replace("le_flap", "leading-edge flap").replaceAll("_", " ") + (part.motion === "clip" ? " clip" : "");
    const what = notes.side === "centre" ? kind : `${notes.side} ${kind}`;
    this.summary = `${what}, ${part.spins ? "spins" : `${format(notes.min)} to ${format(notes.max)}`}`;
    this.slider = new Slider(part.name, notes, format, hold);
    this.release.onclick = () => hold(undefined);
    const name = make("button", "name", make("b", "", part.name), " ", make("small", "", what));
    const origin = notes.is_cut ? "cut" : part.nodes.length ? "" : "no mesh";
    if (origin) name.append(" ", make("small", "tag", origin));
    this.element = make("li", "", name, this.slider.input, this.slider.output, this.release);
  }

  show(valueSi: number, held: number | undefined): void {
    const { min, max, si_per_unit } = this.notes;
    const value = valueSi / si_per_unit;
    const turned = this.part.spins && value > max ? value - (2 * Math.PI) / si_per_unit : value;
    this.slider.show(held === undefined ? turned : Math.min(Math.max(held, min), max));
    this.element.classList.toggle("held", held !== undefined);
  }
}
