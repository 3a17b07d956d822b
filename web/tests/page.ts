// The browser's globals that input and the session use, and a page whose server is the test.
import { Piloting } from "../src/fly/piloting";
import { Input } from "../src/input/input";
import type { ConnectionListener } from "../src/net/connection";
import { Session } from "../src/net/session";
import { Emitter } from "../src/page/events";
import {
  type ClientMessage,
  type ControlSample,
  PROTOCOL_VERSION,
  type ServerMessage,
} from "../src/protocol.generated";
import { makeAircraft, makeAutopilot, makeSample } from "./samples";

const TICK_S = 0.1;
export const XBOX = "Xbox Wireless Controller (STANDARD GAMEPAD Vendor: 045e Product: 0b13)";
export const HAT = { centred: 9 / 7, up: -1, down: 1 / 7 };

function setGlobal(name: string, value: unknown): void {
  Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
}

export function memoryStorage(items: Record<string, string> = {}) {
  return {
    items,
    getItem: (key: string) => items[key] ?? null,
    setItem: (key: string, value: string) => void Object.assign(items, { [key]: value }),
    removeItem: (key: string) => void delete items[key],
  };
}

/** Replaces the globals with those of a new tab. Its timers never fire. */
export function openTab(local = memoryStorage(), session = memoryStorage()) {
  const [events, pads] = [new EventTarget(), [] as (Gamepad | null)[]];
  const globals = {
    addEventListener: events.addEventListener.bind(events),
    document: Object.assign(new EventTarget(), { querySelector: () => null }),
    Element: class {},
    localStorage: local,
    location: { pathname: "/" },
    navigator: { getGamepads: () => pads },
    sessionStorage: session,
    setInterval: () => 0,
  };
  for (const [name, value] of Object.entries(globals)) setGlobal(name, value);
  const dispatch = (type: string, fields = {}) => events.dispatchEvent(Object.assign(new Event(type), fields));
  return { pads, dispatch };
}

export function makeGamepad(id: string, axes: number[]) {
  const buttons = Array.from({ length: 17 }, () => ({ value: 0, pressed: false }));
  const pad = { id, axes: [...axes], buttons, mapping: id === XBOX ? "standard" : "", connected: true };
  return pad as typeof pad & Gamepad;
}

/** A parked aircraft that never moves. Each snapshot shows the controls that the page last sent. */
export class TestPage {
  readonly tab = openTab();
  readonly sent: ClientMessage[] = [];
  readonly session: Session;
  readonly input: Input;
  controls = makeSample({ brake: 1 }).controls;
  autopilot = makeAutopilot();
  flightNumber = 1;
  listener!: ConnectionListener<ServerMessage>;
  private timeS = 0;

  constructor(aircraft = makeAircraft()) {
    this.session = new Session((listener) => {
      this.listener = listener;
      return { isOpen: true, send: (message) => this.take(structuredClone(message)) };
    });
    this.input = new Input(this.session);
    const view = new Emitter<{ drawn: undefined }>();
    new Piloting(this.session, view, this.input);
    this.listener.opened?.();
    this.listener.received({
      type: "welcome",
      version: PROTOCOL_VERSION,
      mode: "fly",
      pilot_id: 0,
      rights: ["pause"],
      viewer_build: "",
      is_shared: false,
      ticket: "",
      berth_ne_m: [0, 0],
    });
    this.listener.received({ type: "roster", pilots: [{ pilot_id: 0, name: "", aircraft }] });
    this.tick(0);
    view.emit("drawn", undefined);
  }

  /** Holds keys for this long, and returns the controls that the page last sent. */
  fly(seconds = TICK_S, ...codes: string[]): ControlSample {
    for (const code of codes) this.tab.dispatch("keydown", { code, key: "" });
    for (let tick = 0; tick < Math.round(seconds / TICK_S); tick++) this.tick(TICK_S);
    for (const code of codes) this.tab.dispatch("keyup", { code, key: "" });
    return this.controls;
  }

  /** The page reads its devices after each change. */
  plug(id = XBOX, axes = [0, 0, 0, 0]) {
    const pad = makeGamepad(id, axes);
    const index = this.tab.pads.push(pad) - 1;
    const change = (target: object, fields: object) => {
      Object.assign(target, fields);
      this.input.gamepads.read();
    };
    change(pad, {});
    return {
      move: (axis: number, value: number) => change(pad.axes, { [axis]: value }),
      hold: (button: number, value = 1) => change(pad.buttons, { [button]: { value, pressed: value > 0.1 } }),
      unplug: () => change(this.tab.pads, { [index]: null }),
    };
  }

  private tick(seconds: number): void {
    this.timeS += seconds;
    const sample = makeSample({ ...this.controls, on_ground: true });
    const state = {
      pilot_id: 0,
      flight_number: this.flightNumber,
      sample,
      autopilot: this.autopilot,
      engage_number: 0,
    };
    this.listener.received({ type: "snapshot", time_s: this.timeS, paused: false, pilots: [state] });
  }

  private take(message: ClientMessage): void {
    this.sent.push(message);
    if (message.type === "input") this.controls = message.controls;
  }
}
