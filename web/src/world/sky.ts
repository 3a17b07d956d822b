import { BackSide, Color, type CubeTexture, LinearFilter, Mesh, ShaderMaterial, SphereGeometry, Vector3 } from "three";
import { gradientSurroundings } from "../page/surroundings";
import { noiseTexture } from "./noise";

export const HAZE = new Color("#cfdde8");
const ZENITH = new Color("#3873c4");
const LAND = new Color("#6f7560");

/** High in the south-west, so that the shadow falls in view on a northward take-off. */
export const TO_SUN = new Vector3(-0.5, 0.78, 0.37).normalize();

/** The scenery's shaders work in display colours, which saves two conversions a pixel. */
export function displayColour(colour: Color): string {
  const { r, g, b } = colour.clone().convertLinearToSRGB();
  return `vec3(${r}, ${g}, ${b})`;
}

/** A dome that goes with the camera. It is drawn last, on what nothing else has covered. */
export function createSky(): Mesh {
  const clouds = noiseTexture(0.58);
  clouds.minFilter = LinearFilter;
  const material = new ShaderMaterial({
    side: BackSide,
    depthWrite: false,
    uniforms: { clouds: { value: clouds }, toSun: { value: TO_SUN } },
    vertexShader: /* glsl */ `
      varying vec3 ray;
      void main() {
        ray = position;
        gl_Position = (projectionMatrix * vec4(mat3(viewMatrix) * position * 1000.0, 1.0)).xyww;
        gl_Position.z *= 0.9999999;
      }`,
    fragmentShader: /* glsl */ `
      uniform sampler2D clouds;
      uniform vec3 toSun;
      varying vec3 ray;
      void main() {
        vec3 direction = normalize(ray);
        float up = max(direction.y, 0.0);
        vec3 colour = mix(${displayColour(HAZE)}, ${displayColour(ZENITH)}, 1.25 * up / (up + 0.25));
        float thickness = texture2D(clouds, 0.13 * direction.xz / (up + 0.1)).r;
        vec3 cloud = mix(vec3(0.99), vec3(0.84, 0.87, 0.92), smoothstep(0.62, 0.85, thickness));
        colour = mix(colour, cloud, smoothstep(0.52, 0.7, thickness) * min(8.0 * up, 0.9));
        colour += vec3(1.0, 0.93, 0.75) * 0.0006 / (1.0003 - dot(direction, toSun));
        gl_FragColor = vec4(colour, 1.0);
      }`,
  });
  const sky = new Mesh(new SphereGeometry(1, 16, 8), material);
  sky.frustumCulled = false;
  sky.renderOrder = 2;
  return sky;
}

/** Sky above and land below, to light a model's shaded side and show in its metal. */
export function createSurroundings(): CubeTexture {
  return gradientSurroundings((up) => {
    const rise = Math.asin(up) / (Math.PI / 2);
    return HAZE.clone().lerp(rise > 0 ? ZENITH : LAND, Math.min(1, rise > 0 ? rise : -6 * rise));
  });
}
