import type { ServerMessages } from "../net/protocol";
import type { Stage } from "../net/stage";
import { make } from "../page/dom";

const LEAD_S = 3;
const MARK_NAMES: Record<string, string> = { "take-off": "Take-off", landing: "Landing", crash: "Crash" };

/** As 4:05, or 1:04:05. */
export function clockText(seconds: number): string {
  const whole = Math.floor(seconds + 1e-6);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (value: number) => `${value}`.padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

/** The recording's length, with its take-offs, landings and crashes. Playing waits while it is dragged. */
export class Scrubber {
  private readonly slider = Object.assign(make("input"), { type: "range", step: "any", ariaLabel: "Time" });
  private readonly marks = make("div", "marks");
  private readonly tip = make("span", "tip");
  readonly root = make("div", "scrubber", this.marks, this.slider, this.tip);
  private drag: { wasPaused: boolean } | undefined;

  constructor(private readonly stage: Stage) {
    stage.on("reel", (reel) => this.load(reel));
    stage.on("playback", ({ position_s }) => this.drag || this.place(position_s));
    this.slider.addEventListener("input", () => {
      this.place(this.slider.valueAsNumber);
      stage.send({ type: "seek", position_s: this.slider.valueAsNumber });
    });
    this.slider.addEventListener("pointerdown", () => {
      this.drag = { wasPaused: stage.newest?.paused ?? true };
      stage.send({ type: "pause", paused: true });
    });
    this.slider.addEventListener("pointermove", (event) => this.point(event.clientX));
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => this.drop());
  }

  private load({ duration_s, marks }: ServerMessages["reel"]): void {
    this.slider.max = `${duration_s}`;
    const buttons = marks.map(({ time_s, kind, pilot_id }) => {
      const mark = make("button", "mark");
      mark.dataset.kind = kind;
      mark.title = mark.ariaLabel = `${MARK_NAMES[kind] ?? kind} at ${clockText(time_s)}`;
      mark.style.left = `${(100 * time_s) / (duration_s || 1)}%`;
      mark.addEventListener("mousedown", (event) => event.preventDefault());
      mark.addEventListener("click", () => {
        this.stage.send({ type: "seek", position_s: time_s - LEAD_S });
        this.stage.follow(this.stage.pilots.get(pilot_id));
      });
      return mark;
    });
    this.marks.replaceChildren(...buttons);
  }

  private place(positionS: number): void {
    this.slider.valueAsNumber = positionS;
    this.slider.ariaValueText = clockText(positionS);
    this.root.style.setProperty("--played", `${((100 * positionS) / (Number(this.slider.max) || 1)).toFixed(1)}%`);
  }

  private point(clientX: number): void {
    const { left, width } = this.marks.getBoundingClientRect();
    const share = Math.min(Math.max((clientX - left) / width, 0), 1);
    this.tip.textContent = clockText(share * Number(this.slider.max));
    this.tip.style.left = `${100 * share}%`;
  }

  private drop(): void {
    if (!this.drag) return;
    const isAtEnd = this.slider.valueAsNumber > Number(this.slider.max) - 1e-3;
    if (!this.drag.wasPaused && !isAtEnd) this.stage.send({ type: "pause", paused: false });
    this.drag = undefined;
    this.slider.blur();
  }
}
