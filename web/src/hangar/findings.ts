import { element, make, reveal, withFlags, write } from "../page/dom";
import type { Exhibit } from "./exhibit";
import { showFigures } from "./figures";
import { PartRow } from "./parts";
import { nameOf, type Pick } from "./picking";

const FIXED = "Neither its name nor its extras make it a part. Name it like Aileron_L or Rudder if it should move.";

/** What was found in one reading of a model: its parts, skipped nodes, helpers and warnings. */
export class Findings {
  private readonly parts: PartRow[];
  private readonly rows: Record<Pick["list"], HTMLElement[]>;

  constructor(
    private readonly exhibit: Exhibit,
    hold: (name: string, value: number | undefined) => void,
    picked: (pick: Pick | undefined) => void,
  ) {
    const { shown, model } = exhibit;
    this.parts = shown.model.parts.flatMap((part, index) => {
      const notes = shown.notes[index];
      return notes ? new PartRow(part, notes, (value) => hold(part.name, value)) : [];
    });
    const skipped = shown.skipped.map(({ why }, index) => {
      const name = make("b", "", nameOf({ list: "skipped", index }, shown, model));
      return make("li", "", make("button", "name", name, " ", make("small", "", why)));
    });
    this.rows = { parts: this.parts.map((row) => row.element), skipped, nodes: [] };
    for (const list of ["parts", "skipped"] as const) {
      this.rows[list].forEach((row, index) => {
        row.firstChild?.addEventListener("click", () => picked(row.ariaCurrent ? undefined : { list, index }));
      });
    }

    const isHelper = (_: unknown, k: number) => shown.model.hidden_nodes.includes(shown.skipped[k]?.node ?? -1);
    const lookAlikes = skipped.filter((row, k) => !isHelper(row, k));
    const sentence = (text: string) => make("li", "", ...withFlags(text));
    fill("#parts", this.rows.parts);
    fill("#skipped", lookAlikes);
    fill("#helpers", skipped.filter(isHelper));
    fill("#warnings", shown.warnings.map(sentence));
    fill("#guesses", shown.guesses.map(sentence));
    showFigures(shown.figures);
    reveal("#parts", true);
    reveal("#no-parts", this.parts.length === 0);
    writeHeading(exhibit);
    element("#filter").oninput = () => this.filter();
    this.filter();
  }

  showValues(held: ReadonlyMap<string, number>): void {
    const { values, shown } = this.exhibit;
    shown.model.parts.forEach((part, k) => {
      this.parts[k]?.show(values[k] ?? part.rest_si, held.get(part.name));
    });
    reveal("#release", held.size > 0);
  }

  mark(pick: Pick | undefined): void {
    const picked = pick && this.rows[pick.list][pick.index];
    for (const row of Object.values(this.rows).flat()) row.ariaCurrent = row === picked ? "true" : null;
    reveal("#picked", pick !== undefined);
    if (!pick) return;
    const { shown, model } = this.exhibit;
    const [what, why] = {
      parts: [this.parts[pick.index]?.summary, shown.notes[pick.index]?.why],
      skipped: ["skipped", shown.skipped[pick.index]?.why],
      nodes: ["stays still", FIXED],
    }[pick.list];
    write("#picked h2", nameOf(pick, shown, model));
    write("#picked .what", what ?? "");
    write("#picked .why", why ?? "");
  }

  scrollTo(pick: Pick): void {
    const row = this.rows[pick.list][pick.index];
    if (!row) return;
    row.hidden = false;
    row.closest("details")?.setAttribute("open", "");
    row.scrollIntoView({ block: "nearest" });
  }

  private filter(): void {
    const words = element<HTMLInputElement>("#filter").value.toLowerCase().split(/\s+/);
    for (const row of Object.values(this.rows).flat()) {
      row.hidden = !words.every((word) => row.firstChild?.textContent?.toLowerCase().includes(word));
    }
  }
}

function fill(section: string, rows: HTMLElement[]): void {
  element(`${section} ul`).replaceChildren(...rows);
  write(`${section} summary small`, String(rows.length));
  reveal(section, rows.length > 0);
}

function writeHeading({ shown, size }: Exhibit): void {
  const [width, height, length] = size.toArray().map((extent) => Number(extent.toPrecision(3)));
  const facts = [
    `Nose ${shown.forward}, up ${shown.up}, ${shown.triangles.toLocaleString("en")} triangles`,
    `${width} wide, ${length} long, ${height} high`,
    ...(shown.overrides ? [`Overruled by ${shown.overrides}`] : []),
  ];
  document.title = `${shown.name} · Hingeline hangar`;
  write("#name", shown.name);
  write("#facts", facts.join("\n"));
}
