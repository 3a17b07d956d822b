import { element, make } from "../page/dom";
import { toast } from "../page/tools";
import type { Chooser } from "./chooser";
import { browsedFiles, droppedFiles } from "./files";

/** Takes files that are dropped anywhere on the page, or browsed for. `taken` is called as each lot comes. */
export function takeFiles(chooser: Chooser, taken: () => void): void {
  const veil = make("div", "", make("p", "card", "Drop it to fly it"));
  Object.assign(veil, { id: "drop-veil", hidden: true });
  document.body.append(veil);

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault(); // or the browser would leave the flight to show the file
    veil.hidden = !chooser.menu;
  });
  veil.addEventListener("dragleave", () => veil.toggleAttribute("hidden", true));
  addEventListener("pointermove", () => veil.toggleAttribute("hidden", true)); // none comes during a drag
  addEventListener("drop", (event) => {
    veil.hidden = true;
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (!chooser.menu) return toast("To fly a model of your own, run 'hingeline fly'");
    void chooser.send(droppedFiles(event.dataTransfer, chooser.menu.limits));
    taken();
  });

  for (const kind of ["files", "folder"]) {
    const picker = element<HTMLInputElement>(`#${kind}`);
    element(`#browse-${kind}`).addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      void chooser.send(browsedFiles(picker.files));
      picker.value = ""; // so that the same file can be chosen again once it is mended
      taken();
    });
  }
}
