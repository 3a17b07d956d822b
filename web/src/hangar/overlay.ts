import { Group, Matrix4, type Object3D, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import { ALWAYS_ON_TOP, closedPath, PANEL_COLOUR, Panels, PORTION_COLOUR, polylines } from "../model/panels";
import { createElement } from "../page/dom";
import type { AircraftOverlay, EngineOverlay, StationOverlay, Triple, WheelOverlay } from "../protocol.generated";

export const LAYERS = {
  panels: { label: "Panels", colour: PANEL_COLOUR },
  portions: { label: "Control portions", colour: PORTION_COLOUR },
  hinges: { label: "Hinges", colour: "#00c8ff" },
  fuselage: { label: "Fuselage", colour: "#a78bfa" },
  engines: { label: "Thrust lines", colour: "#ff5a52" },
  wheels: { label: "Wheels", colour: "#ffe14d" },
  invented: { label: "Invented wheels", colour: "#ff6bf0" },
  centre: { label: "Centre of mass", colour: "#ffe14d" },
  neutral: { label: "Neutral point", colour: "#2f7bff" },
};
export type Layer = keyof typeof LAYERS;

const [FORWARD, RIGHT, DOWN] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
const ELLIPSE_POINTS = 32;
const LINE_MATERIALS = {
  fuselage: new LineMaterial({ ...ALWAYS_ON_TOP, color: LAYERS.fuselage.colour, linewidth: 1, opacity: 0.7 }),
  engines: new LineMaterial({ ...ALWAYS_ON_TOP, color: LAYERS.engines.colour, linewidth: 2 }),
  wheels: new LineMaterial({ ...ALWAYS_ON_TOP, color: LAYERS.wheels.colour, linewidth: 2 }),
  invented: new LineMaterial({ ...ALWAYS_ON_TOP, color: LAYERS.invented.colour, linewidth: 2 }),
};

/** The flight model's geometry, drawn over the mesh, in body axes and metres about the centre of mass. */
export class Overlay extends Group {
  readonly bodyFromModel: Matrix4;
  readonly panels: Panels;
  /** The layers that this aircraft has. */
  readonly drawn = new Map<Layer, Object3D>();

  constructor(private readonly info: AircraftOverlay) {
    super();
    this.bodyFromModel = new Matrix4().fromArray(info.body_from_model).transpose();
    this.panels = new Panels(info.panels);
    this.add(this.panels);
    if (info.panels.length) this.drawn.set("panels", this.panels.fixed);
    if (this.panels.portions.length) this.drawn.set("portions", this.panels.moving);

    const { stations, engines, wheels, neutral_point_body_m: neutral } = info;
    const sizeM = Math.max(0, ...info.panels.map((panel) => Math.hypot(...(panel.corners_body_m[0] ?? []))));
    const thrusts = engines.map((engine) => polylines(thrustLine(engine, sizeM), LINE_MATERIALS.engines));
    this.layer("fuselage", stations.length ? [polylines(hoopsAndStringers(stations), LINE_MATERIALS.fuselage)] : []);
    this.layer("engines", thrusts);
    for (const name of ["wheels", "invented"] as const) {
      const own = wheels.filter((wheel) => wheel.is_invented === (name === "invented"));
      const tyres = own.map((wheel) => polylines(tyre(wheel), LINE_MATERIALS[name]));
      this.layer(name, [...tyres, ...own.map((wheel) => marker(name, wheel.contact_body_m))]);
    }
    this.layer("neutral", neutral ? [marker("neutral", neutral)] : []);
    this.layer("centre", [marker("centre", [0, 0, 0])]);
  }

  /** Aligns it with the model, as a sibling of the model's root. */
  placedOn(root: Object3D): this {
    this.matrixAutoUpdate = false;
    this.matrix.multiplyMatrices(root.matrix, this.bodyFromModel.clone().invert());
    return this;
  }

  /** The wheels' contact points, in the scene's axes. */
  contacts(): Vector3[] {
    return this.info.wheels.map((wheel) => this.localToWorld(new Vector3(...wheel.contact_body_m)));
  }

  /** Markers are DOM elements, so removing the overlay from the scene does not remove them. */
  removeMarkers(): void {
    this.traverse((object) => object instanceof CSS2DObject && object.element.remove());
  }

  private layer(name: Layer, objects: Object3D[]): void {
    if (!objects.length) return;
    const group = new Group().add(...objects);
    this.drawn.set(name, group);
    this.add(group);
  }
}

/** A symbol that keeps its size on the screen. */
function marker(name: Layer, at: Triple): CSS2DObject {
  const symbol = new CSS2DObject(createElement("i", `mark ${name}`));
  symbol.element.style.color = LAYERS[name].colour;
  symbol.position.set(...at);
  symbol.renderOrder = name === "neutral" ? 2 : name === "centre" ? 1 : 0;
  return symbol;
}

function ellipse(
  centre: Vector3,
  firstAxis: Vector3,
  firstRadius: number,
  secondAxis: Vector3,
  secondRadius: number,
): Vector3[] {
  return Array.from({ length: ELLIPSE_POINTS }, (_, k) => {
    const angle = (2 * Math.PI * k) / ELLIPSE_POINTS;
    const point = centre.clone().addScaledVector(firstAxis, firstRadius * Math.cos(angle));
    return point.addScaledVector(secondAxis, secondRadius * Math.sin(angle));
  });
}

function hoopsAndStringers(stations: StationOverlay[]): Vector3[][] {
  const hoops = stations.map(({ centre_body_m, width_m, height_m }) =>
    ellipse(new Vector3(...centre_body_m), RIGHT, width_m / 2, DOWN, height_m / 2),
  );
  const stringers = [0, 1, 2, 3].map((quarter) => hoops.flatMap((hoop) => hoop[(quarter * ELLIPSE_POINTS) / 4] ?? []));
  return [...hoops.map(closedPath), ...stringers];
}

function tyre({ contact_body_m, radius_m: radius }: WheelOverlay): Vector3[][] {
  const axle = new Vector3(...contact_body_m).addScaledVector(DOWN, -radius);
  return [-0.3, 0.3].map((side) =>
    closedPath(ellipse(axle.clone().addScaledVector(RIGHT, side * radius), FORWARD, radius, DOWN, radius)),
  );
}

/** An engine's disc or nozzle, and an arrow along its thrust, scaled to an aircraft of this size. */
function thrustLine({ position_body_m, axis_body, diameter_m: diameter }: EngineOverlay, sizeM: number): Vector3[][] {
  const [hub, axis] = [new Vector3(...position_body_m), new Vector3(...axis_body)];
  const [below, length] = [axis.clone().cross(RIGHT), 0.2 * sizeM || diameter];
  const tip = hub.clone().addScaledVector(axis, length);
  const barb = (direction: Vector3, sign: number) =>
    hub
      .clone()
      .lerp(tip, 0.82)
      .addScaledVector(direction, 0.06 * sign * length);
  const head = [RIGHT, below].map((direction) => [barb(direction, -1), tip, barb(direction, 1)]);
  return [closedPath(ellipse(hub, RIGHT, diameter / 2, below, diameter / 2)), [hub, tip], ...head];
}
