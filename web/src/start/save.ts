import type { Session } from "../net/session";
import { createElement, element, setText, setVisible } from "../page/dom";
import type { AircraftChooser } from "./chooser";

const DOWNLOAD_MS = 60_000;

/** The button that downloads the loaded aircraft as one HTML file. Multiplayer has none. */
export function offerSaving(session: Session, chooser: AircraftChooser): void {
  const button = element<HTMLButtonElement>("#save button");
  let isSaving = false;
  const update = () => button.toggleAttribute("disabled", isSaving || chooser.progress !== undefined);
  session.on("welcome", ({ is_shared }) => setVisible("#save", !is_shared));
  chooser.on("changed", update);
  button.addEventListener("click", async () => {
    isSaving = true;
    update();
    setText("#save small", "Writing the page…");
    const outcome = await download(`${session.own?.aircraft.name}.html`).catch(() => "Hingeline did not answer.");
    setText("#save small", outcome);
    isSaving = false;
    update();
  });
}

/** Returns what to tell the user. */
async function download(name: string): Promise<string> {
  const response = await fetch("page", { method: "POST" });
  if (!response.ok) return response.text();
  const page = await response.blob();
  const href = URL.createObjectURL(page);
  Object.assign(createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
  return `It is in your downloads: ${(page.size / 1e6).toFixed(1)} MB.`;
}
