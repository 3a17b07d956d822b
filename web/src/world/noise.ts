import { MathUtils } from "three";
import { seeded } from "./random";
import { Texels } from "./texels";

const SIZE = 256;

/** Noises about 0.5 that tile: grain in red, billows in green, crags lit from the west in blue, specks in alpha. */
export function createNoise(): Texels {
  const noise = new Texels(SIZE, SIZE, true);
  const [grain, billows, crags, specks] = [fractal(1, 1.3), fractal(2, 0.6), fractal(3, 0.6, true), fractal(4, 2.2)];
  for (let i = 0; i < SIZE * SIZE; i++) {
    const sunward = noise.indexOf((i % SIZE) - 1, Math.floor(i / SIZE) + 1);
    const relief = 0.5 + 2.6 * ((crags[i] as number) - (crags[sunward] as number));
    noise.set(i, grain[i] as number, billows[i] as number, relief, specks[i] as number);
  }
  return noise;
}

/** Value noise. Each octave is `persistence` times as strong as the one before. */
function fractal(seed: number, persistence: number, ridged = false): Float32Array {
  const random = seeded(seed);
  const sum = new Float32Array(SIZE * SIZE);
  let power = 0;
  for (let cells = 4, strength = 1; cells <= SIZE; cells *= 2, strength *= persistence) {
    const lattice = new Float32Array(cells * cells).map(() => random(-1, 1));
    const at = (x: number, y: number) => lattice[(y & (cells - 1)) * cells + (x & (cells - 1))] as number;
    for (let i = 0; i < sum.length; i++) {
      const u = ((i % SIZE) * cells) / SIZE;
      const v = (Math.floor(i / SIZE) * cells) / SIZE;
      const x = Math.floor(u);
      const y = Math.floor(v);
      const across = MathUtils.smoothstep(u, x, x + 1);
      const upper = MathUtils.lerp(at(x, y), at(x + 1, y), across);
      const lower = MathUtils.lerp(at(x, y + 1), at(x + 1, y + 1), across);
      const value = MathUtils.lerp(upper, lower, MathUtils.smoothstep(v, y, y + 1));
      sum[i] = (sum[i] as number) + strength * (ridged ? -1.6 * Math.abs(value) : value);
    }
    power += strength ** 2;
  }
  const mean = sum.reduce((total, value) => total + value) / sum.length;
  return sum.map((value) => 0.5 + (0.35 * (value - mean)) / Math.sqrt(power));
}
