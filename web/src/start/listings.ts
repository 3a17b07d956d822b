import { element, make } from "../page/dom";
import type { Listing } from "./choice";
import type { Chooser } from "./chooser";

// The right half of each plan view, which is drawn mirrored too.
const PLANS: Record<string, string> = {
  trainer: "M0-16l1 1.5h4v.8H1.4L2.2-9H11l13 .9v4L11-2.5H2.1L.8 11l7 .9v3l-6.6.8L0 17z",
  jet: "M0-21l1.4 6 .7 7L4-2l9 7.5V2h.7v8H3.4v3L8 17v2.5H2.2V18H0z",
  delta: "M0-21l1.5 6 .3 3 5 4v1.3L2.3-8l1.2 4L14.5 12v3.5L3 16.5V19H0z",
};

/** A card for each built-in, and a row for each file. */
export function showListings(chooser: Chooser): void {
  const list = element("#listings");
  let shown = "";
  list.addEventListener("change", ({ target }) => chooser.pick((target as HTMLInputElement).value));
  chooser.on("changed", () => {
    const listings = chooser.menu?.listings ?? [];
    if (shown !== JSON.stringify(listings)) list.replaceChildren(...listings.map(card));
    shown = JSON.stringify(listings);
    for (const radio of list.querySelectorAll("input")) radio.checked = radio.value === chooser.wanted?.source;
  });
}

function card({ source, name, caption }: Listing): HTMLElement {
  const plan = PLANS[source];
  const label = make("label", plan ? "builtin" : "file");
  if (plan) {
    const halves = `<path d="${plan}"/><path d="${plan}" transform="scale(-1 1)"/>`;
    label.innerHTML = `<svg viewBox="-26 -22 52 44" aria-hidden="true">${halves}</svg>`;
  }
  const radio = Object.assign(make("input"), { type: "radio", name: "source", value: source });
  label.append(radio, make("strong", "", name), make("small", "", caption));
  return label;
}
