import { createElement } from "../page/dom";

const FEEDBACK_MS = 2500;

/** Makes a button copy this page's link, and say so. */
export function offerInvitation(button: HTMLElement): void {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    const isLocal = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
    const copied = isLocal ? "Copied, for this computer only" : "Copied";
    button.textContent = (await copy(location.origin + location.pathname)) ? copied : "Copy it from the address bar";
    setTimeout(() => button.replaceChildren(label), FEEDBACK_MS);
  });
}

async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP from another computer has no clipboard API, but may still copy a selection.
    const line = createElement("dialog", "copied", text);
    document.body.append(line);
    getSelection()?.selectAllChildren(line);
    const isCopied = document.execCommand("copy");
    line.remove();
    return isCopied;
  }
}
