import { type BufferGeometry, MathUtils, Mesh, type ShaderMaterial, Vector3 } from "three";
import { sceneryMaterial } from "./air";
import { type Random, seeded } from "./random";
import { PICTURES, SPRITE_GLSL, spriteGeometry, spriteSheet } from "./sprites";

const PERIOD_M = 90_000;
const COUNT = 190;
const LOWEST_BASE_M = 2000;

/** Fair-weather cumulus over the highest ground. Each melts away as the eye comes near. */
export class Clouds extends Mesh<BufferGeometry, ShaderMaterial> {
  private readonly eye = new Vector3();

  constructor() {
    const random = seeded(8);
    const clouds = Array.from({ length: COUNT }, (_, i) => {
      const sizeM = 1500 + 3600 * random() ** 2;
      const centre = new Vector3(random(0, PERIOD_M), 0.2 * sizeM + random(0, 300), random(0, PERIOD_M));
      return { centre, sizeM, picture: i % PICTURES, traits: [random(0.38, 0.52), 0] as [number, number] };
    });
    super(spriteGeometry(clouds));
    this.material = sceneryMaterial({
      transparent: true,
      depthWrite: false,
      uniforms: { eye: { value: this.eye }, sheet: { value: spriteSheet(512, 256, (pen) => paintCloud(pen, random)) } },
      vertexShader: /* glsl */ `
        ${SPRITE_GLSL}
        uniform vec3 eye;
        varying float opacity;
        void main() {
          vec3 centre = position - eye;
          centre.xz = mod(centre.xz + ${PERIOD_M / 2}.0, ${PERIOD_M}.0) - ${PERIOD_M / 2}.0;
          opacity = smoothstep(0.7, 1.8, length(centre) / sprite.x)
            * smoothstep(0.15, 0.5, length(normalize(centre).xz))
            * (1.0 - smoothstep(${0.36 * PERIOD_M}.0, ${PERIOD_M / 2}.0, length(centre.xz)));
          lookThroughHaze(centre);
          gl_Position = onScreen(spriteCorner(centre, sign(opacity) * sprite.x * vec2(1.0, sprite.z)));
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
    this.eye.set(MathUtils.euclideanModulo(eye.x, PERIOD_M), eye.y - baseM, MathUtils.euclideanModulo(eye.z, PERIOD_M));
  }
}

/** Heaps of soft puffs on a flat base: white on top and toward the sun, grey beneath. */
function paintCloud(pen: CanvasRenderingContext2D, random: Random): void {
  const puff = (x: number, y: number, radius: number, light: number) => {
    const colour = [168, 184, 208].map((shaded) => MathUtils.lerp(shaded, 255, MathUtils.clamp(light, 0, 1))).join();
    const fade = pen.createRadialGradient(x, y, 0.3 * radius, x, y, radius);
    fade.addColorStop(0, `rgba(${colour},0.6)`);
    fade.addColorStop(1, `rgba(${colour},0)`);
    pen.fillStyle = fade;
    pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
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
