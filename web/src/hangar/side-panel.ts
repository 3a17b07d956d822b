import { createElement, element, setText, setVisible, withFlags } from "../page/dom";
import type { ControlInfo, KeyFigures, PartInfo, PartNotes } from "../protocol.generated";
import type { InspectedModel } from "./inspected-model";
import { type ModelSelection, selectionName } from "./selection";

const WHY_FIXED = "Neither its name nor its extras make it a part. Name it like Aileron_L or Rudder if it should move.";

/** The side panel's lists for one load of a model: its parts, skipped nodes, helpers and warnings. */
export class ModelDetails {
  private readonly parts: PartRow[];
  private readonly rows: Record<ModelSelection["list"], HTMLElement[]>;

  constructor(
    private readonly inspected: InspectedModel,
    hold: (name: string, value: number | undefined) => void,
    selected: (selection: ModelSelection | undefined) => void,
  ) {
    const { info, model } = inspected;
    this.parts = info.model.parts.flatMap((part, index) => {
      const notes = info.notes[index];
      return notes ? new PartRow(part, notes, (value) => hold(part.name, value)) : [];
    });
    const skipped = info.skipped.map(({ why }, index) => {
      const name = createElement("b", "", selectionName({ list: "skipped", index }, info, model));
      return createElement("li", "", createElement("button", "name", name, " ", createElement("small", "", why)));
    });
    this.rows = { parts: this.parts.map((row) => row.element), skipped, nodes: [] };
    for (const list of ["parts", "skipped"] as const) {
      this.rows[list].forEach((row, index) => {
        row.firstChild?.addEventListener("click", () => selected(row.ariaCurrent ? undefined : { list, index }));
      });
    }

    const isHelper = (_: unknown, k: number) => info.model.hidden_nodes.includes(info.skipped[k]?.node ?? -1);
    const lookAlikes = skipped.filter((row, k) => !isHelper(row, k));
    const sentence = (text: string) => createElement("li", "", ...withFlags(text));
    fillSection("#parts", this.rows.parts);
    fillSection("#skipped", lookAlikes);
    fillSection("#helpers", skipped.filter(isHelper));
    fillSection("#warnings", info.warnings.map(sentence));
    fillSection("#guesses", info.guesses.map(sentence));
    showFigures(info.figures);
    setVisible("#parts", true);
    setVisible("#no-parts", this.parts.length === 0);
    writeHeading(inspected);
    element("#filter").oninput = () => this.filter();
    this.filter();
  }

  showValues(held: ReadonlyMap<string, number>): void {
    const { values, info } = this.inspected;
    info.model.parts.forEach((part, k) => {
      this.parts[k]?.show(values[k] ?? part.rest_si, held.get(part.name));
    });
    setVisible("#release", held.size > 0);
  }

  select(selection: ModelSelection | undefined): void {
    const selected = selection && this.rows[selection.list][selection.index];
    for (const row of Object.values(this.rows).flat()) row.ariaCurrent = row === selected ? "true" : null;
    setVisible("#picked", selection !== undefined);
    if (!selection) return;
    const { info, model } = this.inspected;
    const [what, why] = {
      parts: [this.parts[selection.index]?.summary, info.notes[selection.index]?.why],
      skipped: ["skipped", info.skipped[selection.index]?.why],
      nodes: ["stays still", WHY_FIXED],
    }[selection.list];
    setText("#picked h2", selectionName(selection, info, model));
    setText("#picked .what", what ?? "");
    setText("#picked .why", why ?? "");
  }

  scrollTo(selection: ModelSelection): void {
    const row = this.rows[selection.list][selection.index];
    if (!row) return;
    row.hidden = false;
    row.closest("details")?.setAttribute("open", "");
    row.scrollIntoView({ block: "nearest" });
  }

  private filter(): void {
    const words = element<HTMLInputElement>("#filter").value.toLowerCase().split(/\s+/);
    for (const row of Object.values(this.rows).flat()) {
      row.hidden = !words.every((word) => row.firstChild?.textContent?.toLowerCase().includes(word));
    }
  }
}

function fillSection(section: string, rows: HTMLElement[]): void {
  element(`${section} ul`).replaceChildren(...rows);
  setText(`${section} summary small`, String(rows.length));
  setVisible(section, rows.length > 0);
}

function writeHeading({ info, size }: InspectedModel): void {
  const [width, height, length] = size.toArray().map((extent) => Number(extent.toPrecision(3)));
  const facts = [
    `Nose ${info.forward}, up ${info.up}, ${info.triangles.toLocaleString("en")} triangles`,
    `${width} wide, ${length} long, ${height} high`,
    ...(info.overrides ? [`Overruled by ${info.overrides}`] : []),
  ];
  document.title = `${info.name} · Hingeline hangar`;
  setText("#name", info.name);
  setText("#facts", facts.join("\n"));
}

/** The card of figures, or in its place why the mesh is no aeroplane. */
function showFigures(figures: KeyFigures | string): void {
  const isReason = typeof figures === "string";
  element("#no-aeroplane").replaceChildren(...withFlags(isReason ? figures : ""));
  setVisible("#no-aeroplane", isReason);
  setVisible("#figures", !isReason);
  if (isReason) return;
  const { category, span_m, wing_area_m2, mass_kg, static_margin } = figures;
  const margin = static_margin === null ? "" : `${formatDecimal(100 * static_margin, 0)}%`;
  const rows = [
    ["Class", category],
    ["Span", formatQuantity(span_m, "m")],
    ["Wing area", formatQuantity(wing_area_m2, "m²")],
    ["Mass", formatQuantity(mass_kg, "kg")],
    ["Static margin at α = 0", margin.startsWith("−") ? `${margin}, unstable` : margin],
  ];
  element("#figures").replaceChildren(
    ...rows.flatMap(([name, text]) =>
      name && text ? createElement("div", "", createElement("dt", "", name), createElement("dd", "", text)) : [],
    ),
  );
}

function formatQuantity(value: number | null, unit: string): string {
  if (value === null) return "";
  return `${value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })} ${unit}`;
}

/** The suffix and the decimals for each unit. */
const PART_UNITS: Record<string, [string, number]> = { deg: ["°", 1], rad: [" rad", 2], m: [" m", 3] };

/** One part in the list. Its slider follows the mixing until it is moved, and then holds the part. */
class PartRow {
  readonly element: HTMLLIElement;
  /** Its kind, side and travel. */
  readonly summary: string;
  private readonly slider: Slider;
  private readonly release = createElement("button", "release", "Release");

  constructor(
    private readonly part: PartInfo,
    private readonly notes: PartNotes,
    hold: (value: number | undefined) => void,
  ) {
    const [sign, decimals] = PART_UNITS[notes.unit] ?? ["", 2];
    const format = (value: number) => formatDecimal(value, decimals) + sign;
    const kind =
      part.kind.replace("le_flap", "leading-edge flap").replaceAll("_", " ") + (part.motion === "clip" ? " clip" : "");
    const what = notes.side === "centre" ? kind : `${notes.side} ${kind}`;
    this.summary = `${what}, ${part.spins ? "spins" : `${format(notes.min)} to ${format(notes.max)}`}`;
    this.slider = new Slider(part.name, notes, format, hold);
    this.release.onclick = () => hold(undefined);
    const name = createElement(
      "button",
      "name",
      createElement("b", "", part.name),
      " ",
      createElement("small", "", what),
    );
    const origin = notes.is_cut ? "cut" : part.nodes.length ? "" : "no mesh";
    if (origin) name.append(" ", createElement("small", "tag", origin));
    this.element = createElement("li", "", name, this.slider.input, this.slider.output, this.release);
  }

  show(valueSi: number, held: number | undefined): void {
    const { min, max, si_per_unit } = this.notes;
    const value = valueSi / si_per_unit;
    const turned = this.part.spins && value > max ? value - (2 * Math.PI) / si_per_unit : value;
    this.slider.show(held === undefined ? turned : Math.min(Math.max(held, min), max));
    this.element.classList.toggle("held", held !== undefined);
  }
}

const percent = (value: number) => `${formatDecimal(100 * value, 0)}%`;
const toward = (less: string, more: string) => (value: number) =>
  percent(value) === "0%" ? "0%" : `${percent(Math.abs(value))} ${value < 0 ? less : more}`;

const CONTROL_LABELS: Record<string, [string, (value: number) => string]> = {
  pitch: ["Pitch", toward("down", "up")],
  roll: ["Roll", toward("left", "right")],
  yaw: ["Yaw", toward("left", "right")],
  throttle: ["Throttle", percent],
  flaps: ["Flaps", percent],
  airbrake: ["Airbrake", percent],
  gear: ["Gear", (value) => ["up", "down"][value] ?? `${percent(value)} down`],
  alpha_deg: ["Angle of attack", (value) => `${formatDecimal(value, 1)}°`],
  wheels: ["Wheel spin", percent],
};

/** A slider for each of the pilot's controls. */
export class ControlList {
  private rows: [ControlInfo, Slider][] = [];

  constructor(private readonly moved: (name: string, value: number) => void) {}

  list(controls: ControlInfo[]): void {
    element("#controls ul").replaceChildren();
    this.rows = controls.map((control) => {
      const [label, format] = CONTROL_LABELS[control.name] ?? [control.name, percent];
      const slider = new Slider(label, control, format, (value) => this.moved(control.name, value));
      const row = createElement(
        "li",
        control.moves_parts ? "" : "idle",
        createElement("span", "", label),
        slider.input,
        slider.output,
      );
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

const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
const KEY_STEPS_END_TO_END = 40;

/** A range input and its reading. */
class Slider {
  readonly input = createElement("input");
  readonly output = createElement("output");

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
function formatDecimal(value: number, decimals: number): string {
  return String(Number(value.toFixed(decimals))).replace("-", "−");
}
