import "./replay.css";
import { isDialogOpen } from "../input/keyboard";
import type { ServerMessages } from "../net/protocol";
import type { Stage } from "../net/stage";
import { make } from "../page/dom";
import { clockText, Scrubber } from "./scrubber";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const SPEED_NAMES: Record<number, string> = { 0.25: "¼", 0.5: "½" };
const SKIP_S = 5;
const FINE_SKIP_S = 0.1;
const ICONS = { Play: "M7 4l13 8-13 8z", Pause: "M6 5h4v14H6zM14 5h4v14h-4z" };
const EXPORTS = { CSV: ".csv", Tacview: ".zip.acmi" };

/** Plays, scrubs and exports a recording. It shows only in a replay. */
export class ReplayBar {
  private playback: ServerMessages["playback"] = { position_s: 0, speed: 1, paused: false };
  private readonly scrubber: Scrubber;
  private readonly play = button("play", "Pause", () => this.toggle());
  private readonly time = make("b");
  private readonly duration = make("span");
  private readonly speed = make("b");
  private readonly slower = button("", "Slower (↓)", () => this.pace(-1), "−");
  private readonly faster = button("", "Faster (↑)", () => this.pace(1), "+");
  private readonly exports = make("p", "exports");
  private readonly note = make("p", "note");
  private readonly bar = make("section");

  constructor(private readonly stage: Stage) {
    this.scrubber = new Scrubber(stage);
    this.play.innerHTML = '<svg viewBox="0 0 24 24" aria-hidden="true"><path/></svg>';
    Object.assign(this.bar, { id: "replay", hidden: true, ariaLabel: "Replay" });
    const clock = make("p", "clock", this.time, " / ", this.duration);
    clock.title = `← → skip ${SKIP_S} s, or ${FINE_SKIP_S} s with Shift`;
    const pace = make("p", "pace", this.slower, this.speed, this.faster);
    this.bar.append(this.note, this.play, clock, this.scrubber.root, pace, this.exports);
    document.querySelector("#message")?.before(this.bar);
    new ResizeObserver(() => {
      document.documentElement.style.setProperty("--bottom-inset", `${this.bar.offsetHeight}px`);
    }).observe(this.bar);

    stage.on("welcome", ({ mode }) => this.bar.toggleAttribute("hidden", mode !== "replay"));
    stage.on("reel", (reel) => this.load(reel));
    stage.on("playback", (playback) => this.show(playback));
    addEventListener("keydown", (event) => this.press(event));
  }

  private load({ name, duration_s, note }: ServerMessages["reel"]): void {
    this.duration.textContent = clockText(duration_s);
    Object.assign(this.note, { textContent: note, hidden: !note });
    const links = Object.entries(EXPORTS).map(([label, ending]) => {
      const link = Object.assign(make("a", "", label), { href: `export/flight${ending}`, download: name + ending });
      link.title = `Save as ${link.download}`;
      link.addEventListener("click", () => link.blur());
      return link;
    });
    this.exports.replaceChildren(...links);
  }

  private show(playback: ServerMessages["playback"]): void {
    this.playback = playback;
    const { position_s, speed, paused } = playback;
    const action = paused ? "Play" : "Pause";
    if (this.play.dataset.does !== action) {
      this.play.dataset.does = this.play.ariaLabel = action;
      this.play.title = `${action} (Space)`;
      this.play.querySelector("path")?.setAttribute("d", ICONS[action]);
    }
    setText(this.time, clockText(position_s));
    setText(this.speed, `${SPEED_NAMES[speed] ?? speed}×`);
    this.slower.disabled = speed === SPEEDS[0];
    this.faster.disabled = speed === SPEEDS.at(-1);
  }

  private press(event: KeyboardEvent): void {
    if (this.bar.hidden || isDialogOpen() || event.ctrlKey || event.metaKey || event.altKey) return;
    const skipS = event.shiftKey ? FINE_SKIP_S : SKIP_S;
    const actions: Record<string, () => void> = {
      Space: () => event.repeat || this.toggle(),
      ArrowLeft: () => this.seek(this.playback.position_s - skipS),
      ArrowRight: () => this.seek(this.playback.position_s + skipS),
      ArrowDown: () => this.pace(-1),
      ArrowUp: () => this.pace(1),
      Home: () => this.seek(0),
      End: () => this.seek(Number.MAX_SAFE_INTEGER),
    };
    if (!actions[event.code]) return;
    event.preventDefault();
    actions[event.code]?.();
  }

  // Each of these takes its change as made, so that quick presses add up before the server has answered.
  private toggle(): void {
    this.playback.paused = !this.playback.paused;
    this.stage.send({ type: "pause", paused: this.playback.paused });
  }

  private seek(positionS: number): void {
    this.playback.position_s = positionS;
    this.stage.send({ type: "seek", position_s: positionS });
  }

  private pace(change: number): void {
    this.playback.speed = SPEEDS[SPEEDS.indexOf(this.playback.speed) + change] ?? this.playback.speed;
    this.stage.send({ type: "pace", speed: this.playback.speed });
  }
}

function button(className: string, label: string, pressed: () => void, text = ""): HTMLButtonElement {
  const made = Object.assign(make("button", className, text), { title: label, ariaLabel: label });
  made.addEventListener("mousedown", (event) => event.preventDefault()); // with the focus, Enter would press it
  made.addEventListener("click", pressed);
  return made;
}

function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}
