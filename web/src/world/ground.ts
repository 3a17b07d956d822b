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
import { FARMLAND_SIZE_M } from "./farmland";
import { displayColour, glslVec3, HAZE, sceneryMaterial, TO_SUN, VIEWER } from "./haze";
import { FARMED, type LandCover } from "./land-cover";
import { choosePatches, PATCH_SQUARES, type Patch } from "./patches";
import type { Detail } from "./quality";
import type { Terrain } from "./terrain";

/** The ground's fragment shader. Every pattern's period divides the farmland's, so none jumps when coordinates wrap. */
const LAND_GLSL = /* glsl */ `
  uniform sampler2D cover, fields, noise;
  varying vec4 places;
  varying vec3 fromEye;
  varying vec3 riseFresnelNearness;

  float linearStep(float edge, float width, float value) {
    return clamp((value - edge) / width + 0.5, 0.0, 1.0);
  }

  void main() {
    vec2 place = places.xy;
    vec4 here = texture2D(cover, places.zw);
    float slope = 2.0 * here.b, rise = riseFresnelNearness.x, fresnel = riseFresnelNearness.y, sunward = here.r;
    #ifdef FINE
      vec4 medium = texture2D(noise, place / 768.0) - 0.5;
      vec4 large = texture2D(noise, mat2(3.0, 1.0, -1.0, 3.0) * place / ${FARMLAND_SIZE_M}.0) - 0.5;
      float grain = texture2D(noise, place / 24.0).r + texture2D(noise, mat2(2.0, 1.0, -1.0, 2.0) * place / 6.0).r - 1.0;
      sunward += (1.3 * large.b + 0.8 * medium.b) * min(slope * slope, 0.7);
      float rough = 0.6 * medium.g + 0.7 * large.g + 0.35 * medium.r;
    #else
      // One read serves for both scales: each fades out where the other takes over.
      float nearness = riseFresnelNearness.z;
      vec4 either = texture2D(noise, place * (nearness > 0.0 ? 1.0 / 24.0 : 1.0 / 768.0)) - 0.5;
      vec4 medium = either * clamp(-nearness, 0.0, 1.0);
      float grain = 1.4 * either.r * max(nearness, 0.0);
      float rough = medium.g;
    #endif

    vec3 colour = texture2D(fields, place / ${FARMLAND_SIZE_M}.0).rgb;
    float wild = linearStep(1.0, 0.12, max(slope / ${FARMED.slope}, rise / ${FARMED.riseM}.0) + 0.2 * rough);
    vec3 moor = mix(vec3(0.37, 0.5, 0.25), vec3(0.5, 0.49, 0.33), linearStep(1050.0, 900.0, rise + 900.0 * rough));
    colour = mix(colour, moor, wild) * (1.0 + 0.22 * rough);
    float rock = linearStep(1.15, 0.25, slope + 0.9 * rough + rise / 2300.0);
    colour = mix(colour, vec3(0.48, 0.465, 0.44) * (1.0 + 0.4 * medium.r + 0.4 * rough), rock);
    float woods = linearStep(0.5, 0.025, here.g + 0.16 * rough + 0.06 * medium.a);
    colour = mix(colour, vec3(0.17, 0.29, 0.16) * (1.0 + 0.9 * medium.a + 0.5 * rough), woods);
    float snow = linearStep(1200.0, 90.0, rise + 800.0 * rough - 330.0 * slope);
    float wet = here.a + 0.22 * medium.g * linearStep(0.1, 0.2, here.a);
    colour = mix(colour, vec3(0.72, 0.68, 0.53), linearStep(0.47, 0.08, wet));
    colour = mix(colour * (1.0 + 0.3 * grain), vec3(0.92, 0.93, 0.95), snow) * daylight(sunward);

    vec3 water = mix(vec3(0.27, 0.5, 0.5), vec3(0.09, 0.27, 0.4), linearStep(0.75, 0.45, wet));
    vec3 sky = mix(vec3(0.33, 0.54, 0.78), ${displayColour(HAZE)}, 0.8 * fresnel * fresnel);
    water = mix(water, sky, clamp(0.1 + fresnel * (0.8 + 0.3 * rough) + 0.16 * grain, 0.0, 1.0));
    #ifdef FINE
      vec3 halfway = normalize(${glslVec3(TO_SUN)} - normalize(fromEye) + 0.25 * vec3(grain, 0.0, medium.a));
      water += vec3(0.7, 0.62, 0.45) * pow(max(halfway.y, 0.0), 160.0);
    #endif
    gl_FragColor = vec4(hazed(mix(colour, water, linearStep(0.54, 0.015 + fwidth(here.a), wet))), 1.0);
  }`;

const MAX_PATCHES = 10_240;
const CORNERS = (PATCH_SQUARES + 1) ** 2;
const INDICES = 6 * PATCH_SQUARES ** 2;
/** Arrays are uploaded as textures of this width, so a height field of any shape fits. */
const TEXTURE_WIDTH = 4096;

// Positions are in cells from an anchor near the camera. They are small and exact, so patch edges meet exactly.
const GROUND_VERTEX = /* glsl */ `
  uniform highp sampler2D heights, patches;
  uniform vec2 lastCell, anchor, eyeInFarmland;
  uniform vec3 eyeInCells;
  uniform vec4 coverFromCell;
  uniform float cellSize, lowest;
  uniform bool repeats;
  varying vec4 places;
  varying vec3 fromEye;
  varying vec3 riseFresnelNearness;

  vec4 item(highp sampler2D list, int index) {
    return texelFetch(list, ivec2(index & ${TEXTURE_WIDTH - 1}, index >> ${Math.log2(TEXTURE_WIDTH)}), 0);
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
    float row = floor((corner + 0.5) / ${PATCH_SQUARES + 1}.0);
    vec2 steps = vec2(corner - ${PATCH_SQUARES + 1}.0 * row, row), cell = square.xy + square.z * steps;
    cell -= square.z * mod(steps, 2.0) * smoothstep(morph.x, morph.y, distance(vec3(cell, 0.0), eyeInCells));

    float altitude = altitudeAt(cell);
    vec2 eastNorth = (cell - eyeInCells.xy) * cellSize;
    fromEye = vec3(eastNorth.x, altitude - eyeAltitude, -eastNorth.y);
    places = vec4(eyeInFarmland + fromEye.xz, coverFromCell.xy + coverFromCell.zw * cell);
    float range = length(fromEye), grazing = 1.0 - abs(fromEye.y) / range, squared = grazing * grazing;
    riseFresnelNearness = vec3(altitude - lowest, squared * squared * grazing, 1.0 - range / 350.0);
    computeHaze(fromEye);
    gl_Position = toClipSpace(fromEye);
  }`;

/** The terrain out to the horizon, in one draw. Its shader reads the heights, so moving rebuilds nothing. */
export class Ground extends Mesh<BufferGeometry, ShaderMaterial> {
  private patches: Patch[] = [];
  private readonly list = new Float32Array(8 * MAX_PATCHES);
  private readonly uniforms;

  constructor(
    private readonly terrain: Terrain,
    private readonly cover: LandCover,
    fields: Texture,
    noise: Texture,
  ) {
    super(patchGeometry());
    const { rows, columns, spacing_m, repeats } = terrain.info;
    const heights = new Float32Array(TEXTURE_WIDTH * Math.ceil(terrain.heights.length / TEXTURE_WIDTH));
    heights.set(terrain.heights);
    this.uniforms = {
      heights: { value: new DataTexture(heights, TEXTURE_WIDTH, heights.length / TEXTURE_WIDTH, RedFormat, FloatType) },
      patches: {
        value: new DataTexture(this.list, TEXTURE_WIDTH, this.list.length / 4 / TEXTURE_WIDTH, undefined, FloatType),
      },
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
    this.material = sceneryMaterial({
      uniforms: this.uniforms,
      vertexShader: GROUND_VERTEX,
      fragmentShader: LAND_GLSL,
    });
    this.frustumCulled = false;
    this.renderOrder = 2;
  }

  follow(eye: Vector3, frustum: Frustum, detail: Detail): void {
    const { terrain, uniforms } = this;
    const { spacing_m, origin_north_m, origin_east_m, repeats } = terrain.info;
    const inCells = new Vector2(eye.x - origin_east_m, -eye.z - origin_north_m).divideScalar(spacing_m);
    const anchor = inCells.clone().floor();
    this.patches = choosePatches(terrain, eye, frustum, VIEWER.horizon.value, detail).slice(0, MAX_PATCHES);
    for (const [i, { column, row, size, morphStart, morphEnd }] of this.patches.entries()) {
      this.list.set([column - anchor.x, row - anchor.y, size / PATCH_SQUARES, 0, morphStart, morphEnd], 8 * i);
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
  drawWithin(rangeM: number): void {
    const reach = Math.hypot(rangeM / this.terrain.info.spacing_m, this.uniforms.eyeInCells.value.z);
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
  const indices = new Uint32Array(MAX_PATCHES * INDICES);
  const square = [0, 1, PATCH_SQUARES + 2, 0, PATCH_SQUARES + 2, PATCH_SQUARES + 1];
  for (let i = 0; i < INDICES; i++) {
    const number = Math.floor(i / 6);
    indices[i] = number + Math.floor(number / PATCH_SQUARES) + (square[i % 6] as number);
  }
  for (let i = INDICES; i < indices.length; i++) indices[i] = (indices[i - INDICES] as number) + CORNERS;
  const numbers = new Float32Array(MAX_PATCHES * CORNERS).map((_, i) => i);
  const geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(numbers, 1));
  geometry.boundingSphere = new Sphere();
  return geometry.setIndex(new BufferAttribute(indices, 1));
}
