import { MathUtils } from "three";
import type { Connection, ConnectionListener } from "../net/connection";
import {
  type ClientMessage,
  type PageContents,
  type PilotState,
  PROTOCOL_VERSION,
  type ServerMessage,
  type WindSetting,
} from "../protocol.generated";
import { type Field, readField, writeField } from "./slots";

const TICK_MS = 16;
/** A longer gap, such as a laptop's sleep, counts as this long. */
const MAX_TICK_S = 0.25;

type Routine = "restart" | "take_input" | "set_autopilot" | "set_wind" | "fly" | "read_state";

/** The server's `Pilot`, as export/pilot_program.py generates it. */
export interface PilotProgram {
  variables: Float64Array;
  routines: Record<Routine, () => void>;
}

/** An exported page's source of messages. It keeps the clock as `LocalSession` does, and the program does the rest. */
export class EmbeddedFlight implements Connection<ClientMessage> {
  readonly isOpen = true;
  private listener: ConnectionListener<ServerMessage> | undefined;
  private paused = true;
  private stepsTaken = 0;
  private stepsDue = 0;
  private hasFlown = false;

  constructor(
    private readonly contents: PageContents,
    private readonly program: PilotProgram,
  ) {
    this.restart();
  }

  connect(listener: ConnectionListener<ServerMessage>): this {
    this.listener = listener;
    queueMicrotask(() => listener.opened?.());
    let lastMs = performance.now();
    setInterval(() => {
      const nowMs = performance.now();
      if (!this.paused) this.advance(Math.min((nowMs - lastMs) / 1000, MAX_TICK_S));
      lastMs = nowMs;
    }, TICK_MS);
    return this;
  }

  send(message: ClientMessage): void {
    const { layout } = this.contents;
    if (message.type === "input") this.run("take_input", layout.input, message);
    if (message.type === "join") this.welcome();
    if (message.type === "pause") this.paused = message.paused;
    if (message.type === "restart") this.restart();
    if (message.type === "engage") this.run("set_autopilot", layout.engage, message);
    if (message.type === "set_wind") this.setWind(message.wind);
    if (message.type === "probe" && message.pilot_id !== null) {
      const reason = "An exported page has no panel forces.";
      this.deliver({ type: "forces", pilot_id: 0, flight_number: this.state().flight_number, loads: null, reason });
    }
    if (message.type !== "input") this.sendSnapshot();
  }

  restartFrom(start: PageContents["start"]): void {
    writeField(this.program.variables, this.contents.layout.start, start);
    this.send({ type: "restart" });
  }

  private restart(): void {
    this.program.routines.restart();
    this.hasFlown = false;
  }

  private advance(elapsedS: number): void {
    this.stepsDue += elapsedS / this.contents.layout.step_s;
    const steps = Math.floor(this.stepsDue);
    if (!steps) return;
    this.stepsDue -= steps;
    this.stepsTaken += steps;
    this.hasFlown = true;
    this.run("fly", this.contents.layout.steps, steps);
    this.sendSnapshot();
  }

  private setWind(wind: WindSetting): void {
    this.run("set_wind", this.contents.layout.wind, wind);
    if (!this.hasFlown) this.restart(); // it was trimmed for the former wind
    const { speed_m_s: speed, from_deg, gustiness, turbulence_m_s } = wind;
    const bearing = MathUtils.degToRad(from_deg);
    const world = { ...this.contents.world, gustiness, turbulence_m_s };
    world.wind_ned_m_s = [-speed * Math.cos(bearing), -speed * Math.sin(bearing), 0];
    this.deliver({ type: "surroundings", world });
  }

  private welcome(): void {
    const { world, aircraft } = this.contents;
    this.deliver({
      type: "welcome",
      version: PROTOCOL_VERSION,
      mode: "fly",
      pilot_id: 0,
      rights: ["pause", "wind"],
      viewer_build: "",
      is_shared: false,
      ticket: "",
      berth_ne_m: [0, 0],
    });
    this.deliver({ type: "surroundings", world });
    this.deliver({ type: "roster", pilots: [{ pilot_id: 0, name: "", aircraft }] });
  }

  private sendSnapshot(): void {
    const time_s = this.stepsTaken * this.contents.layout.step_s;
    this.deliver({ type: "snapshot", time_s, paused: this.paused, pilots: [this.state()] });
  }

  private state(): PilotState {
    this.program.routines.read_state();
    return readField(this.program.variables, this.contents.layout.state) as PilotState;
  }

  private run(routine: Routine, field: Field, value: unknown): void {
    writeField(this.program.variables, field, value);
    this.program.routines[routine]();
  }

  /** Later, as a socket would, so that no listener is called from inside its own `send`. */
  private deliver(message: ServerMessage): void {
    queueMicrotask(() => this.listener?.received(message));
  }
}
