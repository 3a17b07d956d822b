import {
  BackSide,
  type BufferGeometry,
  Color,
  type CubeTexture,
  MathUtils,
  Mesh,
  type ShaderMaterial,
  SphereGeometry,
  type Texture,
  Vector3,
} from "three";
import { gradientEnvironment } from "../page/environment";
import { displayColour, glslVec3, HAZE, sceneryMaterial, TO_SUN, ZENITH } from "./haze";
import { type Random, seededRandom } from "./noise";
import { SPRITE_GLSL, SPRITES_PER_SHEET, spriteGeometry, spriteSheet } from "./sprites";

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
        gl_Position = toClipSpace(1000.0 * position).xyww;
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
        float offSun = 1.0 - dot(direction, ${glslVec3(TO_SUN)});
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
export function createEnvironment(): CubeTexture {
  return gradientEnvironment((up) => {
    const rise = Math.asin(up) / (Math.PI / 2);
    return HAZE.clone().lerp(rise > 0 ? ZENITH : LAND, Math.min(1, rise > 0 ? rise : -6 * rise));
  });
}

const CLOUD_PERIOD_M = 90_000;
const CLOUD_COUNT = 190;
const LOWEST_BASE_M = 2000;

/** Fair-weather cumulus above the highest ground. Each fades out as the camera comes near. */
export class Clouds extends Mesh<BufferGeometry, ShaderMaterial> {
  private readonly eye = new Vector3();

  constructor() {
    const random = seededRandom(8);
    const clouds = Array.from({ length: CLOUD_COUNT }, (_, i) => {
      const sizeM = 1500 + 3600 * random() ** 2;
      const centre = new Vector3(random(0, CLOUD_PERIOD_M), 0.2 * sizeM + random(0, 300), random(0, CLOUD_PERIOD_M));
      return { centre, sizeM, picture: i % SPRITES_PER_SHEET, traits: [random(0.38, 0.52), 0] as [number, number] };
    });
    super(spriteGeometry(clouds));
    this.material = sceneryMaterial({
      transparent: true,
      depthWrite: false,
      uniforms: {
        eye: { value: this.eye },
        sheet: { value: spriteSheet(512, 256, (context) => paintCloud(context, random)) },
      },
      vertexShader: /* glsl */ `
        ${SPRITE_GLSL}
        uniform vec3 eye;
        varying float opacity;
        void main() {
          vec3 centre = position - eye;
          centre.xz = mod(centre.xz + ${CLOUD_PERIOD_M / 2}.0, ${CLOUD_PERIOD_M}.0) - ${CLOUD_PERIOD_M / 2}.0;
          opacity = smoothstep(0.7, 1.8, length(centre) / sprite.x)
            * smoothstep(0.15, 0.5, length(normalize(centre).xz))
            * (1.0 - smoothstep(${0.36 * CLOUD_PERIOD_M}.0, ${CLOUD_PERIOD_M / 2}.0, length(centre.xz)));
          computeHaze(centre);
          gl_Position = toClipSpace(spriteCorner(centre, sign(opacity) * sprite.x * vec2(1.0, sprite.z)));
        }`,
      fragmentShader: /* glsl */ `
        uniform sampler2D sheet;
        varying vec2 inSheet;
        varying float opacity;
        void main() {
          vec4 cloud = texture2D(sheet, inSheet);
          gl_FragColor = vec4(hazed(cloud.rgb / max(cloud.a, 0.004)), cloud.a * cloud.a * opacity);
        }`,
    });
    this.frustumCulled = false;
    this.renderOrder = -2;
  }

  follow(eye: Vector3, highestGroundM: number): void {
    const baseM = Math.max(LOWEST_BASE_M, highestGroundM + 150);
    this.eye.set(
      MathUtils.euclideanModulo(eye.x, CLOUD_PERIOD_M),
      eye.y - baseM,
      MathUtils.euclideanModulo(eye.z, CLOUD_PERIOD_M),
    );
  }
}

/** Heaps of soft puffs on a flat base: white on top and toward the sun, grey beneath. */
function paintCloud(context: CanvasRenderingContext2D, random: Random): void {
  const puff = (x: number, y: number, radius: number, light: number) => {
    const colour = [168, 184, 208].map((shaded) => MathUtils.lerp(shaded, 255, MathUtils.clamp(light, 0, 1))).join();
    const fade = context.createRadialGradient(x, y, 0.3 * radius, x, y, radius);
    fade.addColorStop(0, `rgba(${colour},0.6)`);
    fade.addColorStop(1, `rgba(${colour},0)`);
    context.fillStyle = fade;
    context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  };
  for (let heap = 0; heap < 16; heap++) {
    const middle = random(-0.36, 0.36);
    const tallness = (1 - (middle / 0.4) ** 2) * (1 - heap / 19);
    const [radius, height] = [0.04 + 0.07 * tallness * random(0.6, 1), 0.08 + 0.22 * tallness * random(0.3, 1)];
    for (let count = 0; count < 60; count++) {
      const [turn, out] = [random(0, 2 * Math.PI), Math.sqrt(count / 60)];
      const [right, up] = [out * Math.cos(turn), out * Math.sin(turn)];
      const y = Math.max(height + radius * up * (up < 0 ? 1.5 : 0.9), random(0.06, 0.075));
      const light = 0.3 + 3.4 * (y - 0.06) + 0.26 * up - 0.16 * right + random(-0.05, 0.05);
      puff(middle + 1.15 * radius * right, y, 0.05 - 0.032 * out * random(0.6, 1), light);
    }
  }
}
