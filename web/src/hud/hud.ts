import "./hud.css";
import type { View } from "../fly/view";
import type { Stage } from "../net/stage";
import { fitPanel, showInstruments } from "./panel";

export function showHud(stage: Stage, view: View): void {
  stage.on("follow", (pilot) => fitPanel(pilot.aircraft));
  view.on("drawn", ({ pilot, pose }) => showInstruments(pilot.aircraft, pose.moment));
}
