import { AVIATION } from "../hud/units";
import type { Session } from "../net/session";
import { createElement, element, setText, setVisible, withFlags } from "../page/dom";
import type { AircraftChoice, CatalogueEntry, LoadSummary, ModelCorrections, WindSetting } from "../protocol.generated";
import type { AircraftChooser } from "./chooser";
import { FLY_BUTTONS } from "./dialog";

const AXIS_OPTIONS = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"].map((axis) => `<option>${axis}</option>`).join("");
const ENGINE_OPTIONS =
  '<option value="prop">Propeller</option><option value="jet">Jet</option><option value="none">None</option>';

function guessField(name: string, label: string, control: "select" | "input" | "text", options = ""): string {
  const start = `id="guess-${name}" name="${name}"`;
  const field = {
    select: `<select ${start}>${options}</select>`,
    input: `<input ${start} type="number" step="any" min="0">`,
    text: `<input ${start} type="text" maxlength="64" spellcheck="false" list="${name}-list">
      <datalist id="${name}-list"></datalist>`,
  }[control];
  return `<div class="guess">
    <label for="guess-${name}">${label}</label>${field}
    <small>guessed</small><button type="button" class="link" aria-label="Put back the guess: ${label}">Put back</button>
  </div>`;
}

function sliderField(name: string, label: string, max: number, step: number): string {
  return `<label for="weather-${name}">${label}</label>
    <input id="weather-${name}" name="${name}" type="range" min="0" max="${max}" step="${step}" value="0">
    <output></output>`;
}

export const START_PLACE_FIELDS = `
    <h3 id="start-label">Start</h3>
    <div class="switch" role="radiogroup" aria-labelledby="start-label">
      <label><input type="radio" name="start" value="runway">Runway</label>
      <label><input type="radio" name="start" value="air">In the air</label>
    </div>`;

export const WIND_FIELDS = `
  <section id="weather" aria-labelledby="weather-label">
    <h3 id="weather-label">Wind</h3>
    ${sliderField("speed_m_s", "Speed", 40, 1)}${sliderField("from_deg", "From", 350, 10)}
    ${sliderField("gustiness", "Gusts", 100, 10)}${sliderField("turbulence_m_s", "Turbulence", 3, 0.5)}
  </section>`;

/** Constant markup only. Whatever comes from a model or a server is set later, as text. */
export const START_MARKUP = `
<div class="sheet">
  <header><h1>Hingeline</h1><p>Drop in any aircraft and fly it.</p></header>

  <div id="guest" hidden>
    <h3><label for="pilot-name">Your name</label></h3>
    <input id="pilot-name" type="text" autocomplete="nickname" spellcheck="false">
    <p><span id="company"></span> <button type="button" class="link" id="invite">Copy the invitation link</button></p>
  </div>

  <div id="listings" role="radiogroup" aria-label="Aircraft"></div>
  <div id="drop-zone">
    <strong>Drop your own anywhere on this page</strong>
    <span>glTF, FBX, OBJ, STL, AVL and more, or a .zip or folder. Or pick
      <button type="button" class="link" id="browse-files">files</button> or a
      <button type="button" class="link" id="browse-folder">folder</button>.</span>
    <input id="files" type="file" multiple hidden><input id="folder" type="file" webkitdirectory hidden>
  </div>

  <section id="chosen" aria-labelledby="chosen-name">
    <header><h2 id="chosen-name"></h2><p id="chosen-summary"></p></header>
    <p id="size-question" hidden>
      <span>Its size is in doubt. What is its span?</span><button type="button"></button><button type="button"></button>
    </p>
    <div id="guesses">
      ${guessField("forward", "Nose", "select", AXIS_OPTIONS)}${guessField("up", "Up", "select", AXIS_OPTIONS)}
      ${guessField("span_m", "Span, m", "input")}${guessField("mass_kg", "Mass, kg", "input")}
      ${guessField("engine", "Engine", "select", ENGINE_OPTIONS)}${guessField("like", "Type", "text")}
      ${guessField("engines", "Engines", "input")}${guessField("power_kw", "Power each, kW", "input")}
      ${guessField("thrust_n", "Thrust each, N", "input")}
    </div>
    <ul id="notes"></ul>
  </section>

  <div id="flight">
    ${START_PLACE_FIELDS}
    <h3><label for="physics">Flight model</label></h3>
    <select id="physics">
      <option value="">Automatic</option>
      <option value="prop">Prop: full realism</option>
      <option value="jet">Jet: full realism</option>
      <option value="tables">Tables: coefficients</option>
      <option value="panels">Panels: from its shape</option>
      <option value="classic">Classic: simpler</option>
      <option value="arcade">Arcade: forgiving</option>
      <option value="kinematic">Kinematic: no forces</option>
    </select>
  </div>

  ${WIND_FIELDS}

  <p id="command"><code></code><button type="button" class="link">Copy</button></p>
  <p id="save">
    <button type="button">Save as a web page</button>
    <small role="status">One file that flies this aircraft anywhere.</small>
  </p>
</div>

<footer>
  <p id="flies-on" hidden>Multiplayer does not pause: your aircraft is flying on.</p>
  <div id="work" role="status" hidden>
    <span></span><button type="button" class="link">Cancel</button><progress></progress>
  </div>
  <div id="refusal" hidden><p role="alert"></p><div id="offers"></div></div>
  ${FLY_BUTTONS}
</footer>`;

// The right half of each plan view, which is drawn mirrored too.
const PLANS: Record<string, string> = {
  trainer: "M0-16l1 1.5h4v.8H1.4L2.2-9H11l13 .9v4L11-2.5H2.1L.8 11l7 .9v3l-6.6.8L0 17z",
  jet: "M0-21l1.4 6 .7 7L4-2l9 7.5V2h.7v8H3.4v3L8 17v2.5H2.2V18H0z",
  delta: "M0-21l1.5 6 .3 3 5 4v1.3L2.3-8l1.2 4L14.5 12v3.5L3 16.5V19H0z",
  wing: "M0-10l2.2 1.8L4.8-6 23 2.5V1h1v6.5h-1L9 4H4l-2.6 2v1.2h4V8H0z",
};

/** A card for each built-in, and a row for each file. */
export function showCatalogue(chooser: AircraftChooser): void {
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

function card({ source, name, caption }: CatalogueEntry): HTMLElement {
  const plan = PLANS[source];
  const label = createElement("label", plan ? "builtin" : "file");
  if (plan) {
    const halves = `<path d="${plan}"/><path d="${plan}" transform="scale(-1 1)"/>`;
    label.innerHTML = `<svg viewBox="-26 -22 52 44" aria-hidden="true">${halves}</svg>`;
  }
  const radio = Object.assign(createElement("input"), { type: "radio", name: "source", value: source });
  label.append(radio, createElement("strong", "", name), createElement("small", "", caption));
  return label;
}

type Field = HTMLInputElement | HTMLSelectElement;

const ENGINE_NAMES: Record<string, string> = { prop: "propeller", jet: "jet", none: "no engine" };

/** The loaded aircraft's figures. A model's are guesses, and each can be corrected and reset. */
export function showGuesses(chooser: AircraftChooser): void {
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
  const answers = [...document.querySelectorAll<HTMLButtonElement>("#size-question button")];
  for (const answer of answers)
    answer.addEventListener("click", () => {
      chooser.correct({ span_m: Number(answer.value) });
      element("#fly").focus();
    });

  chooser.on("changed", () => {
    const { menu, wanted } = chooser;
    if (!menu || !wanted) return;
    const { findings, choice } = menu;
    const isLoaded = wanted.source === choice.source;
    element("#guesses").inert = !isLoaded;
    setText("#chosen-name", menu.listings.find(({ source }) => source === choice.source)?.name ?? "");
    setText("#chosen-summary", summary(findings));
    setVisible("#guesses", findings.is_model);
    setVisible("#size-question", isLoaded && findings.other_span_m !== null && wanted.corrections.span_m === null);
    const spans = [findings.span_m, findings.other_span_m ?? 0];
    for (const [index, answer] of answers.entries()) {
      answer.value = `${rounded(spans[index] ?? 0)}`;
      setText(answer, `${answer.value} m${index ? "" : ", as it is now"}`);
    }
    element("#like-list").replaceChildren(...[...findings.nearest_types, "none"].map((name) => new Option(name)));
    element("#notes").replaceChildren(...findings.notes.map((note) => createElement("li", "", note)));
    if (findings.is_model && choice.source !== shownSource) element("#chosen").scrollIntoView({ block: "nearest" });
    shownSource = choice.source;
    for (const field of fields) {
      const name = field.name as keyof ModelCorrections;
      const stated = (isLoaded ? wanted : choice).corrections[name] ?? null;
      if (field.parentElement) field.parentElement.hidden = !applies(name, findings);
      field.parentElement?.classList.toggle("corrected", stated !== null);
      if (!beingTyped.has(field)) field.value = `${stated ?? rounded(findings[name])}`;
    }
  });
}

function applies(name: keyof ModelCorrections, { engine, is_aeroplane }: LoadSummary): boolean {
  const only: Partial<Record<typeof name, boolean>> = {
    like: is_aeroplane,
    engines: is_aeroplane,
    power_kw: is_aeroplane && engine === "prop",
    thrust_n: is_aeroplane && engine === "jet",
  };
  return only[name] ?? true;
}

function correction(field: Field, stated: Partial<ModelCorrections>): Partial<ModelCorrections> {
  if (field.name === "like") return { like: field.value.trim() || null };
  if (field.name === "engine")
    return { engine: field.value as LoadSummary["engine"], engines: null, power_kw: null, thrust_n: null };
  if (field instanceof HTMLInputElement) return { [field.name]: field.value === "" ? null : field.valueAsNumber };
  const other = field.name === "forward" ? "up" : "forward";
  const isAlongOther = stated[other]?.[1] === field.value[1];
  return { [field.name]: field.value, ...(isAlongOther ? { [other]: null } : {}) };
}

function summary({ is_model, span_m, mass_kg, engine }: LoadSummary): string {
  if (is_model) return "Its nose should point toward you, to the left.";
  return `${rounded(span_m)} m span · ${rounded(mass_kg).toLocaleString("en")} kg · ${ENGINE_NAMES[engine]}`;
}

function rounded(value: string | number): string | number {
  return typeof value === "string" ? value : value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}

const COPIED_MS = 1500;

/** Where to start, with which flight model, and the command line that does the same. */
export function showFlightOptions(chooser: AircraftChooser): void {
  const physics = element<HTMLSelectElement>("#physics");
  const variant = Object.assign(createElement("option"), { value: "variant" }); // the command line's own
  const starts = document.querySelectorAll<HTMLInputElement>("#flight [name=start]");
  physics.addEventListener("change", () => chooser.change({ physics: physics.value || null }));
  for (const radio of starts)
    radio.addEventListener("change", () => chooser.change({ start: radio.value as AircraftChoice["start"] }));
  element("#command button").addEventListener("click", copyCommand);

  chooser.on("changed", () => {
    const { menu, wanted } = chooser;
    if (!menu || !wanted) return;
    setText(variant, menu.variant);
    if (!menu.variant) variant.remove();
    else if (!variant.isConnected) physics.append(variant);
    physics.value = wanted.physics ?? "";
    setText("#physics option", `Automatic (${menu.findings.engine === "jet" ? "jet" : "prop"})`);
    for (const radio of starts) radio.checked = radio.value === (wanted.start ?? menu.findings.start);
    element("#command > code").replaceChildren(...withFlags(menu.findings.command));
  });
}

async function copyCommand(): Promise<void> {
  const command = element("#command > code");
  try {
    await navigator.clipboard.writeText(command.textContent);
    setText("#command button", "Copied");
    setTimeout(() => setText("#command button", "Copy"), COPIED_MS);
  } catch {
    getSelection()?.selectAllChildren(command); // plain HTTP has no clipboard API
  }
}

const KNOT_M_S = AVIATION.speed.size;
// The runway points north.
const SIDES = ["ahead", "front right", "the right", "back right", "behind", "back left", "the left", "front left"];

const SLIDERS: { name: keyof WindSetting; unit: number; describe(value: number): string }[] = [
  { name: "speed_m_s", unit: KNOT_M_S, describe: (kt) => (kt ? `${kt} kt, ${Math.round(kt * KNOT_M_S)} m/s` : "Calm") },
  {
    name: "from_deg",
    unit: 1,
    describe: (deg) => `${`${deg || 360}`.padStart(3, "0")}°, ${SIDES[Math.round(deg / 45) % SIDES.length]}`,
  },
  { name: "gustiness", unit: 0.01, describe: (percent) => (percent ? `${percent}% of the wind` : "None") },
  {
    name: "turbulence_m_s",
    unit: 1,
    describe: (sigma) => (sigma === 0 ? "None" : sigma <= 1 ? "Light" : sigma <= 2 ? "Moderate" : "Severe"),
  },
];

export function showWind(session: Session): void {
  const sliders = SLIDERS.map((slider) => ({ ...slider, range: element<HTMLInputElement>(`#weather-${slider.name}`) }));
  const caption = () => {
    for (const { range, describe } of sliders) {
      range.ariaValueText = describe(range.valueAsNumber);
      range.nextElementSibling?.replaceChildren(range.ariaValueText);
    }
  };
  caption();
  element("#weather").addEventListener("input", caption);
  element("#weather").addEventListener("change", () => {
    const wind = { speed_m_s: 0, from_deg: 0, gustiness: 0, turbulence_m_s: 0 };
    for (const { name, unit, range } of sliders) wind[name] = range.valueAsNumber * unit;
    session.send({ type: "set_wind", wind });
  });
  session.on("menu", ({ number, wind }) => {
    if (number !== null) return; // an answer to a choice may be older than the sliders
    setVisible("#weather", session.welcome?.rights.includes("wind") ?? false);
    for (const { name, unit, range } of sliders) range.valueAsNumber = wind[name] / unit;
    caption();
  });
}

/** How the loading is going, or why it failed. */
export function showStatus(chooser: AircraftChooser): void {
  const bar = element<HTMLProgressElement>("#work progress");
  chooser.on("changed", () => {
    const { progress, refusal } = chooser;
    setVisible("#work", progress !== undefined);
    setText("#work span", progress ? `${progress.label}…` : "");
    if (progress?.fraction === undefined) bar.removeAttribute("value");
    else bar.value = progress.fraction;

    setVisible("#refusal", refusal !== undefined);
    setText("#refusal p", refusal?.reason ?? "");
    const offers = (refusal?.offers ?? []).map((choice) => {
      const button = createElement("button", "", `Use ${choice.physics}`);
      button.addEventListener("click", () => {
        chooser.change(choice);
        element("#fly").focus();
      });
      return button;
    });
    element("#offers").replaceChildren(...offers);
  });
}
