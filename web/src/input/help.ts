import "./help.css";
import type { Stage } from "../net/stage";
import { element, make } from "../page/dom";
import { type Axis, STICK_ACTIONS, STICK_AXES } from "./axes";
import type { Input } from "./input";
import { ACTIONS, type Action } from "./keyboard";
import type { PadAction } from "./layouts";
import { controlName } from "./names";

const WELL_AWAY_M = 30;
const TIME_TO_READ_S = 20;
const CRAMPED = "(max-width: 860px), (max-height: 560px)";

interface Row {
  meaning: string;
  actions: PadAction[];
  axis?: Axis;
  applies?: boolean;
}

/** The list folds away once the pilot is flying and in a small window, unless the pilot has chosen for themselves. */
export function showHelp(stage: Stage, input: Input): void {
  const [keys, cramped] = [element("#keys"), matchMedia(CRAMPED)];
  let [hasStood, hasTakenOff] = [false, false];
  let chosen: boolean | undefined;
  let firstTimeS: number | undefined;
  const fold = () => keys.toggleAttribute("hidden", !(chosen ?? !(hasTakenOff || cramped.matches)));
  const toggle = () => {
    chosen = keys.hasAttribute("hidden");
    fold();
  };
  const list = () => {
    keys.replaceChildren(...rowsFor(stage).flatMap((row) => draw(row, input)));
    for (const key of document.querySelectorAll<HTMLElement>("kbd[data-action]")) {
      const action = key.dataset.action as Action;
      key.textContent = (input.usesDevices && nameOnDevice(action, input)) || input.keyName(action);
    }
  };
  stage.on("snapshot", ({ time_s, paused, pilots }) => {
    const gauges = pilots.find((pilot) => pilot.pilot_id === stage.followed?.pilot_id)?.moment.instruments;
    if (!gauges || hasTakenOff || paused) return; // a shared sky's time runs behind the start page
    hasStood ||= gauges.on_ground;
    firstTimeS ??= time_s;
    hasTakenOff = gauges.height_m > WELL_AWAY_M && (hasStood || time_s - firstTimeS > TIME_TO_READ_S);
    fold();
  });
  for (const news of ["welcome", "roster", "follow"] as const) stage.on(news, list);
  input.on("rebound", list);
  input.on("help", toggle);
  element("#help header").addEventListener("click", toggle);
  cramped.addEventListener("change", fold);
  fold();
}

function rowsFor({ own, pilots, welcome }: Stage): Row[] {
  const aircraft = welcome?.mode === "fly" ? own?.aircraft : undefined;
  const isPowered = Boolean(aircraft?.engines.length);
  const flying: Row[] = aircraft
    ? [
        { meaning: "Nose down, up", actions: ["noseDown", "noseUp"], axis: "pitch" },
        { meaning: "Roll", actions: ["rollLeft", "rollRight"], axis: "roll" },
        { meaning: "Rudder, steering", actions: ["yawLeft", "yawRight"], axis: "yaw" },
        { meaning: "Throttle up, down", actions: ["throttleUp", "throttleDown"], axis: "throttle", applies: isPowered },
        { meaning: "Brakes", actions: ["brake"] },
        { meaning: "Flaps down, up", actions: ["flapsDown", "flapsUp"], applies: aircraft.has_flaps },
        { meaning: "Trim down, up", actions: ["trimDown", "trimUp"] },
        { meaning: "Gear", actions: ["gear"], applies: aircraft.gear_retracts },
        { meaning: "Airbrake", actions: ["airbrake"], applies: aircraft.has_airbrake },
        { meaning: "Start again", actions: ["restart"] },
      ]
    : [];
  const rows: Row[] = [
    ...flying,
    { meaning: "Camera", actions: ["camera"] },
    { meaning: "Hold to look", actions: ["freeLook"] },
    { meaning: "Next aircraft", actions: ["nextPilot"], applies: pilots.size > 1 },
    { meaning: "Pause", actions: ["pause"], applies: welcome?.rights.includes("pause") },
    { meaning: "All controls", actions: ["settings"] },
  ];
  return rows.filter(({ applies = true }) => applies);
}

function draw(row: Row, input: Input): HTMLElement[] {
  const onDevices = input.usesDevices ? deviceNames(row, input) : [];
  const names = onDevices.length ? onDevices : keyNames(row, input);
  const isBrakeKey = !onDevices.length && row.actions.includes("brake");
  const meaning = isBrakeKey ? "Brakes, at idle" : row.meaning;
  const term = make("dt", "", ...names.map((name) => make("kbd", "", name)));
  return names.length ? [term, make("dd", "", meaning)] : [];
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
