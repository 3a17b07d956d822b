import type { Stage } from "../net/stage";
import { element, make } from "../page/dom";

/** What `hingeline fly --join` says of its line to the server. The flight goes on under it. */
export function showNotice(stage: Stage): void {
  const notice = make("p", "card");
  Object.assign(notice, { id: "line-notice", hidden: true, role: "status" });
  element("#notices").prepend(notice);
  const show = (text: string) => Object.assign(notice, { textContent: text, hidden: !text });
  stage.on("notice", ({ text }) => show(text));
  stage.on("welcome", () => show(""));
}
