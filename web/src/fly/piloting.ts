import type { Input } from "../input/input";
import { PilotControls } from "../input/pilot-controls";
import type { Session } from "../net/session";
import type { SessionSnapshot } from "../protocol.generated";
import type { VariantPanel } from "./variant";

const MAX_STEP_S = 0.3;

/** Sends the pilot's controls in answer to each snapshot, so that input does not depend on the frame rate. */
export class Piloting {
  private pilotControls: PilotControls | undefined;
  private flightNumber = 0;
  private lastTimeS = 0;
  private hasDrawn = false;

  constructor(
    private readonly session: Session,
    view: { on(event: "drawn", listener: () => void): void },
    private readonly input: Input,
    private readonly variant?: VariantPanel,
  ) {
    session.on("welcome", () => {
      this.pilotControls = undefined;
    });
    session.on("snapshot", (snapshot) => this.answer(snapshot));
    view.on("drawn", () => {
      if (this.hasDrawn) return;
      this.hasDrawn = true;
      this.send();
    });
    input.on("restart", () => session.send({ type: "restart" }));
    for (const action of ["gear", "airbrake", "flapsDown", "flapsUp", "throttleUp"] as const) {
      input.on(action, () => this.pilotControls?.press(action));
    }
  }

  private answer(snapshot: SessionSnapshot): void {
    const { own } = this.session;
    const state = snapshot.pilots.find((pilot) => pilot.pilot_id === own?.pilot_id);
    if (!own || !state) return;
    if (!this.pilotControls || state.flight_number !== this.flightNumber) {
      this.flightNumber = state.flight_number;
      this.lastTimeS = snapshot.time_s;
      this.pilotControls = new PilotControls(own.aircraft, state.sample.controls);
      this.variant?.reset(own.aircraft.variant_axes);
    }
    // Controls move by session time, so a key does the same on a slow machine.
    const elapsedS = Math.min(snapshot.time_s - this.lastTimeS, MAX_STEP_S);
    this.pilotControls.update(this.input.poll(), state.sample.instruments, elapsedS);
    const overrides = this.pilotControls.followAutopilot(state.autopilot?.held ?? [], state.sample.controls);
    for (const override of overrides) this.input.emit("override", override);
    this.lastTimeS = snapshot.time_s;
    this.send();
  }

  /** The first input starts the flight, so none is sent until the first frame is drawn. */
  private send(): void {
    if (!this.hasDrawn || !this.pilotControls) return;
    this.session.send({
      type: "input",
      flight_number: this.flightNumber,
      seen_time_s: this.lastTimeS,
      controls: this.pilotControls.controls,
      variant_axes: this.variant?.values ?? [],
    });
  }
}
