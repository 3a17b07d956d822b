import { AXES, type Axis, type AxisBinding, isLever, isLook } from "./axes";
import { controlOf, type Device } from "./device";
import { ACTIONS, type Action, BINDINGS } from "./keyboard";
import { defaultLayout, type Layout, lever, PAD_ACTIONS, type PadAction, stick } from "./layouts";
import { loadChoices, saveChoices } from "./storage";

/** The defaults with the pilot's changes. A control has one use, so each `bind` returns the uses that lost it. */
export class Bindings {
  isSaved = true;
  private readonly choices = loadChoices();
  private readonly defaults = new WeakMap<Device, Layout>();

  constructor(private readonly changed: () => void) {}

  keysOf(action: Action): readonly string[] {
    return this.choices.keys[action] ?? BINDINGS[action];
  }

  actionOf(code: string): Action | undefined {
    return ACTIONS.find((action) => this.keysOf(action).includes(code));
  }

  layoutOf(device: Device): Layout {
    const layout = this.choices.layouts.get(device.id) ?? this.defaults.get(device) ?? defaultLayout(device);
    this.defaults.set(device, layout);
    return layout;
  }

  /** Puts a key in one of an action's places, or with none empties that place. */
  bindKey(action: Action, place: number, code?: string): Action[] {
    const losers = ACTIONS.filter((other) => other !== action && code && this.keysOf(other).includes(code));
    for (const loser of losers) this.choices.keys[loser] = this.keysOf(loser).filter((other) => other !== code);
    this.choices.keys[action] = [...new Set(this.keysOf(action).toSpliced(place, 1, ...(code ? [code] : [])))];
    this.save();
    return losers;
  }

  bindButton(device: Device, action: PadAction, button?: string): { axes: Axis[]; actions: PadAction[] } {
    const layout = this.edit(device);
    delete layout.buttons[action];
    const axes = AXES.filter((axis) => button && !isLook(axis) && layout.axes[axis]?.control === controlOf(button));
    const actions = PAD_ACTIONS.filter((other) => button && layout.buttons[other] === button);
    if (button) layout.buttons[action] = button;
    return this.unbind(layout, axes, actions);
  }

  /** Looking may share a control with flying, since the modifier tells them apart. */
  bindAxis(device: Device, axis: Axis, moved?: Pick<AxisBinding, "control" | "inverted">) {
    const layout = this.edit(device);
    if (!moved) return this.unbind(layout, [axis], []);
    const { control } = moved;
    layout.axes[axis] = { ...(layout.axes[axis] ?? (isLever(axis) ? lever : stick)(control)), ...moved };
    const rivals = AXES.filter((other) => other !== axis && isLook(other) === isLook(axis));
    return this.unbind(
      layout,
      rivals.filter((other) => layout.axes[other]?.control === control),
      PAD_ACTIONS.filter((action) => !isLook(axis) && controlOf(layout.buttons[action] ?? "") === control),
    );
  }

  tune(device: Device, axis: Axis, change: Partial<AxisBinding>): void {
    Object.assign(this.edit(device).axes[axis] ?? {}, change);
    this.save();
  }

  /** One device, or with none the keyboard. */
  reset(device?: Device): void {
    if (device) {
      this.choices.layouts.delete(device.id);
      this.defaults.delete(device);
    } else this.choices.keys = {};
    this.save();
  }

  private edit(device: Device): Layout {
    const layout = this.layoutOf(device);
    this.choices.layouts.set(device.id, layout);
    return layout;
  }

  private unbind(layout: Layout, axes: Axis[], actions: PadAction[]): { axes: Axis[]; actions: PadAction[] } {
    for (const axis of axes) delete layout.axes[axis];
    for (const action of actions) delete layout.buttons[action];
    this.save();
    return { axes, actions };
  }

  private save(): void {
    this.isSaved = saveChoices(this.choices);
    this.changed();
  }
}
