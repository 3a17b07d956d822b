import "./settings.css";
import type { Stage } from "../../net/stage";
import { make } from "../../page/dom";
import { addTool } from "../../page/tools";
import { setPaused } from "../../start/pause";
import type { Device } from "../device";
import type { Input } from "../input";
import { holdsNewerChoices } from "../storage";
import { Capture } from "./capture";
import { deviceSheet } from "./device";
import { keySheet } from "./keys";
import type { Sheet } from "./sheet";

const GAMEPAD_ICON =
  "M7 7h10a4 4 0 0 1 4 3.5l.9 5.5a2.4 2.4 0 0 1-4.2 1.9L15.5 15h-7l-2.2 2.9A2.4 2.4 0 0 1 2.1 16L3 10.5A4 4 0 0 1 7 7zM6 11h3M7.5 9.5v3M15.5 12h.01M17.5 10h.01";

/** The dialog in which the pilot rebinds and tunes each device. The flight waits while it is open. */
export class Settings {
  private readonly dialog = make("dialog");
  private readonly tabs = make("nav");
  private readonly body = make("section");
  private readonly status = make("p");
  private readonly capture = new Capture((text) => this.say(text));
  private device: Device | undefined;
  private sheet: Sheet | undefined;
  private hasPaused = false;

  constructor(
    private readonly stage: Stage,
    private readonly input: Input,
  ) {
    const { dialog } = this;
    Object.assign(dialog, { id: "settings", ariaLabel: "Controls" });
    this.status.role = "status";
    const reset = button("Reset to defaults", () => this.reset());
    const done = Object.assign(
      button("Done", () => dialog.close()),
      { className: "done", autofocus: true },
    );
    const header = make("header", "", make("h2", "", "Controls"), this.tabs);
    dialog.append(header, this.body, make("footer", "", this.status, reset, done));
    document.body.append(dialog);

    addTool("Controls", GAMEPAD_ICON, 50, () => this.open());
    input.on("settings", () => this.open());
    dialog.addEventListener("close", () => this.closed());
    dialog.addEventListener("pointerdown", () => this.capture.stop());
    input.gamepads.on("plugged", (device) => dialog.open && this.show(device));
    input.gamepads.on(
      "unplugged",
      (device) => dialog.open && this.show(device === this.device ? undefined : this.device),
    );
    input.gamepads.on("read", () => {
      if (!dialog.open) return;
      this.capture.watchDevice();
      this.sheet?.refresh();
    });
  }

  private open(): void {
    if (this.dialog.open) return;
    const { stage, input } = this;
    this.hasPaused = stage.newest?.paused === false;
    if (this.hasPaused) setPaused(stage, true);
    this.show(input.usesDevices ? input.gamepads.devices[0] : undefined);
    this.dialog.showModal();
  }

  private closed(): void {
    this.capture.stop();
    if (this.hasPaused) setPaused(this.stage, false);
    this.hasPaused = false;
  }

  /** One device, or with none the keyboard. */
  private show(device: Device | undefined): void {
    const { input, capture } = this;
    const hadFocus = this.tabs.contains(document.activeElement);
    capture.stop();
    this.device = device;
    this.tabs.replaceChildren();
    for (const each of [undefined, ...input.gamepads.devices]) {
      const tab = this.tabs.appendChild(button(each?.name ?? "Keyboard", () => this.show(each)));
      tab.className = "tab";
      tab.ariaPressed = `${each === device}`;
      if (hadFocus && each === device) tab.focus();
    }
    if (!input.gamepads.devices.length) this.tabs.append("Gamepad or joystick? Press one of its buttons.");
    const desk = { input, capture, report: this.report.bind(this) };
    this.sheet = device ? deviceSheet(desk, device) : keySheet(desk);
    this.sheet.refresh();
    this.body.replaceChildren(this.sheet.element);
    this.say("");
  }

  private reset(): void {
    this.input.bindings.reset(this.device);
    this.show(this.device);
    this.say(`${this.device?.name ?? "The keyboard"} is back to its defaults.`);
  }

  private report(control: string | undefined, label: string, losers: string[]): void {
    this.sheet?.refresh();
    const taken = losers.length ? ` It was taken from ${losers.map((loser) => `“${loser}”`).join(" and ")}.` : "";
    this.say(control ? `${control} is now “${label}”.${taken}` : `Cleared from “${label}”.`);
    this.status.classList.toggle("warning", losers.length > 0);
    for (const row of this.body.querySelectorAll("[role=group]")) {
      row.classList.toggle("robbed", losers.includes(row.ariaLabel ?? ""));
    }
  }

  private say(text: string): void {
    const unsaved = text && !this.input.bindings.isSaved ? " This browser will not save it past a reload." : "";
    const newer = holdsNewerChoices() ? " Your saved controls are from a newer Hingeline. Upgrade to use them." : "";
    this.status.textContent = (text || "Click a box, then press or move what you want there.") + unsaved + newer;
    this.status.className = text ? "news" : "";
  }
}

function button(label: string, pressed: () => void): HTMLButtonElement {
  const made = make("button", "", label);
  made.addEventListener("click", pressed);
  return made;
}
