import { CylinderGeometry, Group, MathUtils, type Mesh, Vector3 } from "three";
import type { WorldInfo } from "../net/scenery";
import { type Solid, solidsMesh } from "./solids";

const POLE_M = 7;
const BANDS = 5;
const BAND_M = 1;
/** A windsock is made to stand straight out at 15 knots. */
const FULL_WIND_M_S = 7.7;
const LIMP_RAD = 1.4;

export class Windsock extends Group {
  private readonly windNed = new Vector3();
  /** Its x axis runs from its mouth to its tail. */
  readonly sock: Mesh;

  constructor() {
    super();
    const radiusM = (band: number) => MathUtils.lerp(0.62, 0.26, band / BANDS);
    const bands = Array.from({ length: BANDS }, (_, band): Solid => {
      const cone = new CylinderGeometry(radiusM(band + 1), radiusM(band), BAND_M, 10, 1, true);
      return [cone.translate(0, (band + 0.9) * BAND_M, 0).rotateZ(-Math.PI / 2), band % 2 ? "#ffffff" : "#ff5a14"];
    });
    this.sock = solidsMesh(bands, true);
    this.sock.position.y = POLE_M;
    const pole = new CylinderGeometry(0.08, 0.13, POLE_M, 6).translate(0, POLE_M / 2, 0);
    this.add(this.sock, solidsMesh([[pole, "#e8e8e8"]]));
  }

  feel({ wind_ned_m_s, wind_ground_share }: WorldInfo): void {
    this.windNed.set(...wind_ned_m_s).multiplyScalar(wind_ground_share);
  }

  pose(timeS: number): void {
    const { windNed } = this;
    const fullness = Math.min(Math.hypot(windNed.x, windNed.y) / FULL_WIND_M_S, 1);
    const flutter = 0.04 * fullness * (Math.sin(5.1 * timeS) + Math.sin(8.3 * timeS));
    this.sock.rotation.set(0, Math.atan2(windNed.x, windNed.y) + flutter, -LIMP_RAD * (1 - fullness) ** 1.5, "YZX");
  }
}
