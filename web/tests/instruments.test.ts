import { deepEqual, equal, ok } from "node:assert/strict";
import { describe, it } from "node:test";
import { ilsDeviation } from "../src/hud/ils";
import { LandingDetector, landingRating } from "../src/hud/notices";
import { hasGearWarning } from "../src/hud/reading";
import { AVIATION, formatHeading, formatNumber, formatWithUnit, METRIC, niceStep, type Units } from "../src/hud/units";
import type { Triple } from "../src/protocol.generated";
import { formatTime } from "../src/replay/replay";
import { makeAircraft, makePilot, makeReading, makeSample, near, type SampleValues } from "./samples";

describe("formatting", () => {
  it("converts to knots and feet, or to metric units", () => {
    const shown = ({ speed, height, climb, distance }: Units) => [
      formatWithUnit(100, speed),
      formatWithUnit(1000, height),
      formatWithUnit(-5.08, climb),
      formatWithUnit(18_520, distance),
    ];
    deepEqual(shown(AVIATION), ["194 kt", "3281 ft", "−1000 ft/min", "10.0 nm"]);
    deepEqual(shown(METRIC), ["360 km/h", "1000 m", "−5.1 m/s", "18.5 km"]);
  });

  it("puts no sign on a zero", () => {
    deepEqual([formatNumber(-0.04, 0.1), formatNumber(0.4, 1, "+"), formatNumber(14, 10, "+")], ["0.0", "0", "+10"]);
  });

  it("writes headings from 001 to 360", () => {
    deepEqual([0, 0.6, 359.6, -90, 725].map(formatHeading), ["360", "001", "360", "270", "005"]);
  });

  it("rounds a scale's step up to 1, 2 or 5 times a power of ten", () => {
    near([0.3, 1, 1.1, 20, 51].map(niceStep), [0.5, 1, 2, 20, 100]);
  });

  it("writes a replay's time with hours only when it has them", () => {
    deepEqual([0, 245.9, 3845].map(formatTime), ["0:00", "4:05", "1:04:05"]);
  });
});

describe("the ILS", () => {
  const heightM = 3300 * Math.tan((3.4 * Math.PI) / 180);

  it("measures from the runway's own altitude", () => {
    const found = ilsDeviation(makeSample({ position_ned_m: [-3045, 100, -heightM - 900] }), 900);
    equal(found?.runway, "36");
    near([found?.toThresholdM ?? 0, found?.aboveDeg ?? 0], [3000, 0.4]);
    near(found?.rightDeg, (Math.atan(100 / 6400) * 180) / Math.PI);
  });

  it("is off outside its coverage, and during a take-off", () => {
    const outside: Triple[] = [
      [-40_000, 0, -1000],
      [-3045, 5000, -200],
      [-1000, 0, -2000],
      [500, 0, -20],
    ];
    for (const position_ned_m of outside) equal(ilsDeviation(makeSample({ position_ned_m }), 0), undefined);
  });

  it("keeps the localiser through the landing roll", () => {
    const before = ilsDeviation(makeSample({ position_ned_m: [-100, 0, -20] }), 0);
    const rolling = (speed: number) =>
      makeSample({ position_ned_m: [500, 0, -1], velocity_ned_m_s: [speed, 0, 0], on_ground: true });
    deepEqual(ilsDeviation(rolling(20), 0, before), {
      runway: "36",
      toThresholdM: -545,
      rightDeg: 0,
      aboveDeg: undefined,
    });
    equal(ilsDeviation(rolling(2), 0, before), undefined);
  });
});

describe("the touchdown", () => {
  const FLYING: SampleValues = { velocity_ned_m_s: [30, 0, 0] };
  const ROLLING = { ...FLYING, on_ground: true, touchdown_sink_m_s: 1 };

  /** Each stretch lasts a whole number of seconds. Returns for how many of them the touchdown is shown. */
  function secondsShown(...stretches: [seconds: number, SampleValues][]): number[] {
    const [detector, pilot] = [new LandingDetector(), makePilot()];
    let timeS = 0;
    return stretches.map(
      ([length, values]) =>
        Array.from({ length }).filter(() => detector.update(makeReading(pilot, ++timeS, values))).length,
    );
  }

  it("is shown until six seconds after the aircraft stops", () => {
    deepEqual(secondsShown([5, FLYING], [40, ROLLING], [20, { ...ROLLING, velocity_ned_m_s: [0, 0, 0] }]), [0, 40, 6]);
  });

  it("goes after a touch-and-go, and with a crash", () => {
    deepEqual(secondsShown([5, FLYING], [5, ROLLING], [20, { ...ROLLING, on_ground: false }]), [0, 5, 5]);
    deepEqual(secondsShown([5, FLYING], [5, ROLLING], [5, { ...ROLLING, crashed: true }]), [0, 5, 0]);
  });

  it("is not shown for a skip on the take-off run", () => {
    deepEqual(secondsShown([5, { ...FLYING, on_ground: true }], [2, FLYING], [5, ROLLING]), [0, 0, 0]);
  });

  it("is rated by its sink rate", () => {
    deepEqual([0.2, 1, 1.5, 2.5, 3.5].map(landingRating), ["Greased", "Smooth", "Firm", "Hard", "Very hard"]);
  });
});

describe("the gear warning", () => {
  it("needs the aircraft low, slow, sinking and throttled back, with the lever up", () => {
    const pilot = makePilot(makeAircraft({ gear_retracts: true }));
    const landing = { gear: 0, height_m: 100, indicated_airspeed_m_s: 35, climb_m_s: -2, throttle: 0.3 };
    const warns = (changes: SampleValues) => hasGearWarning(makeReading(pilot, 0, { ...landing, ...changes }));
    ok(warns({}));
    const others = [{ gear: 1 }, { height_m: 200 }, { indicated_airspeed_m_s: 50 }, { climb_m_s: 1 }, { throttle: 1 }];
    deepEqual(others.filter(warns), []);
  });
});
