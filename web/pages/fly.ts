import "../src/page/page.css";
import { controlCameras } from "../src/cameras/controls";
import { DebugDraw } from "../src/debug/debug";
import { showMessages } from "../src/fly/messages";
import { View } from "../src/fly/view";
import { showHud } from "../src/hud/hud";
import { showHelp } from "../src/input/help";
import { Input } from "../src/input/input";
import { Piloting } from "../src/input/piloting";
import { Settings } from "../src/input/settings/dialog";
import { Stage } from "../src/net/stage";
import { element } from "../src/page/dom";
import { chooseQuality, createRenderer } from "../src/page/renderer";
import { ReplayBar } from "../src/replay/bar";
import { Sound } from "../src/sound/sound";
import { showPause } from "../src/start/pause";
import { StartPage } from "../src/start/start";
import { showOthers } from "../src/together/together";

const quality = chooseQuality();
const renderer = createRenderer(element<HTMLCanvasElement>("canvas"), quality);

if (renderer) {
  const stage = new Stage();
  const input = new Input(stage);
  const view = new View(renderer, quality, stage);
  new Piloting(stage, view, input);
  const debug = new DebugDraw(stage, view, input);
  controlCameras(stage, view, input);
  showMessages(stage, view);
  const hud = showHud(stage, view, input);
  showOthers(stage, view, input, hud.units);
  const sound = new Sound(stage, input);
  showHelp(stage, input);
  new Settings(stage, input);
  showPause(stage, input);
  new ReplayBar(stage);
  new StartPage(stage, view, input);

  // For the browser's console, and for tests of the drawn scene.
  Object.assign(window, { hingeline: { stage, view, input, debug, sound } });
}
