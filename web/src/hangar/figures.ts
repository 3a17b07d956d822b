import { element, make, reveal, withFlags } from "../page/dom";
import type { Figures } from "./protocol";
import { figure } from "./slider";

/** The card of figures, or in its place why the mesh is no aeroplane. */
export function showFigures(figures: Figures | string): void {
  const isReason = typeof figures === "string";
  element("#no-aeroplane").replaceChildren(...withFlags(isReason ? figures : ""));
  reveal("#no-aeroplane", isReason);
  reveal("#figures", !isReason);
  if (isReason) return;
  const { category, span_m, wing_area_m2, mass_kg, static_margin } = figures;
  const margin = static_margin === null ? "" : `${figure(100 * static_margin, 0)}%`;
  const rows = [
    ["Class", category],
    ["Span", amount(span_m, "m")],
    ["Wing area", amount(wing_area_m2, "m²")],
    ["Mass", amount(mass_kg, "kg")],
    ["Static margin", margin.startsWith("−") ? `${margin}, unstable` : margin],
  ];
  element("#figures").replaceChildren(
    ...rows.flatMap(([name, text]) =>
      name && text ? make("div", "", make("dt", "", name), make("dd", "", text)) : [],
    ),
  );
}

function amount(value: number | null, unit: string): string {
  if (value === null) return "";
  return `${value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 })} ${unit}`;
}
