import "./page/page.css";
import "./debug/debug.css";
import "./hud/hud.css";
import "./hud/panel.css";
import "./hud/map.css";
import "./hud/autopilot.css";
import "./input/help.css";
import "./settings/settings.css";
import "./fly/pause.css";
import "./replay/replay.css";
import "./start/start.css";
import "./start/fields.css";
import "./start/sections.css";
import "./pilots/pilots.css";
import "./input/touch.css";
import "./hud/phone.css";
import { DebugOverlay } from "./debug/debug";
import { controlCameras } from "./fly/camera-controls";
import { showPause } from "./fly/pause";
import { Piloting } from "./fly/piloting";
import { VariantPanel } from "./fly/variant";
import { showLoadingMessages, View } from "./fly/view";
import { showHud } from "./hud/hud";
import { showHelp } from "./input/help";
import { Input } from "./input/input";
import { TouchControls } from "./input/touch";
import type { Connect } from "./net/connection";
import { Session } from "./net/session";
import { element } from "./page/dom";
import { chooseQuality, createRenderer } from "./page/renderer";
import { showPilots } from "./pilots/pilots";
import { ReplayBar } from "./replay/replay";
import { SettingsDialog } from "./settings/dialog";
import { Sound } from "./sound/sound";

export interface Viewer {
  session: Session;
  view: View;
  input: Input;
}

/** Everything of the flight page but its menu. Without WebGL 2, says so and returns undefined. */
export function openViewer(connect: Connect): Viewer | undefined {
  const quality = chooseQuality();
  const renderer = createRenderer(element<HTMLCanvasElement>("canvas"), quality);
  if (!renderer) return undefined;
  const session = new Session(connect);
  const input = new Input(session);
  const view = new View(renderer, quality, session);
  new Piloting(session, view, input, new VariantPanel(input));
  const debug = new DebugOverlay(session, view, input);
  controlCameras(session, view, input);
  showLoadingMessages(session, view);
  const hud = showHud(session, view, input);
  showPilots(session, view, input, hud.units);
  const sound = new Sound(session, input);
  new TouchControls(session, input);
  showHelp(session, input);
  new SettingsDialog(session, input);
  showPause(session, input);
  new ReplayBar(session);

  // For the browser's console, and for tests of the drawn scene.
  Object.assign(window, { hingeline: { session, view, input, debug, sound } });
  return { session, view, input };
}
