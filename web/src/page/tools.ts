import { element, make } from "./dom";

const TOAST_MS = 1800;
let toastTimer: number | undefined;

/** A button in the corner. `icon` is an SVG path, stroked on a 24 by 24 grid; buttons line up by `order`. */
export function addTool(label: string, icon: string, order: number, pressed: () => void): HTMLButtonElement {
  const button = make("button", "tool");
  button.innerHTML = '<svg viewBox="0 0 24 24" aria-hidden="true"><path/></svg>';
  button.style.order = `${order}`;
  showTool(button, label, icon);
  button.addEventListener("mousedown", (event) => event.preventDefault()); // with the focus, Space would press it
  button.addEventListener("click", pressed);
  element("#tools").append(button);
  return button;
}

export function showTool(button: HTMLButtonElement, label: string, icon: string): void {
  button.title = button.ariaLabel = label;
  button.querySelector("path")?.setAttribute("d", icon);
}

/** A few words that fade by themselves. */
export function toast(text: string): void {
  const note = element("#toast");
  note.textContent = text;
  note.classList.add("shown");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => note.classList.remove("shown"), TOAST_MS);
}
