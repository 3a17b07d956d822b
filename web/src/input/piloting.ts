import type { WebGLRenderer } from "three";
import { showKeys, toggleKeys } from "../hud/help";
import { fitPanel, showInstruments } from "../hud/panel";
import { Cockpit } from "../input/cockpit";
import { type Action, Keyboard } from "../input/keyboard";
import { loadModel } from "../model/load";
import { Connection } from "../net/connection";
import { Playhead } from "../net/playhead";
import type { Snapshot, Welcome } from "../net/protocol";
import { Track } from "../net/track";
import { showMessage } from "../page/dom";
import type { Quality } from "../page/renderer";
import { Airframe } from "./airframe";
import { View } from "./view";

const LONGEST_HOLD_S = 0.25;

/** Joins the keys, the server and the picture. Input answers each snapshot, so it never waits for a frame. */
export class Flight {
  view: View | undefined;
  private readonly connection = new Connection(this);
  private readonly keyboard = new Keyboard((action) => this.press(action));
  private readonly playhead = new Playhead();
  private seat: { welcome: Welcome; track: Track } | undefined;
  private cockpit: Cockpit | undefined;
  private flightNumber = 0;
  private newest: Snapshot | undefined;

  constructor(
    private readonly renderer: WebGLRenderer,
    private readonly quality: Quality,
  ) {}

  welcomed(welcome: Welcome): void {
    if (this.seat) {
      location.reload(); // the server may have come back with another aircraft, or another viewer
      return;
    }
    this.seat = { welcome, track: new Track(welcome.aircraft.model.parts) };
    showMessage(`Loading ${welcome.aircraft.name}…`);
    this.board(welcome, this.seat.track).catch((error: Error) =>
      showMessage(`${welcome.aircraft.name} could not be drawn: ${error.message}`),
    );
  }

  updated(snapshot: Snapshot): void {
    const elapsedS = snapshot.time_s - (this.newest ?? snapshot).time_s;
    const own = snapshot.pilots.find((pilot) => pilot.pilot_id === this.seat?.welcome.pilot_id);
    if (!own || !this.seat) return;
    this.newest = snapshot;
    this.playhead.heard(snapshot.time_s, performance.now() / 1000);
    this.seat.track.add(snapshot.time_s, own);
    if (own.flight_number !== this.flightNumber) {
      this.flightNumber = own.flight_number;
      this.cockpit = new Cockpit(this.seat.welcome.aircraft, own.controls);
    }
    // Levers move by the room's time, so a key does the same on a slow machine.
    this.cockpit?.hold(this.keyboard.poll(), Math.min(elapsedS, LONGEST_HOLD_S));
    this.sendInput();
  }

  lost(reason: string): void {
    showMessage(reason);
  }

  private async board({ aircraft }: Welcome, track: Track): Promise<void> {
    const view = new View(this.renderer, this.quality, new Airframe(aircraft, await loadModel(aircraft.model)));
    await showKeys(aircraft);
    fitPanel(aircraft);
    this.renderer.setAnimationLoop((nowMs) => {
      const pose = track.at(this.playhead.timeS(nowMs / 1000));
      if (!pose || pose === view.drawn) return;
      view.draw(pose);
      showInstruments(aircraft, pose.state);
      if (this.view) return;
      this.view = view;
      if (this.connection.isOpen) showMessage();
      this.sendInput();
    });
  }

  /** The first input starts the flight, so none is sent until there is a picture. */
  private sendInput(): void {
    if (!this.view || !this.cockpit || !this.newest) return;
    this.connection.send({
      type: "input",
      flight_number: this.flightNumber,
      seen_time_s: this.newest.time_s,
      controls: this.cockpit.controls,
    });
  }

  private press(action: Action): void {
    if (action === "help") toggleKeys();
    else if (action === "restart") this.connection.send({ type: "restart" });
    else this.cockpit?.press(action);
  }
}
