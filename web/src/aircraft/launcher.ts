import { CapsuleGeometry, Group, Mesh, MeshLambertMaterial, Vector3 } from "three";
import type { Pose } from "../net/interpolation";
import type { LauncherInfo } from "../protocol.generated";
import { SCENE_FROM_NED } from "../world/terrain";

type Point = [forward: number, right: number, down: number];

const [STEEL, SHIRT, TROUSERS, SKIN] = [0x59616b, 0xe8762b, 0x2c3a52, 0xd9a583];
const HEIGHT_TOLERANCE_M = 0.05;

/** A person or a catapult, who stays where the aircraft waited. Its axes are forward, right and down, on the level. */
export class Launcher extends Group {
  private flightNumber: number | undefined;

  constructor(private readonly info: LauncherInfo) {
    super();
    if (info.is_hand) this.addPerson();
    else this.addCatapult();
  }

  show({ positionNed, flightNumber, sample: { instruments, velocity_ned_m_s } }: Pose): void {
    const isAtHeight = Math.abs(instruments.height_m - this.info.height_m) < HEIGHT_TOLERANCE_M;
    if (instruments.on_ground && isAtHeight && Math.hypot(...velocity_ned_m_s) < 0.01) {
      this.flightNumber = flightNumber;
      this.position.copy(positionNed).applyQuaternion(SCENE_FROM_NED);
      this.quaternion.copy(SCENE_FROM_NED);
      this.rotateZ(instruments.heading_rad);
    }
    this.visible = this.flightNumber === flightNumber;
  }

  /** One hand holds the aircraft overhead. Points are in heights of that hand, down from it. */
  private addPerson(): void {
    const size = this.info.height_m;
    const limb = (from: Point, to: Point, radius: number, colour: number) =>
      this.addRod(scaled(from, size), scaled(to, size), radius * size, colour);
    limb([-0.05, -0.12, 0.16], [-0.05, -0.12, 0.15], 0.055, SKIN);
    limb([-0.05, -0.12, 0.31], [-0.05, -0.12, 0.5], 0.08, SHIRT);
    limb([-0.05, -0.03, 0.28], [0, 0, 0.04], 0.022, SHIRT);
    limb([-0.05, -0.21, 0.28], [0.03, -0.24, 0.52], 0.022, SHIRT);
    limb([-0.05, -0.08, 0.55], [-0.14, -0.06, 0.97], 0.036, TROUSERS);
    limb([-0.05, -0.16, 0.55], [0.06, -0.18, 0.97], 0.036, TROUSERS);
  }

  /** A rail under the aircraft, on a pair of legs at each end. */
  private addCatapult(): void {
    const { height_m: heightM, pitch_rad: pitchRad, stroke_m: strokeM, belly_m: bellyM } = this.info;
    const radiusM = 0.012 * strokeM;
    const along = (m: number): Point => [m * Math.cos(pitchRad), 0, bellyM + radiusM - m * Math.sin(pitchRad)];
    this.addRod(along(-0.1 * strokeM), along(strokeM), radiusM, STEEL);
    for (const top of [along(0), along(0.85 * strokeM)]) {
      for (const side of [-0.4, 0.4])
        this.addRod(top, [top[0], side * (heightM - top[2]), heightM], radiusM / 2, STEEL);
    }
  }

  private addRod(from: Point, to: Point, radiusM: number, colour: number): void {
    const [start, end] = [new Vector3(...from), new Vector3(...to)];
    const geometry = new CapsuleGeometry(radiusM, start.distanceTo(end), 4, 10);
    const rod = new Mesh(geometry, new MeshLambertMaterial({ color: colour }));
    rod.position.lerpVectors(start, end, 0.5);
    rod.quaternion.setFromUnitVectors(rod.up, end.sub(start).normalize());
    rod.castShadow = true;
    this.add(rod);
  }
}

function scaled([forward, right, down]: Point, factor: number): Point {
  return [forward * factor, right * factor, down * factor];
}
