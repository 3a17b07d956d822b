import "./pause.css";
import type { Input } from "../input/input";
import type { Stage } from "../net/stage";
import { element, make } from "../page/dom";
import { addTool, showTool } from "../page/tools";

const PAUSE_ICON = "M8 5v14M16 5v14";
const PLAY_ICON = "M7 5l12 7-12 7z";
const RESTART_ICON = "M5 5v5h5M5.5 10a7 7 0 1 1-.2 4";

export function setPaused(stage: Stage, paused: boolean): void {
  if (!stage.isShared && stage.welcome?.rights.includes("pause")) stage.send({ type: "pause", paused });
}

/** Pausing and starting again, by key or button. */
export function showPause(stage: Stage, input: Input): void {
  const toggle = () => setPaused(stage, !stage.newest?.paused);
  const restart = () => stage.send({ type: "restart" });
  const pauseTool = addTool("Pause", PAUSE_ICON, 10, toggle);
  const restartTool = addTool("Start again", RESTART_ICON, 11, restart);
  const restartButton = noticeButton(restart, element("#crash .advice"));
  const pauseKey = make("kbd");
  pauseKey.dataset.action = "pause";
  const notice = make("p", "card", make("strong", "", "Paused"), noticeButton(toggle, pauseKey, " carries on"));
  Object.assign(notice, { id: "paused", hidden: true });
  element("#notices").prepend(notice);
  element("#crash").append(restartButton);

  const show = (paused: boolean) => {
    if (paused !== notice.hidden) return;
    notice.hidden = !paused;
    pauseKey.textContent = input.keyName("pause");
    showTool(pauseTool, paused ? "Carry on" : "Pause", paused ? PLAY_ICON : PAUSE_ICON);
  };
  input.on("pause", toggle);
  stage.on("lost", () => show(false));
  stage.on("welcome", ({ rights, pilot_id }) => {
    pauseTool.hidden = !rights.includes("pause");
    restartTool.hidden = pilot_id === null;
  });
  stage.on("snapshot", ({ paused }) => {
    restartButton.toggleAttribute("hidden", !stage.own || stage.own !== stage.followed);
    show(paused && !stage.isShared);
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && stage.own && stage.pilots.size === 1) setPaused(stage, true);
  });
}

function noticeButton(pressed: () => void, ...label: (Node | string)[]): HTMLButtonElement {
  const button = make("button", "notice-button", ...label);
  button.addEventListener("mousedown", (event) => event.preventDefault()); // with the focus, Space would press it
  button.addEventListener("click", pressed);
  return button;
}
