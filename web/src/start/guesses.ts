import { element, make, reveal, write } from "../page/dom";
import type { Corrections, Findings } from "./choice";
import type { Chooser } from "./chooser";

type Field = HTMLInputElement | HTMLSelectElement;

const ENGINES: Record<string, string> = { prop: "propeller", jet: "jet", none: "no engine" };

/** The aircraft in the seat. A model's figures are guesses, and each can be corrected and put back. */
export function showGuesses(chooser: Chooser): void {
  const fields = [...document.querySelectorAll<Field>(".guess [name]")];
  let shownSource = "";
  const beingTyped = new Set<Field>();
  for (const field of fields) {
    field.addEventListener("input", () => beingTyped.add(field));
    field.addEventListener("blur", () => beingTyped.delete(field));
    field.addEventListener("change", () => {
      beingTyped.delete(field);
      chooser.correct(correction(field, chooser.wanted?.corrections ?? {}));
    });
    field.parentElement?.querySelector("button")?.addEventListener("click", () => {
      chooser.correct({ [field.name]: null });
      element("#fly").focus();
    });
  }

  chooser.on("changed", () => {
    const { menu, wanted } = chooser;
    if (!menu || !wanted) return;
    const { findings, choice } = menu;
    const isSeated = wanted.source === choice.source;
    element("#guesses").inert = !isSeated;
    write("#chosen-name", menu.listings.find(({ source }) => source === choice.source)?.name ?? "");
    write("#chosen-summary", summary(findings));
    reveal("#guesses", findings.is_model);
    element("#notes").replaceChildren(...findings.notes.map((note) => make("li", "", note)));
    if (findings.is_model && choice.source !== shownSource) element("#chosen").scrollIntoView({ block: "nearest" });
    shownSource = choice.source;
    for (const field of fields) {
      const name = field.name as keyof Corrections;
      const stated = (isSeated ? wanted : choice).corrections[name] ?? null;
      field.parentElement?.classList.toggle("corrected", stated !== null);
      if (!beingTyped.has(field)) field.value = `${stated ?? rounded(findings[name])}`;
    }
  });
}

function correction(field: Field, stated: Corrections): Corrections {
  if (field instanceof HTMLInputElement) return { [field.name]: field.value === "" ? null : field.valueAsNumber };
  const other = field.name === "forward" ? "up" : "forward";
  const isAlongOther = field.name !== "engine" && stated[other]?.[1] === field.value[1];
  return { [field.name]: field.value, ...(isAlongOther ? { [other]: null } : {}) };
}

function summary({ is_model, span_m, mass_kg, engine }: Findings): string {
  if (is_model) return "Its nose should point toward you, to the left.";
  return `${rounded(span_m)} m span · ${rounded(mass_kg).toLocaleString("en")} kg · ${ENGINES[engine]}`;
}

function rounded(value: string | number): string | number {
  return typeof value === "string" ? value : value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}
