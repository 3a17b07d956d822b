// The script of an exported page. Its markup is fly.html's: see build.mjs.
import "../src/standalone/menu.css";
import { DefaultLoadingManager } from "three";
import { element, showMessage } from "../src/page/dom";
import type { PageContents } from "../src/protocol.generated";
import { EmbeddedFlight, type PilotProgram } from "../src/standalone/embedded-flight";
import { StandaloneMenu } from "../src/standalone/menu";
import { decodeHeights, inflate } from "../src/standalone/unpack";
import { openViewer } from "../src/viewer";

/** Written into the page by export/page.py. */
declare function pilotProgram(): PilotProgram;

async function open(contents: PageContents): Promise<void> {
  const urlOf = (bytes: BlobPart) => URL.createObjectURL(new Blob([bytes]));
  const files = new Map<string, string>();
  for (const [name, packed] of Object.entries(contents.files)) files.set(name, urlOf(await inflate(packed)));
  DefaultLoadingManager.setURLModifier((url) => files.get(url.replace(/^\.\//, "")) ?? url);

  const program = pilotProgram();
  const { terrain } = contents.world;
  if (terrain) {
    const heights = decodeHeights(await inflate(contents.heights), terrain.columns, contents.height_step_m);
    program.variables.set(heights, contents.layout.heights);
    terrain.url = urlOf(heights);
  }
  const flight = new EmbeddedFlight(contents, program);
  const viewer = openViewer((listener) => flight.connect(listener));
  if (viewer) new StandaloneMenu(viewer.session, viewer.view, viewer.input, contents, flight);
}

open(JSON.parse(element("#contents").textContent)).catch((error: Error) =>
  showMessage(`This page could not be opened: ${error.message}. Try a newer browser, or export it again.`),
);
