import { element, make, reveal, write } from "../page/dom";
import type { Chooser } from "./chooser";

/** How the loading is going, or why it failed. */
export function showStatus(chooser: Chooser): void {
  const bar = element<HTMLProgressElement>("#work progress");
  chooser.on("changed", () => {
    const { work, refusal } = chooser;
    reveal("#work", work !== undefined);
    write("#work span", work ? `${work.stage}…` : "");
    if (work?.share === undefined) bar.removeAttribute("value");
    else bar.value = work.share;

    reveal("#refusal", refusal !== undefined);
    write("#refusal p", refusal?.reason ?? "");
    const offers = (refusal?.offers ?? []).map((choice) => {
      const button = make("button", "", `Use ${choice.physics}`);
      button.addEventListener("click", () => {
        chooser.change(choice);
        element("#fly").focus();
      });
      return button;
    });
    element("#offers").replaceChildren(...offers);
  });
}
