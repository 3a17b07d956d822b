import {
  type BufferGeometry,
  Color,
  CylinderGeometry,
  Float32BufferAttribute,
  Group,
  LatheGeometry,
  MathUtils,
  Mesh,
  MeshStandardMaterial,
  Quaternion,
  Vector2,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Pose } from "../net/interpolation";
import type { AircraftInfo, LegInfo } from "../protocol.generated";

const [RUBBER, ALLOY, PAINT, CHROME] = ["#1c1d20", "#b4b8bd", "#c9ccd0", "#7f858c"];
/** Half cross-sections, in tyre radii, as pairs of radial and axial coordinates. */
const TYRE = [0.52, 0.26, 0.7, 0.34, 0.89, 0.3, 0.98, 0.18, 1, 0];
const HUB = [0, 0.3, 0.16, 0.29, 0.22, 0.18, 0.44, 0.18, 0.52, 0.27];
/** In tyre radii: the piston's length, a twin tyre's offset to the side, and a bogie axle's fore and aft. */
const [CROWN, TRACK, BOGIE] = [1.25, 0.62, 1.15];
const MAX_LEGS = 16;
const [RIGHT, DOWN] = [new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

/** A generated landing gear leg, for a model that has none. Its origin is the top of the leg, in body axes. */
export class GearLeg extends Group {
  readonly meshes: Mesh[] = [];
  private readonly foot = new Group();
  private readonly axles: Mesh[];
  private readonly axleM: Vector3;
  private readonly foldAxis: Vector3;
  private readonly material = new MeshStandardMaterial({ vertexColors: true, metalness: 0.1, roughness: 0.6 });
  private lastTimeS: number | undefined;

  static allOf({ legs }: AircraftInfo): GearLeg[] {
    return legs.slice(0, MAX_LEGS).map((info) => new GearLeg(info));
  }

  private constructor(private readonly info: LegInfo) {
    super();
    const r = info.radius_m;
    this.position.set(...info.top_body_m);
    this.axleM = new Vector3(...info.contact_body_m).sub(this.position).addScaledVector(DOWN, -r);
    const strutEnd = this.axleM.clone().addScaledVector(DOWN, -CROWN * r);
    const thickM = Math.max(0.2 * r, 0.035 * this.axleM.length());
    const strut = [rod(strutEnd, strutEnd.clone().setLength(-0.7 * thickM), thickM, PAINT)];
    strut.push(
      rod(strutEnd, strutEnd.clone().multiplyScalar(1 - (0.8 * thickM) / strutEnd.length()), 1.25 * thickM, PAINT),
    );
    if (info.brace_body_m) {
      const [start, end] = [strutEnd.clone().multiplyScalar(0.7), new Vector3(...info.brace_body_m).sub(this.position)];
      strut.push(rod(start, end.lerp(start, -0.04), 0.5 * thickM, PAINT));
    }
    this.add(this.mesh(strut), this.foot);

    const tyreOffsets = info.tyres > 1 ? [-TRACK, TRACK] : [0];
    this.axles = (info.tyres > 2 ? [-BOGIE, BOGIE] : [0]).map((forward) => {
      const axle = this.mesh([...tyreOffsets.flatMap(wheel), rod(at(0, -0.5, 0), at(0, 0.5, 0), 0.13, CHROME)]);
      axle.position.x = forward;
      return axle;
    });
    this.foot.add(this.mesh(forkOrPiston(info.tyres, (0.65 * thickM) / r)), ...this.axles);
    this.foot.scale.setScalar(r);

    // Inward where there is room beside the centre line, else aft.
    const foldsInward = Math.abs(this.position.y) > 0.6 * this.axleM.length();
    this.foldAxis = foldsInward ? new Vector3(Math.sign(this.position.y), 0, 0) : new Vector3(0, -1, 0);
  }

  update({ timeS, positionNed, attitude, sample: { instruments, controls, velocity_ned_m_s } }: Pose): void {
    const { retracts, radius_m, steer_rad, contact_body_m } = this.info;
    const extension = retracts ? instruments.gear_extension : 1;
    const elapsedS = timeS - (this.lastTimeS ?? timeS);
    this.lastTimeS = timeS;
    // The model has no gear bay, so the leg shrinks away as it reaches the skin.
    const size = MathUtils.smoothstep(extension, 0, 0.45);
    this.visible = size > 1e-3;
    this.scale.setScalar(Math.max(size, 1e-3));
    this.quaternion.setFromAxisAngle(this.foldAxis, (Math.PI / 2) * (1 - MathUtils.smoothstep(extension, 0.1, 1)));

    const contactNed = new Vector3(...contact_body_m).applyQuaternion(attitude).add(positionNed);
    const depthM = instruments.on_ground ? contactNed.z + instruments.altitude_m - instruments.height_m : -Infinity;
    this.foot.position.copy(this.axleM).addScaledVector(DOWN, -MathUtils.clamp(depthM, 0, 0.8 * radius_m));
    this.foot.rotation.z = instruments.on_ground ? Math.sign(contact_body_m[0]) * steer_rad * controls.yaw : 0;
    if (depthM < -0.2 * radius_m) return;
    const forwardMS = new Vector3(1, 0, 0).applyQuaternion(attitude).dot(new Vector3(...velocity_ned_m_s));
    for (const axle of this.axles) axle.rotation.y -= (forwardMS * elapsedS) / radius_m;
  }

  private mesh(pieces: BufferGeometry[]): Mesh {
    const mesh = new Mesh(mergeGeometries(pieces), this.material);
    mesh.castShadow = true;
    this.meshes.push(mesh);
    return mesh;
  }
}

/** What joins the axles to the strut, in radii: a fork round one tyre, else a piston between them. */
function forkOrPiston(tyres: number, piston: number): BufferGeometry[] {
  const top = at(0, 0, -CROWN - 0.1);
  if (tyres > 1) {
    const beam = tyres > 2 ? [rod(at(-BOGIE, 0, 0), at(BOGIE, 0, 0), 0.2, PAINT)] : [];
    return [rod(at(0, 0, 0.15), top, piston, CHROME), ...beam];
  }
  const tines = [-0.45, 0.45].map((right) => rod(at(0, right, 0.1), at(0, right, -1.15), 0.09, CHROME));
  return [
    ...tines,
    rod(at(0, -0.54, -1.15), at(0, 0.54, -1.15), 0.11, CHROME),
    rod(at(0, 0, -1.1), top, piston, CHROME),
  ];
}

/** Of radius 1, with bolts that show it turning. */
function wheel(right: number): BufferGeometry[] {
  const half = (profile: number[], side: number) =>
    profile.flatMap((out, k) => (k % 2 ? [] : new Vector2(out, side * (profile[k + 1] ?? 0))));
  const lathe = (points: Vector2[], colour: string) => withColour(new LatheGeometry(points, 20), colour);
  const bolts = Array.from({ length: 5 }, (_, k) => {
    const [x, z] = [0.33 * Math.cos(0.4 * Math.PI * k), 0.33 * Math.sin(0.4 * Math.PI * k)];
    return rod(at(x, -0.2, z), at(x, 0.2, z), 0.06, RUBBER, 6);
  });
  const tyre = lathe([...half(TYRE, -1), ...half(TYRE, 1).reverse().slice(1)], RUBBER);
  const hubs = [lathe(half(HUB, -1), ALLOY), lathe(half(HUB, 1).reverse(), ALLOY)];
  return [tyre, ...hubs, ...bolts].map((piece) => piece.translate(0, right, 0));
}

function rod(start: Vector3, end: Vector3, radius: number, colour: string, sides = 10): BufferGeometry {
  const along = end.clone().sub(start);
  const bar = new CylinderGeometry(radius, radius, along.length(), sides).translate(0, along.length() / 2, 0);
  bar.applyQuaternion(new Quaternion().setFromUnitVectors(RIGHT, along.normalize()));
  return withColour(bar.translate(start.x, start.y, start.z), colour);
}

function withColour(geometry: BufferGeometry, colour: string): BufferGeometry {
  const colours = Array(geometry.getAttribute("position").count).fill(new Color(colour).toArray());
  return geometry.setAttribute("color", new Float32BufferAttribute(colours.flat(), 3));
}

function at(forward: number, right: number, down: number): Vector3 {
  return new Vector3(forward, right, down);
}
