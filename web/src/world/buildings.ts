import {
  BoxGeometry,
  CylinderGeometry,
  ExtrudeGeometry,
  Group,
  Mesh,
  MeshBasicMaterial,
  Shape,
  ShapeGeometry,
  Vector2,
  type Vector3,
} from "three";
import { TO_SUN } from "./air";
import { APRON } from "./layout";
import { type Solid, solidsMesh } from "./solids";

const [WALL, GLASS, DARK] = ["#e9e4d8", "#35586e", "#33363c"];
const HANGARS = [
  { northM: 115, widthM: 30, roof: "#a8483a" },
  { northM: 156, widthM: 30, roof: "#a8483a" },
  { northM: 210, widthM: 46, roof: "#8e9aa4" },
  { northM: 268, widthM: 46, roof: "#5b7a94" },
];
const HANGAR_DEPTH_M = 36;

/** Hangars along the back of the apron, a terminal and the tower, with their shadows. */
export function createBuildings(towerEyeNed: Vector3): Group {
  const { x: towerNorthM, y: towerEastM, z: eyeDownM } = towerEyeNed;
  const hangarsEastM = APRON.west - HANGAR_DEPTH_M / 2;
  const solids = [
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
  return new Group().add(solidsMesh(solids), new Mesh(new ShapeGeometry(shadows).rotateX(-Math.PI / 2), shade));
}

/** Under an arched roof, with its doors to the east. */
function hangar(widthM: number, roof: string): Solid[] {
  const [half, eavesM, archM] = [widthM / 2, 0.2 * widthM, 0.13 * widthM];
  const arch = (overM: number) =>
    new Shape().moveTo(half + overM, eavesM).quadraticCurveTo(0, eavesM + 2 * (archM + overM), -half - overM, eavesM);
  const extruded = (shape: Shape, depth: number) =>
    new ExtrudeGeometry(shape, { depth, bevelEnabled: false, curveSegments: 8 })
      .translate(0, 0, -depth / 2)
      .rotateY(Math.PI / 2);
  const doors = [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5].map((place, i): Solid => {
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
function tower(eyeM: number): Solid[] {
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

function terminal(): Solid[] {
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

function placed(solids: Solid[], northM: number, eastM: number): Solid[] {
  return solids.map(([shape, colour]) => [shape.translate(eastM, 0, -northM), colour]);
}

/** Of a box, cast to the north-east. */
function shadow(northM: number, eastM: number, lengthM: number, widthM: number, tallM: number): Shape {
  const cast = new Vector2(-TO_SUN.x, TO_SUN.z).multiplyScalar(tallM / TO_SUN.y);
  const corner = (east: number, north: number) =>
    new Vector2(eastM + (east * widthM) / 2, northM + (north * lengthM) / 2);
  const far = [corner(1, -1), corner(1, 1), corner(-1, 1)].map((each) => each.add(cast));
  return new Shape([corner(-1, 1), corner(-1, -1), corner(1, -1), ...far]);
}
