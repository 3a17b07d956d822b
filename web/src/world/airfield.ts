import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Color,
  CylinderGeometry,
  DoubleSide,
  ExtrudeGeometry,
  Float32BufferAttribute,
  FrontSide,
  Group,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  Points,
  type ShaderMaterial,
  Shape,
  ShapeGeometry,
  type Texture,
  Vector2,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { WorldInfo } from "../protocol.generated";
import { glslVec3, sceneryMaterial, TO_SUN } from "./haze";
import { AIMING_POINT_M, AIRFIELD, APRON, type GroundRectangle, RUNWAY } from "./layout";
import { createGrounds, createRunway } from "./runway";
import type { Terrain } from "./terrain";

/** In the tower's cab, for an airfield at altitude 0. */
export const TOWER_EYE_NED = new Vector3(330, -150, -24);

const LEVEL_WITHIN_M = 0.02;

export class Airfield extends Group {
  readonly windsock = new Windsock();
  private readonly surrounds = new Group();

  constructor(noise: Texture) {
    super();
    this.windsock.position.set(36, 0, -75);
    this.surrounds.add(...createGrounds(noise), createBuildings(TOWER_EYE_NED), this.windsock);
    this.add(...createRunway(noise), new Lights(), this.surrounds);
  }

  /** Shows only what has level, dry ground under it: the whole airfield, the runway alone, or nothing. */
  placeOn(terrain: Terrain): void {
    this.position.y = terrain.altitudeAt(RUNWAY.south, 0);
    this.visible = !terrain.isWater(this.position.y) && isLevel(terrain, RUNWAY, this.position.y);
    this.surrounds.visible = this.visible && isLevel(terrain, AIRFIELD, this.position.y);
  }
}

function isLevel(terrain: Terrain, { south, north, west, east }: GroundRectangle, altitudeM: number): boolean {
  const stepM = Math.min(Math.max(terrain.info.spacing_m / 2, 2), 20);
  for (let northM = south; northM <= north; northM += stepM) {
    for (let eastM = west; eastM <= east; eastM += stepM) {
      if (Math.abs(terrain.altitudeAt(northM, eastM) - altitudeM) > LEVEL_WITHIN_M) return false;
    }
  }
  return true;
}

const [WHITE, GREEN, RED] = [
  [1, 0.96, 0.8],
  [0.2, 1, 0.45],
  [1, 0.1, 0.06],
];
/** From the runway outward, each shows red below its angle: on a 3° path, two red and two white. */
const PAPI_DEG = [3.5, 3 + 1 / 6, 3 - 1 / 6, 2.5];
const EDGE_LIGHTS = 57;

/** Edge, threshold and end lights, and a precision approach path indicator (PAPI) left of each aiming point. */
class Lights extends Points<BufferGeometry, ShaderMaterial> {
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
          gl_Position = toClipSpace(fromEye * (1.0 - 0.25 * smoothstep(100.0, 3000.0, range)));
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

const POLE_M = 7;
const BANDS = 5;
const BAND_M = 1;
/** A windsock is made to stand straight out at 15 knots. */
const FULL_WIND_M_S = 7.7;
const LIMP_RAD = 1.4;

class Windsock extends Group {
  private readonly windNed = new Vector3();
  /** Its x axis runs from its mouth to its tail. */
  readonly sock: Mesh;

  constructor() {
    super();
    const radiusM = (band: number) => MathUtils.lerp(0.62, 0.26, band / BANDS);
    const bands = Array.from({ length: BANDS }, (_, band): ColouredShape => {
      const cone = new CylinderGeometry(radiusM(band + 1), radiusM(band), BAND_M, 10, 1, true);
      return [cone.translate(0, (band + 0.9) * BAND_M, 0).rotateZ(-Math.PI / 2), band % 2 ? "#ffffff" : "#ff5a14"];
    });
    this.sock = colouredMesh(bands, true);
    this.sock.position.y = POLE_M;
    const pole = new CylinderGeometry(0.08, 0.13, POLE_M, 6).translate(0, POLE_M / 2, 0);
    this.add(this.sock, colouredMesh([[pole, "#e8e8e8"]]));
  }

  setWind({ wind_ned_m_s, wind_ground_share }: WorldInfo): void {
    this.windNed.set(...wind_ned_m_s).multiplyScalar(wind_ground_share);
  }

  pose(timeS: number): void {
    const { windNed } = this;
    const fullness = Math.min(Math.hypot(windNed.x, windNed.y) / FULL_WIND_M_S, 1);
    const flutter = 0.04 * fullness * (Math.sin(5.1 * timeS) + Math.sin(8.3 * timeS));
    this.sock.rotation.set(0, Math.atan2(windNed.x, windNed.y) + flutter, -LIMP_RAD * (1 - fullness) ** 1.5, "YZX");
  }
}

const [WALL, GLASS, DARK] = ["#e9e4d8", "#35586e", "#33363c"];
const HANGARS = [
  { northM: 115, widthM: 30, roof: "#a8483a" },
  { northM: 156, widthM: 30, roof: "#a8483a" },
  { northM: 210, widthM: 46, roof: "#8e9aa4" },
  { northM: 268, widthM: 46, roof: "#5b7a94" },
];
const HANGAR_DEPTH_M = 36;

/** Hangars along the back of the apron, a terminal and the tower, with their shadows. */
function createBuildings(towerEyeNed: Vector3): Group {
  const { x: towerNorthM, y: towerEastM, z: eyeDownM } = towerEyeNed;
  const hangarsEastM = APRON.west - HANGAR_DEPTH_M / 2;
  const shapes = [
    ...HANGARS.flatMap(({ northM, widthM, roof }) => placed(hangar(widthM, roof), northM, hangarsEastM)),
    ...placed(tower(-eyeDownM), towerNorthM, towerEastM),
    ...placed(terminal(), 385, APRON.west - 9),
  ];
  const shadows = [
    ...HANGARS.map(({ northM, widthM }) => shadow(northM, hangarsEastM, widthM, HANGAR_DEPTH_M, 0.26 * widthM)),
    shadow(towerNorthM, towerEastM, 5, 5, 2 - eyeDownM),
    shadow(385, APRON.west - 9, 56, 18, 8),
  ];
  const shade = new MeshBasicMaterial({ color: "#060c18", transparent: true, opacity: 0.4, depthWrite: false });
  Object.assign(shade, { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -16 });
  return new Group().add(colouredMesh(shapes), new Mesh(new ShapeGeometry(shadows).rotateX(-Math.PI / 2), shade));
}

/** Under an arched roof, with its doors to the east. */
function hangar(widthM: number, roof: string): ColouredShape[] {
  const [half, eavesM, archM] = [widthM / 2, 0.2 * widthM, 0.13 * widthM];
  const arch = (overM: number) =>
    new Shape().moveTo(half + overM, eavesM).quadraticCurveTo(0, eavesM + 2 * (archM + overM), -half - overM, eavesM);
  const extruded = (shape: Shape, depth: number) =>
    new ExtrudeGeometry(shape, { depth, bevelEnabled: false, curveSegments: 8 })
      .translate(0, 0, -depth / 2)
      .rotateY(Math.PI / 2);
  const doors = [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5].map((place, i): ColouredShape => {
    const door = box(0.6, 0.9 * eavesM, 0.142 * widthM).translate(HANGAR_DEPTH_M / 2, 0, 0.148 * widthM * place);
    return [door, i === 2 || i === 3 ? DARK : "#8795a0"];
  });
  return [
    [extruded(arch(0).lineTo(-half, 0).lineTo(half, 0), HANGAR_DEPTH_M), WALL],
    [extruded(arch(0.7).quadraticCurveTo(0, eavesM + 2 * archM - 0.6, half + 0.7, eavesM), HANGAR_DEPTH_M + 2), roof],
    ...doors,
  ];
}

/** Nothing near the cab has a face turned inward, so from within it the view is clear all round. */
function tower(eyeM: number): ColouredShape[] {
  const ring = (fromM: number, lowerM: number, toM: number, upperM: number) =>
    new CylinderGeometry(upperM, lowerM, toM - fromM, 8, 1, true).translate(0, (fromM + toM) / 2, 0);
  return [
    [box(11, 4, 11), WALL],
    [ring(0, 2.8, eyeM - 9, 2.3), WALL],
    [ring(eyeM - 9, 2.3, eyeM - 5, 2.3), "#c2412f"],
    [ring(eyeM - 5, 2.3, eyeM - 3, 4.4), WALL],
    [ring(eyeM - 3, 4.4, eyeM - 1.4, 4.4), WALL],
    [ring(eyeM - 1.4, 4.4, eyeM + 1.6, 5.2), GLASS],
    [ring(eyeM + 1.6, 5.2, eyeM + 2.4, 5.2), WALL],
    [ring(eyeM + 2.4, 5.2, eyeM + 3.4, 0.15), "#8e9aa4"],
    [ring(eyeM + 3.4, 0.15, eyeM + 8, 0.05), "#c2412f"],
  ];
}

function terminal(): ColouredShape[] {
  return [
    [box(18, 8, 56), WALL],
    [box(18.6, 2.2, 52).translate(0, 0.8, 0), GLASS],
    [box(18.6, 1.8, 56.6).translate(0, 4.8, 0), GLASS],
    [box(21, 0.6, 59).translate(0, 8, 0), "#8e9aa4"],
  ];
}

function box(eastM: number, tallM: number, northM: number): BoxGeometry {
  return new BoxGeometry(eastM, tallM, northM).translate(0, tallM / 2, 0);
}

function placed(shapes: ColouredShape[], northM: number, eastM: number): ColouredShape[] {
  return shapes.map(([shape, colour]) => [shape.translate(eastM, 0, -northM), colour]);
}

/** Of a box, cast to the north-east. */
function shadow(northM: number, eastM: number, lengthM: number, widthM: number, tallM: number): Shape {
  const cast = new Vector2(-TO_SUN.x, TO_SUN.z).multiplyScalar(tallM / TO_SUN.y);
  const corner = (east: number, north: number) =>
    new Vector2(eastM + (east * widthM) / 2, northM + (north * lengthM) / 2);
  const far = [corner(1, -1), corner(1, 1), corner(-1, 1)].map((each) => each.add(cast));
  return new Shape([corner(-1, 1), corner(-1, -1), corner(1, -1), ...far]);
}

type ColouredShape = [shape: BufferGeometry, colour: string];

/** Plainly painted shapes as one sunlit mesh. */
function colouredMesh(shapes: ColouredShape[], isHollow = false): Mesh {
  const pieces = shapes.map(([shape, colour]) => {
    const piece = (shape.index ? shape.toNonIndexed() : shape).deleteAttribute("uv");
    const paint = new Color(colour).convertLinearToSRGB().toArray();
    const paints = new Float32Array(3 * piece.getAttribute("position").count).map((_, i) => paint[i % 3] ?? 0);
    return piece.setAttribute("paint", new BufferAttribute(paints, 3));
  });
  const material = sceneryMaterial({
    side: isHollow ? DoubleSide : FrontSide,
    vertexShader: /* glsl */ `
      attribute vec3 paint;
      varying vec4 paintAndSun;
      void main() {
        vec3 fromEye = (modelMatrix * vec4(position, 1.0)).xyz;
        paintAndSun = vec4(paint, 0.36 + 0.42 * dot(mat3(modelMatrix) * normal, ${glslVec3(TO_SUN)}));
        computeHaze(fromEye);
        gl_Position = toClipSpace(fromEye);
      }`,
    fragmentShader: /* glsl */ `
      varying vec4 paintAndSun;
      void main() {
        gl_FragColor = vec4(hazed(paintAndSun.rgb * daylight(paintAndSun.a + 0.1)), 1.0);
      }`,
  });
  return new Mesh(mergeGeometries(pieces), material);
}
