import { element, withFlags, write } from "../page/dom";
import type { Chooser } from "./chooser";

const COPIED_MS = 1500;

/** Where to start, with which flight model, and the command line that does the same. */
export function showFlight(chooser: Chooser): void {
  const physics = element<HTMLSelectElement>("#physics");
  const starts = document.querySelectorAll<HTMLInputElement>("#flight [name=start]");
  physics.addEventListener("change", () => chooser.change({ physics: physics.value || null }));
  for (const radio of starts) radio.addEventListener("change", () => chooser.change({ start: radio.value }));
  element("#command button").addEventListener("click", copyCommand);

  chooser.on("changed", () => {
    const { menu, wanted } = chooser;
    if (!menu || !wanted) return;
    physics.value = wanted.physics ?? "";
    write("#physics option", `Automatic (${menu.findings.engine === "jet" ? "jet" : "prop"})`);
    for (const radio of starts) radio.checked = radio.value === (wanted.start ?? menu.findings.start);
    element("#command > code").replaceChildren(...withFlags(menu.findings.command));
  });
}

async function copyCommand(): Promise<void> {
  const command = element("#command > code");
  try {
    await navigator.clipboard.writeText(command.textContent);
    write("#command button", "Copied");
    setTimeout(() => write("#command button", "Copy"), COPIED_MS);
  } catch {
    getSelection()?.selectAllChildren(command); // the clipboard is not for every page
  }
}
