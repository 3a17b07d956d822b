import { hasNewerSavedBindings } from "../input/bindings";
import type { Device } from "../input/device";
import type { Input } from "../input/input";
import type { Session } from "../net/session";
import { addToolButton, createElement } from "../page/dom";
import { BindingCapture } from "./capture";
import { deviceForm, type FormRows, keyboardForm } from "./forms";

const GAMEPAD_ICON =
  "M7 7h10a4 4 0 0 1 4 3.5l.9 5.5a2.4 2.4 0 0 1-4.2 1.9L15.5 15h-7l-2.2 2.9A2.4 2.4 0 0 1 2.1 16L3 10.5A4 4 0 0 1 7 7zM6 11h3M7.5 9.5v3M15.5 12h.01M17.5 10h.01";

/** The dialog in which the pilot rebinds and tunes each device. The flight waits while it is open. */
export class SettingsDialog {
  private readonly dialog = createElement("dialog");
  private readonly tabs = createElement("nav");
  private readonly body = createElement("section");
  private readonly status = createElement("p");
  private readonly capture = new BindingCapture((text) => this.setStatus(text));
  private device: Device | undefined;
  private rows: FormRows | undefined;
  private hasPaused = false;

  constructor(
    private readonly session: Session,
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
    const header = createElement("header", "", createElement("h2", "", "Controls"), this.tabs);
    dialog.append(header, this.body, createElement("footer", "", this.status, reset, done));
    document.body.append(dialog);

    addToolButton("Controls", GAMEPAD_ICON, 50, () => this.open());
    input.on("settings", () => this.open());
    dialog.addEventListener("close", () => this.onClose());
    dialog.addEventListener("pointerdown", () => this.capture.stop());
    input.gamepads.on("plugged", (device) => dialog.open && this.show(device));
    input.gamepads.on(
      "unplugged",
      (device) => dialog.open && this.show(device === this.device ? undefined : this.device),
    );
    input.gamepads.on("read", () => {
      if (!dialog.open) return;
      this.capture.watchDevice();
      this.rows?.refresh();
    });
  }

  private open(): void {
    if (this.dialog.open) return;
    const { session, input } = this;
    this.hasPaused = session.latest?.paused === false;
    if (this.hasPaused) session.setPaused(true);
    this.show(input.lastUsed === "gamepad" ? input.gamepads.devices[0] : undefined);
    this.dialog.showModal();
  }

  private onClose(): void {
    this.capture.stop();
    if (this.hasPaused) this.session.setPaused(false);
    this.hasPaused = false;
  }

  /** Shows a device's bindings, or the keyboard's if none is given. */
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
    const form = { input, capture, report: this.report.bind(this) };
    this.rows = device ? deviceForm(form, device) : keyboardForm(form);
    this.rows.refresh();
    this.body.replaceChildren(this.rows.element);
    this.setStatus("");
  }

  private reset(): void {
    this.input.bindings.reset(this.device);
    this.show(this.device);
    this.setStatus(`${this.device?.name ?? "The keyboard"} is back to its defaults.`);
  }

  private report(control: string | undefined, label: string, displaced: string[]): void {
    this.rows?.refresh();
    const taken = displaced.length ? ` It was taken from ${displaced.map((other) => `“${other}”`).join(" and ")}.` : "";
    this.setStatus(control ? `${control} is now “${label}”.${taken}` : `Cleared from “${label}”.`);
    this.status.classList.toggle("warning", displaced.length > 0);
    for (const row of this.body.querySelectorAll("[role=group]")) {
      row.classList.toggle("displaced", displaced.includes(row.ariaLabel ?? ""));
    }
  }

  private setStatus(text: string): void {
    const unsaved = text && !this.input.bindings.isSaved ? " This browser will not save it past a reload." : "";
    const newer = hasNewerSavedBindings()
      ? " Your saved controls are from a newer Hingeline. Upgrade to use them."
      : "";
    this.status.textContent = (text || "Click a box, then press or move what you want there.") + unsaved + newer;
    this.status.className = text ? "news" : "";
  }
}

function button(label: string, pressed: () => void): HTMLButtonElement {
  const created = createElement("button", "", label);
  created.addEventListener("click", pressed);
  return created;
}
