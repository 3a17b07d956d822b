import { MathUtils, type PerspectiveCamera, Vector3 } from "three";
import type { Frame } from "../fly/view";
import { TOWER_EYE_NED } from "../world/airfield";
import { SCENE_FROM_NED } from "../world/axes";
import type { Terrain } from "../world/terrain";
import { keepAbove, Look, type Mount, surfaceUnder, UP_SCENE } from "./mount";

/** Half the picture's height, in the aircraft's radii. */
const FRAMING = 1.8;
const ABOVE_THE_TREES_M = 25;
const SIGHT_SAMPLES = 40;

/** Watches from the tower through a zoom lens, or from beside the flight path when the tower cannot see. */
export class Tower implements Mount {
  readonly name = "Tower";
  readonly look = new Look();
  private vantage: Vector3 | undefined;

  place(camera: PerspectiveCamera, frame: Frame, terrain: Terrain): void {
    const { position: centre, radiusM } = frame.airframe;
    const reachM = MathUtils.clamp(350 * radiusM, 1000, 4000);
    const sees = (from: Vector3, withinM: number) =>
      from.distanceTo(centre) < withinM && isClear(from, centre, terrain);
    const tower = TOWER_EYE_NED.clone().applyQuaternion(SCENE_FROM_NED);
    tower.y += surfaceUnder(tower, terrain);
    if (sees(tower, 0.8 * reachM)) this.vantage = tower;
    else if (!this.vantage || !sees(this.vantage, reachM)) this.vantage = vantageAhead(frame, terrain, reachM);

    const distanceM = camera.position.copy(this.vantage).distanceTo(centre);
    camera.fov = Math.min(MathUtils.radToDeg(2 * Math.atan2((FRAMING * radiusM) / this.look.zoom, distanceM)), 70);
    camera.near = MathUtils.clamp(0.1 * distanceM, 0.2, 15); // which also keeps the tower's own frame out of view
    camera.up.copy(UP_SCENE);
    camera.lookAt(centre);
    // Through a long lens a small turn goes a long way.
    const share = camera.fov / 60;
    camera.rotateOnWorldAxis(UP_SCENE, -share * this.look.rightRad).rotateX(share * this.look.upRad);
  }
}

/** Ahead and to the left, so that the aircraft flies past: as low as has a view of it. */
function vantageAhead({ airframe, pose }: Frame, terrain: Terrain, reachM: number): Vector3 {
  const { heading_rad, airspeed_m_s } = pose.moment.instruments;
  const offset = new Vector3(-20 * airframe.radiusM, 0, -Math.min(8 * airspeed_m_s, 0.5 * reachM));
  offset.clampLength(0, 0.7 * reachM).applyAxisAngle(UP_SCENE, -heading_rad);
  for (let tries = 0; ; tries++, offset.multiplyScalar(0.6)) {
    const vantage = offset.clone().add(airframe.position);
    vantage.y -= 0.12 * offset.length();
    keepAbove(vantage, terrain, ABOVE_THE_TREES_M);
    if (tries === 8 || isClear(vantage, airframe.position, terrain)) return vantage;
  }
}

function isClear(from: Vector3, to: Vector3, terrain: Terrain): boolean {
  const point = new Vector3();
  for (let k = 0; k < SIGHT_SAMPLES; k++) {
    if (surfaceUnder(point.lerpVectors(from, to, k / SIGHT_SAMPLES), terrain) > point.y) return false;
  }
  return true;
}
