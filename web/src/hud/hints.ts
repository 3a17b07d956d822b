import { MathUtils } from "three";
import type { Stage } from "../net/stage";
import { element, reveal, write } from "../page/dom";
import type { Reading } from "./reading";
import { type Units, withUnit } from "./units";

type Step = "power" | "run" | "rotate" | "climb" | "turn" | "turning" | "level-left" | "level-right" | "done";

const ROTATION_STALL_SPEEDS = 1.1;
const FULL_THROTTLE = 0.95;
/** Above where it stood. Lower than this, it may be a skip on the take-off run. */
const LIFT_OFF_M = 2;
const FIRST_TURN_M = 150;
const [BANKED_RAD, LEVEL_RAD] = [MathUtils.degToRad(15), MathUtils.degToRad(5)];
const [TURN_S, DONE_SHOWN_S] = [8, 8];

/** What the pilot has done in one aircraft. */
interface Progress {
  hasOpenedUp: boolean;
  hasTakenOff: boolean;
  turnedS?: number;
}

const noProgress = (): Progress => ({ hasOpenedUp: false, hasTakenOff: false });

/** Talks a pilot through the first take-off, climb and turn in each aircraft. */
export class Hints {
  private readonly progress = new Map<string, Progress>();
  private flightNumber: number | undefined;
  /** Its height on its wheels, until it has lifted off. */
  private standingM: number | undefined;
  private bankedS: number | undefined;

  constructor(private readonly stage: Stage) {}

  show(now: Reading, { speed, height }: Units): void {
    const step = now.pilot === this.stage.own ? this.stepFor(now) : undefined;
    const isWanted = (now.autopilot?.phase ?? "off") === "off" && !now.moment.instruments.stall_warning;
    reveal("#hint", step !== undefined && isWanted);
    for (const line of element("#hint").children) line.toggleAttribute("hidden", line.className !== step);
    const rotationMS = rotationSpeedMS(now);
    write("#rotation-speed", withUnit(rotationMS, { ...speed, grain: rotationMS > 10 ? 5 : 1 }));
    write("#turn-height", withUnit(FIRST_TURN_M, { ...height, grain: 50 }));
  }

  private stepFor(now: Reading): Step | undefined {
    const { instruments } = now.moment;
    const key = now.pilot.aircraft.model.url;
    const progress = this.progress.get(key) ?? noProgress();
    this.progress.set(key, progress);
    if (now.flightNumber !== this.flightNumber) this.standingM = this.bankedS = undefined;
    this.flightNumber = now.flightNumber;

    if (progress.turnedS !== undefined) {
      const sinceS = now.timeS - progress.turnedS;
      return sinceS >= 0 && sinceS < DONE_SHOWN_S && !instruments.on_ground ? "done" : undefined;
    }
    if (instruments.crashed) {
      this.progress.delete(key);
      return undefined;
    }
    if (instruments.on_ground) this.standingM = instruments.height_m;
    else if (instruments.height_m > (this.standingM ?? 0) + LIFT_OFF_M) this.standingM = undefined;
    if (this.standingM !== undefined) return this.onRunway(now, progress);
    // The start page's preview is paused, and teaches nothing.
    return this.stage.newest?.paused ? undefined : this.inFlight(now, progress);
  }

  private onRunway(now: Reading, progress: Progress): Step | undefined {
    const { instruments, controls } = now.moment;
    if (progress.hasTakenOff || !now.pilot.aircraft.engines.length) return undefined;
    if (controls.throttle < FULL_THROTTLE) return "power";
    progress.hasOpenedUp = true;
    return instruments.indicated_airspeed_m_s > rotationSpeedMS(now) ? "rotate" : "run";
  }

  private inFlight({ moment: { instruments, controls }, timeS }: Reading, progress: Progress): Step | undefined {
    const bankRad = Math.abs(instruments.bank_rad);
    const isHighEnough = instruments.height_m > FIRST_TURN_M;
    progress.hasTakenOff ||= progress.hasOpenedUp;
    if (this.bankedS === undefined) {
      if (bankRad < BANKED_RAD) {
        if (isHighEnough) return "turn";
        return progress.hasOpenedUp && instruments.climb_m_s > -1 && controls.throttle >= FULL_THROTTLE
          ? "climb"
          : undefined;
      }
      this.bankedS = isHighEnough ? timeS : timeS - TURN_S; // too low to go on turning
    }
    if (bankRad > LEVEL_RAD) {
      if (timeS < this.bankedS + TURN_S && bankRad < 3 * BANKED_RAD) return "turning";
      return instruments.bank_rad > 0 ? "level-left" : "level-right";
    }
    this.bankedS = undefined;
    if (!isHighEnough) return undefined;
    progress.turnedS = timeS;
    return "done";
  }
}

function rotationSpeedMS({ pilot }: Reading): number {
  return ROTATION_STALL_SPEEDS * pilot.aircraft.stall_speed_m_s;
}
