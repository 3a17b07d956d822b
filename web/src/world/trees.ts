import { Group, MathUtils, Mesh, type ShaderMaterial, type Texture, type Vector2, Vector3 } from "three";
import { sceneryMaterial } from "./air";
import { type Cover, FARMED, SLOPE, SUNWARD, WATER, WOODS } from "./cover";
import { FARMLAND_SIZE_M } from "./farmland";
import { beyondAirfieldM } from "./layout";
import { seeded } from "./random";
import { SPRITE_GLSL, type Sprite, spriteGeometry } from "./sprites";
import type { Terrain } from "./terrain";

const TILE_M = 512;
const TRIES_A_TILE = 1300;
const TALLEST_M = 21;

/** The trees near the eye, for a sense of speed and height. They shrink away with distance, so none pops up. */
export class Trees extends Group {
  readonly material: ShaderMaterial;
  private readonly reach = { value: 0 };
  private readonly tiles = new Map<string, Mesh>();

  constructor(
    private readonly terrain: Terrain,
    private readonly cover: Cover,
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
          lookThroughHaze(foot);
          gl_Position = onScreen(spriteCorner(foot + vec3(0.0, 0.46 * size, 0.0), vec2(size)));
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

  follow(eye: Vector3, reachM: number): void {
    this.reach.value = reachM;
    const wanted = new Set<string>();
    const span = (at: number) => [Math.floor((at - reachM) / TILE_M), Math.floor((at + reachM) / TILE_M)] as const;
    const gap = (at: number, tile: number) => at - MathUtils.clamp(at, tile * TILE_M, (tile + 1) * TILE_M);
    const [[west, east], [north, south]] = [span(eye.x), span(eye.z)];
    for (let x = west; x <= east; x++) {
      for (let z = north; z <= south; z++) {
        if (Math.hypot(gap(eye.x, x), gap(eye.z, z), Math.max(eye.y - this.terrain.highestM, 0)) > reachM) continue;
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
    const random = seeded((eastM / TILE_M) * 7919 + southM / TILE_M);
    const trees: Sprite[] = [];
    const grow = (x: number, z: number, inWoods: boolean) => {
      const [north, east] = [-southM - z, eastM + x];
      if (inWoods && cover.at(north, east, WOODS) < 0.5) return;
      const altitudeM = terrain.altitudeAt(north, east);
      const riseM = altitudeM - terrain.lowestM;
      if (terrain.isWater(altitudeM) || cover.at(north, east, WATER) > 0.3 || beyondAirfieldM(north, east) < 8) return;
      if (!inWoods && (riseM > FARMED.riseM || 2 * cover.at(north, east, SLOPE) > FARMED.slope)) return;
      const isConifer = inWoods && random(-150, 450) < riseM;
      trees.push({
        centre: new Vector3(x, altitudeM, z),
        sizeM: random(inWoods ? 14 : 9, TALLEST_M),
        picture: 2 * Number(isConifer) + Math.round(random()),
        traits: [cover.at(north, east, SUNWARD), random()],
      });
    };
    for (let i = 0; i < TRIES_A_TILE; i++) grow(random(0, TILE_M), random(0, TILE_M), true);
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
