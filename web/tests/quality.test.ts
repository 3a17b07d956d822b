import { deepEqual, equal, ok } from "node:assert/strict";
import { describe, it } from "node:test";
import { DETAIL_LEVELS, type Detail, QualityGovernor } from "../src/world/quality";

interface Load {
  seconds: number;
  /** The time to draw a frame, at each level of detail. */
  costsMs: number[];
  refreshHz?: number;
  drawsEvery?: number;
}

/** The levels that the governor goes through, from the highest. */
function levelsUnder(...loads: Load[]): number[] {
  const governor = new QualityGovernor(DETAIL_LEVELS, DETAIL_LEVELS[4] as Detail);
  const [level, seen] = [() => DETAIL_LEVELS.indexOf(governor.level), [4]];
  let nowMs = 0;
  const frame = (costMs: number, drew: boolean) => {
    nowMs += costMs;
    governor.frame(nowMs, drew);
    if (level() !== seen.at(-1)) seen.push(level());
  };
  for (const { seconds, costsMs, refreshHz = 60, drawsEvery = 1 } of loads) {
    for (let idle = 0; idle < 2; idle++) frame(1000 / refreshHz, false);
    for (let count = 0, endMs = nowMs + 1000 * seconds; nowMs < endMs; count++) {
      frame(Math.max(costsMs[level()] as number, 1000 / refreshHz), count % drawsEvery === 0);
    }
  }
  return seen;
}

describe("the level of detail", () => {
  it("falls under load and comes back", () => {
    const [slow, fast] = [
      { seconds: 20, costsMs: [20, 45, 90, 120, 150] },
      { seconds: 120, costsMs: [2, 3, 5, 7, 9] },
    ];
    deepEqual(levelsUnder(slow, fast), [4, 3, 2, 1, 2, 3, 4]);
  });

  it("does not oscillate at the limit of what a machine can do", () => {
    const seen = levelsUnder({ seconds: 1200, costsMs: [4, 6, 10, 15, 33] });
    equal(seen.at(-1), 3);
    ok(seen.length <= 8);
  });

  it("holds on a slow screen, or with little to draw", () => {
    deepEqual(levelsUnder({ seconds: 60, costsMs: Array(5).fill(9), refreshHz: 30 }), [4]);
    deepEqual(levelsUnder({ seconds: 60, costsMs: Array(5).fill(99), drawsEvery: 2 }), [4]);
  });
});
