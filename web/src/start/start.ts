import "./start.css";
import "./fields.css";
import "./sections.css";
import type { View } from "../fly/view";
import type { Input } from "../input/input";
import type { PilotState } from "../net/protocol";
import type { Stage } from "../net/stage";
import { element, make, reveal, write } from "../page/dom";
import { addTool, showTool } from "../page/tools";
import { Chooser } from "./chooser";
import { takeFiles } from "./dropping";
import { showFlight } from "./flight";
import { showGuesses } from "./guesses";
import { GuestFields } from "./guest";
import { showListings } from "./listings";
import { MARKUP } from "./markup";
import { setPaused } from "./pause";
import { Preview } from "./preview";
import { showStatus } from "./status";
import { showWind } from "./wind";

const MENU_ICON = "M4 6h16M4 12h16M4 18h16";

/** The start page. It is not modal, so that the aircraft beside it can be looked over with the mouse. */
export class StartPage {
  private readonly chooser: Chooser;
  private readonly preview: Preview;
  private readonly guest: GuestFields;
  private readonly dialog = make("dialog");
  private fliesWhenReady = false;
  /** The flight that the page was opened over. */
  private interrupted: number | undefined;

  constructor(
    private readonly stage: Stage,
    view: View,
    input: Input,
  ) {
    Object.assign(this.dialog, { id: "start", ariaLabel: "Start", innerHTML: MARKUP });
    document.body.append(this.dialog);
    this.chooser = new Chooser(stage);
    this.preview = new Preview(view);
    for (const show of [showListings, showGuesses, showFlight, showStatus]) show(this.chooser);
    showWind(stage);
    this.guest = new GuestFields(stage);
    takeFiles(this.chooser, () => this.open());

    const tool = addTool("Choose aircraft and wind", MENU_ICON, 90, () => this.open());
    tool.hidden = true;
    stage.on("welcome", ({ is_shared }) => is_shared && showTool(tool, "Choose aircraft", MENU_ICON));
    input.on("menu", () => (this.dialog.open ? this.dismiss() : this.open()));
    addEventListener("keydown", (event) => this.press(event), { capture: true });
    element("#fly").addEventListener("click", () => this.fly());
    element("#start-over").addEventListener("click", () => {
      stage.send({ type: "restart" });
      this.fly();
    });
    element("#open-settings").addEventListener("click", () => input.emit("settings", undefined));
    element("#work button").addEventListener("click", () => {
      this.fliesWhenReady = false;
      this.chooser.cancel();
      element("#fly").focus();
    });

    stage.on("lost", () => this.hide());
    stage.on("follow", () => this.dialog.open && this.preview.show());
    stage.on("snapshot", () => this.dialog.open && this.label());
    stage.on("menu", ({ opens, number }) => {
      if (!opens || number !== null) return;
      this.open();
      this.interrupted = undefined;
      this.label();
    });
    this.chooser.on("changed", () => {
      tool.hidden = !this.chooser.menu;
      if (this.chooser.refusal) this.fliesWhenReady = false;
      if (this.fliesWhenReady && !this.chooser.work) this.dismiss();
      this.label();
    });
  }

  private get state(): PilotState | undefined {
    return this.stage.newest?.pilots.find(({ pilot_id }) => pilot_id === this.stage.own?.pilot_id);
  }

  private open(): void {
    if (!this.chooser.menu || !this.stage.isConnected) return;
    if (!this.dialog.open) {
      this.interrupted = this.state?.flight_number;
      setPaused(this.stage, true);
      this.stage.follow(this.stage.own);
      this.dialog.show();
      this.preview.show();
    }
    this.wait(false);
    element("#fly").focus();
  }

  private fly(): void {
    if (this.state?.moment.instruments.crashed) this.stage.send({ type: "restart" });
    if (this.chooser.work) this.wait(true);
    else this.dismiss();
  }

  private dismiss(): void {
    this.hide();
    this.chooser.cancel();
    this.guest.sendName();
    // In a shared sky it is this pilot alone who waits.
    if (this.stage.isShared) this.stage.send({ type: "pause", paused: false });
    else setPaused(this.stage, false);
  }

  private hide(): void {
    this.fliesWhenReady = false;
    if (!this.dialog.open) return;
    this.dialog.close();
    this.preview.hide();
    (document.activeElement as HTMLElement | null)?.blur(); // or Space would press it
  }

  private wait(fliesWhenReady: boolean): void {
    this.fliesWhenReady = fliesWhenReady;
    this.label();
  }

  private label(): void {
    const { state } = this;
    const isSameFlight = state !== undefined && state.flight_number === this.interrupted;
    const carriesOn = isSameFlight && !state.moment.instruments.crashed && !this.chooser.work;
    write("#fly span", this.fliesWhenReady ? "Flying when ready" : carriesOn ? "Carry on" : "Fly");
    reveal("#start-over", carriesOn);
    reveal("#flies-on", carriesOn && this.stage.isShared && this.stage.newest?.paused === false);
  }

  /** Enter and Space fly, wherever they have no other use. */
  private press(event: KeyboardEvent): void {
    if (!this.dialog.open || document.querySelector("dialog[open]:not(#start)")) return;
    const isBusy = event.target instanceof Element && event.target.matches("button:not(#fly), select, [type=number]");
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
