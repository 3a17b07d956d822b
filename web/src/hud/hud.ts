import "./hud.css";
import "./panel.css";
import type { View } from "../fly/view";
import type { Input } from "../input/input";
import type { Stage } from "../net/stage";
import { element, reveal, write } from "../page/dom";
import { RememberedSwitch } from "../page/remembered";
import { addTool, toast } from "../page/tools";
import { AirData } from "./air-data";
import { type Approach, approachOf } from "./approach";
import { Attitude } from "./attitude";
import { Guide } from "./guide";
import { Hints } from "./hints";
import { Levers } from "./levers";
import { MovingMap } from "./map/map";
import { Notices } from "./notices";
import { readingOf } from "./reading";
import { Switches } from "./switches";
import { AVIATION, METRIC, type Units } from "./units";

const FRESH_MS = 40;
const RULER = "M3 16 16 3l5 5L8 21zM7 12l2 2M10 9l3 3M13 6l2 2";

/** The instruments follow snapshots and not frames, so they read true however slowly the picture is drawn. */
export function showHud(stage: Stage, view: View, input: Input): { units(): Units } {
  const metric = new RememberedSwitch("metric");
  const units = () => (metric.isOn ? METRIC : AVIATION);
  const [airData, attitude, guide, levers] = [new AirData(), new Attitude(), new Guide(), new Levers()];
  const notices = new Notices(stage, input);
  const hints = new Hints(stage);
  const switches = new Switches(stage, input);
  const map = new MovingMap(stage, view);
  let approach: Approach | undefined;

  const update = () => {
    const reading = readingOf(stage);
    if (!reading) return;
    approach = approachOf(reading.moment, view.terrain?.altitudeAt(0, 0) ?? 0, approach);
    const targets = reading.autopilot?.targets_si ?? {};
    airData.show(reading, units(), targets);
    attitude.show(reading.moment, units(), targets.heading);
    guide.show(approach, units());
    levers.show(reading);
    notices.show(reading, units());
    hints.show(reading, units());
    switches.show(reading, units());
    map.show(reading, units());
    element("#panel").dataset.timeS = `${reading.timeS}`;
  };
  const nameUnits = () => {
    for (const label of document.querySelectorAll<HTMLElement>("[data-unit]")) {
      label.textContent = units()[label.dataset.unit as "speed" | "height" | "climb" | "distance"].name;
    }
  };
  const switchUnits = () => {
    metric.flip();
    nameUnits();
    update();
    toast(units().name);
  };

  stage.on("follow", ({ aircraft }) => {
    document.title = `${aircraft.name} · Hingeline`;
    write("#name", aircraft.name);
    levers.fit(aircraft);
    reveal("#hud", true);
    update();
  });
  let updatedMs = 0;
  // A shared sky's snapshots are few, and its gauges move between them.
  stage.on("snapshot", () => (stage.isShared && performance.now() < updatedMs + FRESH_MS) || update());
  view.on("drawn", () => {
    if (!stage.isShared) return;
    updatedMs = performance.now();
    update();
  });
  view.on("terrain", update);
  input.on("units", switchUnits);
  addTool("Switch units", RULER, 40, switchUnits);
  nameUnits();
  placeReadouts();
  return { units };
}

/** The server's content policy allows no style attributes. */
function placeReadouts(): void {
  for (const { dataset, style } of document.querySelectorAll<HTMLElement>("[data-centre]")) {
    const [x, y] = (dataset.centre ?? "").split(" ");
    Object.assign(style, { left: `${x}px`, top: `${y}px` });
  }
}
