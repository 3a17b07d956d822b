export function element<T extends Element = HTMLElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** Always as text, and only on a change, which spares the browser a layout. */
export function write(selector: string, text: string): void {
  const target = element(selector);
  if (target.textContent !== text) target.textContent = text;
}

export function reveal(selector: string, shown: boolean): void {
  element(selector).toggleAttribute("hidden", !shown);
}

/** Covers the page with a message, or with none uncovers it. */
export function showMessage(text = ""): void {
  write("#message p", text);
  reveal("#message", text !== "");
}

/** A sentence in pieces, with each --flag in one that no line breaks. */
export function withFlags(text: string): (Node | string)[] {
  return text.split(/(--[a-z-]+)/).map((piece, k) => (k % 2 ? make("code", "", piece) : piece));
}

/** Strings among the children become text. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
