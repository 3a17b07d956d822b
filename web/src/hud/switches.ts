import "./switches.css";
import { MathUtils } from "three";
import type { Override } from "../input/cockpit";
import type { Input } from "../input/input";
import type { Action } from "../input/keyboard";
import type { Hold, Switch } from "../net/protocol";
import type { Stage } from "../net/stage";
import { element, make } from "../page/dom";
import { toast } from "../page/tools";
import { setAttribute, setText } from "./meter";
import type { Reading } from "./reading";
import { AVIATION, compassFigure, figure, type Units } from "./units";

/** In the order of the instruments below them. */
const SWITCHES: Record<Switch, { label: string; meaning: string; action: Action }> = {
  airspeed: { label: "Hold speed", meaning: "Hold airspeed", action: "holdAirspeed" },
  heading: { label: "Hold heading", meaning: "Hold heading", action: "holdHeading" },
  altitude: { label: "Hold altitude", meaning: "Hold altitude", action: "holdAltitude" },
  land: { label: "Autoland", meaning: "Land on runway 36", action: "autoland" },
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

interface Keys {
  root: HTMLElement;
  toggle: HTMLButtonElement;
  label: HTMLElement;
  target: HTMLElement;
}

/** What was last asked of a switch, until a snapshot answers it. */
interface Asked {
  number: number;
  on: boolean;
  targetSi?: number;
  /** Presses of − and + that wait for the server to name the target that they start from. */
  nudges: number[];
}

/** The autopilot's switches. The server says what is on; a press only asks, and the next press counts from it. */
export class Switches {
  private readonly root = element("#autopilot");
  private readonly keys = new Map<Switch, Keys>();
  private reading: Reading | undefined;
  private units = AVIATION;
  private readonly asked = new Map<Switch, Asked>();
  private lastNumber = 0;

  constructor(
    private readonly stage: Stage,
    input: Input,
  ) {
    for (const name of Object.keys(SWITCHES) as Switch[]) {
      this.keys.set(name, this.add(name));
      input.on(SWITCHES[name].action, () => this.flip(name));
    }
    const nameKeys = () => {
      for (const [name, { toggle }] of this.keys) {
        toggle.title = `Autopilot: ${SWITCHES[name].meaning.toLowerCase()} (${input.keyName(SWITCHES[name].action)})`;
      }
    };
    input.on("rebound", nameKeys);
    input.on("override", (override) => this.giveWay(override));
    stage.on("welcome", () => this.asked.clear());
    nameKeys();
  }

  show(reading: Reading, units: Units): void {
    const { autopilot, moment } = reading;
    const before = this.reading;
    this.reading = autopilot && reading.pilot === this.stage.own ? reading : undefined;
    this.units = units;
    this.root.toggleAttribute("hidden", !this.reading);
    if (!autopilot || !this.reading) return;
    if (before?.flightNumber !== reading.flightNumber) this.asked.clear();
    this.takeAnswers(reading.engageNumber);
    const wasOn = before?.flightNumber === reading.flightNumber && before.autopilot?.phase !== "off";
    if (wasOn && autopilot.phase === "off" && !moment.instruments.crashed) toast("Autopilot off");

    for (const [name, { root, toggle, label, target }] of this.keys) {
      const isOn = this.isOn(name);
      const takesOff = name === "altitude" && (isOn ? autopilot.phase === "takeoff" : moment.instruments.on_ground);
      const showsPhase = isOn && (autopilot.phase === "starting" || name === "land" || takesOff);
      root.toggleAttribute("hidden", autopilot.unfitted.includes(name));
      root.classList.toggle("on", isOn);
      setAttribute(toggle, "aria-pressed", `${isOn}`);
      const idle = takesOff ? "Auto take-off" : SWITCHES[name].label;
      setText(label, (showsPhase && name !== "land" && PHASES[autopilot.phase]) || idle);
      setText(target, name === "land" ? (isOn && PHASES[autopilot.phase]) || "" : this.targetText(name));
    }
  }

  private add(name: Switch): Keys {
    const [label, target] = [make("span"), make("b")];
    const toggle = button(SWITCHES[name].meaning, label, target);
    toggle.addEventListener("click", () => this.flip(name));
    const root = make("div", "card", toggle);
    root.id = `switch-${name}`;
    if (name !== "land") {
      root.prepend(repeating(button(`Lower ${name}`, "−"), () => this.nudge(name, -1)));
      root.append(repeating(button(`Higher ${name}`, "+"), () => this.nudge(name, 1)));
      root.addEventListener("wheel", (event) => this.nudge(name, -Math.sign(event.deltaY)), { passive: true });
    }
    this.root.append(root);
    return { root, toggle, label, target };
  }

  private takeAnswers(number: number): void {
    this.lastNumber = Math.max(this.lastNumber, number);
    for (const [name, asked] of [...this.asked]) {
      if (asked.number > number) continue;
      this.asked.delete(name);
      if (name !== "land") for (const way of asked.nudges) this.nudge(name, way);
    }
  }

  private ask(name: Switch, on: boolean, targetSi?: number): void {
    const number = ++this.lastNumber;
    this.asked.set(name, { number, on, targetSi, nudges: [] });
    this.stage.send({ type: "engage", switch: name, on, target_si: targetSi, number });
  }

  private targetOf(name: Hold): number | undefined {
    return this.asked.get(name)?.targetSi ?? this.reading?.autopilot?.targets_si[name];
  }

  private isOn(name: Switch): boolean {
    const autopilot = this.reading?.autopilot;
    return name === "land" ? !!autopilot?.is_landing : autopilot?.targets_si[name] !== undefined;
  }

  private willBeOn(name: Switch): boolean {
    return this.asked.get(name)?.on ?? this.isOn(name);
  }

  private flip(name: Switch): void {
    if (this.reading) this.ask(name, !this.willBeOn(name));
  }

  /** Moving a lever switches off what holds it. Only closing the throttle breaks off a take-off. */
  private giveWay({ lever, way }: Override): void {
    const autopilot = this.reading?.autopilot;
    const isGlider = autopilot?.unfitted.includes("altitude");
    let names: Switch[] = ["land", lever === "throttle" || isGlider ? "airspeed" : "altitude"];
    if (autopilot?.phase === "takeoff") names = lever === "throttle" && way < 0 ? ["altitude", "airspeed"] : [];
    for (const name of names) if (this.willBeOn(name)) this.ask(name, false);
  }

  private targetText(name: Hold): string {
    const target = this.targetOf(name);
    if (target === undefined) return "";
    if (name === "heading") return `${compassFigure(MathUtils.radToDeg(target))}°`;
    return figure(target / (name === "altitude" ? this.units.height : this.units.speed).size);
  }

  /** To the next round figure. */
  private nudge(name: Hold, way: number): void {
    const [asked, target] = [this.asked.get(name), this.targetOf(name)];
    if (!way || asked?.on === false) return;
    if (target === undefined) {
      asked?.nudges.push(way);
      return;
    }
    const { height, speed } = this.units;
    const steps = {
      heading: MathUtils.degToRad(5),
      airspeed: 5 * speed.size,
      altitude: height.size < 1 ? 100 * height.size : 25,
    };
    this.ask(name, true, way * (Math.floor((way * target) / steps[name] + 0.1) + 1) * steps[name]);
  }
}

function button(label: string, ...children: (Node | string)[]): HTMLButtonElement {
  const made = make("button", "", ...children);
  made.ariaLabel = label;
  made.addEventListener("mousedown", (event) => event.preventDefault()); // with the focus, Space would press it
  return made;
}

/** A click acts once, and a long press again and again. */
function repeating(key: HTMLButtonElement, act: () => void): HTMLButtonElement {
  let timer: number | undefined;
  const again = () => {
    act();
    timer = setTimeout(again, REPEAT_MS.next);
  };
  key.className = "nudge";
  key.addEventListener("click", act);
  key.addEventListener("pointerdown", () => {
    clearTimeout(timer);
    timer = setTimeout(again, REPEAT_MS.first);
  });
  for (const name of ["pointerup", "pointerleave", "pointercancel"])
    key.addEventListener(name, () => clearTimeout(timer));
  return key;
}
