import { type BufferGeometry, CanvasTexture, Mesh, PlaneGeometry, type ShaderMaterial, type Texture } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { sceneryMaterial } from "./haze";
import {
  AIMING_POINT_M,
  AIRFIELD,
  APRON,
  type GroundRectangle,
  RUNWAY,
  RUNWAY_LENGTH_M,
  STRIP,
  TAXIWAY_EAST_M,
} from "./layout";

type Surface = Mesh<BufferGeometry, ShaderMaterial>;

/** From each threshold. */
const NUMBER_M = { from: 63, to: 81 };
const KEYS_END_M = 40;
const LINK_EVERY_M = (RUNWAY_LENGTH_M - 24) / 6;

// Markings are painted in the shader, so they cannot flicker, and each edge is averaged over the pixel.
const SURFACE_GLSL = /* glsl */ `
  uniform sampler2D noise, numbers;
  varying vec2 place; // east and north, in metres
  const vec3 YELLOW = vec3(0.86, 0.7, 0.2);

  float band(float x, float from, float to, float pixel) {
    return clamp((min(x + 0.5 * pixel, to) - max(x - 0.5 * pixel, from)) / pixel, 0.0, 1.0);
  }

  float stripes(float x, float period, float painted, float pixel) {
    vec2 ends = vec2(x - 0.5 * pixel, x + 0.5 * pixel), periods = floor(ends / period);
    vec2 inPeriod = min(ends - periods * period, painted);
    return ((periods.y - periods.x) * painted + inPeriod.y - inPeriod.x) / pixel;
  }

  // The taxiways that join the runway, or a line along each.
  float links(float width, vec2 pixel) {
    return stripes(place.y - (${RUNWAY.south + 12}.0 - 0.5 * width), ${LINK_EVERY_M.toFixed(2)}, width, pixel.y)
      * band(place.x, ${TAXIWAY_EAST_M}.0, ${RUNWAY.west}, pixel.x);
  }

  vec3 paved(vec3 grass, vec2 pixel, float grain, float patches);

  void main() {
    vec2 pixel = max(fwidth(place), 0.002);
    float grain = texture2D(noise, place / 24.0).r - 0.5, patches = 0.0;
    #ifdef FINE
      grain += texture2D(noise, mat2(2.0, 1.0, -1.0, 2.0) * place / 6.0).r - 0.5;
      patches = texture2D(noise, place / vec2(150.0, 400.0)).g - 0.5;
    #endif
    vec3 grass = vec3(0.42, 0.55, 0.26) + patches * vec3(0.16, 0.09, 0.05);
    grass *= 0.965 + 0.07 * stripes(place.x, 18.0, 9.0, pixel.x) + 0.3 * grain;
    gl_FragColor = vec4(hazed(paved(grass, pixel, grain, patches)), 1.0);
  }`;

const RUNWAY_GLSL = /* glsl */ `
  vec3 paved(vec3 grass, vec2 pixel, float grain, float patches) {
    const float halfWidth = ${RUNWAY.east}, aim = ${AIMING_POINT_M}.0;
    float fromMiddle = place.y - ${RUNWAY.south + RUNWAY_LENGTH_M / 2}.0;
    float along = ${RUNWAY_LENGTH_M / 2}.0 - abs(fromMiddle); // from the nearer threshold
    float across = abs(place.x);
    float asphalt = band(place.x, -halfWidth - 2.0, halfWidth + 2.0, pixel.x) * band(along, -4.0, 1e4, pixel.y);

    float paint = band(across, halfWidth - 0.9, halfWidth, pixel.x) * step(0.0, along);
    #ifdef THRESHOLD
      paint += band(along, 0.0, 1.8, pixel.y) * step(across, halfWidth);
      float keys = stripes(across + 1.7, 3.4, 1.7, pixel.x) * band(across, 1.0, 20.6, pixel.x);
      paint += band(along, 6.0, 36.0, pixel.y) * keys;
    #endif
    #ifdef NUMBER
      float farEnd = step(0.0, fromMiddle);
      vec2 inNumber = vec2(place.x * (1.0 - 2.0 * farEnd) / 12.0 + 0.5, (along - ${NUMBER_M.from}.0) / 18.0);
      vec2 inSheet = vec2(0.5 * (clamp(inNumber.x, 0.0, 1.0) + farEnd), inNumber.y);
      paint += textureLod(numbers, inSheet, log2(8.0 * (pixel.x + pixel.y))).r * step(across, 6.0);
    #endif
    #ifdef ROLL
      paint += band(place.x, -0.35, 0.35, pixel.x) * stripes(along + 5.0, 50.0, 30.0, pixel.y);
      float aiming = band(along, aim, aim + 50.0, pixel.y);
      float touchdown = stripes(along, 150.0, 22.5, pixel.y) * step(abs(along - 540.0), 450.0);
      paint += band(across, 9.0, 16.5, pixel.x) * max(aiming, touchdown * stripes(across, 3.0, 1.8, pixel.x));
    #endif

    float rubber = clamp(1.2 - 0.2 * abs(across - 3.0), 0.0, 1.0) * max(1.0 - abs(along - aim - 120.0) / 380.0, 0.0);
    vec3 surface = mix(vec3(0.33, 0.335, 0.35), vec3(0.9, 0.9, 0.87), min(paint, 1.0));
    surface *= 1.0 + 0.17 * grain + 0.2 * patches - 0.3 * rubber;
    #if defined(THRESHOLD) || defined(ROLL)
      asphalt = max(asphalt, links(18.0, pixel));
    #endif
    return mix(grass, surface, asphalt);
  }`;

const TAXIWAYS_GLSL = /* glsl */ `
  vec3 paved(vec3 grass, vec2 pixel, float grain, float patches) {
    float aside = place.x - ${TAXIWAY_EAST_M}.0;
    float alongside = band(place.y, ${RUNWAY.south + 3}.0, ${RUNWAY.north - 3}.0, pixel.y);
    float taxiway = max(band(aside, -9.0, 9.0, pixel.x) * alongside, links(18.0, pixel));
    float apron = band(place.x, ${APRON.west}.0, ${APRON.east}.0, pixel.x)
      * band(place.y, ${APRON.south}.0, ${APRON.north}.0, pixel.y);
    float joints = stripes(place.x, 8.0, 0.15, pixel.x) + stripes(place.y, 8.0, 0.15, pixel.y);
    float stands = stripes(place.y, 30.0, 0.4, pixel.y) * band(aside, -45.0, 0.0, pixel.x) * apron;
    float holding = links(18.0, pixel) * band(place.x, -62.0, -60.0, pixel.x) * stripes(place.x, 0.6, 0.3, pixel.x);
    float lines = band(aside, -0.2, 0.2, pixel.x) * alongside + links(0.4, pixel) + stands + holding;

    float wear = 1.0 + 0.17 * grain + 0.2 * patches;
    vec3 colour = mix(grass, vec3(0.62, 0.61, 0.58) * (wear - 0.3 * joints), apron);
    return mix(mix(colour, vec3(0.33, 0.335, 0.35) * wear, taxiway), YELLOW, min(lines, 1.0));
  }`;

const GRASS_GLSL = "vec3 paved(vec3 grass, vec2 pixel, float grain, float patches) { return grass; }";

/** In stretches, each with a shader that knows only its own markings: software WebGL skips no branch. */
export function createRunway(noise: Texture): Surface[] {
  const uniforms = { noise: { value: noise }, numbers: { value: runwayNumbers() } };
  const ends = (fromM: number, toM: number) => [
    { ...STRIP, south: RUNWAY.south + fromM, north: RUNWAY.south + toM },
    { ...STRIP, south: RUNWAY.north - toM, north: RUNWAY.north - fromM },
  ];
  return Object.entries({
    THRESHOLD: ends(STRIP.south - RUNWAY.south, KEYS_END_M),
    BARE: ends(KEYS_END_M, NUMBER_M.from),
    NUMBER: ends(NUMBER_M.from, NUMBER_M.to),
    ROLL: ends(NUMBER_M.to, RUNWAY_LENGTH_M / 2),
  }).map(([stretch, plots]) => surface(plots, `\n#define ${stretch}\n${RUNWAY_GLSL}`, uniforms));
}

/** The taxiways and apron west of the runway's strip, and the grass on its other sides. */
export function createGrounds(noise: Texture): Surface[] {
  const grass = [
    { ...AIRFIELD, west: STRIP.east },
    { ...STRIP, south: AIRFIELD.south, north: STRIP.south },
    { ...STRIP, south: STRIP.north, north: AIRFIELD.north },
  ];
  const uniforms = { noise: { value: noise } };
  return [surface([{ ...AIRFIELD, east: STRIP.west }], TAXIWAYS_GLSL, uniforms), surface(grass, GRASS_GLSL, uniforms)];
}

/** It lies exactly on the ground, and is drawn first with a depth offset, so the ground under it is not shaded. */
function surface(plots: GroundRectangle[], pavedGlsl: string, uniforms: ShaderMaterial["uniforms"]): Surface {
  const pieces = plots.map(({ south, north, west, east }) =>
    new PlaneGeometry(east - west, north - south, Math.ceil((east - west) / 100), Math.ceil((north - south) / 130))
      .translate((east + west) / 2, (north + south) / 2, 0)
      .rotateX(-Math.PI / 2),
  );
  const material = sceneryMaterial({
    uniforms,
    polygonOffset: true,
    polygonOffsetFactor: -1,
    polygonOffsetUnits: -8,
    vertexShader: /* glsl */ `
      varying vec2 place;
      void main() {
        vec3 fromEye = (modelMatrix * vec4(position, 1.0)).xyz;
        place = vec2(position.x, -position.z);
        computeHaze(fromEye);
        gl_Position = toClipSpace(fromEye);
      }`,
    fragmentShader: SURFACE_GLSL + pavedGlsl,
  });
  return Object.assign(new Mesh(mergeGeometries(pieces), material), { renderOrder: 1 });
}

/** The two designators side by side. */
function runwayNumbers(): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 512, height: 128 });
  const context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.strokeStyle = "white";
  context.lineWidth = 15;
  context.stroke(new Path2D("M30 16H102V42L72 60L102 76V112H30 M216 14L152 52V112H224V64H152"));
  context.stroke(new Path2D("M312 30L340 16V120 M408 16H480V112H408Z M408 60H480"));
  return new CanvasTexture(canvas);
}
