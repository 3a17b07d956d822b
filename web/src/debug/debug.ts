import {
  type BufferGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
} from "three";
import type { CameraTarget } from "../fly/camera";
import type { View } from "../fly/view";
import type { Input } from "../input/input";
import { disposeTree } from "../model/cache";
import { ALWAYS_ON_TOP, PANEL_COLOUR, Panels, PORTION_COLOUR } from "../model/panels";
import type { Pose } from "../net/interpolation";
import type { Session } from "../net/session";
import { createElement, setText } from "../page/dom";
import type { AircraftInfo, Forces, PanelForces, Triple } from "../protocol.generated";

const COLOURS = {
  attached: PANEL_COLOUR,
  stalled: "#ff2d3d",
  force: "#ffe14d",
  velocity: "#ffffff",
  wind: "#35d0ff",
  centre: "#ff5ce1",
};

/** Each row's shape, colour and label. */
const LEGEND = [
  ["patch", COLOURS.attached, "Panel"],
  ["patch", COLOURS.stalled, "Stalled panel"],
  ["patch", PORTION_COLOUR, "Control surface"],
  ["arrow", COLOURS.force, "Panel's force"],
  ["arrow", COLOURS.velocity, "Velocity"],
  ["arrow", COLOURS.wind, "Wind"],
  ["dot", COLOURS.centre, "Centre of mass"],
] as const;

/** Draws the panels and their forces over the followed aircraft. The server sends forces only while it is on. */
export class DebugOverlay {
  diagram: ForceDiagram | undefined;
  private readonly legend = createElement("aside", "card");
  private latest: Forces | undefined;

  constructor(
    private readonly session: Session,
    view: View,
    input: Input,
  ) {
    const rows = LEGEND.map(([shape, color, label]) => {
      const key = createElement("i", shape);
      key.style.color = color;
      return createElement("li", "", key, label);
    });
    Object.assign(this.legend, { id: "debug", hidden: true }).append(
      createElement("ul", "", ...rows),
      createElement("p"),
    );
    document.body.append(this.legend);

    input.on("debug", () => {
      this.legend.hidden = !this.legend.hidden;
      this.requestForces();
      view.invalidate();
    });
    for (const event of ["roster", "follow"] as const)
      session.on(event, () => this.legend.hidden || this.requestForces());
    session.on("forces", (forces) => {
      this.latest = forces;
      view.invalidate();
    });
    view.on("posed", (frame) => this.draw(frame));
  }

  private requestForces(): void {
    this.latest = undefined;
    this.session.send({
      type: "probe",
      pilot_id: this.legend.hidden ? null : (this.session.followed?.pilot_id ?? null),
    });
  }

  private draw({ pilot, airframe, pose }: CameraTarget): void {
    if (this.legend.hidden || this.diagram?.parent !== airframe) {
      this.diagram?.dispose();
      this.diagram = undefined;
    }
    if (this.legend.hidden) return;
    if (!this.diagram) {
      this.diagram = new ForceDiagram(pilot.aircraft, airframe.radiusM);
      airframe.add(this.diagram);
    }
    const { latest } = this;
    const isCurrent = latest?.pilot_id === pilot.pilot_id && latest.flight_number === pose.flightNumber;
    this.diagram.show(pose, isCurrent ? latest.loads : null);
    setText("#debug p", (isCurrent && latest.reason) || `1 m of arrow is ${formatForce(this.diagram.newtonsPerMetre)}`);
  }
}

function formatForce(forceN: number): string {
  return forceN < 1000
    ? `${Number(forceN.toPrecision(2))}\u00a0N`
    : `${Number((forceN / 1000).toPrecision(2))}\u00a0kN`;
}

const STANDARD_GRAVITY = 9.80665;
/** Arrow lengths in aircraft radii: of a wing panel's lift in level flight, and of the stall speed. */
const [LIFT_LENGTH, SPEED_LENGTH] = [0.3, 1];

/** One aircraft's panels, panel forces, velocity, wind and centre of mass, in body axes. */
class ForceDiagram extends Group {
  readonly panels: Panels;
  readonly forces: Arrows;
  readonly velocity: Arrows;
  readonly wind: Arrows;
  readonly centreOfMass: Mesh;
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
    const material = new MeshBasicMaterial({ ...ALWAYS_ON_TOP, color: COLOURS.centre, fog: false });
    this.centreOfMass = Object.assign(new Mesh(new SphereGeometry(0.025 * radiusM, 12, 8), material), {
      renderOrder: 3,
    });
    this.add(this.panels, this.forces, this.velocity, this.wind, this.centreOfMass);
  }

  show({ attitude, partValues, sample }: Pose, loads: PanelForces | null): void {
    const bodyFromNed = attitude.clone().invert();
    const speedArrow = (ned: Triple) => {
      const vector = new Vector3(...ned).applyQuaternion(bodyFromNed).divideScalar(this.aircraft.stall_speed_m_s);
      // The length goes as the square root of the speed, so that both a breeze and a dive fit the view.
      return [
        { tail: new Vector3(), vector: vector.setLength(SPEED_LENGTH * this.radiusM * Math.sqrt(vector.length())) },
      ];
    };
    this.panels.pose(partValues);
    this.centreOfMass.position.fromArray(loads?.centre_of_mass_body_m ?? [0, 0, 0]);
    this.velocity.show(speedArrow(sample.velocity_ned_m_s));
    this.wind.show(speedArrow(sample.wind_ned_m_s));
    this.forces.show(
      (loads?.forces_body_n ?? []).map((force, k) => ({
        tail: new Vector3(...(loads?.points_body_m[k] ?? [])),
        vector: new Vector3(...force).divideScalar(this.newtonsPerMetre),
      })),
    );
    // A parked aircraft in a breeze is not shown as stalled.
    const isFlowing = sample.instruments.airspeed_m_s > 0.25 * this.aircraft.stall_speed_m_s;
    for (const [k, fill] of this.fills.entries()) {
      const separated = isFlowing ? (loads?.separated[k] ?? 0) : 0;
      fill.color.set(COLOURS.attached).lerp(new Color(COLOURS.stalled), Math.sqrt(separated));
      fill.opacity = separated ? 0.75 : 0.3;
    }
  }

  dispose(): void {
    this.removeFromParent();
    this.traverse((object) => object instanceof InstancedMesh && object.dispose());
    disposeTree(this);
  }
}

const ARROW_AXIS = new Vector3(0, 1, 0);
const SHAFT = new CylinderGeometry(1, 1, 1, 6).translate(0, 0.5, 0);
const HEAD = new ConeGeometry(3, 1, 10).translate(0, 0.5, 0);
/** In the shaft's radii. */
const HEAD_LENGTH = 9;

/** Instanced arrows of one colour, drawn over the model. */
class Arrows extends InstancedMesh<CylinderGeometry, MeshBasicMaterial> {
  private readonly heads: InstancedMesh;

  constructor(
    capacity: number,
    color: string,
    private readonly radiusM: number,
  ) {
    super(SHAFT, new MeshBasicMaterial({ ...ALWAYS_ON_TOP, color, fog: false }), capacity);
    this.heads = new InstancedMesh(HEAD, this.material, capacity);
    this.add(this.heads);
    for (const mesh of [this, this.heads]) Object.assign(mesh, { count: 0, frustumCulled: false, renderOrder: 2 });
  }

  show(arrows: { tail: Vector3; vector: Vector3 }[]): void {
    const [matrix, rotation] = [new Matrix4(), new Quaternion()];
    for (const [k, { tail, vector }] of arrows.entries()) {
      const [lengthM, direction] = [vector.length(), vector.clone().normalize()];
      const radiusM = Math.min(this.radiusM, lengthM / (2 * HEAD_LENGTH));
      const shaftM = lengthM - HEAD_LENGTH * radiusM;
      rotation.setFromUnitVectors(ARROW_AXIS, direction);
      this.setMatrixAt(k, matrix.compose(tail, rotation, new Vector3(radiusM, shaftM, radiusM)));
      const neck = direction.multiplyScalar(shaftM).add(tail);
      this.heads.setMatrixAt(k, matrix.compose(neck, rotation, new Vector3(radiusM, lengthM - shaftM, radiusM)));
    }
    for (const mesh of [this, this.heads]) {
      mesh.count = arrows.length;
      mesh.instanceMatrix.needsUpdate = true;
    }
  }
}
