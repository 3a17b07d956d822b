import { MathUtils } from "three";
import type { Device } from "./device";
import { ACTIONS, type Action } from "./keyboard";

export const STICK_AXES = ["pitch", "roll", "yaw"] as const;
const LEVER_AXES = ["throttle", "brake", "brakeLeft", "brakeRight"] as const;
export const LOOK_AXES = ["lookRight", "lookUp"] as const;
export const AXES = [...STICK_AXES, ...LEVER_AXES, ...LOOK_AXES];

export type StickAxis = (typeof STICK_AXES)[number];
export type Axis = (typeof AXES)[number];

/** The actions that move each axis toward -1 and toward 1. */
export const STICK_ACTIONS = {
  pitch: ["noseDown", "noseUp"],
  roll: ["rollLeft", "rollRight"],
  yaw: ["yawLeft", "yawRight"],
} as const;

export const MAX_DEAD_ZONE = 0.5;

export interface AxisBinding {
  /** One of `Device.readings`. */
  control: string;
  inverted: boolean;
  /** The fraction of the travel that does nothing: about the centre of a stick, or at each end of a lever. */
  deadZone: number;
  /** From 0, a straight line, to 1, a cubic. */
  curve: number;
}

export const isLever = (axis: Axis): boolean => LEVER_AXES.some((lever) => lever === axis);
export const isLook = (axis: Axis): boolean => LOOK_AXES.some((look) => look === axis);

/**
 * Applies inversion, dead zone and expo curve to a position in [-1, 1]. Returns -1 to 1 for a stick, 0 to 1 for a
 * lever.
 */
export function axisResponse(axis: Axis, { inverted, deadZone, curve }: AxisBinding, position: number): number {
  const signed = inverted ? -position : position;
  const curved = (fraction: number) => MathUtils.lerp(fraction, fraction ** 3, curve);
  if (isLever(axis)) return curved(MathUtils.clamp((1 + signed / (1 - deadZone)) / 2, 0, 1));
  return Math.sign(signed) * curved(MathUtils.clamp((Math.abs(signed) - deadZone) / (1 - deadZone), 0, 1)) || 0;
}

export type PadAction = Action | "brake" | "freeLook";
export const PAD_ACTIONS: PadAction[] = [...ACTIONS, "brake", "freeLook"];

/** What one device's controls do. */
export interface Layout {
  axes: Partial<Record<Axis, AxisBinding>>;
  buttons: Partial<Record<PadAction, string>>;
}

export const leverBinding = (control: string): AxisBinding => ({ control, inverted: true, deadZone: 0.03, curve: 0 });
export const stickBinding = (control: string): AxisBinding => ({
  control,
  inverted: false,
  deadZone: 0.05,
  curve: 0.4,
});
const thumbStick = (control: string): AxisBinding => ({ ...stickBinding(control), deadZone: 0.12, curve: 0.7 });

/** Sticks whose throttle is the HID's Z axis, where most have a slider, and those among them that do not twist. */
const THROTTLE_ON_Z =
  /t[.\s-]?flight|044f\W+(product: )?b(108|68d)|x-?52|cyborg x|f\.?l\.?y\.? ?5|fighterstick|flight yoke/i;
const NO_TWIST = /fighterstick|flight yoke|warthog/i;
const NO_THROTTLE = /warthog/i;

/** Only the standard mapping says what its controls are. The rest is guessed from the name and the count of axes. */
export function defaultLayout({ id, isStandard, axisCount }: Device): Layout {
  if (isStandard) return gamepad();
  if (/throttle|quadrant|twcs|\btq\b|q-eng/i.test(id)) {
    return { axes: { throttle: leverBinding(axisCount < 3 || /quadrant/i.test(id) ? "a0" : "a2") }, buttons: {} };
  }
  if (/pedal|rudder|crosswind/i.test(id)) {
    return { axes: { yaw: stickBinding(`a${axisCount > 5 ? 5 : Math.min(axisCount - 1, 2)}`) }, buttons: {} };
  }
  return axisCount < 2 ? { axes: {}, buttons: {} } : joystick(id, axisCount);
}

function gamepad(): Layout {
  return {
    axes: {
      roll: thumbStick("a0"),
      pitch: thumbStick("a1"),
      yaw: thumbStick("a2"),
      lookRight: thumbStick("a2"),
      lookUp: { ...thumbStick("a3"), inverted: true },
    },
    buttons: {
      brake: "b0",
      airbrake: "b1",
      gear: "b2",
      camera: "b3",
      freeLook: "b4",
      pause: "b5",
      throttleDown: "b6",
      throttleUp: "b7",
      restart: "b8",
      menu: "b9",
      lookAhead: "b11",
      trimDown: "b12",
      trimUp: "b13",
      flapsUp: "b14",
      flapsDown: "b15",
    },
  };
}

/** Ten axes are numbered by HID usage: Z 2, twist 5, slider 6, hat 9. Fewer are packed, with a hat as the last two. */
function joystick(id: string, axisCount: number): Layout {
  const byUsage = axisCount >= 10;
  const layout: Layout = {
    axes: { roll: stickBinding("a0"), pitch: stickBinding("a1") },
    buttons: { brake: "b0", freeLook: "b1", flapsUp: "b2", flapsDown: "b3", gear: "b4", camera: "b5", airbrake: "b6" },
  };
  const hasThrottle = axisCount >= 3 && !NO_THROTTLE.test(id);
  const hasTwist = axisCount >= 4 && !NO_TWIST.test(id);
  let [throttle, twist] = byUsage ? ["a6", "a5"] : [axisCount > 3 ? "a3" : "a2", "a2"];
  if (THROTTLE_ON_Z.test(id)) [throttle, twist] = ["a2", axisCount > 7 ? "a5" : "a3"]; // Rx and Ry come between
  if (hasThrottle) layout.axes.throttle = leverBinding(throttle);
  if (hasTwist) layout.axes.yaw = { ...stickBinding(twist), deadZone: 0.15 };
  if (axisCount >= 4 + Number(hasThrottle) + Number(hasTwist)) {
    const [across, along] = byUsage ? ["x9", "y9"] : [`a${axisCount - 2}`, `a${axisCount - 1}`];
    Object.assign(layout.axes, { lookRight: stickBinding(across), lookUp: { ...stickBinding(along), inverted: true } });
    Object.assign(layout.buttons, { trimDown: `${along}-`, trimUp: `${along}+` });
  }
  return layout;
}
