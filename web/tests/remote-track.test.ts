import { deepEqual, ok } from "node:assert/strict";
import { describe, it } from "node:test";
import { deadReckon, MAX_EXTRAPOLATION_S } from "../src/net/dead-reckoning";
import type { Pose } from "../src/net/interpolation";
import { RemoteTrack } from "../src/net/remote-track";
import { makeAircraft, makeSample, near, type SampleValues } from "./samples";

const [FRAME_S, REPORT_S, LATE_S] = [1 / 60, 0.05, 0.2];

interface Conditions {
  untilS?: number;
  silentS?: number;
  flightAt?: (timeS: number) => number;
  /** Of the ground, rising to the north. */
  slope?: number;
}

/** What a page shows in each frame, when every report comes late. */
function watch(valuesAt: (timeS: number) => SampleValues, conditions: Conditions = {}) {
  const { untilS = 3, silentS = Infinity, flightAt = () => 0, slope = 0 } = conditions;
  const track = new RemoteTrack(makeAircraft(), (northM) => slope * northM);
  const frames = [];
  for (let nowS = LATE_S + 0.001, reports = 0; nowS < untilS; nowS += FRAME_S) {
    for (; reports * REPORT_S + LATE_S <= nowS && reports * REPORT_S < silentS; reports++) {
      const timeS = Number((reports * REPORT_S).toFixed(6));
      track.add({ pilotId: 0, flightNumber: flightAt(timeS), timeS, sample: makeSample(valuesAt(timeS)) });
    }
    const { sample, positionNed, attitude } = track.at(nowS) as Pose;
    const { x: northM, y: eastM, z: downM } = positionNed;
    frames.push({ nowS, northM, eastM, downM, attitude, parts: sample.part_values_si, ...sample.instruments });
  }
  return frames;
}

const differences = (values: number[]) => values.slice(1).map((value, k) => value - (values[k] as number));

describe("a remote track", () => {
  it("blends an unexpected report in within a second", () => {
    const frames = watch((timeS) => {
      const after = Number(timeS >= 1);
      return {
        position_ned_m: [50 * timeS, 10 * after, -500],
        velocity_ned_m_s: [50, 0, 0],
        bank_rad: after,
        part_values_si: [0.4 * after, after ? -3.1 : 3.1],
        load_factor: 1 + 2 * after,
      };
    });
    for (const { nowS, northM, eastM, bank_rad, attitude, parts } of frames) {
      near(northM, 50 * nowS, 1e-6); // the present, though every report is late
      near(attitude.angleTo(attitude.clone().identity()), bank_rad, 1e-6);
      ok(Math.cos(parts[1] ?? 0) < -0.99); // the short way round
      if (nowS > 2 + LATE_S) near([eastM / 10, bank_rad], 1, 0.004);
    }
    // A critically damped spring of 8 rad/s never overshoots, and is fastest at 8/e of its stretch a second.
    for (const fractions of [frames.map(({ eastM }) => eastM / 10), frames.map(({ bank_rad }) => bank_rad)]) {
      const rates = differences(fractions).map((step) => step / FRAME_S);
      ok(Math.min(...rates) > -1e-10);
      near(Math.max(...rates) / (8 / Math.E), 1, 0.02);
      near(differences(rates), 0, 8 ** 2 * FRAME_S);
    }
    for (const fractions of [
      frames.map(({ parts }) => (parts[0] ?? 0) / 0.4),
      frames.map(({ load_factor }) => (load_factor - 1) / 2),
    ]) {
      ok(Math.max(...differences(fractions)) < 1 / 3);
      near([fractions[0] as number, fractions.at(-1) as number], [0, 1], 1e-6);
    }
  });

  const jumpAt = (timeS: number): SampleValues => ({ position_ned_m: [0, timeS >= 1 ? 900 : 0, -500] });

  it("jumps to a new flight", () => {
    const frames = watch(jumpAt, { flightAt: (timeS) => Number(timeS >= 1) });
    deepEqual(new Set(frames.map(({ eastM }) => eastM)), new Set([0, 900]));
  });

  it("ignores a report with another number of parts", () => {
    const frames = watch((timeS) => ({ ...jumpAt(timeS), part_values_si: timeS >= 1 ? [0, 0, 0] : [0, 0] }));
    near(
      frames.map(({ eastM }) => eastM),
      0,
      0,
    );
  });

  it("stops after a long silence", () => {
    const cruise = (timeS: number): SampleValues => ({
      position_ned_m: [50 * timeS, 0, -500],
      velocity_ned_m_s: [50, 0, 0],
    });
    const frames = watch(cruise, { untilS: 6, silentS: 1.01 }).slice(-100);
    near(
      frames.map(({ northM }) => northM),
      50 * (1 + MAX_EXTRAPOLATION_S),
      1e-4,
    );
  });

  for (const slope of [0, 0.1, -0.1]) {
    it(`neither sinks nor hops on its wheels, on a slope of ${slope}`, () => {
      const rolling = (timeS: number): SampleValues => {
        const [bounceM, bounceMS] = [0.02 * Math.sin(25 * timeS), 0.5 * Math.cos(25 * timeS)];
        return {
          position_ned_m: [30 * timeS, 0, -30 * timeS * slope - 1 - bounceM],
          velocity_ned_m_s: [30, 0, -30 * slope - bounceMS],
          on_ground: true,
          height_m: 1 + bounceM,
        };
      };
      near(
        watch(rolling, { slope }).map(({ northM, downM }) => -downM - slope * northM),
        1,
        0.021,
      );
    });
  }

  it("ends a descent at the ground before a report says so", () => {
    const hop = (timeS: number): SampleValues => {
      const heightM = 1 + Math.max(0, 3 - 3 * Math.abs(timeS - 1));
      const climbMS = heightM > 1 ? 3 * Math.sign(1 - timeS) : 0;
      return {
        position_ned_m: [30 * timeS, 0, -heightM],
        velocity_ned_m_s: [30, 0, -climbMS],
        on_ground: heightM === 1,
      };
    };
    const landed = watch(hop, { untilS: 4 }).filter(({ nowS }) => nowS > 2.05);
    near(
      landed.map(({ downM }) => -downM),
      1,
      0.02,
    );
  });
});

describe("dead reckoning", () => {
  it("follows the circle of a steady 3 g turn", () => {
    const [speedMS, bankRad] = [100, Math.acos(1 / 3)];
    const rateRadS = (9.80665 * Math.tan(bankRad)) / speedMS;
    const turning = makeSample({
      velocity_ned_m_s: [speedMS, 0, 0],
      acceleration_ned_m_s2: [0, speedMS * rateRadS, 0],
      bank_rad: bankRad,
      rates_body_rad_s: [0, rateRadS * Math.sin(bankRad), rateRadS * Math.cos(bankRad)],
    });
    const radiusM = speedMS / rateRadS;
    const onCircle = [radiusM * Math.sin(rateRadS), radiusM * (1 - Math.cos(rateRadS)), 0];
    near(deadReckon(turning, 1).positionNed.toArray(), onCircle, 0.05);
  });
});
