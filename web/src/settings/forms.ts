import type { Device } from "../input/device";
import type { Input } from "../input/input";
import { type Action, DEFAULT_KEYS } from "../input/keyboard";
import { controlName } from "../input/labels";
import {
  AXES,
  type Axis,
  type AxisBinding,
  axisResponse,
  isLever,
  MAX_DEAD_ZONE,
  type PadAction,
} from "../input/layouts";
import { createElement } from "../page/dom";
import type { BindingCapture, CapturedMove } from "./capture";

/** In the order of the dialog. */
const ACTION_LABELS: Record<PadAction, string> = {
  noseDown: "Nose down",
  noseUp: "Nose up",
  rollLeft: "Roll left",
  rollRight: "Roll right",
  yawLeft: "Rudder left",
  yawRight: "Rudder right",
  throttleUp: "Throttle up",
  throttleDown: "Throttle down, brake",
  trimDown: "Trim nose down",
  trimUp: "Trim nose up",
  flapsDown: "Flaps down",
  flapsUp: "Flaps up",
  gear: "Gear",
  airbrake: "Airbrake",
  brake: "Brakes",
  brakeLeft: "Left brake",
  brakeRight: "Right brake",
  holdAltitude: "Hold altitude",
  holdHeading: "Hold heading",
  holdAirspeed: "Hold airspeed",
  autoland: "Land by itself",
  camera: "Next camera",
  freeLook: "Hold to look",
  lookAhead: "Look ahead",
  nextPilot: "Next aircraft",
  debug: "Show forces",
  pause: "Pause",
  restart: "Start again",
  menu: "Menu",
  settings: "Controls",
  help: "Key help",
  units: "Units",
  mute: "Mute",
};

/** With the move that shows which way round the axis goes. */
const AXIS_LABELS: Record<Axis, { label: string; move: string }> = {
  pitch: { label: "Pitch", move: "Pull the stick back" },
  roll: { label: "Roll", move: "Push the stick right" },
  yaw: { label: "Rudder", move: "Give right rudder" },
  throttle: { label: "Throttle lever", move: "Move the lever from shut to full" },
  brake: { label: "Brake pedal", move: "Press the brake" },
  brakeLeft: { label: "Left toe brake", move: "Press the left brake" },
  brakeRight: { label: "Right toe brake", move: "Press the right brake" },
  lookRight: { label: "Look sideways", move: "Push right" },
  lookUp: { label: "Look up, down", move: "Push up" },
};

/** What the dialog gives each form. */
interface FormContext {
  input: Input;
  capture: BindingCapture;
  /** Reports a new binding, and the labels of the rows that it displaced. */
  report(control: string | undefined, label: string, displaced: string[]): void;
}

/** One device's rows. `refresh` shows the bindings and readings as they are now. */
export interface FormRows {
  element: HTMLElement;
  refresh(): void;
}

function makeRow(className: string, label: string, ...children: Node[]): HTMLElement {
  const row = createElement("div", className, createElement("span", "", label), ...children);
  row.role = "group";
  row.ariaLabel = label;
  return row;
}

function makeSlot(clicked: (slot: HTMLElement) => void): HTMLElement {
  const slot = createElement("button", "slot");
  slot.addEventListener("click", () => clicked(slot));
  return slot;
}

function fillSlot(slot: HTMLElement, name: string | undefined): void {
  slot.classList.toggle("empty", !name);
  if (slot.textContent !== (name ?? "+")) slot.textContent = name ?? "+";
}

function joinRows(className: string, rows: FormRows[]): FormRows {
  return {
    element: createElement("div", className, ...rows.map((row) => row.element)),
    refresh: () => {
      for (const row of rows) row.refresh();
    },
  };
}

const KEY_SLOTS = [0, 1];

export function keyboardForm(form: FormContext): FormRows {
  const actions = Object.keys(ACTION_LABELS).filter((action): action is Action => action in DEFAULT_KEYS);
  const rows = actions.map((action) => keyRow(form, action));
  return joinRows("actions", rows);
}

function keyRow({ input: { bindings, keyNames }, capture, report }: FormContext, action: Action): FormRows {
  const label = ACTION_LABELS[action];
  const slots = KEY_SLOTS.map((index) => {
    const bind = (code?: string) => {
      const displaced = bindings.bindKey(action, index, code).map((other) => ACTION_LABELS[other]);
      report(code && keyNames.of(code), label, displaced);
    };
    return makeSlot((slot) => capture.start({ slot, prompt: `Press a key for “${label}”`, bind }));
  });
  const element = makeRow("action", label, ...slots);
  const refresh = () => {
    const names = bindings.keysOf(action).map((code) => keyNames.of(code));
    for (const [index, slot] of slots.entries()) fillSlot(slot, names[index]);
    element.classList.toggle("unbound", names.length === 0);
  };
  return { element, refresh };
}

export function deviceForm(form: FormContext, device: Device): FormRows {
  const axes = AXES.map((axis) => axisRow(form, device, axis));
  const buttons = (Object.keys(ACTION_LABELS) as PadAction[]).map((action) => buttonRow(form, device, action));
  return joinRows("", [joinRows("axes", axes), joinRows("actions", buttons)]);
}

function buttonRow({ input: { bindings }, capture, report }: FormContext, device: Device, action: PadAction): FormRows {
  const label = ACTION_LABELS[action];
  const bind = (move?: CapturedMove) => {
    const button = move && move.control + (move.control.startsWith("b") ? "" : move.inverted ? "-" : "+");
    const displaced = bindings.bindButton(device, action, button);
    report(button && controlName(device, button), label, labelsOf(displaced));
  };
  const prompt = `Press a button for “${label}”`;
  const slot = makeSlot((slot) => capture.start({ slot, prompt, device, accepts: () => true, bind }));
  const refresh = () => {
    const button = bindings.layoutOf(device).buttons[action];
    fillSlot(slot, button && controlName(device, button));
    slot.classList.toggle("pressed", device.pressure(button ?? "") > 0.5);
  };
  return { element: makeRow("action", label, slot), refresh };
}

function axisRow({ input: { bindings }, capture, report }: FormContext, device: Device, axis: Axis): FormRows {
  const { label, move: prompt } = AXIS_LABELS[axis];
  const bind = (move?: CapturedMove) => {
    const displaced = bindings.bindAxis(device, axis, move);
    report(move && controlName(device, move.control), label, move ? labelsOf(displaced) : []);
  };
  const accepts = (control: string) => isLever(axis) || !control.startsWith("b");
  const slot = makeSlot((slot) => capture.start({ slot, prompt, device, accepts, bind }));
  const curve = new CurvePlot(axis);
  const sliders = [
    slider("Dead zone", MAX_DEAD_ZONE, (deadZone) => bindings.tune(device, axis, { deadZone })),
    slider("Curve", 1, (curve) => bindings.tune(device, axis, { curve })),
  ] as const;
  const invert = Object.assign(createElement("input"), { type: "checkbox" });
  invert.addEventListener("input", () => bindings.tune(device, axis, { inverted: invert.checked }));
  const fields = [...sliders.map(({ element }) => element), createElement("label", "invert", invert, "Invert")];
  const tuning = createElement("div", "tuning", curve.bar, curve.plot, ...fields);
  const refresh = () => {
    const binding = bindings.layoutOf(device).axes[axis];
    fillSlot(slot, binding && controlName(device, binding.control));
    tuning.hidden = !binding;
    if (!binding) return;
    curve.show(binding, device.position(binding.control) ?? 0);
    sliders[0].show(binding.deadZone);
    sliders[1].show(binding.curve);
    if (document.activeElement !== invert) invert.checked = binding.inverted;
  };
  return { element: makeRow("axis", label, slot, tuning), refresh };
}

function slider(label: string, max: number, moved: (value: number) => void) {
  const range = Object.assign(createElement("input"), { type: "range", min: "0", max: `${max}`, step: "0.01" });
  const readout = createElement("b");
  range.addEventListener("input", () => moved(range.valueAsNumber));
  const show = (value: number) => {
    const text = `${Math.round(100 * value)}%`;
    if (readout.textContent === text) return;
    readout.textContent = text;
    range.valueAsNumber = value;
  };
  return { element: createElement("label", "slider", label, readout, range), show };
}

function labelsOf({ axes, actions }: { axes: Axis[]; actions: PadAction[] }): string[] {
  return [...axes.map((axis) => AXIS_LABELS[axis].label), ...actions.map((action) => ACTION_LABELS[action])];
}

const POSITIONS = Array.from({ length: 41 }, (_, step) => step / 20 - 1);

/** An axis's curve with a dot where it stands, and a bar of what comes out. */
class CurvePlot {
  readonly plot = createElement("div", "plot");
  readonly bar = createElement("div", "bar", createElement("i"));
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
    const fraction = (value: number) => (isLever(this.axis) ? value : (1 + value) / 2);
    const height = (at: number) => 1 - 2 * fraction(axisResponse(this.axis, binding, at));
    this.plot.querySelector("polyline")?.setAttribute("points", POSITIONS.map((at) => [at, height(at)]).join(" "));
    this.plot.querySelector("circle")?.setAttribute("transform", `translate(${position} ${height(position)})`);
    const value = axisResponse(this.axis, binding, position);
    this.bar.ariaValueNow = value.toFixed(2);
    this.bar.style.setProperty("--from", `${100 * fraction(Math.min(value, 0))}%`);
    this.bar.style.setProperty("--to", `${100 * fraction(Math.max(value, 0))}%`);
  }
}
