import type { Session } from "../net/session";
import { element, setText, setVisible } from "../page/dom";
import { CRASH_CAUSES, type CrashCause } from "../protocol.generated";
import { Meter } from "./meter";
import { hasGearWarning, hasTouchedDown, isContinuous, type Reading } from "./reading";
import type { Units } from "./units";

const CRASH_TEXTS: Record<CrashCause, string> = {
  NONE: "",
  HARD_LANDING: "The landing was too hard for the gear.",
  FUSELAGE_STRIKE: "The fuselage struck the ground.",
  WING_STRIKE: "A wing struck the ground.",
  OVERTURNED: "It turned over.",
  DITCHED: "It came down in the water.",
  TERRAIN_IMPACT: "It flew into the ground.",
};
/** Each rating's upper limit of sink rate, in m/s. Landing gear is designed for 3 m/s (14 CFR 25.473). */
const LANDING_RATINGS: [number, string][] = [
  [0.5, "Greased"],
  [1.2, "Smooth"],
  [2, "Firm"],
  [3, "Hard"],
];
/** From the end of the landing roll: when the aircraft stops, or leaves the ground again. */
const TOUCHDOWN_SHOWN_S = 6;
const STOPPED_M_S = 0.5;
/** A shorter time in the air is a skip on the take-off run or a bounce, and does not end in a landing. */
const MIN_FLIGHT_S = 3;

/** The stall and gear warnings, the touchdown's sink rate, and the cause of a crash. */
export class Notices {
  private readonly sink = new Meter("#sink", "Sink rate at touchdown", 0, 10_000);
  private readonly landing = new LandingDetector();

  constructor(private readonly session: Session) {}

  show(now: Reading, units: Units): void {
    const { instruments } = now.sample;
    element("#notices").classList.toggle("watching", now.pilot !== this.session.own);
    setVisible("#stall", instruments.stall_warning);
    element("#stall").classList.toggle("danger", instruments.stalled);
    setText("#stall strong", instruments.stalled ? "Stall" : "Stall warning");
    setVisible("#gear-warning", hasGearWarning(now));
    setVisible("#crash", instruments.crashed);
    setText("#crash-cause", CRASH_TEXTS[CRASH_CAUSES[instruments.crash_cause] ?? "NONE"]);
    setVisible("#touchdown", this.landing.update(now));
    setText("#touchdown strong", `${landingRating(instruments.touchdown_sink_m_s)} landing`);
    this.sink.showIn(units.climb, instruments.touchdown_sink_m_s);
  }
}

export class LandingDetector {
  private before: Reading | undefined;
  private lastOnGroundS = -Infinity;
  private rollEndS = -Infinity;
  private isRolling = false;

  /** Returns whether to show the touchdown: during the landing roll, and for a few seconds after it. */
  update(now: Reading): boolean {
    const { instruments, velocity_ned_m_s: velocity } = now.sample;
    if (!isContinuous(this.before, now)) {
      this.rollEndS = this.lastOnGroundS = -Infinity;
      this.isRolling = false;
    } else if (hasTouchedDown(this.before.sample, now.sample) && now.timeS > this.lastOnGroundS + MIN_FLIGHT_S) {
      this.lastOnGroundS = now.timeS;
      this.isRolling = true;
    }
    this.before = now;
    if (instruments.on_ground) this.lastOnGroundS = now.timeS;
    if (this.isRolling) this.rollEndS = this.lastOnGroundS;
    if (Math.hypot(...velocity) < STOPPED_M_S || now.timeS > this.lastOnGroundS + MIN_FLIGHT_S) this.isRolling = false;
    return now.timeS < this.rollEndS + TOUCHDOWN_SHOWN_S && !instruments.crashed;
  }
}

export function landingRating(sinkMS: number): string {
  return LANDING_RATINGS.find(([limit]) => sinkMS < limit)?.[1] ?? "Very hard";
}
