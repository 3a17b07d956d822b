export function element<T extends Element = HTMLElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** Sets text, never markup, and only if it has changed, which spares the browser a layout. */
export function setText(target: Element | string, text: string): void {
  const node = typeof target === "string" ? element(target) : target;
  if (node.textContent !== text) node.textContent = text;
}

export function setAttribute(target: Element, name: string, value: string): void {
  if (target.getAttribute(name) !== value) target.setAttribute(name, value);
}

/** Keeps a click from focusing a button, which Space (the throttle key) would then press. */
export function preventFocus(target: HTMLElement): void {
  target.addEventListener("mousedown", (event) => event.preventDefault());
}

export function setVisible(selector: string, shown: boolean): void {
  element(selector).toggleAttribute("hidden", !shown);
}

/** Covers the page with a message. An empty one removes the cover. */
export function showMessage(text = ""): void {
  setText("#message p", text);
  setVisible("#message", text !== "");
}

/** Splits a sentence into nodes, with each --flag in a <code> so that no line breaks inside it. */
export function withFlags(text: string): (Node | string)[] {
  return text.split(/(--[a-z-]+)/).map((piece, k) => (k % 2 ? createElement("code", "", piece) : piece));
}

/** Strings among the children become text. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), { className });
  created.append(...children);
  return created;
}

const TOAST_MS = 1800;
let toastTimer: number | undefined;

/** A button in the corner. `icon` is an SVG path, stroked on a 24 by 24 grid; buttons line up by `order`. */
export function addToolButton(label: string, icon: string, order: number, pressed: () => void): HTMLButtonElement {
  const button = createElement("button", "tool");
  button.innerHTML = '<svg viewBox="0 0 24 24" aria-hidden="true"><path/></svg>';
  button.style.order = `${order}`;
  setToolButton(button, label, icon);
  preventFocus(button);
  button.addEventListener("click", pressed);
  element("#tools").append(button);
  return button;
}

export function setToolButton(button: HTMLButtonElement, label: string, icon: string): void {
  button.title = button.ariaLabel = label;
  button.querySelector("path")?.setAttribute("d", icon);
}

/** A short message that fades by itself. */
export function showToast(text: string): void {
  const note = element("#toast");
  note.textContent = text;
  note.classList.add("shown");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => note.classList.remove("shown"), TOAST_MS);
}
