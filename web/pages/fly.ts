import "../src/page/page.css";
import "../src/hud/hud.css";
import { Flight } from "../src/fly/flight";
import { element } from "../src/page/dom";
import { chooseQuality, createRenderer } from "../src/page/renderer";

const quality = chooseQuality();
const renderer = createRenderer(element<HTMLCanvasElement>("canvas"), quality);

// On the window, for the browser's console and for tests of the drawn scene.
if (renderer) Object.assign(window, { hingeline: new Flight(renderer, quality) });
