import { displayColour, glsl, HAZE, TO_SUN } from "./air";
import { FARMED } from "./cover";
import { FARMLAND_SIZE_M } from "./farmland";

/** The ground's colours. Every pattern's period divides the farmland's, so none jumps when the eye's place wraps. */
export const LAND_GLSL = /* glsl */ `
  uniform sampler2D cover, fields, noise;
  varying vec4 places;
  varying vec3 fromEye;
  varying vec2 riseAndSheen;

  float past(float edge, float width, float value) {
    return clamp((value - edge) / width + 0.5, 0.0, 1.0);
  }

  void main() {
    vec2 place = places.xy;
    vec4 here = texture2D(cover, places.zw);
    vec4 medium = texture2D(noise, place / 768.0) - 0.5;
    float grain = texture2D(noise, place / 24.0).r - 0.5;
    float slope = 2.0 * here.b, rise = riseAndSheen.x, sheen = riseAndSheen.y, sunward = here.r;
    #ifdef FINE
      vec4 large = texture2D(noise, mat2(3.0, 1.0, -1.0, 3.0) * place / ${FARMLAND_SIZE_M}.0) - 0.5;
      grain += texture2D(noise, mat2(2.0, 1.0, -1.0, 2.0) * place / 6.0).r - 0.5;
      sunward += (0.75 * large.b + 0.45 * medium.b) * min(slope * slope, 0.7);
      float rough = 0.6 * medium.g + 0.7 * large.g + 0.35 * medium.r;
    #else
      sunward += 0.5 * medium.b * min(slope * slope, 0.7);
      float rough = medium.g;
    #endif

    vec3 colour = texture2D(fields, place / ${FARMLAND_SIZE_M}.0).rgb;
    float wild = past(1.0, 0.12, max(slope / ${FARMED.slope}, rise / ${FARMED.riseM}.0) + 0.2 * rough);
    vec3 moor = mix(vec3(0.37, 0.5, 0.25), vec3(0.5, 0.49, 0.33), past(1050.0, 900.0, rise + 900.0 * rough));
    colour = mix(colour, moor, wild) * (1.0 + 0.22 * rough);
    float rock = past(1.12, 0.2, slope + 0.6 * rough + rise / 3000.0);
    colour = mix(colour, vec3(0.47, 0.45, 0.43) * (1.0 + 0.5 * medium.r), rock);
    float woods = past(0.5, 0.025, here.g + 0.16 * rough + 0.06 * medium.a);
    colour = mix(colour, vec3(0.17, 0.29, 0.16) * (1.0 + 0.9 * medium.a + 0.5 * rough), woods);
    float snow = past(1330.0, 70.0, rise + 800.0 * rough - 380.0 * slope);
    float wet = here.a + 0.22 * medium.g * past(0.1, 0.2, here.a);
    colour = mix(colour, vec3(0.72, 0.68, 0.53), past(0.47, 0.08, wet));
    colour = mix(colour * (1.0 + 0.3 * grain), vec3(0.92, 0.93, 0.95), snow) * daylight(sunward);

    vec3 water = mix(vec3(0.27, 0.5, 0.5), vec3(0.09, 0.27, 0.4), past(0.75, 0.45, wet));
    vec3 sky = mix(vec3(0.33, 0.54, 0.78), ${displayColour(HAZE)}, 0.8 * sheen * sheen);
    water = mix(water, sky, clamp(0.1 + sheen * (0.8 + 0.3 * rough) + 0.16 * grain, 0.0, 1.0));
    #ifdef FINE
      vec3 halfway = normalize(${glsl(TO_SUN)} - normalize(fromEye) + 0.25 * vec3(grain, 0.0, medium.a));
      water += vec3(0.7, 0.62, 0.45) * pow(max(halfway.y, 0.0), 160.0);
    #endif
    gl_FragColor = vec4(hazed(mix(colour, water, past(0.54, 0.015 + fwidth(wet), wet))), 1.0);
  }`;
