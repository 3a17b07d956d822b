import { DataTexture, LinearFilter, LinearMipmapLinearFilter, MathUtils, RedFormat, RepeatWrapping } from "three";
import { seeded } from "./random";

const SIZE = 256;

/** Fractal value noise about 0.5 that tiles. Each octave is `persistence` times as strong as the one before. */
export function noiseTexture(persistence: number): DataTexture {
  const random = seeded(1);
  const sum = new Float32Array(SIZE * SIZE);
  let power = 0;
  for (let cells = 4, strength = 1; cells <= SIZE; cells *= 2, strength *= persistence) {
    const lattice = Array.from({ length: cells * cells }, () => random(-strength, strength));
    const at = (x: number, y: number) => lattice[(y % cells) * cells + (x % cells)] ?? 0;
    sum.forEach((value, i) => {
      const [u, v] = [((i % SIZE) * cells) / SIZE, (Math.floor(i / SIZE) * cells) / SIZE];
      const [x, y] = [Math.floor(u), Math.floor(v)];
      const row = (y: number) => MathUtils.lerp(at(x, y), at(x + 1, y), MathUtils.smoothstep(u, x, x + 1));
      sum[i] = value + MathUtils.lerp(row(y), row(y + 1), MathUtils.smoothstep(v, y, y + 1));
    });
    power += strength ** 2;
  }
  const mean = sum.reduce((total, value) => total + value) / sum.length;
  const bytes = Uint8ClampedArray.from(sum, (value) => 128 + (90 * (value - mean)) / Math.sqrt(power));
  const texture = new DataTexture(new Uint8Array(bytes.buffer), SIZE, SIZE, RedFormat);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.needsUpdate = true;
  return texture;
}
