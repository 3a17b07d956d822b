import { MathUtils } from "three";

export const STICK_AXES = ["pitch", "roll", "yaw"] as const;
const LEVER_AXES = ["throttle", "brake"] as const;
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

export const WIDEST_DEAD_ZONE = 0.5;

export interface AxisBinding {
  /** One of `Device.readings`. */
  control: string;
  inverted: boolean;
  /** The share of the travel that does nothing: about the centre of a stick, or at each end of a lever. */
  deadZone: number;
  /** From 0, a straight line, to 1, a cubic. */
  curve: number;
}

export const isLever = (axis: Axis): boolean => LEVER_AXES.some((lever) => lever === axis);
export const isLook = (axis: Axis): boolean => LOOK_AXES.some((look) => look === axis);

/** From a position between -1 and 1 to what it asks for: -1 to 1 of a stick, or 0 to 1 of a lever. */
export function shaped(axis: Axis, { inverted, deadZone, curve }: AxisBinding, position: number): number {
  const signed = inverted ? -position : position;
  const bent = (share: number) => MathUtils.lerp(share, share ** 3, curve);
  if (isLever(axis)) return bent(MathUtils.clamp((1 + signed / (1 - deadZone)) / 2, 0, 1));
  return Math.sign(signed) * bent(MathUtils.clamp((Math.abs(signed) - deadZone) / (1 - deadZone), 0, 1)) || 0;
}
