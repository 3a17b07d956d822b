import type { Input } from "../input/input";
import { type Action, BINDINGS } from "../input/keyboard";
import type { AircraftInfo } from "../net/likeness";
import type { Stage } from "../net/stage";
import { element } from "../page/dom";

type LayoutAware = Navigator & { keyboard?: { getLayoutMap(): Promise<Map<string, string>> } };

export function showHelp(stage: Stage, input: Input): void {
  stage.on("follow", (pilot) => showKeys(pilot.aircraft));
  input.on("help", () => element("#keys").toggleAttribute("hidden"));
}

/** Lists the keys that this aircraft has a use for, and names them wherever the page has a `<kbd data-action>`. */
async function showKeys(aircraft: AircraftInfo): Promise<void> {
  const rows: [Action[], string, boolean?][] = [
    [["noseDown", "noseUp"], "Nose down, up"],
    [["rollLeft", "rollRight"], "Roll"],
    [["yawLeft", "yawRight"], "Rudder, steering"],
    [["throttleUp"], "Throttle up"],
    [["throttleDown"], "Throttle down, brake"],
    [["flapsDown", "flapsUp"], "Flaps down, up", aircraft.has_flaps],
    [["trimDown", "trimUp"], "Trim down, up"],
    [["gear"], "Gear", aircraft.gear_retracts],
    [["airbrake"], "Airbrake", aircraft.has_airbrake],
    [["restart"], "Start again"],
  ];
  element("#keys").replaceChildren();
  for (const [actions, meaning] of rows.filter(([, , fitted = true]) => fitted)) {
    const term = document.createElement("dt");
    for (const action of actions) term.appendChild(document.createElement("kbd")).dataset.action = action;
    element("#keys").append(term, Object.assign(document.createElement("dd"), { textContent: meaning }));
  }

  // Where the browser knows the layout, a key is called what is printed on it.
  const layout = await (navigator as LayoutAware).keyboard?.getLayoutMap().catch(() => undefined);
  for (const key of document.querySelectorAll<HTMLElement>("kbd[data-action]")) {
    const [code] = BINDINGS[key.dataset.action as Action];
    key.textContent = layout?.get(code)?.trim().toUpperCase() || code.replace("Key", "");
  }
}
