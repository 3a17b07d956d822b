import type { Input } from "../input/input";
import type { Action } from "../input/keyboard";
import type { Stage } from "../net/stage";
import { element, reveal, write } from "../page/dom";
import { Meter } from "./meter";
import { isUnbroken, type Reading } from "./reading";
import { hasTouchedDown, wordFor } from "./touchdown";
import type { Units } from "./units";
import { needsGear } from "./warnings";

/** By `CrashCause`, in dynamics/state.py. */
const CRASH_CAUSES = [
  "",
  "The landing was too hard for the gear.",
  "The fuselage struck the ground.",
  "A wing struck the ground.",
  "It turned over.",
  "It came down in the water.",
  "It flew into the ground.",
];
/** From the end of the landing run: when the aircraft stops, or leaves the ground again. */
const TOUCHDOWN_SHOWN_S = 6;
const STOPPED_M_S = 0.5;
/** A skip on the take-off run is no landing, and nor is a bounce a second one. */
const SHORTEST_FLIGHT_S = 3;

/** Warnings, the touchdown and a crash. */
export class Notices {
  private readonly sink = new Meter("#sink", "Sink rate at touchdown", 0, 10_000);
  private before: Reading | undefined;
  private lastOnGroundS = -Infinity;
  private landingRunS = -Infinity;
  private isOnLandingRun = false;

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
    this.before = now;
  }

  private showTouchdown(now: Reading, { climb }: Units): void {
    const { instruments } = now.moment;
    if (!isUnbroken(this.before, now)) {
      this.landingRunS = this.lastOnGroundS = -Infinity;
      this.isOnLandingRun = false;
    } else if (hasTouchedDown(this.before.moment, now.moment) && now.timeS > this.lastOnGroundS + SHORTEST_FLIGHT_S) {
      this.landingRunS = this.lastOnGroundS = now.timeS;
      this.isOnLandingRun = true;
    }
    if (instruments.on_ground) this.lastOnGroundS = now.timeS;
    if (this.isOnLandingRun) this.landingRunS = this.lastOnGroundS;
    const hasStopped = Math.hypot(...now.moment.velocity_ned_m_s) < STOPPED_M_S;
    if (hasStopped || now.timeS > this.lastOnGroundS + SHORTEST_FLIGHT_S) this.isOnLandingRun = false;
    reveal("#touchdown", now.timeS < this.landingRunS + TOUCHDOWN_SHOWN_S && !instruments.crashed);
    write("#touchdown strong", `${wordFor(instruments.touchdown_sink_m_s)} landing`);
    this.sink.showIn(climb, instruments.touchdown_sink_m_s);
  }
}
