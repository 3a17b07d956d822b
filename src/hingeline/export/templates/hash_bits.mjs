// 21 bits of the SplitMix64 hash of a whole number. It works on halves of 32 bits, since a BigInt would be allocated.
const SPLITMIX64 = Int32Array.of(0x9e3779b9, 0x7f4a7c15, 30, 0xbf58476d, 0x1ce4e5b9, 27, 0x94d049bb, 0x133111eb, 31);

function hash_bits(counter, lowest) {
  let high = Math.floor(counter / 2 ** 32) | 0;
  let low = counter | 0;
  for (let n = 0; n < 9; n += 3) {
    const factorHigh = SPLITMIX64[n];
    const factorLow = SPLITMIX64[n + 1];
    const shift = SPLITMIX64[n + 2];
    const productLow = Math.imul(low, factorLow);
    const carry = Math.round(((low >>> 0) * (factorLow >>> 0) - (productLow >>> 0)) / 2 ** 32);
    high = (Math.imul(high, factorLow) + Math.imul(low, factorHigh) + carry) | 0;
    low = productLow ^ ((productLow >>> shift) | (high << (32 - shift)));
    high ^= high >>> shift;
  }
  const bits = lowest >= 32 ? high >>> (lowest - 32) : lowest ? (low >>> lowest) | (high << (32 - lowest)) : low;
  return bits & 0x1fffff;
}
