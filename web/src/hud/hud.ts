import type { View } from "../fly/view";
import type { Input } from "../input/input";
import type { Session } from "../net/session";
import { addToolButton, element, setText, setVisible, showToast } from "../page/dom";
import { StoredToggle } from "../page/storage";
import { AirDataDisplay } from "./air-data";
import { AttitudeDisplay } from "./attitude";
import { AutopilotPanel } from "./autopilot";
import { HintSequence, showHint } from "./hints";
import { type IlsDeviation, IlsIndicator, ilsDeviation } from "./ils";
import { LeverPanel } from "./levers";
import { MovingMap } from "./map";
import { Notices } from "./notices";
import { readingOf } from "./reading";
import { AVIATION, METRIC, type Units } from "./units";

const MIN_UPDATE_MS = 40;
const RULER_ICON = "M3 16 16 3l5 5L8 21zM7 12l2 2M10 9l3 3M13 6l2 2";

/** The instruments update with each snapshot and not each frame, so they are current at any frame rate. */
export function showHud(session: Session, view: View, input: Input): { units(): Units } {
  const metric = new StoredToggle("metric");
  const units = () => (metric.isOn ? METRIC : AVIATION);
  const [airData, attitude, ils, levers] = [
    new AirDataDisplay(),
    new AttitudeDisplay(),
    new IlsIndicator(),
    new LeverPanel(),
  ];
  const notices = new Notices(session);
  const hints = new HintSequence();
  const autopilotPanel = new AutopilotPanel(session, input);
  const map = new MovingMap(session, view);
  let approach: IlsDeviation | undefined;

  const update = () => {
    const reading = readingOf(session);
    if (!reading) return;
    approach = ilsDeviation(reading.sample, view.terrain?.altitudeAt(0, 0) ?? 0, approach);
    const targets = reading.autopilot?.targets_si ?? {};
    airData.show(reading, units(), targets);
    attitude.show(reading.sample, units(), targets.heading);
    ils.show(approach, units());
    levers.show(reading);
    notices.show(reading, units());
    const hint = reading.pilot === session.own ? hints.update(reading, session.latest?.paused ?? false) : undefined;
    showHint(hint, reading, units());
    autopilotPanel.show(reading, units());
    map.show(reading, units());
    element("#panel").dataset.timeS = `${reading.timeS}`;
  };
  const nameUnits = () => {
    for (const label of document.querySelectorAll<HTMLElement>("[data-unit]")) {
      label.textContent = units()[label.dataset.unit as "speed" | "height" | "climb" | "distance"].name;
    }
  };
  const switchUnits = () => {
    metric.toggle();
    nameUnits();
    update();
    showToast(units().name);
  };

  session.on("follow", ({ aircraft }) => {
    document.title = `${aircraft.name} · Hingeline`;
    setText("#name", aircraft.name);
    setText("#variant-name", aircraft.variant);
    levers.setAircraft(aircraft);
    setVisible("#hud", true);
    update();
  });
  let updatedMs = 0;
  // In multiplayer, snapshots are infrequent, so the instruments also update with each frame.
  session.on("snapshot", () => (session.isShared && performance.now() < updatedMs + MIN_UPDATE_MS) || update());
  view.on("drawn", () => {
    if (!session.isShared) return;
    updatedMs = performance.now();
    update();
  });
  view.on("terrain", update);
  input.on("units", switchUnits);
  addToolButton("Switch units", RULER_ICON, 40, switchUnits);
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
