import { MathUtils } from "three";

export type Random = (low?: number, high?: number) => number;

/** Seeded, so that every page sees the same land. */
export function seeded(seed: number): Random {
  MathUtils.seededRandom(seed);
  return (low = 0, high = 1) => MathUtils.lerp(low, high, MathUtils.seededRandom());
}
