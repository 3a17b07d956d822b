import type { Device } from "../device";

const CLEAR_MOVE = 0.5;
const UNBINDABLE = /^(Control|Alt|Meta|OS|CapsLock$|Unidentified$|$)/;

export interface Move {
  control: string;
  /** Whether it went toward -1. */
  inverted: boolean;
}

/** What a slot of the dialog waits for. With nothing given, `bind` empties the slot. */
export type Wish = { prompt: string; slot: HTMLElement } & (
  | { device?: undefined; bind(code?: string): void }
  | { device: Device; accepts(control: string): boolean; bind(move?: Move): void }
);

/** Waits for the key, button or axis that the pilot presses or moves next. */
export class Capture {
  private wish: Wish | undefined;
  private before = new Map<string, number>();

  constructor(private readonly say: (text: string) => void) {
    addEventListener("keydown", (event) => this.takeKey(event), { capture: true });
  }

  start(wish: Wish): void {
    this.stop();
    this.wish = wish;
    this.before = new Map(wish.device?.readings);
    wish.slot.classList.add("waiting");
    this.say(`${wish.prompt}. Esc cancels, Delete clears.`);
  }

  stop(): void {
    if (this.wish) this.say("");
    this.wish?.slot.classList.remove("waiting");
    this.wish = undefined;
  }

  /** Levers and switches rest anywhere, so it is a change that counts. */
  watchDevice(): void {
    const { wish } = this;
    if (!wish?.device) return;
    for (const [control, value] of wish.device.readings) {
      const moved = value - (this.before.get(control) ?? value);
      const isLetGo = control.startsWith("b") && moved < 0;
      if (isLetGo) this.before.set(control, value);
      if (isLetGo || Math.abs(moved) < CLEAR_MOVE || !wish.accepts(control)) continue;
      this.stop();
      wish.bind({ control, inverted: moved < 0 });
      return;
    }
  }

  private takeKey(event: KeyboardEvent): void {
    const { wish } = this;
    const { code } = event;
    if (code === "Tab") this.stop();
    if (!wish || code === "Tab") return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (code === "Escape" || code === "Delete") {
      this.stop();
      if (code === "Delete") wish.bind();
    } else if (wish.device) {
      return;
    } else if (UNBINDABLE.test(code) || event.ctrlKey || event.altKey || event.metaKey) {
      this.say("Ctrl, Alt, Command and Caps Lock stay with the browser. Press another key.");
    } else {
      // Some browsers would press the slot again when Space comes up.
      addEventListener("keyup", (release) => release.preventDefault(), { once: true, capture: true });
      this.stop();
      wish.bind(code);
    }
  }
}
