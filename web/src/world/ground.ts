import {
  LinearMipmapNearestFilter,
  Mesh,
  RingGeometry,
  ShaderMaterial,
  type Texture,
  UniformsLib,
  UniformsUtils,
} from "three";
import { FARMLAND_SIZE_M } from "./farmland";
import { noiseTexture } from "./noise";
import { AIRFIELD, RUNWAY_GLSL, runwayNumbers } from "./runway";

export const GROUND_RADIUS_M = 200_000;

/** A disc to keep under the camera. Its colours belong to the world, so it can be moved freely. */
export function createGround(fields: Texture, anisotropy: number): Mesh {
  const noise = noiseTexture(0.95);
  noise.anisotropy = fields.anisotropy = anisotropy;
  if (anisotropy === 1) noise.minFilter = LinearMipmapNearestFilter; // half the reads, and noise hides the seams
  const material = new ShaderMaterial({
    fog: true,
    uniforms: {
      ...UniformsUtils.clone(UniformsLib.fog),
      fields: { value: fields },
      noise: { value: noise },
      numbers: { value: runwayNumbers() },
    },
    vertexShader: /* glsl */ `
      #include <fog_pars_vertex>
      varying vec2 place; // east and north, in metres
      void main() {
        place = (modelMatrix * vec4(position, 1.0)).xz * vec2(1.0, -1.0);
        vec4 mvPosition = modelViewMatrix * vec4(position, 1.0);
        gl_Position = projectionMatrix * mvPosition;
        #include <fog_vertex>
      }`,
    fragmentShader: /* glsl */ `
      #include <fog_pars_fragment>
      uniform sampler2D fields, noise;
      varying vec2 place;
      ${RUNWAY_GLSL}
      void main() {
        vec2 pixel = max(fwidth(place), 0.002);
        float grain = texture2D(noise, place / 23.0).r - 0.5;
        float patches = texture2D(noise, mat2(0.8, 0.6, -0.6, 0.8) * place / 830.0).r - 0.5;
        vec3 colour = texture2D(fields, vec2(place.x, -place.y) / ${FARMLAND_SIZE_M}.0 + 0.5).rgb;
        float shade = 1.0 + 0.3 * grain + 0.25 * patches;

        vec2 halfSize = vec2(${AIRFIELD.halfWidthM}.0, ${AIRFIELD.halfLengthM}.0);
        vec2 inside = halfSize - abs(place - vec2(0.0, ${AIRFIELD.centreNorthM}.0));
        if (min(inside.x, inside.y) > 0.0) {
          vec3 mown = vec3(0.44, 0.57, 0.3) * (0.97 + 0.06 * stripes(place.x, 18.0, 9.0, pixel.x));
          colour = mix(colour, mown, min(1.0, min(inside.x / pixel.x, inside.y / pixel.y)));
          colour = withRunway(colour * shade, place, pixel, grain + 0.6 * patches);
        } else {
          colour *= shade;
        }
        gl_FragColor = vec4(colour, 1.0);
        #include <fog_fragment>
      }`,
  });
  const ground = new Mesh(disc(), material);
  ground.frustumCulled = false;
  ground.renderOrder = 1;
  return ground;
}

/** Rings that grow with distance: one huge triangle would interpolate too coarsely near the camera. */
function disc(): RingGeometry {
  const rings = 8;
  const geometry = new RingGeometry(0, rings, 12, rings).rotateX(-Math.PI / 2);
  const points = geometry.getAttribute("position");
  for (let i = 0; i < points.count; i++) {
    const ring = Math.round(Math.hypot(points.getX(i), points.getZ(i)));
    const stretch = ring && (GROUND_RADIUS_M * 3.5 ** (ring - rings)) / ring;
    points.setXYZ(i, points.getX(i) * stretch, 0, points.getZ(i) * stretch);
  }
  return geometry;
}
