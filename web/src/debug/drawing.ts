import {
  type BufferGeometry,
  Color,
  Group,
  InstancedMesh,
  Mesh,
  MeshBasicMaterial,
  SphereGeometry,
  Vector3,
} from "three";
import { disposeOf } from "../model/library";
import { PANEL_COLOUR, Panels } from "../model/panels";
import { THROUGH_THE_SKIN } from "../model/strokes";
import type { AircraftInfo } from "../net/likeness";
import type { Triple } from "../net/moment";
import type { Loads } from "../net/protocol";
import type { Pose } from "../net/track";
import { Arrows } from "./arrows";

export const COLOURS = {
  attached: PANEL_COLOUR,
  stalled: "#ff2d3d",
  force: "#ffe14d",
  velocity: "#ffffff",
  wind: "#35d0ff",
  centre: "#ff5ce1",
};
const STANDARD_GRAVITY = 9.80665;
/** In the aircraft's radii: the arrow of a wing panel in level flight, and of a speed equal to the stall's. */
const [LIFT_LENGTH, SPEED_LENGTH] = [0.3, 1];

/** The flight model's view of one aircraft, in its body axes. */
export class Drawing extends Group {
  readonly panels: Panels;
  readonly forces: Arrows;
  readonly velocity: Arrows;
  readonly wind: Arrows;
  /** The force that an arrow a metre long stands for. */
  readonly newtonsPerMetre: number;
  private readonly fills: MeshBasicMaterial[];

  constructor(
    readonly aircraft: AircraftInfo,
    private readonly radiusM: number,
  ) {
    super();
    this.panels = new Panels(aircraft.panels);
    this.fills = (this.panels.fixed.children as Mesh<BufferGeometry, MeshBasicMaterial>[]).map((quad) => {
      quad.material = quad.material.clone();
      return quad.material;
    });
    const lifting = Math.max(0.6 * aircraft.panels.length, 1);
    this.newtonsPerMetre = (aircraft.mass_kg * STANDARD_GRAVITY) / lifting / (LIFT_LENGTH * radiusM);
    this.forces = new Arrows(aircraft.panels.length, COLOURS.force, 0.004 * radiusM);
    this.velocity = new Arrows(1, COLOURS.velocity, 0.008 * radiusM);
    this.wind = new Arrows(1, COLOURS.wind, 0.008 * radiusM);
    const paint = new MeshBasicMaterial({ ...THROUGH_THE_SKIN, color: COLOURS.centre, fog: false });
    const centre = Object.assign(new Mesh(new SphereGeometry(0.025 * radiusM, 12, 8), paint), { renderOrder: 3 });
    this.add(this.panels, this.forces, this.velocity, this.wind, centre);
  }

  show({ attitude, partValues, moment }: Pose, loads: Loads | null): void {
    const bodyFromNed = attitude.clone().invert();
    const speedArrow = (ned: Triple) => {
      const vector = new Vector3(...ned).applyQuaternion(bodyFromNed).divideScalar(this.aircraft.stall_speed_m_s);
      // By the root of the speed, so that a breeze and a dive both fit the picture.
      return [
        { tail: new Vector3(), vector: vector.setLength(SPEED_LENGTH * this.radiusM * Math.sqrt(vector.length())) },
      ];
    };
    this.panels.pose(partValues);
    this.velocity.show(speedArrow(moment.velocity_ned_m_s));
    this.wind.show(speedArrow(moment.wind_ned_m_s));
    this.forces.show(
      (loads?.forces_body_n ?? []).map((force, k) => ({
        tail: new Vector3(...(loads?.points_body_m[k] ?? [])),
        vector: new Vector3(...force).divideScalar(this.newtonsPerMetre),
      })),
    );
    // Air that merely drifts past a parked aircraft does not count.
    const isFlowing = moment.instruments.airspeed_m_s > 0.25 * this.aircraft.stall_speed_m_s;
    for (const [k, fill] of this.fills.entries()) {
      const separated = isFlowing ? (loads?.separated[k] ?? 0) : 0;
      fill.color.set(COLOURS.attached).lerp(new Color(COLOURS.stalled), Math.sqrt(separated));
      fill.opacity = separated ? 0.75 : 0.3;
    }
  }

  dispose(): void {
    this.removeFromParent();
    this.traverse((object) => object instanceof InstancedMesh && object.dispose());
    disposeOf(this);
  }
}
