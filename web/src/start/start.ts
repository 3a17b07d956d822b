import type { View } from "../fly/view";
import type { Input } from "../input/input";
import { MAX_NAME_LENGTH } from "../net/identity";
import type { Session } from "../net/session";
import { createElement, element, setText, setToolButton, setVisible, showToast } from "../page/dom";
import { offerInvitation } from "../pilots/invitation";
import { AircraftChooser } from "./chooser";
import { MENU_ICON, StartDialog } from "./dialog";
import { START_MARKUP, showCatalogue, showFlightOptions, showGuesses, showStatus, showWind } from "./form";
import { offerSaving } from "./save";
import { browsedFiles, droppedFiles } from "./upload";

/** A server's start page, which also chooses the aircraft. */
export class StartPage extends StartDialog {
  private readonly chooser: AircraftChooser;
  private readonly guest: GuestFields;
  private fliesWhenReady = false;

  constructor(session: Session, view: View, input: Input) {
    super(session, view, input, "Choose aircraft and wind", START_MARKUP);
    this.chooser = new AircraftChooser(session);
    for (const show of [showCatalogue, showGuesses, showFlightOptions, showStatus]) show(this.chooser);
    showWind(session);
    offerSaving(session, this.chooser);
    this.guest = new GuestFields(session);
    acceptFiles(this.chooser, () => this.open());

    this.tool.hidden = true;
    session.on("welcome", ({ is_shared }) => is_shared && setToolButton(this.tool, "Choose aircraft", MENU_ICON));
    session.on("menu", ({ opens, number }) => opens && number === null && this.openBeforeFlight());
    element("#work button").addEventListener("click", () => {
      this.fliesWhenReady = false;
      this.chooser.cancel();
      element("#fly").focus();
    });
    this.chooser.on("changed", () => {
      this.tool.hidden = !this.chooser.menu;
      if (this.chooser.refusal) this.fliesWhenReady = false;
      if (this.fliesWhenReady && !this.chooser.progress) this.dismiss();
      this.updateButtons();
    });
  }

  protected override get carriesOn(): boolean {
    return super.carriesOn && !this.chooser.progress;
  }

  protected override get flyLabel(): string {
    return this.fliesWhenReady ? "Flying when ready" : super.flyLabel;
  }

  protected override open(): void {
    if (!this.chooser.menu || !this.session.isConnected) return;
    this.fliesWhenReady = false;
    super.open();
  }

  protected override dismissWhenReady(): void {
    this.fliesWhenReady = this.chooser.progress !== undefined;
    if (this.fliesWhenReady) this.updateButtons();
    else this.dismiss();
  }

  protected override dismiss(): void {
    this.fliesWhenReady = false;
    this.chooser.cancel();
    this.guest.sendName();
    super.dismiss();
  }

  protected override hide(): void {
    this.fliesWhenReady = false;
    super.hide();
  }

  protected override updateButtons(): void {
    super.updateButtons();
    setVisible("#flies-on", this.carriesOn && this.session.isShared && this.session.latest?.paused === false);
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
