import type { Input } from "../input/input";
import type { Stage } from "../net/stage";
import { element, make } from "../page/dom";
import { nameOf } from "./names";

/** A sign over the instruments while they are another pilot's, with the way back. */
export function showWatching(stage: Stage, input: Input): void {
  const name = make("bdi");
  const back = make("button", "link", "Back to your aircraft");
  const note = make("small", "", "Your keys still fly your own. ", back);
  const sign = make("p", "card", make("span", "", "Watching ", name), note);
  Object.assign(sign, { id: "watching", role: "status", hidden: true });
  element("#deck").prepend(sign);
  back.addEventListener("mousedown", (event) => event.preventDefault()); // with the focus, Space would press it
  back.addEventListener("click", () => stage.follow(stage.own));
  input.on("restart", () => stage.follow(stage.own));

  const update = () => {
    const { followed, own, pilots } = stage;
    sign.hidden = followed === own || pilots.size < 2;
    note.hidden = !own;
    name.textContent = followed ? nameOf(followed) : "";
  };
  stage.on("follow", update);
  stage.on("roster", update);
}
