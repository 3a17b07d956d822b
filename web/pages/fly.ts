import "../src/page/page.css";
import "../src/debug/debug.css";
import "../src/hud/hud.css";
import "../src/hud/panel.css";
import "../src/hud/map.css";
import "../src/hud/autopilot.css";
import "../src/input/help.css";
import "../src/settings/settings.css";
import "../src/fly/pause.css";
import "../src/replay/replay.css";
import "../src/start/start.css";
import "../src/start/fields.css";
import "../src/start/sections.css";
import "../src/pilots/pilots.css";
import { DebugOverlay } from "../src/debug/debug";
import { controlCameras } from "../src/fly/camera-controls";
import { showPause } from "../src/fly/pause";
import { Piloting } from "../src/fly/piloting";
import { VariantPanel } from "../src/fly/variant";
import { showLoadingMessages, View } from "../src/fly/view";
import { showHud } from "../src/hud/hud";
import { showHelp } from "../src/input/help";
import { Input } from "../src/input/input";
import { Session } from "../src/net/session";
import { Socket } from "../src/net/socket";
import { element } from "../src/page/dom";
import { chooseQuality, createRenderer } from "../src/page/renderer";
import { showPilots } from "../src/pilots/pilots";
import { ReplayBar } from "../src/replay/replay";
import { SettingsDialog } from "../src/settings/dialog";
import { Sound } from "../src/sound/sound";
import { StartPage } from "../src/start/start";

const quality = chooseQuality();
const renderer = createRenderer(element<HTMLCanvasElement>("canvas"), quality);

if (renderer) {
  const session = new Session((listener) => new Socket("socket", listener));
  const input = new Input(session);
  const view = new View(renderer, quality, session);
  new Piloting(session, view, input, new VariantPanel(input));
  const debug = new DebugOverlay(session, view, input);
  controlCameras(session, view, input);
  showLoadingMessages(session, view);
  const hud = showHud(session, view, input);
  showPilots(session, view, input, hud.units);
  const sound = new Sound(session, input);
  showHelp(session, input);
  new SettingsDialog(session, input);
  showPause(session, input);
  new ReplayBar(session);
  new StartPage(session, view, input);

  // For the browser's console, and for tests of the drawn scene.
  Object.assign(window, { hingeline: { session, view, input, debug, sound } });
}
