import { deepEqual } from "node:assert/strict";
import { describe, it } from "node:test";
import { type Hint, HintSequence } from "../src/hud/hints";
import { makeAircraft, makePilot, makeReading, type SampleValues } from "./samples";

const DEG = Math.PI / 180;
const PARKED = { on_ground: true, height_m: 1.2 };
const ROLLING = { ...PARKED, throttle: 1, indicated_airspeed_m_s: 10 };
const CLIMBING = { throttle: 1, height_m: 20, climb_m_s: 3 };
const HIGH = { ...CLIMBING, height_m: 200 };
const TURN = [HIGH, { ...HIGH, bank_rad: 20 * DEG }, HIGH];

/** Feeds the samples five seconds apart, and returns the hint for each. */
class Lesson {
  pilot = makePilot();
  private readonly hints = new HintSequence();
  private flightNumber = 0;
  private timeS = 0;

  newFlight(samples: SampleValues[], isPaused = false): (Hint | undefined)[] {
    this.flightNumber++;
    return samples.map((values) => {
      this.timeS += 5;
      return this.hints.update(makeReading(this.pilot, this.timeS, values, this.flightNumber), isPaused);
    });
  }
}

describe("the hints", () => {
  for (const [bankDeg, level] of [
    [20, "level-left"],
    [-20, "level-right"],
  ] as const) {
    it(`lead through a take-off, a climb and a turn at ${bankDeg}° of bank`, () => {
      const [fast, banked] = [
        { ...ROLLING, indicated_airspeed_m_s: 28 },
        { ...HIGH, bank_rad: bankDeg * DEG },
      ];
      const skip = { ...fast, on_ground: false, height_m: 2 };
      deepEqual(
        new Lesson().newFlight([PARKED, ROLLING, fast, skip, CLIMBING, HIGH, banked, banked, banked, HIGH, HIGH, HIGH]),
        ["power", "run", "rotate", "rotate", "climb", "turn", "turning", "turning", level, "done", "done", undefined],
      );
    });
  }

  it("say to level the wings when the bank is steep, or the aircraft low", () => {
    deepEqual(new Lesson().newFlight([{ ...HIGH, bank_rad: 50 * DEG }]), ["level-left"]);
    const low = new Lesson().newFlight([ROLLING, { ...CLIMBING, bank_rad: -20 * DEG }, CLIMBING, HIGH]);
    deepEqual(low, ["run", "level-right", undefined, "turn"]);
  });

  it("remain after a preview in the air", () => {
    const lesson = new Lesson();
    deepEqual(lesson.newFlight(TURN, true), [undefined, undefined, undefined]);
    deepEqual(lesson.newFlight([PARKED, ROLLING, HIGH]), ["power", "run", "turn"]);
  });

  it("teach the take-off to a pilot who has so far started in the air", () => {
    const lesson = new Lesson();
    deepEqual(lesson.newFlight(TURN), ["turn", "turning", "done"]);
    deepEqual(lesson.newFlight([PARKED, ROLLING, HIGH]), ["power", "run", undefined]);
  });

  it("do not ask for full power during a landing roll", () => {
    deepEqual(new Lesson().newFlight([HIGH, { ...PARKED, indicated_airspeed_m_s: 25 }]), ["turn", undefined]);
  });

  it("are shown once for each aircraft, and not for a glider's take-off", () => {
    const lesson = new Lesson();
    lesson.newFlight([ROLLING, ...TURN]);
    deepEqual(lesson.newFlight([PARKED, HIGH]), [undefined, undefined]);
    lesson.pilot = makePilot(makeAircraft({ model: { url: "dropped.glb", hidden_nodes: [], parts: [] } }));
    deepEqual(lesson.newFlight([PARKED]), ["power"]);
    lesson.pilot.aircraft.engines = [];
    deepEqual(lesson.newFlight([PARKED]), [undefined]);
  });

  it("start again after a crash before the first turn", () => {
    const lesson = new Lesson();
    deepEqual(lesson.newFlight([ROLLING, CLIMBING, { crashed: true }]), ["run", "climb", undefined]);
    deepEqual(lesson.newFlight([PARKED]), ["power"]);
  });
});
