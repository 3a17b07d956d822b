import { DataTexture, LinearFilter, LinearMipmapLinearFilter, MathUtils, RepeatWrapping } from "three";

export type Random = (low?: number, high?: number) => number;

/** Seeded, so that every page sees the same land. A Weyl sequence, scrambled as in MurmurHash3's last step. */
export function seededRandom(seed: number): Random {
  let state = Math.imul(seed, 0x2c1b3c6d);
  return (low = 0, high = 1) => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return low + ((high - low) * ((bits ^ (bits >>> 16)) >>> 0)) / 2 ** 32;
  };
}

/** An RGBA texture, from 0 to 1 in each channel, that scripts can sample as well as shaders. */
export class SampledTexture {
  readonly texture: DataTexture;
  private readonly bytes: Uint8ClampedArray;

  constructor(
    readonly width: number,
    readonly height: number,
    private readonly repeats: boolean,
  ) {
    this.bytes = new Uint8ClampedArray(4 * width * height);
    this.texture = new DataTexture(new Uint8Array(this.bytes.buffer), width, height);
    if (repeats) this.texture.wrapS = this.texture.wrapT = RepeatWrapping;
    this.texture.magFilter = LinearFilter;
    this.texture.minFilter = LinearMipmapLinearFilter;
    this.texture.generateMipmaps = this.texture.needsUpdate = true;
  }

  set(index: number, red: number, green: number, blue: number, alpha: number): void {
    this.bytes[4 * index] = 255 * red;
    this.bytes[4 * index + 1] = 255 * green;
    this.bytes[4 * index + 2] = 255 * blue;
    this.bytes[4 * index + 3] = 255 * alpha;
  }

  /** Where a texel is kept, also for one past the edge. */
  indexOf(x: number, y: number): number {
    return this.within(y, this.height) * this.width + this.within(x, this.width);
  }

  /** Bilinear, with whole numbers at the texels' centres. */
  at(x: number, y: number, channel: number): number {
    const left = Math.floor(x);
    const top = Math.floor(y);
    const upper = MathUtils.lerp(this.byte(left, top, channel), this.byte(left + 1, top, channel), x - left);
    const lower = MathUtils.lerp(this.byte(left, top + 1, channel), this.byte(left + 1, top + 1, channel), x - left);
    return MathUtils.lerp(upper, lower, y - top) / 255;
  }

  private byte(x: number, y: number, channel: number): number {
    return this.bytes[4 * this.indexOf(x, y) + channel] as number;
  }

  private within(index: number, count: number): number {
    if (index >= 0 && index < count) return index;
    return this.repeats ? MathUtils.euclideanModulo(index, count) : MathUtils.clamp(index, 0, count - 1);
  }
}

const NOISE_SIZE = 256;

/** Noises about 0.5 that tile: grain in red, billows in green, crags lit from the west in blue, specks in alpha. */
export function createNoise(): SampledTexture {
  const noise = new SampledTexture(NOISE_SIZE, NOISE_SIZE, true);
  const [grain, billows, crags, specks] = [fractal(1, 1.3), fractal(2, 0.6), fractal(3, 0.6, true), fractal(4, 2.2)];
  for (let i = 0; i < NOISE_SIZE * NOISE_SIZE; i++) {
    const sunward = noise.indexOf((i % NOISE_SIZE) - 1, Math.floor(i / NOISE_SIZE) + 1);
    const relief = 0.5 + 2.6 * ((crags[i] as number) - (crags[sunward] as number));
    noise.set(i, grain[i] as number, billows[i] as number, relief, specks[i] as number);
  }
  return noise;
}

/** Value noise. Each octave is `persistence` times as strong as the one before. */
function fractal(seed: number, persistence: number, ridged = false): Float32Array {
  const random = seededRandom(seed);
  const sum = new Float32Array(NOISE_SIZE * NOISE_SIZE);
  let power = 0;
  for (let cells = 4, strength = 1; cells <= NOISE_SIZE; cells *= 2, strength *= persistence) {
    const lattice = new Float32Array(cells * cells).map(() => random(-1, 1));
    const at = (x: number, y: number) => lattice[(y & (cells - 1)) * cells + (x & (cells - 1))] as number;
    for (let i = 0; i < sum.length; i++) {
      const u = ((i % NOISE_SIZE) * cells) / NOISE_SIZE;
      const v = (Math.floor(i / NOISE_SIZE) * cells) / NOISE_SIZE;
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
