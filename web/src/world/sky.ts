import { BackSide, Color, type CubeTexture, Mesh, type ShaderMaterial, SphereGeometry, type Texture } from "three";
import { gradientSurroundings } from "../page/surroundings";
import { displayColour, glsl, HAZE, sceneryMaterial, TO_SUN, ZENITH } from "./air";

const LAND = new Color("#a3a7a0"); // paler than the fields, or a white underside looks olive

/** A dome that goes with the eye. It is drawn last, on what nothing else has covered; below it is plain haze. */
export function createSky(noise: Texture): Mesh<SphereGeometry, ShaderMaterial> {
  const material = sceneryMaterial({
    side: BackSide,
    depthWrite: false,
    uniforms: { noise: { value: noise } },
    vertexShader: /* glsl */ `
      varying vec4 ray;
      void main() {
        ray = vec4(position, smoothstep(1000.0, 16000.0, eyeAltitude));
        gl_Position = onScreen(1000.0 * position).xyww;
        gl_Position.z *= 0.9999999;
      }`,
    fragmentShader: /* glsl */ `
      uniform sampler2D noise;
      varying vec4 ray;
      void main() {
        vec3 direction = normalize(ray.xyz);
        float up = max(direction.y, 0.0), thinness = ray.w, band = 0.24 - 0.16 * thinness;
        vec3 zenith = mix(${displayColour(ZENITH)}, vec3(0.05, 0.14, 0.4), thinness);
        vec3 colour = mix(${displayColour(HAZE)}, zenith, (1.0 + band) * up / (up + band));
        #ifdef FINE
          vec2 overhead = mat2(0.05, 0.09, -0.025, 0.2) * direction.xz / (up + 0.12);
          float cirrus = smoothstep(0.5, 0.9, texture2D(noise, overhead).g);
          colour = mix(colour, vec3(0.96), cirrus * min(3.0 * up, 0.45) * max(1.0 - 2.0 * thinness, 0.0));
        #endif
        float offSun = 1.0 - dot(direction, ${glsl(TO_SUN)});
        colour += vec3(1.0, 0.93, 0.78) * (0.00012 / (offSun + 0.00004) + 0.012 / (offSun + 0.05) * min(4.0 * up, 1.0));
        gl_FragColor = vec4(colour, 1.0);
      }`,
  });
  const sky = new Mesh(new SphereGeometry(1, 16, 4, 0, 2 * Math.PI, 0, Math.PI / 2), material);
  sky.frustumCulled = false;
  sky.renderOrder = 3;
  return sky;
}

/** Sky above and land below, to light a model's shaded side and show in its metal. */
export function createSurroundings(): CubeTexture {
  return gradientSurroundings((up) => {
    const rise = Math.asin(up) / (Math.PI / 2);
    return HAZE.clone().lerp(rise > 0 ? ZENITH : LAND, Math.min(1, rise > 0 ? rise : -6 * rise));
  });
}
