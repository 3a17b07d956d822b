import type { Axis } from "../axes";
import type { PadAction } from "../layouts";

/** In the order of the dialog. */
export const ACTION_LABELS: Record<PadAction, string> = {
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
export const AXIS_LABELS: Record<Axis, { label: string; move: string }> = {
  pitch: { label: "Pitch", move: "Pull the stick back" },
  roll: { label: "Roll", move: "Push the stick right" },
  yaw: { label: "Rudder", move: "Give right rudder" },
  throttle: { label: "Throttle lever", move: "Move the lever from shut to full" },
  brake: { label: "Brake pedal", move: "Press the brake" },
  lookRight: { label: "Look sideways", move: "Push right" },
  lookUp: { label: "Look up, down", move: "Push up" },
};
