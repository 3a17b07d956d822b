import type { Device } from "../input/device";

const MIN_MOVE = 0.5;
const UNBINDABLE = /^(Control|Alt|Meta|OS|CapsLock$|Unidentified$|$)/;

export interface CapturedMove {
  control: string;
  /** Whether it went toward -1. */
  inverted: boolean;
}

/** What a slot of the dialog waits for. `bind` with no argument clears the slot. */
type CaptureRequest = { prompt: string; slot: HTMLElement } & (
  | { device?: undefined; bind(code?: string): void }
  | { device: Device; accepts(control: string): boolean; bind(move?: CapturedMove): void }
);

/** Waits for the key, button or axis that the pilot presses or moves next. */
export class BindingCapture {
  private request: CaptureRequest | undefined;
  private before = new Map<string, number>();

  constructor(private readonly setStatus: (text: string) => void) {
    addEventListener("keydown", (event) => this.takeKey(event), { capture: true });
  }

  start(request: CaptureRequest): void {
    this.stop();
    this.request = request;
    this.before = new Map(request.device?.readings);
    request.slot.classList.add("waiting");
    this.setStatus(`${request.prompt}. Esc cancels, Delete clears.`);
  }

  stop(): void {
    if (this.request) this.setStatus("");
    this.request?.slot.classList.remove("waiting");
    this.request = undefined;
  }

  /** Levers and switches rest anywhere, so it is a change that counts. */
  watchDevice(): void {
    const { request } = this;
    if (!request?.device) return;
    for (const [control, value] of request.device.readings) {
      const moved = value - (this.before.get(control) ?? value);
      const isReleased = control.startsWith("b") && moved < 0;
      if (isReleased) this.before.set(control, value);
      if (isReleased || Math.abs(moved) < MIN_MOVE || !request.accepts(control)) continue;
      this.stop();
      request.bind({ control, inverted: moved < 0 });
      return;
    }
  }

  private takeKey(event: KeyboardEvent): void {
    const { request } = this;
    const { code } = event;
    if (code === "Tab") this.stop();
    if (!request || code === "Tab") return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return;
    if (code === "Escape" || code === "Delete") {
      this.stop();
      if (code === "Delete") request.bind();
    } else if (request.device) {
      return;
    } else if (UNBINDABLE.test(code) || event.ctrlKey || event.altKey || event.metaKey) {
      this.setStatus("Ctrl, Alt, Command and Caps Lock stay with the browser. Press another key.");
    } else {
      // Some browsers would press the slot again when Space comes up.
      addEventListener("keyup", (release) => release.preventDefault(), { once: true, capture: true });
      this.stop();
      request.bind(code);
    }
  }
}
