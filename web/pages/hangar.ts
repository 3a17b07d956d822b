import "../src/page/page.css";
import "../src/hangar/hangar.css";
import "../src/hangar/lists.css";
import "../src/hangar/overlay.css";
import { Hangar } from "../src/hangar/hangar";
import { element } from "../src/page/dom";
import { chooseQuality, createRenderer } from "../src/page/renderer";

const quality = chooseQuality();
// Antialiased even in software: this page draws only when something changes.
const renderer = createRenderer(element<HTMLCanvasElement>("canvas"), quality, true);

// On the window, for the browser's console and for tests of the drawn scene.
if (renderer) Object.assign(window, { hingeline: new Hangar(renderer, quality) });
