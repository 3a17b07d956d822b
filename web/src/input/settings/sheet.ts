import { make } from "../../page/dom";
import type { Input } from "../input";
import type { Capture } from "./capture";

/** What the dialog gives each of its sheets. */
export interface Desk {
  input: Input;
  capture: Capture;
  /** Tells of a new binding, and of the labelled rows that lost it. */
  report(control: string | undefined, label: string, losers: string[]): void;
}

/** One device's rows. `refresh` shows the bindings and readings as they are now. */
export interface Sheet {
  element: HTMLElement;
  refresh(): void;
}

export function makeRow(className: string, label: string, ...children: Node[]): HTMLElement {
  const row = make("div", className, make("span", "", label), ...children);
  row.role = "group";
  row.ariaLabel = label;
  return row;
}

export function makeSlot(clicked: (slot: HTMLElement) => void): HTMLElement {
  const slot = make("button", "slot");
  slot.addEventListener("click", () => clicked(slot));
  return slot;
}

export function fillSlot(slot: HTMLElement, name: string | undefined): void {
  slot.classList.toggle("empty", !name);
  if (slot.textContent !== (name ?? "+")) slot.textContent = name ?? "+";
}

export function joinRows(className: string, rows: Sheet[]): Sheet {
  return {
    element: make("div", className, ...rows.map((row) => row.element)),
    refresh: () => {
      for (const row of rows) row.refresh();
    },
  };
}
