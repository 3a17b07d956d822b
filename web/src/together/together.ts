import "./together.css";
import type { View } from "../fly/view";
import type { Units } from "../hud/units";
import type { Input } from "../input/input";
import type { Stage } from "../net/stage";
import { PilotList } from "./list";
import { announcePilots } from "./news";
import { showNotice } from "./notice";
import { Tags } from "./tags";
import { showWatching } from "./watching";

/** All that the page says of other aircraft, in a shared sky, a show or a replay. */
export function showOthers(stage: Stage, view: View, input: Input, units: () => Units): void {
  new Tags(stage, view, units);
  new PilotList(stage);
  showWatching(stage, input);
  announcePilots(stage);
  showNotice(stage);
}
