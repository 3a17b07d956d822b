import type { Stage } from "../net/stage";
import { showMessage } from "../page/dom";
import type { View } from "./view";

/** Covers the page while there is nothing true to show: loading, a model that failed, or no connection. */
export function showMessages(stage: Stage, view: View): void {
  let lost = "";
  let failed = "";
  let servedBy: string | undefined;
  const update = () => {
    const { followed } = stage;
    const loading = followed ? `Loading ${followed.aircraft.name}…` : "Connecting…";
    showMessage(lost || failed || (followed && view.drawn?.pilot === followed ? "" : loading));
  };
  stage.on("welcome", ({ mode, viewer_build }) => {
    // A server that has come back may be another command, or a newer Hingeline.
    servedBy ??= mode + viewer_build;
    if (servedBy !== mode + viewer_build) location.reload();
    lost = "";
    update();
  });
  stage.on("lost", (reason) => {
    lost = reason;
    update();
  });
  stage.on("follow", () => {
    failed = "";
    update();
  });
  view.on("failed", (reason) => {
    failed = reason;
    update();
  });
  view.on("drawn", update);
}
