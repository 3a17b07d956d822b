import { make } from "../../page/dom";
import { AXES, type Axis, isLever, WIDEST_DEAD_ZONE } from "../axes";
import type { Device } from "../device";
import type { PadAction } from "../layouts";
import { controlName } from "../names";
import type { Move } from "./capture";
import { CurvePlot } from "./curve";
import { ACTION_LABELS, AXIS_LABELS } from "./labels";
import { type Desk, fillSlot, joinRows, makeRow, makeSlot, type Sheet } from "./sheet";

export function deviceSheet(desk: Desk, device: Device): Sheet {
  const axes = AXES.map((axis) => axisRow(desk, device, axis));
  const buttons = (Object.keys(ACTION_LABELS) as PadAction[]).map((action) => buttonRow(desk, device, action));
  return joinRows("", [joinRows("axes", axes), joinRows("actions", buttons)]);
}

function buttonRow({ input: { bindings }, capture, report }: Desk, device: Device, action: PadAction): Sheet {
  const label = ACTION_LABELS[action];
  const bind = (move?: Move) => {
    const button = move && move.control + (move.control.startsWith("b") ? "" : move.inverted ? "-" : "+");
    const losers = bindings.bindButton(device, action, button);
    report(button && controlName(device, button), label, labelsOf(losers));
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

function axisRow({ input: { bindings }, capture, report }: Desk, device: Device, axis: Axis): Sheet {
  const { label, move: prompt } = AXIS_LABELS[axis];
  const bind = (move?: Move) => {
    const losers = bindings.bindAxis(device, axis, move);
    report(move && controlName(device, move.control), label, move ? labelsOf(losers) : []);
  };
  const accepts = (control: string) => isLever(axis) || !control.startsWith("b");
  const slot = makeSlot((slot) => capture.start({ slot, prompt, device, accepts, bind }));
  const curve = new CurvePlot(axis);
  const sliders = [
    slider("Dead zone", WIDEST_DEAD_ZONE, (deadZone) => bindings.tune(device, axis, { deadZone })),
    slider("Curve", 1, (curve) => bindings.tune(device, axis, { curve })),
  ] as const;
  const invert = Object.assign(make("input"), { type: "checkbox" });
  invert.addEventListener("input", () => bindings.tune(device, axis, { inverted: invert.checked }));
  const fields = [...sliders.map(({ element }) => element), make("label", "invert", invert, "Invert")];
  const tuning = make("div", "tuning", curve.bar, curve.plot, ...fields);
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

function slider(label: string, most: number, moved: (value: number) => void) {
  const range = Object.assign(make("input"), { type: "range", min: "0", max: `${most}`, step: "0.01" });
  const figure = make("b");
  range.addEventListener("input", () => moved(range.valueAsNumber));
  const show = (value: number) => {
    const text = `${Math.round(100 * value)}%`;
    if (figure.textContent === text) return;
    figure.textContent = text;
    range.valueAsNumber = value;
  };
  return { element: make("label", "slider", label, figure, range), show };
}

function labelsOf({ axes, actions }: { axes: Axis[]; actions: PadAction[] }): string[] {
  return [...axes.map((axis) => AXIS_LABELS[axis].label), ...actions.map((action) => ACTION_LABELS[action])];
}
