import { Color, CubeTexture, DataTexture, DataUtils, HalfFloatType, Vector3 } from "three";

/** The radiance from a direction, by its vertical component: -1 is straight down and 1 straight up. */
type Gradient = (up: number) => Color;

const SIZE = 32;
/** For each smaller level, the power of the cosine that blurs it. three.js never reads the last. */
const LOBES = [12, 1, 1];
const SAMPLES = Array.from({ length: 256 }, (_, k) =>
  new Vector3().setFromSphericalCoords(1, Math.acos(1 - (k + 0.5) / 128), k * Math.PI * (3 - Math.sqrt(5))),
);

/** An environment map, prefiltered here for each roughness, since three.js takes seconds to do that in software. */
export function gradientEnvironment(gradient: Gradient): CubeTexture {
  const texture = cube(SIZE, gradient);
  const mipmaps = LOBES.map((power, level) => cube(SIZE >> (level + 1), blurred(gradient, power)));
  return Object.assign(texture, { mipmaps, generateMipmaps: false, isPMREMTexture: true, needsUpdate: true });
}

function blurred(gradient: Gradient, power: number): Gradient {
  return (up) => {
    const [toward, sum] = [new Vector3(Math.sqrt(1 - up * up), up, 0), new Color(0)];
    let total = 0;
    for (const sample of SAMPLES) {
      const weight = Math.max(sample.dot(toward), 0) ** power;
      if (weight) sum.add(gradient(sample.y).multiplyScalar(weight));
      total += weight;
    }
    return sum.multiplyScalar(1 / total);
  };
}

function cube(size: number, gradient: Gradient): CubeTexture {
  const face = (rise: (down: number) => number) => {
    const texels = new Uint16Array(4 * size * size);
    for (let k = 0; k < size * size; k++) {
      const [across, down] = [(2 * (k % size) + 1) / size - 1, (2 * Math.floor(k / size) + 1) / size - 1];
      const { r, g, b } = gradient(rise(down) / Math.hypot(1, across, down));
      texels.set([r, g, b, 1].map(DataUtils.toHalfFloat), 4 * k);
    }
    return new DataTexture(texels, size, size);
  };
  const wall = face((down) => -down);
  return Object.assign(new CubeTexture([wall, wall, face(() => 1), face(() => -1), wall, wall]), {
    type: HalfFloatType,
  });
}
