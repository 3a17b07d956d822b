import { CanvasTexture } from "three";

const START_NORTH_M = -45;
const LENGTH_M = 3400;
const WIDTH_M = 45;

/** The mown ground round the runway, on which no tree stands. */
export const AIRFIELD = {
  centreNorthM: START_NORTH_M + LENGTH_M / 2,
  halfLengthM: LENGTH_M / 2 + 250,
  halfWidthM: 130,
};

/** The two designators side by side. */
export function runwayNumbers(): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 512, height: 128 });
  const pen = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.strokeStyle = "white";
  pen.lineWidth = 15;
  pen.stroke(new Path2D("M30 16H102V42L72 60L102 76V112H30 M216 14L152 52V112H224V64H152"));
  pen.stroke(new Path2D("M312 30L340 16V120 M408 16H480V112H408Z M408 60H480"));
  return new CanvasTexture(canvas);
}

/**
 * Paints the runway onto the ground's colour, so that the two cannot flicker against each other.
 * Each edge is averaged over the pixel, whose size on the ground, east and north, is `pixel`.
 */
export const RUNWAY_GLSL = /* glsl */ `
  uniform sampler2D numbers;

  float band(float x, float from, float to, float pixel) {
    return clamp((min(x + 0.5 * pixel, to) - max(x - 0.5 * pixel, from)) / pixel, 0.0, 1.0);
  }

  float stripes(float x, float period, float painted, float pixel) {
    vec2 ends = vec2(x - 0.5 * pixel, x + 0.5 * pixel);
    vec2 paintSoFar = floor(ends / period) * painted + min(mod(ends, period), painted);
    return (paintSoFar.y - paintSoFar.x) / pixel;
  }

  vec3 withRunway(vec3 ground, vec2 place, vec2 pixel, float grain) {
    const float halfLength = ${LENGTH_M / 2}.0, halfWidth = ${WIDTH_M / 2};
    float fromMiddle = place.y - ${AIRFIELD.centreNorthM}.0;
    float along = halfLength - abs(fromMiddle); // from the nearer threshold
    float across = abs(place.x);
    float paved = band(place.x, -halfWidth - 2.0, halfWidth + 2.0, pixel.x) * band(along, -4.0, 1e4, pixel.y);

    float paint = band(across, halfWidth - 0.9, halfWidth, pixel.x) * step(0.0, along);
    paint += band(along, 0.0, 1.8, pixel.y) * step(across, halfWidth);
    paint += band(along, 6.0, 36.0, pixel.y) * stripes(across + 1.7, 3.4, 1.7, pixel.x) * band(across, 1.0, 20.6, pixel.x);
    paint += band(place.x, -0.35, 0.35, pixel.x) * stripes(along + 5.0, 50.0, 30.0, pixel.y) * step(85.0, along);
    float aiming = band(along, 450.0, 500.0, pixel.y);
    float touchdown = stripes(along, 150.0, 22.5, pixel.y) * band(along, 100.0, 950.0, pixel.y);
    paint += band(across, 9.0, 16.5, pixel.x) * max(aiming, touchdown * stripes(across, 3.0, 1.8, pixel.x));

    float farEnd = step(0.0, fromMiddle);
    vec2 inNumber = vec2(place.x * (1.0 - 2.0 * farEnd) / 12.0 + 0.5, (along - 63.0) / 18.0);
    if (inNumber == clamp(inNumber, 0.0, 1.0)) {
      paint += textureLod(numbers, vec2(0.5 * (inNumber.x + farEnd), inNumber.y), log2(8.0 * (pixel.x + pixel.y))).r;
    }

    float rubber = smoothstep(9.0, 2.0, across) * smoothstep(450.0, 50.0, abs(along - 500.0));
    vec3 surface = mix(vec3(0.35, 0.355, 0.37), vec3(0.9, 0.9, 0.87), min(paint, 1.0));
    return mix(ground, surface * (1.0 + 0.22 * grain - 0.25 * rubber), paved);
  }`;
