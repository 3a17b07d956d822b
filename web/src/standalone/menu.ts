import type { View } from "../fly/view";
import type { Input } from "../input/input";
import type { Session } from "../net/session";
import { createElement, element, setText } from "../page/dom";
import type { PageContents } from "../protocol.generated";
import { FLY_BUTTONS, StartDialog } from "../start/dialog";
import { START_PLACE_FIELDS, showWind, WIND_FIELDS } from "../start/form";
import type { EmbeddedFlight } from "./embedded-flight";

/** Constant markup only. Whatever comes from a model is set later, as text. */
const MARKUP = `
<div class="sheet">
  <header><h1 id="title"></h1><p>Flown by Hingeline, all in this page.</p></header>
  <div id="flight">${START_PLACE_FIELDS}</div>
  ${WIND_FIELDS}
  <section id="credits" aria-label="Credits and licences"><dl></dl></section>
</div>
<footer>${FLY_BUTTONS}</footer>`;

/** An exported page's menu: the start, the wind, and who made the model. */
export class StandaloneMenu extends StartDialog {
  constructor(session: Session, view: View, input: Input, contents: PageContents, flight: EmbeddedFlight) {
    super(session, view, input, "Start, wind and credits", MARKUP);
    setText("#title", contents.aircraft.name);
    for (const radio of document.querySelectorAll<HTMLInputElement>("#flight [name=start]")) {
      radio.checked = radio.value === contents.start;
      radio.addEventListener("change", () => flight.restartFrom(radio.value as PageContents["start"]));
    }
    showWind(session);
    for (const { label, text } of contents.credits) {
      element("#credits dl").append(createElement("dt", "", label), createElement("dd", "", text));
    }
    for (const { label, text } of contents.licences) {
      element("#credits").append(
        createElement("details", "", createElement("summary", "", label), createElement("pre", "", text)),
      );
    }
    session.on("roster", () => this.openBeforeFlight());
  }
}
