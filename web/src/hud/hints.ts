import { MathUtils } from "three";
import { element, setText, setVisible } from "../page/dom";
import type { Reading } from "./reading";
import { formatWithUnit, type Units } from "./units";

/** Each is the class of one line of `#hint` in fly.html. */
export type Hint = "power" | "run" | "rotate" | "climb" | "turn" | "turning" | "level-left" | "level-right" | "done";

const ROTATION_STALL_SPEEDS = 1.1;
const FULL_THROTTLE = 0.95;
/** Above its height on its wheels. Anything lower may be a skip on the take-off run. */
const LIFT_OFF_M = 2;
const FIRST_TURN_M = 150;
const BANKED_RAD = MathUtils.degToRad(15);
const STEEP_RAD = MathUtils.degToRad(45);
const LEVEL_RAD = MathUtils.degToRad(5);
const TURN_S = 8;
const DONE_SHOWN_S = 8;

/** What the pilot has done in one aircraft. A crash before the first turn resets it. */
interface Achieved {
  fullPower: boolean;
  takeOff: boolean;
  turn: boolean;
}

/** What has happened since the last start. */
interface FlightState {
  number: number;
  hasFlown: boolean;
  /** The height on its wheels, until it has lifted off. */
  groundHeightM?: number;
  bankedS?: number;
  turnedS?: number;
}

/** Chooses the hints that lead a pilot through the first take-off, climb and turn in each aircraft. */
export class HintSequence {
  private readonly achievedByModel = new Map<string, Achieved>();
  private flight: FlightState = { number: -1, hasFlown: false };

  /** A paused aircraft in the air, such as the start page's preview, achieves nothing. */
  update(now: Reading, isPaused: boolean): Hint | undefined {
    const { instruments } = now.sample;
    const model = now.pilot.aircraft.model.url;
    const achieved = this.achievedByModel.get(model) ?? { fullPower: false, takeOff: false, turn: false };
    this.achievedByModel.set(model, achieved);
    if (now.flightNumber !== this.flight.number) this.flight = { number: now.flightNumber, hasFlown: false };
    const { flight } = this;

    if (instruments.crashed) {
      if (!achieved.turn) this.achievedByModel.delete(model);
      return undefined;
    }
    if (instruments.on_ground) flight.groundHeightM = instruments.height_m;
    else if (instruments.height_m > (flight.groundHeightM ?? 0) + LIFT_OFF_M) flight.groundHeightM = undefined;
    if (flight.groundHeightM !== undefined) return this.onRunway(now, achieved);
    return isPaused ? undefined : this.inFlight(now, achieved);
  }

  private onRunway(now: Reading, achieved: Achieved): Hint | undefined {
    const { instruments, controls } = now.sample;
    const isLanding = this.flight.hasFlown;
    const { engines, launcher } = now.pilot.aircraft;
    if (achieved.takeOff || isLanding || !(engines.length || launcher)) return undefined;
    if (controls.throttle < FULL_THROTTLE) return "power";
    achieved.fullPower = true;
    if (launcher) return undefined;
    return instruments.indicated_airspeed_m_s > rotationSpeedMS(now) ? "rotate" : "run";
  }

  private inFlight({ sample: { instruments, controls }, timeS }: Reading, achieved: Achieved): Hint | undefined {
    const { flight } = this;
    flight.hasFlown = true;
    achieved.takeOff ||= achieved.fullPower;
    if (achieved.turn) return timeS < (flight.turnedS ?? -Infinity) + DONE_SHOWN_S ? "done" : undefined;

    const bankRad = Math.abs(instruments.bank_rad);
    const isHighEnough = instruments.height_m > FIRST_TURN_M;
    if (flight.bankedS === undefined) {
      const isClimbingOut = achieved.fullPower && instruments.climb_m_s > -1 && controls.throttle >= FULL_THROTTLE;
      if (bankRad < BANKED_RAD) return isHighEnough ? "turn" : isClimbingOut ? "climb" : undefined;
      flight.bankedS = isHighEnough ? timeS : timeS - TURN_S; // too low to turn, so level the wings at once
    }
    if (bankRad > LEVEL_RAD) {
      if (timeS < flight.bankedS + TURN_S && bankRad < STEEP_RAD) return "turning";
      return instruments.bank_rad > 0 ? "level-left" : "level-right";
    }
    flight.bankedS = undefined;
    if (!isHighEnough) return undefined;
    achieved.turn = true;
    flight.turnedS = timeS;
    return "done";
  }
}

/** The autopilot and the stall warning both hide the hint. */
export function showHint(hint: Hint | undefined, now: Reading, { speed, height }: Units): void {
  const isWanted = (now.autopilot?.phase ?? "off") === "off" && !now.sample.instruments.stall_warning;
  setVisible("#hint", hint !== undefined && isWanted);
  for (const line of element("#hint").children) line.toggleAttribute("hidden", line.className !== hint);
  const rotationMS = rotationSpeedMS(now);
  setText("#rotation-speed", formatWithUnit(rotationMS, { ...speed, resolution: rotationMS > 10 ? 5 : 1 }));
  setText("#turn-height", formatWithUnit(FIRST_TURN_M, { ...height, resolution: 50 }));
}

function rotationSpeedMS({ pilot }: Reading): number {
  return ROTATION_STALL_SPEEDS * pilot.aircraft.stall_speed_m_s;
}
