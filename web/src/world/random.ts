export type Random = (low?: number, high?: number) => number;

/** Seeded, so that every page sees the same land. A Weyl sequence, scrambled as in MurmurHash3's last step. */
export function seeded(seed: number): Random {
  let state = Math.imul(seed, 0x2c1b3c6d);
  return (low = 0, high = 1) => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return low + ((high - low) * ((bits ^ (bits >>> 16)) >>> 0)) / 2 ** 32;
  };
}
