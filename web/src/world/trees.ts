import {
  type CanvasTexture,
  Group,
  MathUtils,
  Mesh,
  type ShaderMaterial,
  type Texture,
  type Vector2,
  Vector3,
} from "three";
import { FARMLAND_SIZE_M } from "./farmland";
import { sceneryMaterial } from "./haze";
import { FARMED, type LandCover, SLOPE, SUNWARD, WATER, WOODS } from "./land-cover";
import { distanceFromAirfieldM } from "./layout";
import { type Random, seededRandom } from "./noise";
import { SPRITE_GLSL, type Sprite, spriteGeometry, spriteSheet } from "./sprites";
import type { Terrain } from "./terrain";

const TILE_M = 512;
const SAMPLES_PER_TILE = 1300;
const TALLEST_M = 21;

/** The trees near the eye, for a sense of speed and height. They shrink away with distance, so none pops up. */
export class Trees extends Group {
  readonly material: ShaderMaterial;
  private readonly reach = { value: 0 };
  private readonly tiles = new Map<string, Mesh>();

  constructor(
    private readonly terrain: Terrain,
    private readonly cover: LandCover,
    private readonly farmTrees: Vector2[],
    sheet: Texture,
  ) {
    super();
    this.material = sceneryMaterial({
      uniforms: { reach: this.reach, sheet: { value: sheet } },
      vertexShader: /* glsl */ `
        ${SPRITE_GLSL}
        uniform float reach;
        varying vec2 look;
        void main() {
          vec3 foot = (modelMatrix * vec4(position, 1.0)).xyz;
          float ownReach = reach * (0.6 + 0.4 * fract(37.0 * sprite.w));
          float size = sprite.x * (1.0 - smoothstep(0.7 * ownReach, ownReach, length(foot)));
          look = sprite.zw;
          computeHaze(foot);
          gl_Position = toClipSpace(spriteCorner(foot + vec3(0.0, 0.46 * size, 0.0), vec2(size)));
        }`,
      fragmentShader: /* glsl */ `
        uniform sampler2D sheet;
        varying vec2 inSheet, look;
        void main() {
          vec4 leaf = texture2D(sheet, inSheet);
          if (leaf.a < 0.4) discard;
          vec3 tint = mix(vec3(0.82, 0.92, 0.95), vec3(1.25, 1.15, 0.95), look.y);
          gl_FragColor = vec4(hazed(leaf.rgb / leaf.a * tint * daylight(look.x)), 1.0);
        }`,
    });
  }

  follow(eye: Vector3, rangeM: number): void {
    this.reach.value = rangeM;
    const wanted = new Set<string>();
    const span = (at: number) => [Math.floor((at - rangeM) / TILE_M), Math.floor((at + rangeM) / TILE_M)] as const;
    const gap = (at: number, tile: number) => at - MathUtils.clamp(at, tile * TILE_M, (tile + 1) * TILE_M);
    const [[west, east], [north, south]] = [span(eye.x), span(eye.z)];
    for (let x = west; x <= east; x++) {
      for (let z = north; z <= south; z++) {
        if (Math.hypot(gap(eye.x, x), gap(eye.z, z), Math.max(eye.y - this.terrain.highestM, 0)) > rangeM) continue;
        const key = `${x} ${z}`;
        wanted.add(key);
        if (!this.tiles.has(key)) this.tiles.set(key, this.plant(x * TILE_M, z * TILE_M));
      }
    }
    for (const [key, tile] of this.tiles) {
      if (wanted.has(key)) continue;
      tile.removeFromParent().geometry.dispose();
      this.tiles.delete(key);
    }
  }

  dispose(): void {
    for (const tile of this.tiles.values()) tile.geometry.dispose();
    this.material.dispose();
  }

  private plant(eastM: number, southM: number): Mesh {
    const { terrain, cover } = this;
    const random = seededRandom((eastM / TILE_M) * 7919 + southM / TILE_M);
    const trees: Sprite[] = [];
    const grow = (x: number, z: number, inWoods: boolean) => {
      const [north, east] = [-southM - z, eastM + x];
      if (inWoods && cover.at(north, east, WOODS) < 0.5) return;
      const altitudeM = terrain.altitudeAt(north, east);
      const riseM = altitudeM - terrain.lowestM;
      if (terrain.isWater(altitudeM) || cover.at(north, east, WATER) > 0.3 || distanceFromAirfieldM(north, east) < 8)
        return;
      if (!inWoods && (riseM > FARMED.riseM || 2 * cover.at(north, east, SLOPE) > FARMED.slope)) return;
      const isConifer = inWoods && random(-150, 450) < riseM;
      trees.push({
        centre: new Vector3(x, altitudeM, z),
        sizeM: random(inWoods ? 14 : 9, TALLEST_M),
        picture: 2 * Number(isConifer) + Math.round(random()),
        traits: [cover.at(north, east, SUNWARD), random()],
      });
    };
    for (let i = 0; i < SAMPLES_PER_TILE; i++) grow(random(0, TILE_M), random(0, TILE_M), true);
    const left = MathUtils.euclideanModulo(eastM, FARMLAND_SIZE_M);
    const top = MathUtils.euclideanModulo(southM, FARMLAND_SIZE_M);
    for (const { x, y } of this.farmTrees) {
      if (x >= left && x < left + TILE_M && y >= top && y < top + TILE_M) grow(x - left, y - top, false);
    }

    const tile = new Mesh(spriteGeometry(trees), this.material);
    tile.geometry.computeBoundingSphere();
    if (tile.geometry.boundingSphere) tile.geometry.boundingSphere.radius += TALLEST_M;
    tile.position.set(eastM, 0, southM);
    if (trees.length) this.add(tile);
    return tile;
  }
}

type Context2D = CanvasRenderingContext2D;

/** Two broad-leaved trees, then two conifers. */
export function paintTrees(): CanvasTexture {
  const random = seededRandom(5);
  return spriteSheet(256, 256, (context, picture) => {
    context.fillStyle = "#3b3226";
    context.fill(new Path2D("M-0.024 0L-0.008 0.6H0.008L0.024 0Z"));
    if (picture < 2) paintCrown(context, picture ? 0.27 : 0.36, random);
    else paintConifer(context, picture === 2 ? 0.27 : 0.21, random);
  });
}

/** Boughs of leaves, each lighter on top. */
function paintCrown(context: Context2D, radius: number, random: Random): void {
  for (let bough = 0; bough < 46; bough++) {
    const [way, out] = [random(0, 2 * Math.PI), Math.sqrt(1 - bough / 46)];
    const [x, y] = [radius * out * Math.cos(way), 0.53 + 0.33 * out * Math.sin(way)];
    for (let leaf = 0; leaf < 42; leaf++) {
      const [turn, reach] = [random(0, 2 * Math.PI), 0.095 * Math.sqrt(random())];
      const [right, up] = [reach * Math.cos(turn), 0.8 * reach * Math.sin(turn)];
      context.fillStyle = green(0.42 + 0.75 * (y - 0.5) - 0.3 * x + 2.6 * up + random(-0.1, 0.1), [112, 146, 62]);
      context.fillRect(x + right - 0.014, y + up - 0.011, 0.028, 0.022);
    }
  }
}

function paintConifer(context: Context2D, radius: number, random: Random): void {
  for (let twig = 0; twig < 420; twig++) {
    const y = 0.17 + (0.8 * twig) / 420;
    const side = random(-1, 1);
    const [x, droop] = [side * radius * (1.02 - y) * random(0.9, 1.3), random(0.04, 0.09)];
    context.fillStyle = green(0.25 + 0.3 * y - 0.22 * side + random(-0.18, 0.18), [78, 118, 66]);
    context.fill(new Path2D(`M${0.3 * x} ${y + 0.02}L${x} ${y - droop}L${0.3 * x - 0.02 * Math.sign(x)} ${y - 0.05}Z`));
  }
}

function green(light: number, sunlit: number[]): string {
  return `rgb(${[22, 42, 28].map((shaded, i) => MathUtils.lerp(shaded, sunlit[i] ?? 0, Math.max(light, 0))).join()})`;
}
