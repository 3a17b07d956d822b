import { readingOf } from "../hud/reading";
import type { Input } from "../input/input";
import type { Session } from "../net/session";
import { addToolButton, setToolButton, showToast } from "../page/dom";
import { StoredToggle } from "../page/storage";
import { Soundscape } from "./soundscape";

const SPEAKER = "M3 9.5v5h4l5 4v-13l-5 4z";
const ICONS = { on: `${SPEAKER}M15.5 9a4 4 0 0 1 0 6M18.5 6a8 8 0 0 1 0 12`, off: `${SPEAKER}M16 9.5l5 5M21 9.5l-5 5` };
const FADE_MS = 300;

/** Plays the followed aircraft's sound while the flight runs, the tab is visible and the sound is on. */
export class Sound {
  context: AudioContext | undefined;
  soundscape: Soundscape | undefined;
  private readonly muted = new StoredToggle("muted");
  private readonly tool = addToolButton("Mute", ICONS.on, 50, () => this.toggle());
  private isConnected = false;
  private isPlaying = false;
  private fading: number | undefined;

  constructor(
    private readonly session: Session,
    input: Input,
  ) {
    input.on("mute", () => this.toggle());
    session.on("snapshot", () => {
      this.isConnected = true;
      this.update();
    });
    session.on("lost", () => {
      this.isConnected = false;
      this.update();
    });
    for (const name of ["visibilitychange", "keydown", "click"]) document.addEventListener(name, () => this.update());
    this.setToolButton();
  }

  private toggle(): void {
    this.muted.toggle();
    this.setToolButton();
    this.update();
    showToast(this.muted.isOn ? "Sound off" : "Sound on");
  }

  private setToolButton(): void {
    setToolButton(this.tool, "Mute", this.muted.isOn ? ICONS.off : ICONS.on);
    this.tool.ariaPressed = `${this.muted.isOn}`;
  }

  private update(): void {
    const reading = readingOf(this.session);
    const isLive = this.isConnected && !this.session.latest?.paused && !document.hidden;
    // A browser refuses sound, and logs a warning, until the page has had a key press or a click.
    const isAllowed = navigator.userActivation?.hasBeenActive && "AudioContext" in window;
    const plays = !!reading && isLive && isAllowed && !this.muted.isOn;
    if (plays !== this.isPlaying) plays ? this.start() : this.stop();
    this.isPlaying = plays;
    if (plays && this.context?.state === "running") this.soundscape?.play(reading);
  }

  private start(): void {
    clearTimeout(this.fading);
    this.context ??= new AudioContext({ latencyHint: "balanced" });
    this.soundscape ??= new Soundscape(this.context);
    this.context.resume().catch(() => undefined); // no device to play on
  }

  private stop(): void {
    this.soundscape?.fadeOut();
    this.fading = setTimeout(() => this.context?.suspend().catch(() => undefined), FADE_MS);
  }
}
