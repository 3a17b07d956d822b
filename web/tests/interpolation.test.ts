import { deepEqual, equal } from "node:assert/strict";
import { describe, it } from "node:test";
import { InterpolatedTrack, InterpolationClock } from "../src/net/interpolation";
import { makeAircraft, makeSample, near, type SampleValues } from "./samples";

describe("an interpolated track", () => {
  function trackOf(...samples: [timeS: number, SampleValues, flightNumber?: number][]): InterpolatedTrack {
    const track = new InterpolatedTrack(makeAircraft().model.parts);
    for (const [timeS, values, flight_number = 1] of samples) {
      track.add(timeS, { pilot_id: 0, flight_number, sample: makeSample(values), autopilot: null, engage_number: 0 });
    }
    return track;
  }
  const EAST: SampleValues = { position_ned_m: [0, 8, 0], bank_rad: 1, part_values_si: [4, -3] };

  it("is linear between snapshots, and turns a spinning part the short way round", () => {
    const pose = trackOf([1, { part_values_si: [0, 3] }], [2, EAST]).at(1.25);
    near(pose?.positionNed.toArray(), [0, 2, 0]);
    near(pose?.attitude.toArray(), [Math.sin(0.125), 0, 0, Math.cos(0.125)]);
    near(pose?.partValues, [1, 3 + (2 * Math.PI - 6) / 4]);
  });

  it("never extrapolates", () => {
    const track = trackOf([1, {}], [2, EAST]);
    deepEqual([track.at(0)?.positionNed.y, track.at(9)?.positionNed.y], [0, 8]);
    equal(trackOf().at(0), undefined);
  });

  it("does not join one flight to the next", () => {
    equal(trackOf([1, {}], [2, EAST, 2]).at(1.5)?.positionNed.y, 8);
  });
});

describe("the interpolation clock", () => {
  it("runs evenly though snapshots arrive with jitter", () => {
    const clock = new InterpolationClock();
    for (let k = 0; k < 600; k++) {
      const [sessionS, lateS] = [k / 60, k % 3 ? 0.015 : 0];
      clock.update(sessionS, 100 + sessionS + lateS);
      near(clock.timeS(100 + sessionS + 0.016), sessionS + 0.016 - 0.04, 1e-4);
    }
  });

  it("stops at the latest snapshot, and jumps after a pause", () => {
    const clock = new InterpolationClock();
    clock.update(1, 100);
    equal(clock.timeS(105), 1);
    clock.update(1.02, 110);
    near(clock.timeS(110), 0.98);
  });
});
