import type { View } from "../fly/view";
import type { ServerMessages } from "../net/protocol";
import type { Stage } from "../net/stage";
import { Cockpit } from "./cockpit";
import type { Input } from "./input";

const LONGEST_HOLD_S = 0.3;

/** Flies this page's own aircraft. Input answers each snapshot, so it never waits for a frame. */
export class Piloting {
  private cockpit: Cockpit | undefined;
  private flightNumber = 0;
  private lastTimeS = 0;
  private hasPicture = false;

  constructor(
    private readonly stage: Stage,
    view: View,
    private readonly input: Input,
  ) {
    stage.on("welcome", () => {
      this.cockpit = undefined;
    });
    stage.on("snapshot", (snapshot) => this.answer(snapshot));
    view.on("drawn", () => {
      if (this.hasPicture) return;
      this.hasPicture = true;
      this.send();
    });
    input.on("restart", () => stage.send({ type: "restart" }));
    for (const action of ["gear", "airbrake", "flapsDown", "flapsUp", "throttleUp"] as const) {
      input.on(action, () => this.cockpit?.press(action));
    }
  }

  private answer(snapshot: ServerMessages["snapshot"]): void {
    const { own } = this.stage;
    const state = snapshot.pilots.find((pilot) => pilot.pilot_id === own?.pilot_id);
    if (!own || !state) return;
    if (!this.cockpit || state.flight_number !== this.flightNumber) {
      this.flightNumber = state.flight_number;
      this.lastTimeS = snapshot.time_s;
      this.cockpit = new Cockpit(own.aircraft, state.moment.controls);
    }
    // Levers move by the room's time, so a key does the same on a slow machine.
    const elapsedS = Math.min(snapshot.time_s - this.lastTimeS, LONGEST_HOLD_S);
    this.cockpit.hold(this.input.poll(), state.moment.instruments, elapsedS);
    const overrides = this.cockpit.follow(state.autopilot?.held ?? [], state.moment.controls);
    for (const override of overrides) this.input.emit("override", override);
    this.lastTimeS = snapshot.time_s;
    this.send();
  }

  /** The first input starts the flight, so none is sent until there is a picture. */
  private send(): void {
    if (!this.hasPicture || !this.cockpit) return;
    this.stage.send({
      type: "input",
      flight_number: this.flightNumber,
      seen_time_s: this.lastTimeS,
      controls: this.cockpit.controls,
    });
  }
}
