import type { Session } from "../net/session";
import { createElement, element, showToast } from "../page/dom";
import type { Input } from "./input";
import { ACTIONS, type Action } from "./keyboard";
import { controlName } from "./labels";
import { type Axis, type PadAction, STICK_ACTIONS, STICK_AXES } from "./layouts";
import { TOUCH_NAMES } from "./touch";

const AIRBORNE_M = 30;
const TIME_TO_READ_S = 20;
const SMALL_WINDOW = "(max-width: 860px), (max-height: 560px)";

interface Row {
  label: string;
  actions: PadAction[];
  axis?: Axis;
  applies?: boolean;
}

/** The list of keys. It collapses after take-off, in a small window and for touch, unless the pilot has toggled it. */
export function showHelp(session: Session, input: Input): void {
  const [keys, smallWindow] = [element("#keys"), matchMedia(SMALL_WINDOW)];
  let [wasOnGround, hasTakenOff] = [false, false];
  let chosen: boolean | undefined;
  let firstTimeS: number | undefined;
  const isWanted = () => !hasTakenOff && !smallWindow.matches && input.lastUsed !== "touch";
  const fold = () => keys.toggleAttribute("hidden", !(chosen ?? isWanted()));
  const toggle = () => {
    chosen = keys.hasAttribute("hidden");
    fold();
  };
  const list = () => {
    keys.replaceChildren(...rowsFor(session).flatMap((row) => renderRow(row, input)));
    for (const key of document.querySelectorAll<HTMLElement>("kbd[data-action]")) {
      const action = key.dataset.action as Action;
      const names = { keys: undefined, gamepad: nameOnDevice(action, input), touch: TOUCH_NAMES[action] };
      key.textContent = names[input.lastUsed] ?? input.keyName(action);
    }
  };
  session.on("snapshot", ({ time_s, paused, pilots }) => {
    const instruments = pilots.find((pilot) => pilot.pilot_id === session.followed?.pilot_id)?.sample.instruments;
    if (!instruments || hasTakenOff || paused) return; // multiplayer time runs while the start page is open
    wasOnGround ||= instruments.on_ground;
    firstTimeS ??= time_s;
    hasTakenOff = instruments.height_m > AIRBORNE_M && (wasOnGround || time_s - firstTimeS > TIME_TO_READ_S);
    fold();
  });
  for (const event of ["welcome", "roster", "follow"] as const) session.on(event, list);
  input.on("rebound", list);
  input.gamepads.on("plugged", ({ name }) => showToast(`${name} connected`));
  input.gamepads.on("unplugged", ({ name }) => showToast(`${name} disconnected`));
  input.on("help", toggle);
  element("#help header").addEventListener("click", toggle);
  smallWindow.addEventListener("change", fold);
  fold();
}

function rowsFor({ own, pilots, welcome }: Session): Row[] {
  const aircraft = welcome?.mode === "fly" ? own?.aircraft : undefined;
  const hasThrottle = Boolean(aircraft?.engines.length || aircraft?.launcher);
  const flying: Row[] = aircraft
    ? [
        { label: "Nose down, up", actions: ["noseDown", "noseUp"], axis: "pitch" },
        { label: "Roll", actions: ["rollLeft", "rollRight"], axis: "roll" },
        { label: "Rudder, steering", actions: ["yawLeft", "yawRight"], axis: "yaw" },
        { label: "Throttle up, down", actions: ["throttleUp", "throttleDown"], axis: "throttle", applies: hasThrottle },
        { label: "Brakes", actions: ["brake"], applies: !aircraft.launcher },
        { label: "Left, right brake", actions: ["brakeLeft", "brakeRight"], applies: aircraft.castors },
        { label: "Flaps down, up", actions: ["flapsDown", "flapsUp"], applies: aircraft.has_flaps },
        { label: "Trim down, up", actions: ["trimDown", "trimUp"] },
        { label: "Gear", actions: ["gear"], applies: aircraft.gear_retracts },
        { label: "Airbrake", actions: ["airbrake"], applies: aircraft.has_airbrake },
        { label: "Start again", actions: ["restart"] },
      ]
    : [];
  const rows: Row[] = [
    ...flying,
    { label: "Camera", actions: ["camera"] },
    { label: "Hold to look", actions: ["freeLook"] },
    { label: "Next aircraft", actions: ["nextPilot"], applies: pilots.size > 1 },
    { label: "Pause", actions: ["pause"], applies: welcome?.rights.includes("pause") },
    { label: "All controls", actions: ["settings"] },
  ];
  return rows.filter(({ applies = true }) => applies);
}

function renderRow(row: Row, input: Input): HTMLElement[] {
  const isTouch = input.lastUsed === "touch";
  const onScreen = isTouch ? row.actions.flatMap((action) => TOUCH_NAMES[action] ?? []) : [];
  const onDevices = input.lastUsed === "gamepad" ? deviceNames(row, input) : onScreen;
  const names = onDevices.length || isTouch ? onDevices : keyNames(row, input);
  const isBrakeKey = !onDevices.length && row.actions.includes("brake");
  const label = isBrakeKey ? "Brakes, at idle" : row.label;
  const term = createElement("dt", "", ...names.map((name) => createElement("kbd", "", name)));
  return names.length ? [term, createElement("dd", "", label)] : [];
}

function keyNames({ actions }: Row, input: Input): string[] {
  const keyed = actions.map((action) => (action === "brake" ? "throttleDown" : action));
  return keyed.flatMap((action) => ACTIONS.find((each) => each === action) ?? []).map((each) => input.keyName(each));
}

function deviceNames({ actions, axis }: Row, { gamepads, bindings }: Input): string[] {
  const names = gamepads.devices.map((device) => {
    const { axes, buttons } = bindings.layoutOf(device);
    const binding = axis && axes[axis];
    const controls = binding ? [binding.control] : actions.flatMap((action) => buttons[action] ?? []);
    return controls.map((control, place) => controlName(device, control).replace(place ? /^(D-pad|Hat) / : "", ""));
  });
  return names.findLast((each) => each.length) ?? [];
}

/** A button, or the way to push a stick. */
function nameOnDevice(action: Action, { gamepads, bindings }: Input): string | undefined {
  const names = gamepads.devices.flatMap((device) => {
    const { axes, buttons } = bindings.layoutOf(device);
    const pushes = STICK_AXES.flatMap((axis) => {
      const [binding, [less, more]] = [axes[axis], STICK_ACTIONS[axis]];
      if (!binding || (action !== less && action !== more)) return [];
      return binding.control + ((action === less) === binding.inverted ? "+" : "-");
    });
    const control = buttons[action] ?? pushes[0];
    return control ? controlName(device, control) : [];
  });
  return names.at(-1);
}
