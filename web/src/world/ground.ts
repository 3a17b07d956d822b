import {
  BufferAttribute,
  BufferGeometry,
  DataTexture,
  FloatType,
  type Frustum,
  MathUtils,
  Mesh,
  RedFormat,
  type ShaderMaterial,
  Sphere,
  type Texture,
  Vector2,
  Vector3,
  Vector4,
} from "three";
import { sceneryMaterial, VIEWER } from "./air";
import type { Cover } from "./cover";
import { FARMLAND_SIZE_M } from "./farmland";
import { LAND_GLSL } from "./land";
import { choosePatches, type Patch, SQUARES } from "./patches";
import type { Detail } from "./quality";
import type { Terrain } from "./terrain";

const MOST_PATCHES = 10_240;
const CORNERS = (SQUARES + 1) ** 2;
const INDICES = 6 * SQUARES ** 2;
/** Lists are folded into textures this wide, so a field of any shape fits. */
const FOLD = 4096;

// Places are in cells from an anchor near the eye. They are small and exact, so neighbours' edges meet to the bit.
const VERTEX = /* glsl */ `
  uniform highp sampler2D heights, patches;
  uniform vec2 lastCell, anchor, eyeInFarmland;
  uniform vec3 eyeInCells;
  uniform vec4 coverFromCell;
  uniform float cellSize, lowest;
  uniform bool repeats;
  varying vec4 places;
  varying vec3 fromEye;
  varying vec3 riseSheenAndNearness;

  vec4 item(highp sampler2D list, int index) {
    return texelFetch(list, ivec2(index & ${FOLD - 1}, index >> ${Math.log2(FOLD)}), 0);
  }

  float altitudeAt(vec2 cell) {
    vec2 whole = floor(cell) + anchor, share = fract(cell);
    if (repeats) whole -= lastCell * floor((whole + 0.5) / lastCell);
    ivec4 sides = ivec4(clamp(vec4(whole, whole + 1.0), vec4(0.0), lastCell.xyxy));
    ivec2 rows = sides.yw * (int(lastCell.x) + 1);
    vec2 west = vec2(item(heights, rows.x + sides.x).r, item(heights, rows.y + sides.x).r);
    vec2 east = vec2(item(heights, rows.x + sides.z).r, item(heights, rows.y + sides.z).r);
    vec2 along = west + share.x * (east - west);
    return along.x + share.y * (along.y - along.x);
  }

  void main() {
    float number = floor((position.x + 0.5) / ${CORNERS}.0), corner = position.x - ${CORNERS}.0 * number;
    vec4 square = item(patches, 2 * int(number)), morph = item(patches, 2 * int(number) + 1);
    float row = floor((corner + 0.5) / ${SQUARES + 1}.0);
    vec2 steps = vec2(corner - ${SQUARES + 1}.0 * row, row), cell = square.xy + square.z * steps;
    cell -= square.z * mod(steps, 2.0) * smoothstep(morph.x, morph.y, distance(vec3(cell, 0.0), eyeInCells));

    float altitude = altitudeAt(cell);
    vec2 eastNorth = (cell - eyeInCells.xy) * cellSize;
    fromEye = vec3(eastNorth.x, altitude - eyeAltitude, -eastNorth.y);
    places = vec4(eyeInFarmland + fromEye.xz, coverFromCell.xy + coverFromCell.zw * cell);
    float range = length(fromEye), grazing = 1.0 - abs(fromEye.y) / range, squared = grazing * grazing;
    riseSheenAndNearness = vec3(altitude - lowest, squared * squared * grazing, 1.0 - range / 350.0);
    lookThroughHaze(fromEye);
    gl_Position = onScreen(fromEye);
  }`;

/** The terrain out to the horizon, in one draw. Its shader reads the heights, so moving rebuilds nothing. */
export class Ground extends Mesh<BufferGeometry, ShaderMaterial> {
  private patches: Patch[] = [];
  private readonly list = new Float32Array(8 * MOST_PATCHES);
  private readonly uniforms;

  constructor(
    private readonly terrain: Terrain,
    private readonly cover: Cover,
    fields: Texture,
    noise: Texture,
  ) {
    super(patchGeometry());
    const { rows, columns, spacing_m, repeats } = terrain.info;
    const heights = new Float32Array(FOLD * Math.ceil(terrain.heights.length / FOLD));
    heights.set(terrain.heights);
    this.uniforms = {
      heights: { value: new DataTexture(heights, FOLD, heights.length / FOLD, RedFormat, FloatType) },
      patches: { value: new DataTexture(this.list, FOLD, this.list.length / 4 / FOLD, undefined, FloatType) },
      lastCell: { value: new Vector2(columns - 1, rows - 1) },
      anchor: { value: new Vector2() },
      eyeInCells: { value: new Vector3() },
      eyeInFarmland: { value: new Vector2() },
      coverFromCell: { value: new Vector4() },
      cellSize: { value: spacing_m },
      lowest: { value: terrain.lowestM },
      repeats: { value: repeats },
      cover: { value: cover.texels.texture },
      fields: { value: fields },
      noise: { value: noise },
    };
    this.uniforms.heights.value.needsUpdate = true;
    this.material = sceneryMaterial({ uniforms: this.uniforms, vertexShader: VERTEX, fragmentShader: LAND_GLSL });
    this.frustumCulled = false;
    this.renderOrder = 2;
  }

  follow(eye: Vector3, frustum: Frustum, detail: Detail): void {
    const { terrain, uniforms } = this;
    const { spacing_m, origin_north_m, origin_east_m, repeats } = terrain.info;
    const inCells = new Vector2(eye.x - origin_east_m, -eye.z - origin_north_m).divideScalar(spacing_m);
    const anchor = inCells.clone().floor();
    this.patches = choosePatches(terrain, eye, frustum, VIEWER.horizon.value, detail).slice(0, MOST_PATCHES);
    for (const [i, { column, row, size, morphStart, morphEnd }] of this.patches.entries()) {
      this.list.set([column - anchor.x, row - anchor.y, size / SQUARES, 0, morphStart, morphEnd], 8 * i);
    }
    uniforms.patches.value.needsUpdate = true;

    const heightM = eye.y - terrain.altitudeAt(-eye.z, eye.x);
    uniforms.eyeInCells.value.set(inCells.x - anchor.x, inCells.y - anchor.y, heightM / spacing_m);
    const { euclideanModulo: wrapped } = MathUtils;
    uniforms.eyeInFarmland.value.set(wrapped(eye.x, FARMLAND_SIZE_M), wrapped(eye.z, FARMLAND_SIZE_M));
    if (repeats) anchor.set(wrapped(anchor.x, uniforms.lastCell.value.x), wrapped(anchor.y, uniforms.lastCell.value.y));
    uniforms.anchor.value.copy(anchor);

    const { north, east } = this.cover;
    uniforms.coverFromCell.value.set(
      ((origin_east_m + anchor.x * spacing_m - east.firstM) / east.stepM + 0.5) / east.count,
      ((origin_north_m + anchor.y * spacing_m - north.firstM) / north.stepM + 0.5) / north.count,
      spacing_m / (east.stepM * east.count),
      spacing_m / (north.stepM * north.count),
    );
  }

  /** Leaves out the patches that lie wholly farther from the eye than this, measured along the ground. */
  drawWithin(reachM: number): void {
    const reach = Math.hypot(reachM / this.terrain.info.spacing_m, this.uniforms.eyeInCells.value.z);
    const count = this.patches.findLastIndex((patch) => patch.distance <= reach) + 1;
    this.geometry.setDrawRange(0, count * INDICES);
  }

  dispose(): void {
    const { heights, patches, cover } = this.uniforms;
    for (const each of [this.geometry, this.material, heights.value, patches.value, cover.value]) each.dispose();
  }
}

/** Each vertex holds only its own number. Instances would do, but software WebGL is slow at them. */
function patchGeometry(): BufferGeometry {
  const indices = new Uint32Array(MOST_PATCHES * INDICES);
  const square = [0, 1, SQUARES + 2, 0, SQUARES + 2, SQUARES + 1];
  for (let i = 0; i < INDICES; i++) {
    const number = Math.floor(i / 6);
    indices[i] = number + Math.floor(number / SQUARES) + (square[i % 6] as number);
  }
  for (let i = INDICES; i < indices.length; i++) indices[i] = (indices[i - INDICES] as number) + CORNERS;
  const numbers = new Float32Array(MOST_PATCHES * CORNERS).map((_, i) => i);
  const geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(numbers, 1));
  geometry.boundingSphere = new Sphere();
  return geometry.setIndex(new BufferAttribute(indices, 1));
}
