import type { Input } from "../input/input";
import type { Session } from "../net/session";
import { addToolButton, createElement, element, preventFocus, setToolButton } from "../page/dom";

const PAUSE_ICON = "M8 5v14M16 5v14";
const PLAY_ICON = "M7 5l12 7-12 7z";
const RESTART_ICON = "M5 5v5h5M5.5 10a7 7 0 1 1-.2 4";

/** Pausing and starting again, by key or button. */
export function showPause(session: Session, input: Input): void {
  const toggle = () => session.setPaused(!session.latest?.paused);
  const restart = () => session.send({ type: "restart" });
  const pauseTool = addToolButton("Pause", PAUSE_ICON, 10, toggle);
  const restartTool = addToolButton("Start again", RESTART_ICON, 11, restart);
  const restartButton = noticeButton(restart, element("#crash .advice"));
  const pauseKey = createElement("kbd");
  pauseKey.dataset.action = "pause";
  const notice = createElement(
    "p",
    "card",
    createElement("strong", "", "Paused"),
    noticeButton(toggle, pauseKey, " carries on"),
  );
  Object.assign(notice, { id: "paused", hidden: true });
  element("#notices").prepend(notice);
  element("#crash").append(restartButton);

  const show = (paused: boolean) => {
    if (paused !== notice.hidden) return;
    notice.hidden = !paused;
    setToolButton(pauseTool, paused ? "Carry on" : "Pause", paused ? PLAY_ICON : PAUSE_ICON);
  };
  input.on("pause", toggle);
  session.on("lost", () => show(false));
  session.on("welcome", ({ rights, pilot_id }) => {
    pauseTool.hidden = !rights.includes("pause");
    restartTool.hidden = pilot_id === null;
  });
  session.on("snapshot", ({ paused }) => {
    restartButton.toggleAttribute("hidden", !session.own || session.own !== session.followed);
    show(paused && !session.isShared);
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && session.own && session.pilots.size === 1) session.setPaused(true);
  });
}

function noticeButton(pressed: () => void, ...label: (Node | string)[]): HTMLButtonElement {
  const button = createElement("button", "notice-button", ...label);
  preventFocus(button);
  button.addEventListener("click", pressed);
  return button;
}
