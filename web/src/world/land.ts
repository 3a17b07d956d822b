import { displayColour, glsl, HAZE, TO_SUN } from "./air";
import { FARMED } from "./cover";
import { FARMLAND_SIZE_M } from "./farmland";

/** The ground's colours. Every pattern's period divides the farmland's, so none jumps when the eye's place wraps. */
export const LAND_GLSL = /* glsl */ `
  uniform sampler2D cover, fields, noise;
  varying vec4 places;
  varying vec3 fromEye;
  varying vec3 riseSheenAndNearness;

  float past(float edge, float width, float value) {
    return clamp((value - edge) / width + 0.5, 0.0, 1.0);
  }

  void main() {
    vec2 place = places.xy;
    vec4 here = texture2D(cover, places.zw);
    float slope = 2.0 * here.b, rise = riseSheenAndNearness.x, sheen = riseSheenAndNearness.y, sunward = here.r;
    #ifdef FINE
      vec4 medium = texture2D(noise, place / 768.0) - 0.5;
      vec4 large = texture2D(noise, mat2(3.0, 1.0, -1.0, 3.0) * place / ${FARMLAND_SIZE_M}.0) - 0.5;
      float grain = texture2D(noise, place / 24.0).r + texture2D(noise, mat2(2.0, 1.0, -1.0, 2.0) * place / 6.0).r - 1.0;
      sunward += (1.3 * large.b + 0.8 * medium.b) * min(slope * slope, 0.7);
      float rough = 0.6 * medium.g + 0.7 * large.g + 0.35 * medium.r;
    #else
      // One read serves for both scales: each fades out where the other takes over.
      float nearness = riseSheenAndNearness.z;
      vec4 either = texture2D(noise, place * (nearness > 0.0 ? 1.0 / 24.0 : 1.0 / 768.0)) - 0.5;
      vec4 medium = either * clamp(-nearness, 0.0, 1.0);
      float grain = 1.4 * either.r * max(nearness, 0.0);
      float rough = medium.g;
    #endif

    vec3 colour = texture2D(fields, place / ${FARMLAND_SIZE_M}.0).rgb;
    float wild = past(1.0, 0.12, max(slope / ${FARMED.slope}, rise / ${FARMED.riseM}.0) + 0.2 * rough);
    vec3 moor = mix(vec3(0.37, 0.5, 0.25), vec3(0.5, 0.49, 0.33), past(1050.0, 900.0, rise + 900.0 * rough));
    colour = mix(colour, moor, wild) * (1.0 + 0.22 * rough);
    float rock = past(1.15, 0.25, slope + 0.9 * rough + rise / 2300.0);
    colour = mix(colour, vec3(0.48, 0.465, 0.44) * (1.0 + 0.4 * medium.r + 0.4 * rough), rock);
    float woods = past(0.5, 0.025, here.g + 0.16 * rough + 0.06 * medium.a);
    colour = mix(colour, vec3(0.17, 0.29, 0.16) * (1.0 + 0.9 * medium.a + 0.5 * rough), woods);
    float snow = past(1200.0, 90.0, rise + 800.0 * rough - 330.0 * slope);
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
    gl_FragColor = vec4(hazed(mix(colour, water, past(0.54, 0.015 + fwidth(here.a), wet))), 1.0);
  }`;
