const AXES = ["+X", "-X", "+Y", "-Y", "+Z", "-Z"].map((axis) => `<option>${axis}</option>`).join("");
const ENGINES =
  '<option value="prop">Propeller</option><option value="jet">Jet</option><option value="none">None</option>';

function guess(name: string, label: string, control: "select" | "input", options = ""): string {
  const start = `id="guess-${name}" name="${name}"`;
  const field =
    control === "select" ? `<select ${start}>${options}</select>` : `<input ${start} type="number" step="any" min="0">`;
  return `<div class="guess">
    <label for="guess-${name}">${label}</label>${field}
    <small>guessed</small><button type="button" class="link" aria-label="Put back the guess: ${label}">Put back</button>
  </div>`;
}

function slider(name: string, label: string, max: number, step: number): string {
  return `<label for="weather-${name}">${label}</label>
    <input id="weather-${name}" name="${name}" type="range" min="0" max="${max}" step="${step}"><output></output>`;
}

/** Nothing from a model or a server goes in here: that is written later, as text. */
export const MARKUP = `
<div class="sheet">
  <header><h1>Hingeline</h1><p>Drop in any glTF aircraft and fly it.</p></header>

  <div id="guest" hidden>
    <h3><label for="pilot-name">Your name</label></h3>
    <input id="pilot-name" type="text" autocomplete="nickname" spellcheck="false">
    <p><span id="company"></span> <button type="button" class="link" id="invite">Copy the invitation link</button></p>
  </div>

  <div id="listings" role="radiogroup" aria-label="Aircraft"></div>
  <div id="drop-zone">
    <strong>Drop your own anywhere on this page</strong>
    <span>A .glb, .zip or folder. Or pick
      <button type="button" class="link" id="browse-files">files</button> or a
      <button type="button" class="link" id="browse-folder">folder</button>.</span>
    <input id="files" type="file" multiple hidden><input id="folder" type="file" webkitdirectory hidden>
  </div>

  <section id="chosen" aria-labelledby="chosen-name">
    <header><h2 id="chosen-name"></h2><p id="chosen-summary"></p></header>
    <div id="guesses">
      ${guess("forward", "Nose", "select", AXES)}${guess("up", "Up", "select", AXES)}
      ${guess("span_m", "Span, m", "input")}${guess("mass_kg", "Mass, kg", "input")}
      ${guess("engine", "Engine", "select", ENGINES)}
    </div>
    <ul id="notes"></ul>
  </section>

  <div id="flight">
    <h3 id="start-label">Start</h3>
    <div class="switch" role="radiogroup" aria-labelledby="start-label">
      <label><input type="radio" name="start" value="runway">Runway</label>
      <label><input type="radio" name="start" value="air">In the air</label>
    </div>
    <h3><label for="physics">Flight model</label></h3>
    <select id="physics">
      <option value="">Automatic</option>
      <option value="prop">Prop: full realism</option>
      <option value="jet">Jet: full realism</option>
      <option value="classic">Classic: simpler</option>
      <option value="arcade">Arcade: forgiving</option>
      <option value="kinematic">Kinematic: no forces</option>
    </select>
  </div>

  <section id="weather" aria-labelledby="weather-label">
    <h3 id="weather-label">Wind</h3>
    ${slider("speed_m_s", "Speed", 40, 1)}${slider("from_deg", "From", 350, 10)}
    ${slider("gustiness", "Gusts", 100, 10)}${slider("turbulence_m_s", "Turbulence", 3, 0.5)}
  </section>

  <p id="command"><code></code><button type="button" class="link">Copy</button></p>
</div>

<footer>
  <p id="flies-on" hidden>A shared sky does not pause: your aircraft is flying on.</p>
  <div id="work" role="status" hidden>
    <span></span><button type="button" class="link">Cancel</button><progress></progress>
  </div>
  <div id="refusal" hidden><p role="alert"></p><div id="offers"></div></div>
  <button type="button" id="fly" autofocus><span>Fly</span> <kbd>Enter</kbd></button>
  <button type="button" id="start-over" hidden>Start again</button>
  <button type="button" id="open-settings">Controls</button>
</footer>`;
