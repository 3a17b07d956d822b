import { type CameraMode, OrbitMode } from "../fly/camera";
import type { View } from "../fly/view";
import type { Input } from "../input/input";
import { MAX_NAME_LENGTH } from "../net/identity";
import type { Session } from "../net/session";
import { addToolButton, createElement, element, setText, setToolButton, setVisible, showToast } from "../page/dom";
import { offerInvitation } from "../pilots/invitation";
import type { PilotState } from "../protocol.generated";
import { AircraftChooser } from "./chooser";
import { START_MARKUP, showCatalogue, showFlightOptions, showGuesses, showStatus, showWind } from "./form";
import { browsedFiles, droppedFiles } from "./upload";

const MENU_ICON = "M4 6h16M4 12h16M4 18h16";

/** The start page. It is not modal, so that the aircraft beside it can be looked over with the mouse. */
export class StartPage {
  private readonly chooser: AircraftChooser;
  private readonly preview: CameraPreview;
  private readonly guest: GuestFields;
  private readonly dialog = createElement("dialog");
  private fliesWhenReady = false;
  /** The flight that the page was opened over. */
  private interruptedFlight: number | undefined;

  constructor(
    private readonly session: Session,
    view: View,
    input: Input,
  ) {
    Object.assign(this.dialog, { id: "start", ariaLabel: "Start", innerHTML: START_MARKUP });
    document.body.append(this.dialog);
    this.chooser = new AircraftChooser(session);
    this.preview = new CameraPreview(view);
    for (const show of [showCatalogue, showGuesses, showFlightOptions, showStatus]) show(this.chooser);
    showWind(session);
    this.guest = new GuestFields(session);
    acceptFiles(this.chooser, () => this.open());

    const tool = addToolButton("Choose aircraft and wind", MENU_ICON, 90, () => this.open());
    tool.hidden = true;
    session.on("welcome", ({ is_shared }) => is_shared && setToolButton(tool, "Choose aircraft", MENU_ICON));
    input.on("menu", () => (this.dialog.open ? this.dismiss() : this.open()));
    addEventListener("keydown", (event) => this.press(event), { capture: true });
    element("#fly").addEventListener("click", () => this.fly());
    element("#start-over").addEventListener("click", () => {
      session.send({ type: "restart" });
      this.fly();
    });
    element("#open-settings").addEventListener("click", () => input.emit("settings", undefined));
    element("#work button").addEventListener("click", () => {
      this.fliesWhenReady = false;
      this.chooser.cancel();
      element("#fly").focus();
    });

    session.on("lost", () => this.hide());
    session.on("follow", () => this.dialog.open && this.preview.show());
    session.on("snapshot", () => this.dialog.open && this.updateButtons());
    session.on("menu", ({ opens, number }) => {
      if (!opens || number !== null) return;
      this.open();
      this.interruptedFlight = undefined;
      this.updateButtons();
    });
    this.chooser.on("changed", () => {
      tool.hidden = !this.chooser.menu;
      if (this.chooser.refusal) this.fliesWhenReady = false;
      if (this.fliesWhenReady && !this.chooser.progress) this.dismiss();
      this.updateButtons();
    });
  }

  private get state(): PilotState | undefined {
    return this.session.latest?.pilots.find(({ pilot_id }) => pilot_id === this.session.own?.pilot_id);
  }

  private open(): void {
    if (!this.chooser.menu || !this.session.isConnected) return;
    if (!this.dialog.open) {
      this.interruptedFlight = this.state?.flight_number;
      this.session.setPaused(true);
      this.session.follow(this.session.own);
      this.dialog.show();
      this.preview.show();
    }
    this.setFliesWhenReady(false);
    element("#fly").focus();
  }

  private fly(): void {
    if (this.state?.moment.instruments.crashed) this.session.send({ type: "restart" });
    if (this.chooser.progress) this.setFliesWhenReady(true);
    else this.dismiss();
  }

  private dismiss(): void {
    this.hide();
    this.chooser.cancel();
    this.guest.sendName();
    // In multiplayer, only this pilot was paused.
    if (this.session.isShared) this.session.send({ type: "pause", paused: false });
    else this.session.setPaused(false);
  }

  private hide(): void {
    this.fliesWhenReady = false;
    if (!this.dialog.open) return;
    this.dialog.close();
    this.preview.hide();
    (document.activeElement as HTMLElement | null)?.blur(); // or Space would press it
  }

  private setFliesWhenReady(fliesWhenReady: boolean): void {
    this.fliesWhenReady = fliesWhenReady;
    this.updateButtons();
  }

  private updateButtons(): void {
    const { state } = this;
    const isSameFlight = state !== undefined && state.flight_number === this.interruptedFlight;
    const carriesOn = isSameFlight && !state.moment.instruments.crashed && !this.chooser.progress;
    setText("#fly span", this.fliesWhenReady ? "Flying when ready" : carriesOn ? "Carry on" : "Fly");
    setVisible("#start-over", carriesOn);
    setVisible("#flies-on", carriesOn && this.session.isShared && this.session.latest?.paused === false);
  }

  /** Enter and Space fly, wherever they have no other use. */
  private press(event: KeyboardEvent): void {
    if (!this.dialog.open || document.querySelector("dialog[open]:not(#start)")) return;
    const isBusy = event.target instanceof Element && event.target.matches("button:not(#fly), select, .guess input");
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

/** The start page's fields for multiplayer: the pilot's name and the invitation link. */
class GuestFields {
  private readonly field = element<HTMLInputElement>("#pilot-name");

  constructor(private readonly session: Session) {
    Object.assign(this.field, { maxLength: MAX_NAME_LENGTH, value: session.identity.name });
    this.field.addEventListener("change", () => this.sendName());
    offerInvitation(element("#invite"));
    session.on("welcome", () => {
      setVisible("#guest", session.isGuest);
      setVisible("#command", !session.isShared);
    });
    session.on("roster", () => {
      const others = session.pilots.size - Number(session.own !== undefined);
      const who = others === 1 ? "1 other pilot is" : `${others} other pilots are`;
      setText("#company", others ? `${who} flying.` : "Nobody else is flying yet.");
      this.field.placeholder = session.own?.name ?? "";
    });
  }

  sendName(): void {
    const { identity, isGuest } = this.session;
    const before = identity.name;
    if (isGuest) identity.rename(this.field.value);
    if (identity.name !== before) this.session.send({ type: "rename", name: identity.name });
  }
}

/** Uploads files that are dropped anywhere on the page, or picked in a dialog, and calls `onFiles` each time. */
function acceptFiles(chooser: AircraftChooser, onFiles: () => void): void {
  const cover = createElement("div", "", createElement("p", "card", "Drop it to fly it"));
  Object.assign(cover, { id: "drop-veil", hidden: true });
  document.body.append(cover);

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault(); // or the browser would leave the flight to show the file
    cover.hidden = !chooser.menu;
  });
  cover.addEventListener("dragleave", () => cover.toggleAttribute("hidden", true));
  addEventListener("pointermove", () => cover.toggleAttribute("hidden", true)); // none comes during a drag
  addEventListener("drop", (event) => {
    cover.hidden = true;
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (!chooser.menu) return showToast("To fly a model of your own, run 'hingeline fly'");
    void chooser.send(droppedFiles(event.dataTransfer, chooser.menu.limits));
    onFiles();
  });

  for (const kind of ["files", "folder"]) {
    const picker = element<HTMLInputElement>(`#${kind}`);
    element(`#browse-${kind}`).addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      void chooser.send(browsedFiles(picker.files));
      picker.value = ""; // so that the same file can be chosen again once it is mended
      onFiles();
    });
  }
}
