import { type CameraMode, OrbitMode } from "../fly/camera";
import type { View } from "../fly/view";
import type { Input } from "../input/input";
import type { Session } from "../net/session";
import { addToolButton, createElement, element, setText, setVisible } from "../page/dom";
import type { PilotState } from "../protocol.generated";

export const MENU_ICON = "M4 6h16M4 12h16M4 18h16";

export const FLY_BUTTONS = `
  <button type="button" id="fly" autofocus><span>Fly</span> <kbd>Enter</kbd></button>
  <button type="button" id="start-over" hidden>Start again</button>
  <button type="button" id="open-settings">Controls</button>`;

/** The menu that pauses the flight. It is not modal, so that the aircraft beside it can be looked over. */
export abstract class StartDialog {
  protected readonly dialog = createElement("dialog");
  protected readonly tool: HTMLButtonElement;
  private readonly preview: CameraPreview;
  /** The flight that it was opened over. */
  private interruptedFlight: number | undefined;

  /** `markup` is constant, and holds `FLY_BUTTONS`. */
  constructor(
    protected readonly session: Session,
    view: View,
    input: Input,
    label: string,
    markup: string,
  ) {
    Object.assign(this.dialog, { id: "start", ariaLabel: "Start", innerHTML: markup });
    document.body.append(this.dialog);
    this.preview = new CameraPreview(view);
    this.tool = addToolButton(label, MENU_ICON, 90, () => this.open());

    input.on("menu", () => (this.dialog.open ? this.dismiss() : this.open()));
    addEventListener("keydown", (event) => this.press(event), { capture: true });
    element("#fly").addEventListener("click", () => this.fly());
    element("#start-over").addEventListener("click", () => {
      session.send({ type: "restart" });
      this.fly();
    });
    element("#open-settings").addEventListener("click", () => input.emit("settings", undefined));
    session.on("lost", () => this.hide());
    session.on("follow", () => this.dialog.open && this.preview.show());
    session.on("snapshot", () => this.dialog.open && this.updateButtons());
  }

  /** Whether the flight that was interrupted can go on. */
  protected get carriesOn(): boolean {
    const { state } = this;
    return state !== undefined && state.flight_number === this.interruptedFlight && !state.sample.instruments.crashed;
  }

  protected get flyLabel(): string {
    return this.carriesOn ? "Carry on" : "Fly";
  }

  private get state(): PilotState | undefined {
    return this.session.latest?.pilots.find(({ pilot_id }) => pilot_id === this.session.own?.pilot_id);
  }

  protected open(): void {
    if (!this.dialog.open) {
      this.interruptedFlight = this.state?.flight_number;
      this.session.setPaused(true);
      this.session.follow(this.session.own);
      this.dialog.show();
      this.preview.show();
    }
    this.updateButtons();
    element("#fly").focus();
  }

  protected openBeforeFlight(): void {
    this.open();
    this.interruptedFlight = undefined;
    this.updateButtons();
  }

  protected dismissWhenReady(): void {
    this.dismiss();
  }

  protected dismiss(): void {
    this.hide();
    // In multiplayer, only this pilot was paused.
    if (this.session.isShared) this.session.send({ type: "pause", paused: false });
    else this.session.setPaused(false);
  }

  protected hide(): void {
    if (!this.dialog.open) return;
    this.dialog.close();
    this.preview.hide();
    (document.activeElement as HTMLElement | null)?.blur(); // or Space would press it
  }

  protected updateButtons(): void {
    setText("#fly span", this.flyLabel);
    setVisible("#start-over", this.carriesOn);
  }

  private fly(): void {
    if (this.state?.sample.instruments.crashed) this.session.send({ type: "restart" });
    this.dismissWhenReady();
  }

  /** Enter and Space fly, wherever they have no other use. */
  private press(event: KeyboardEvent): void {
    if (!this.dialog.open || document.querySelector("dialog[open]:not(#start)")) return;
    const isBusy =
      event.target instanceof Element && event.target.matches("button:not(#fly), select, summary, .guess input");
    const isTyping = event.target instanceof Element && event.target.matches("[type=text]");
    if (event.isComposing) return;
    const flies = (event.key === "Enter" || (event.key === " " && !isTyping)) && !isBusy;
    if (!flies && event.key !== "Escape") return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.repeat) return;
    if (flies) this.fly();
    else this.dismiss();
  }
}

/** Shows the aircraft from ahead and to its left, and restores the camera's mode afterwards. */
class CameraPreview {
  private formerMode: CameraMode | undefined;

  constructor(private readonly view: View) {}

  show(): void {
    this.formerMode ??= this.view.camera.mode;
    this.view.camera.mode = new OrbitMode();
    this.view.invalidate();
  }

  hide(): void {
    this.view.camera.mode = this.formerMode ?? this.view.camera.mode;
    this.formerMode = undefined;
    this.view.invalidate();
  }
}
