import type { Input } from "../input/input";
import type { Action } from "../input/keyboard";
import type { Stage } from "../net/stage";
import { element, reveal, write } from "../page/dom";
import { Meter } from "./meter";
import { isUnbroken, type Reading } from "./reading";
import { hasTouchedDown, wordFor } from "./touchdown";
import { type Units, withUnit } from "./units";
import { needsGear } from "./warnings";

/** By `CrashCause`, in flight/craft.py. */
const CRASH_CAUSES = [
  "",
  "The landing was too hard for the gear.",
  "The fuselage struck the ground.",
  "A wing struck the ground.",
  "It turned over.",
  "It came down in the water.",
];
const TOUCHDOWN_SHOWN_S = 6;
/** A skip on the take-off run is no landing, and nor is a bounce a second one. */
const SHORTEST_FLIGHT_S = 3;
const ROTATION_STALL_SPEEDS = 1.1;

/** Warnings, the touchdown, a crash, and a hint for the first take-off. */
export class Notices {
  private readonly sink = new Meter("#sink", "Sink rate at touchdown", 0, 10_000);
  private before: Reading | undefined;
  private lastOnGroundS = -Infinity;
  private touchdownS = -Infinity;
  private hasFlown = false;

  constructor(
    private readonly stage: Stage,
    input: Input,
  ) {
    const nameKeys = () => {
      for (const key of element("#notices").querySelectorAll<HTMLElement>("kbd[data-action]")) {
        key.textContent = input.keyName(key.dataset.action as Action);
      }
    };
    input.on("rebound", nameKeys);
    nameKeys();
  }

  show(now: Reading, units: Units): void {
    const { instruments } = now.moment;
    const isOwn = now.pilot === this.stage.own;
    element("#notices").classList.toggle("watching", !isOwn);
    reveal("#stall", instruments.stall_warning);
    element("#stall").classList.toggle("danger", instruments.stalled);
    write("#stall strong", instruments.stalled ? "Stall" : "Stall warning");
    reveal("#gear-warning", needsGear(now));
    reveal("#crash", instruments.crashed);
    write("#crash-cause", CRASH_CAUSES[instruments.crash_cause] ?? "");
    this.showTouchdown(now, units);
    this.showHint(now, units, isOwn && (now.autopilot?.phase ?? "off") === "off");
    this.before = now;
  }

  private showTouchdown(now: Reading, { climb }: Units): void {
    const { instruments } = now.moment;
    if (!isUnbroken(this.before, now)) {
      this.touchdownS = this.lastOnGroundS = -Infinity;
    } else if (hasTouchedDown(this.before.moment, now.moment) && now.timeS > this.lastOnGroundS + SHORTEST_FLIGHT_S) {
      this.touchdownS = this.lastOnGroundS = now.timeS;
    }
    if (instruments.on_ground) this.lastOnGroundS = now.timeS;
    reveal("#touchdown", now.timeS < this.touchdownS + TOUCHDOWN_SHOWN_S && !instruments.crashed);
    write("#touchdown strong", `${wordFor(instruments.touchdown_sink_m_s)} landing`);
    this.sink.showIn(climb, instruments.touchdown_sink_m_s);
  }

  private showHint({ pilot: { aircraft }, moment }: Reading, { speed }: Units, isWanted: boolean): void {
    const { instruments, controls } = moment;
    const rotationMS = ROTATION_STALL_SPEEDS * aircraft.stall_speed_m_s;
    this.hasFlown ||= isWanted && instruments.height_m > aircraft.span_m && !instruments.on_ground;
    const canTakeOff = aircraft.engines.length > 0 && instruments.on_ground && !instruments.crashed;
    const step =
      instruments.indicated_airspeed_m_s > rotationMS ? "rotate" : controls.throttle < 0.95 ? "power" : "run";
    reveal("#hint", isWanted && canTakeOff && !this.hasFlown);
    for (const name of ["power", "run", "rotate"]) reveal(`#hint .${name}`, name === step);
    write("#rotation-speed", withUnit(rotationMS, { ...speed, grain: rotationMS > 10 ? 5 : 1 }));
  }
}
