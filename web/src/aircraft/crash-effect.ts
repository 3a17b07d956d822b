import { DataTexture, Group, LinearFilter, Sprite, SpriteMaterial, Vector3 } from "three";
import type { Pose } from "../net/interpolation";
import { SCENE_FROM_NED, surfaceUnder, type Terrain } from "../world/terrain";

const PUFFS = 14;
const [BURST_S, SMOKE_S] = [2.5, 6];
const GOLDEN_RAD = Math.PI * (3 - Math.sqrt(5));
const PUFF = puffTexture(32);

/** A burst of dust and then a column of smoke, or on water a splash. */
export class CrashEffect extends Group {
  private readonly puffs = Array.from(
    { length: 2 * PUFFS },
    () => new Sprite(new SpriteMaterial({ map: PUFF, depthWrite: false })),
  );
  private readonly isAfloat: boolean;

  /** `first` is the first pose that shows the crash. */
  constructor(
    readonly first: Pose,
    radiusM: number,
    terrain: Terrain,
  ) {
    super();
    this.position.copy(first.positionNed).applyQuaternion(SCENE_FROM_NED);
    this.position.y = surfaceUnder(this.position, terrain);
    this.isAfloat = this.position.y === terrain.info.water_m;
    this.scale.setScalar(radiusM);
    this.add(...this.puffs);
    for (const [k, { material }] of this.puffs.entries()) {
      material.color.set(this.isAfloat ? "#f2f8ff" : k < PUFFS ? "#a8977a" : "#34343a");
      material.rotation = k * GOLDEN_RAD;
    }
  }

  /** Places and sizes are in the aircraft's radii. */
  update({ timeS, sample }: Pose): void {
    const ageS = timeS - this.first.timeS;
    const drift = new Vector3(...sample.wind_ned_m_s)
      .applyQuaternion(SCENE_FROM_NED)
      .multiplyScalar(0.3)
      .clampLength(0, 3);
    for (const [k, puff] of this.puffs.entries()) {
      const outward = new Vector3(Math.cos(k * GOLDEN_RAD), 0, Math.sin(k * GOLDEN_RAD));
      if (k < PUFFS) {
        const [life, spread] = [Math.min(ageS / BURST_S, 1), 0.3 + (0.7 * k) / PUFFS];
        const rise = this.isAfloat ? 4 * life * (1 - life) * (1.3 - spread) : 0.25 * life;
        puff.position.copy(outward.multiplyScalar(spread * Math.sqrt(life))).setY(0.15 + rise);
        puff.scale.setScalar(0.4 + 0.6 * Math.sqrt(life));
        puff.material.opacity = 0.85 * (1 - life);
      } else {
        const life = this.isAfloat ? 0 : Math.max(ageS / SMOKE_S - (k - PUFFS) / PUFFS, 0) % 1;
        puff.position
          .copy(outward.multiplyScalar(0.2 * life))
          .addScaledVector(drift, life)
          .setY(0.2 + 2.4 * life);
        puff.scale.setScalar(0.3 + 1.2 * life);
        puff.material.opacity = 0.75 * Math.min(12 * life, 1) * (1 - life);
      }
      puff.visible = puff.material.opacity > 0;
    }
  }

  dispose(): void {
    this.removeFromParent();
    for (const puff of this.puffs) puff.material.dispose();
  }
}

/** White, and fading to a lumpy rim. */
function puffTexture(size: number): DataTexture {
  const texels = new Uint8Array(4 * size * size).fill(255);
  for (let k = 0; k < size * size; k++) {
    const [x, y] = [(2 * (k % size) + 1) / size - 1, (2 * Math.floor(k / size) + 1) / size - 1];
    const out = Math.hypot(x, y) * (1.15 + 0.1 * Math.sin(5 * x + 2) * Math.sin(6 * y + 1));
    texels[4 * k + 3] = 255 * Math.max(1 - out * out, 0) ** 1.5;
  }
  return Object.assign(new DataTexture(texels, size, size), {
    magFilter: LinearFilter,
    minFilter: LinearFilter,
    needsUpdate: true,
  });
}
