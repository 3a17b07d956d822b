import { isDialogOpen } from "../input/keyboard";
import type { Session } from "../net/session";
import { createElement, preventFocus, setText } from "../page/dom";
import type { PlaybackState, ReplayInfo } from "../protocol.generated";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const SPEED_NAMES: Record<number, string> = { 0.25: "¼", 0.5: "½" };
const SKIP_S = 5;
const FINE_SKIP_S = 0.1;
const ICONS = { Play: "M7 4l13 8-13 8z", Pause: "M6 5h4v14H6zM14 5h4v14h-4z" };
const EXPORTS = { CSV: ".csv", Tacview: ".zip.acmi" };

/** Plays, scrubs and exports a recording. It shows only in a replay. */
export class ReplayBar {
  private playback: PlaybackState = { type: "playback", position_s: 0, speed: 1, paused: false };
  private readonly scrubber: Scrubber;
  private readonly play = button("play", "Pause", () => this.toggle());
  private readonly time = createElement("b");
  private readonly duration = createElement("span");
  private readonly speed = createElement("b");
  private readonly slower = button("", "Slower (↓)", () => this.changeSpeed(-1), "−");
  private readonly faster = button("", "Faster (↑)", () => this.changeSpeed(1), "+");
  private readonly exports = createElement("p", "exports");
  private readonly note = createElement("p", "note");
  private readonly bar = createElement("section");

  constructor(private readonly session: Session) {
    this.scrubber = new Scrubber(session);
    this.play.innerHTML = '<svg viewBox="0 0 24 24" aria-hidden="true"><path/></svg>';
    Object.assign(this.bar, { id: "replay", hidden: true, ariaLabel: "Replay" });
    const clock = createElement("p", "clock", this.time, " / ", this.duration);
    clock.title = `← → skip ${SKIP_S} s, or ${FINE_SKIP_S} s with Shift`;
    const speedGroup = createElement("p", "pace", this.slower, this.speed, this.faster);
    this.bar.append(this.note, this.play, clock, this.scrubber.root, speedGroup, this.exports);
    document.querySelector("#message")?.before(this.bar);
    new ResizeObserver(() => {
      document.documentElement.style.setProperty("--bottom-inset", `${this.bar.offsetHeight}px`);
    }).observe(this.bar);

    session.on("welcome", ({ mode }) => this.bar.toggleAttribute("hidden", mode !== "replay"));
    session.on("replay", (info) => this.load(info));
    session.on("playback", (playback) => this.show(playback));
    addEventListener("keydown", (event) => this.press(event));
  }

  private load({ name, duration_s, note }: ReplayInfo): void {
    this.duration.textContent = formatTime(duration_s);
    Object.assign(this.note, { textContent: note, hidden: !note });
    const links = Object.entries(EXPORTS).map(([label, ending]) => {
      const link = Object.assign(createElement("a", "", label), {
        href: `export/flight${ending}`,
        download: name + ending,
      });
      link.title = `Save as ${link.download}`;
      link.addEventListener("click", () => link.blur());
      return link;
    });
    this.exports.replaceChildren(...links);
  }

  private show(playback: PlaybackState): void {
    this.playback = playback;
    const { position_s, speed, paused } = playback;
    const action = paused ? "Play" : "Pause";
    if (this.play.dataset.does !== action) {
      this.play.dataset.does = this.play.ariaLabel = action;
      this.play.title = `${action} (Space)`;
      this.play.querySelector("path")?.setAttribute("d", ICONS[action]);
    }
    setText(this.time, formatTime(position_s));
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
      ArrowDown: () => this.changeSpeed(-1),
      ArrowUp: () => this.changeSpeed(1),
      Home: () => this.seek(0),
      End: () => this.seek(Number.MAX_SAFE_INTEGER),
    };
    if (!actions[event.code]) return;
    event.preventDefault();
    actions[event.code]?.();
  }

  // These apply the change locally too, so that quick presses add up before the server answers.
  private toggle(): void {
    this.playback.paused = !this.playback.paused;
    this.session.send({ type: "pause", paused: this.playback.paused });
  }

  private seek(positionS: number): void {
    this.playback.position_s = positionS;
    this.session.send({ type: "seek", position_s: positionS });
  }

  private changeSpeed(change: number): void {
    this.playback.speed = SPEEDS[SPEEDS.indexOf(this.playback.speed) + change] ?? this.playback.speed;
    this.session.send({ type: "set_speed", speed: this.playback.speed });
  }
}

function button(className: string, label: string, pressed: () => void, text = ""): HTMLButtonElement {
  const created = Object.assign(createElement("button", className, text), { title: label, ariaLabel: label });
  preventFocus(created);
  created.addEventListener("click", pressed);
  return created;
}

const LEAD_S = 3;
const MARK_NAMES: Record<string, string> = { "take-off": "Take-off", landing: "Landing", crash: "Crash" };

/** As 4:05, or 1:04:05. */
export function formatTime(seconds: number): string {
  const whole = Math.floor(seconds + 1e-6);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (value: number) => `${value}`.padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

/** The timeline, with marks for take-offs, landings and crashes. Playback pauses while it is dragged. */
class Scrubber {
  private readonly slider = Object.assign(createElement("input"), { type: "range", step: "any", ariaLabel: "Time" });
  private readonly marks = createElement("div", "marks");
  private readonly tip = createElement("span", "tip");
  readonly root = createElement("div", "scrubber", this.marks, this.slider, this.tip);
  private drag: { wasPaused: boolean } | undefined;

  constructor(private readonly session: Session) {
    session.on("replay", (info) => this.load(info));
    session.on("playback", ({ position_s }) => this.drag || this.setPosition(position_s));
    this.slider.addEventListener("input", () => {
      this.setPosition(this.slider.valueAsNumber);
      session.send({ type: "seek", position_s: this.slider.valueAsNumber });
    });
    this.slider.addEventListener("pointerdown", () => {
      this.drag = { wasPaused: session.latest?.paused ?? true };
      session.send({ type: "pause", paused: true });
    });
    this.slider.addEventListener("pointermove", (event) => this.showTip(event.clientX));
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => this.endDrag());
  }

  private load({ duration_s, marks }: ReplayInfo): void {
    this.slider.max = `${duration_s}`;
    const buttons = marks.map(({ time_s, kind, pilot_id }) => {
      const mark = createElement("button", "mark");
      mark.dataset.kind = kind;
      mark.title = mark.ariaLabel = `${MARK_NAMES[kind] ?? kind} at ${formatTime(time_s)}`;
      mark.style.left = `${(100 * time_s) / (duration_s || 1)}%`;
      preventFocus(mark);
      mark.addEventListener("click", () => {
        this.session.send({ type: "seek", position_s: time_s - LEAD_S });
        this.session.follow(this.session.pilots.get(pilot_id));
      });
      return mark;
    });
    this.marks.replaceChildren(...buttons);
  }

  private setPosition(positionS: number): void {
    this.slider.valueAsNumber = positionS;
    this.slider.ariaValueText = formatTime(positionS);
    this.root.style.setProperty("--played", `${((100 * positionS) / (Number(this.slider.max) || 1)).toFixed(1)}%`);
  }

  private showTip(clientX: number): void {
    const { left, width } = this.marks.getBoundingClientRect();
    const fraction = Math.min(Math.max((clientX - left) / width, 0), 1);
    this.tip.textContent = formatTime(fraction * Number(this.slider.max));
    this.tip.style.left = `${100 * fraction}%`;
  }

  private endDrag(): void {
    if (!this.drag) return;
    const isAtEnd = this.slider.valueAsNumber > Number(this.slider.max) - 1e-3;
    if (!this.drag.wasPaused && !isAtEnd) this.session.send({ type: "pause", paused: false });
    this.drag = undefined;
    this.slider.blur();
  }
}
