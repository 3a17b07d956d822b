import { MathUtils } from "three";
import type { Input } from "../input/input";
import type { Action } from "../input/keyboard";
import type { LeverOverride } from "../input/pilot-controls";
import type { Session } from "../net/session";
import { createElement, element, preventFocus, setAttribute, setText, showToast } from "../page/dom";
import type { AutopilotStatus, SetAutopilot } from "../protocol.generated";
import type { Reading } from "./reading";
import { AVIATION, formatHeading, formatNumber, type Units } from "./units";

type AutopilotSwitch = SetAutopilot["switch"];
type Hold = Exclude<AutopilotSwitch, "land">;

/** In the order of the instruments below them. */
const SWITCHES: Record<AutopilotSwitch, { label: string; description: string; action: Action }> = {
  airspeed: { label: "Hold speed", description: "Hold airspeed", action: "holdAirspeed" },
  heading: { label: "Hold heading", description: "Hold heading", action: "holdHeading" },
  altitude: { label: "Hold altitude", description: "Hold altitude", action: "holdAltitude" },
  land: { label: "Autoland", description: "Land on runway 36", action: "autoland" },
};
const PHASES: Record<string, string> = {
  starting: "Starting…",
  takeoff: "Taking off",
  pattern: "In the circuit",
  final: "On final",
  flare: "Flaring",
  rollout: "Rolling out",
  stopped: "Stopped",
  go_around: "Going around",
};
const REPEAT_MS = { first: 400, next: 100 };

/** A request that no snapshot has acknowledged yet. */
interface PendingRequest {
  number: number;
  on: boolean;
  targetSi?: number;
  /** Presses of − and + that wait for the server to report the target that they start from. */
  steps: number[];
}

/**
 * The pilot's requests to the autopilot. They are numbered, and each counts from the last that is still unacknowledged,
 * so quick presses add up however late the snapshots come.
 */
export class AutopilotRequests {
  units = AVIATION;
  private status: AutopilotStatus | undefined;
  private readonly pending = new Map<AutopilotSwitch, PendingRequest>();
  private lastNumber = 0;

  constructor(private readonly send: (request: SetAutopilot) => void) {}

  /** `acknowledged` is the number of the last request that `status` reflects. With no status, presses do nothing. */
  update(status: AutopilotStatus | undefined, acknowledged: number): void {
    this.status = status;
    this.lastNumber = Math.max(this.lastNumber, acknowledged);
    for (const [name, request] of [...this.pending]) {
      if (request.number > acknowledged) continue;
      this.pending.delete(name);
      if (name !== "land") for (const direction of request.steps) this.stepTarget(name, direction);
    }
  }

  clear(): void {
    this.pending.clear();
  }

  /** As the server last reported. */
  isOn(name: AutopilotSwitch): boolean {
    return name === "land" ? !!this.status?.is_landing : this.status?.targets_si[name] !== undefined;
  }

  targetSi(name: Hold): number | undefined {
    return this.pending.get(name)?.targetSi ?? this.status?.targets_si[name];
  }

  toggle(name: AutopilotSwitch): void {
    if (this.status) this.request(name, !this.willBeOn(name));
  }

  /** Moves a target up or down to the next round figure. */
  stepTarget(name: Hold, direction: number): void {
    const [pending, target] = [this.pending.get(name), this.targetSi(name)];
    if (!direction || pending?.on === false) return;
    if (target === undefined) {
      pending?.steps.push(direction);
      return;
    }
    const { height, speed } = this.units;
    const step = {
      heading: MathUtils.degToRad(5),
      airspeed: 5 * speed.size,
      altitude: height.size < 1 ? 100 * height.size : 25,
    }[name];
    this.request(name, true, direction * (Math.floor((direction * target) / step + 0.1) + 1) * step);
  }

  /** Moving a lever switches off the modes that hold it. During a take-off, only closing the throttle does. */
  override({ lever, direction }: LeverOverride): void {
    const isGlider = this.status?.unfitted.includes("altitude");
    let names: AutopilotSwitch[] = ["land", lever === "throttle" || isGlider ? "airspeed" : "altitude"];
    if (this.status?.phase === "takeoff") names = lever === "throttle" && direction < 0 ? ["altitude", "airspeed"] : [];
    for (const name of names) if (this.willBeOn(name)) this.request(name, false);
  }

  private willBeOn(name: AutopilotSwitch): boolean {
    return this.pending.get(name)?.on ?? this.isOn(name);
  }

  private request(name: AutopilotSwitch, on: boolean, targetSi?: number): void {
    const number = ++this.lastNumber;
    this.pending.set(name, { number, on, targetSi, steps: [] });
    this.send({ type: "engage", switch: name, on, target_si: targetSi, number });
  }
}

interface SwitchElements {
  root: HTMLElement;
  toggle: HTMLButtonElement;
  label: HTMLElement;
  target: HTMLElement;
}

/** The autopilot's buttons, shown only for this page's own aircraft. */
export class AutopilotPanel {
  private readonly root = element("#autopilot");
  private readonly switches = new Map<AutopilotSwitch, SwitchElements>();
  private readonly requests = new AutopilotRequests((request) => this.session.send(request));
  private before: Reading | undefined;

  constructor(
    private readonly session: Session,
    input: Input,
  ) {
    for (const name of Object.keys(SWITCHES) as AutopilotSwitch[]) {
      this.switches.set(name, this.addSwitch(name));
      input.on(SWITCHES[name].action, () => this.requests.toggle(name));
    }
    const updateTitles = () => {
      for (const [name, { toggle }] of this.switches) {
        const { description, action } = SWITCHES[name];
        toggle.title = `Autopilot: ${description.toLowerCase()} (${input.keyName(action)})`;
      }
    };
    input.on("rebound", updateTitles);
    input.on("override", (override) => this.requests.override(override));
    session.on("welcome", () => this.requests.clear());
    updateTitles();
  }

  show(now: Reading, units: Units): void {
    const { before, requests } = this;
    const { instruments } = now.sample;
    const status = (now.pilot === this.session.own && now.autopilot) || undefined;
    const isSameFlight = status && before?.flightNumber === now.flightNumber;
    this.before = status && now;
    if (!isSameFlight) requests.clear();
    requests.units = units;
    requests.update(status, status ? now.engageNumber : 0);
    this.root.toggleAttribute("hidden", !status);
    if (!status) return;
    const wasOn = isSameFlight && before.autopilot?.phase !== "off";
    if (wasOn && status.phase === "off" && !instruments.crashed) showToast("Autopilot off");

    for (const [name, { root, toggle, label, target }] of this.switches) {
      const isOn = requests.isOn(name);
      const takesOff = name === "altitude" && (isOn ? status.phase === "takeoff" : instruments.on_ground);
      const phase = isOn ? PHASES[status.phase] : undefined;
      const showsPhase = name !== "land" && (status.phase === "starting" || takesOff);
      root.toggleAttribute("hidden", status.unfitted.includes(name));
      root.classList.toggle("on", isOn);
      setAttribute(toggle, "aria-pressed", `${isOn}`);
      setText(label, (showsPhase && phase) || (takesOff ? "Auto take-off" : SWITCHES[name].label));
      setText(target, name === "land" ? (phase ?? "") : formatTarget(name, requests.targetSi(name), units));
    }
  }

  private addSwitch(name: AutopilotSwitch): SwitchElements {
    const [label, target] = [createElement("span"), createElement("b")];
    const toggle = button(SWITCHES[name].description, label, target);
    toggle.addEventListener("click", () => this.requests.toggle(name));
    const root = createElement("div", "card", toggle);
    root.id = `switch-${name}`;
    if (name !== "land") {
      const step = (direction: number) => this.requests.stepTarget(name, direction);
      root.prepend(autoRepeat(button(`Lower ${name}`, "−"), () => step(-1)));
      root.append(autoRepeat(button(`Higher ${name}`, "+"), () => step(1)));
      root.addEventListener("wheel", (event) => step(-Math.sign(event.deltaY)), { passive: true });
    }
    this.root.append(root);
    return { root, toggle, label, target };
  }
}

function formatTarget(name: Hold, targetSi: number | undefined, { height, speed }: Units): string {
  if (targetSi === undefined) return "";
  if (name === "heading") return `${formatHeading(MathUtils.radToDeg(targetSi))}°`;
  return formatNumber(targetSi / (name === "altitude" ? height : speed).size);
}

function button(label: string, ...children: (Node | string)[]): HTMLButtonElement {
  const created = createElement("button", "", ...children);
  created.ariaLabel = label;
  preventFocus(created);
  return created;
}

/** A click acts once, and a long press repeats. */
function autoRepeat(key: HTMLButtonElement, act: () => void): HTMLButtonElement {
  let timer: number | undefined;
  const repeat = () => {
    act();
    timer = setTimeout(repeat, REPEAT_MS.next);
  };
  key.className = "nudge";
  key.addEventListener("click", act);
  key.addEventListener("pointerdown", () => {
    clearTimeout(timer);
    timer = setTimeout(repeat, REPEAT_MS.first);
  });
  for (const name of ["pointerup", "pointerleave", "pointercancel"]) {
    key.addEventListener(name, () => clearTimeout(timer));
  }
  return key;
}
