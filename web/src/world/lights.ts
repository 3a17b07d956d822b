import { BufferGeometry, Float32BufferAttribute, MathUtils, Points, type ShaderMaterial } from "three";
import { sceneryMaterial } from "./air";
import { AIMING_POINT_M, RUNWAY } from "./layout";

const [WHITE, GREEN, RED] = [
  [1, 0.96, 0.8],
  [0.2, 1, 0.45],
  [1, 0.1, 0.06],
];
/** From the runway outward, each shows red below its angle: on a 3° path, two red and two white. */
const PAPI_DEG = [3.5, 3 + 1 / 6, 3 - 1 / 6, 2.5];
const EDGE_LIGHTS = 57;

/** Edge, threshold and end lights, and a precision approach path indicator (PAPI) left of each aiming point. */
export class Lights extends Points<BufferGeometry, ShaderMaterial> {
  /** Of the canvas, in its own pixels and for each CSS pixel. */
  private readonly screen = { value: [1, 1] };

  constructor() {
    super();
    const [places, colours, beams] = [[] as number[], [] as number[], [] as number[]];
    const add = (northM: number, eastM: number, colour: number[], southward = 0, angleDeg = 0, outward = 0) => {
      places.push(eastM, angleDeg ? 0.6 : 0.3, -northM);
      colours.push(...colour);
      beams.push(southward, Math.tan(MathUtils.degToRad(angleDeg)), outward);
    };
    for (const side of [1, -1]) {
      for (let i = 0; i <= EDGE_LIGHTS; i++) {
        add(MathUtils.lerp(RUNWAY.south, RUNWAY.north, i / EDGE_LIGHTS), side * (RUNWAY.east + 1.5), WHITE);
      }
      const thresholdM = side > 0 ? RUNWAY.south : RUNWAY.north;
      for (let eastM = RUNWAY.west; eastM <= RUNWAY.east; eastM += 3) {
        add(thresholdM - 2 * side, eastM, GREEN, side);
        add(thresholdM - 2 * side, eastM, RED, -side);
      }
      for (const [i, angleDeg] of PAPI_DEG.entries()) {
        add(thresholdM + side * AIMING_POINT_M, -side * (RUNWAY.east + 6), WHITE, side, angleDeg, -side * (i + 1));
      }
    }
    this.geometry = new BufferGeometry()
      .setAttribute("position", new Float32BufferAttribute(places, 3))
      .setAttribute("tint", new Float32BufferAttribute(colours, 3))
      .setAttribute("beam", new Float32BufferAttribute(beams, 3));
    this.material = sceneryMaterial({
      transparent: true,
      depthWrite: false,
      uniforms: { screen: this.screen },
      vertexShader: /* glsl */ `
        attribute vec3 tint, beam;
        uniform vec2 screen;
        varying vec4 glow;
        void main() {
          vec3 fromEye = (modelMatrix * vec4(position, 1.0)).xyz;
          float range = length(fromEye), pixelM = 2.0 * range / (screen.x * projectionMatrix[1][1]);
          bool isPapi = beam.y > 0.0;
          float leastPixels = (isPapi ? 6.0 : 2.2) * screen.y;
          // An eye tells the four apart from miles away and a screen does not, so with distance they spread.
          fromEye.x += beam.z * max(9.0, 1.2 * leastPixels * pixelM);
          bool isLow = isPapi && -fromEye.y < beam.y * abs(fromEye.z);
          float inBeam = beam.x == 0.0 ? 1.0 : smoothstep(0.3, 0.6, -beam.x * fromEye.z / range);
          float strength = isPapi ? 1.0 - smoothstep(9000.0, 14000.0, range) : 1.0 / (1.0 + range / 2500.0);
          glow = vec4(isLow ? vec3(${RED.join()}) : tint, inBeam * strength);
          gl_PointSize = max(leastPixels, (isPapi ? 1.2 : 0.25) / pixelM);
          // Nearer along the same ray, or the ground would hide the lower half of a far one.
          gl_Position = onScreen(fromEye * (1.0 - 0.25 * smoothstep(100.0, 3000.0, range)));
        }`,
      fragmentShader: /* glsl */ `
        varying vec4 glow;
        void main() {
          gl_FragColor = vec4(glow.rgb, glow.a * (1.0 - smoothstep(0.3, 0.55, distance(gl_PointCoord, vec2(0.5)))));
        }`,
    });
    this.renderOrder = 1; // after the shadows on the ground behind them
    this.onBeforeRender = (renderer) => {
      this.screen.value = [renderer.domElement.height, Math.max(renderer.getPixelRatio(), 1)];
    };
  }
}
