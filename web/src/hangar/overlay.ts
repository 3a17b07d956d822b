import { Group, Matrix4, type Object3D, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import { Panels } from "../model/panels";
import { closed, strokes, THROUGH_THE_SKIN } from "../model/strokes";
import type { Triple } from "../net/moment";
import { make } from "../page/dom";
import { LAYERS, type Layer } from "./legend";
import type { EngineInfo, OverlayInfo, StationInfo, WheelInfo } from "./protocol";

const [FORWARD, RIGHT, DOWN] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
const OVAL_POINTS = 32;
const PENS = {
  fuselage: new LineMaterial({ ...THROUGH_THE_SKIN, color: LAYERS.fuselage.colour, linewidth: 1, opacity: 0.7 }),
  engines: new LineMaterial({ ...THROUGH_THE_SKIN, color: LAYERS.engines.colour, linewidth: 2 }),
  wheels: new LineMaterial({ ...THROUGH_THE_SKIN, color: LAYERS.wheels.colour, linewidth: 2 }),
  invented: new LineMaterial({ ...THROUGH_THE_SKIN, color: LAYERS.invented.colour, linewidth: 2 }),
};

/** What flies, drawn over the mesh. Its axes are forward, right and down, in metres about the centre of mass. */
export class Overlay extends Group {
  readonly bodyFromModel: Matrix4;
  readonly panels: Panels;
  /** Those that this aircraft has. */
  readonly drawn = new Map<Layer, Object3D>();

  constructor(private readonly info: OverlayInfo) {
    super();
    this.bodyFromModel = new Matrix4().fromArray(info.body_from_model).transpose();
    this.panels = new Panels(info.panels);
    this.add(this.panels);
    if (info.panels.length) this.drawn.set("panels", this.panels.fixed);
    if (this.panels.portions.length) this.drawn.set("portions", this.panels.moving);

    const { stations, engines, wheels, neutral_point_body_m: neutral } = info;
    const reach = Math.max(0, ...info.panels.map((panel) => Math.hypot(...(panel.corners_body_m[0] ?? []))));
    const thrusts = engines.map((engine) => strokes(thrustLine(engine, reach), PENS.engines));
    this.layer("fuselage", stations.length ? [strokes(hoopsAndStringers(stations), PENS.fuselage)] : []);
    this.layer("engines", thrusts);
    for (const name of ["wheels", "invented"] as const) {
      const own = wheels.filter((wheel) => wheel.is_invented === (name === "invented"));
      const tyres = own.map((wheel) => strokes(tyre(wheel), PENS[name]));
      this.layer(name, [...tyres, ...own.map((wheel) => mark(name, wheel.contact_body_m))]);
    }
    this.layer("neutral", neutral ? [mark("neutral", neutral)] : []);
    this.layer("centre", [mark("centre", [0, 0, 0])]);
  }

  /** Beside the model's root, and where that is now. */
  placedOn(root: Object3D): this {
    this.matrixAutoUpdate = false;
    this.matrix.multiplyMatrices(root.matrix, this.bodyFromModel.clone().invert());
    return this;
  }

  /** The wheels' contact points, on the stage. */
  contacts(): Vector3[] {
    return this.info.wheels.map((wheel) => this.localToWorld(new Vector3(...wheel.contact_body_m)));
  }

  /** They are elements of the page, which outlast the scene. */
  discardMarks(): void {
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
function mark(name: Layer, at: Triple): CSS2DObject {
  const symbol = new CSS2DObject(make("i", `mark ${name}`));
  symbol.element.style.color = LAYERS[name].colour;
  symbol.position.set(...at);
  symbol.renderOrder = name === "neutral" ? 2 : name === "centre" ? 1 : 0;
  return symbol;
}

function oval(centre: Vector3, oneWay: Vector3, one: number, otherWay: Vector3, other: number): Vector3[] {
  return Array.from({ length: OVAL_POINTS }, (_, k) => {
    const angle = (2 * Math.PI * k) / OVAL_POINTS;
    const point = centre.clone().addScaledVector(oneWay, one * Math.cos(angle));
    return point.addScaledVector(otherWay, other * Math.sin(angle));
  });
}

function hoopsAndStringers(stations: StationInfo[]): Vector3[][] {
  const hoops = stations.map(({ centre_body_m, width_m, height_m }) =>
    oval(new Vector3(...centre_body_m), RIGHT, width_m / 2, DOWN, height_m / 2),
  );
  const stringers = [0, 1, 2, 3].map((quarter) => hoops.flatMap((hoop) => hoop[(quarter * OVAL_POINTS) / 4] ?? []));
  return [...hoops.map(closed), ...stringers];
}

function tyre({ contact_body_m, radius_m: radius }: WheelInfo): Vector3[][] {
  const axle = new Vector3(...contact_body_m).addScaledVector(DOWN, -radius);
  return [-0.3, 0.3].map((side) =>
    closed(oval(axle.clone().addScaledVector(RIGHT, side * radius), FORWARD, radius, DOWN, radius)),
  );
}

/** Its disc or nozzle, and an arrow the way that it pushes, sized to an aircraft of this reach. */
function thrustLine({ position_body_m, axis_body, diameter_m: diameter }: EngineInfo, reach: number): Vector3[][] {
  const [hub, axis] = [new Vector3(...position_body_m), new Vector3(...axis_body)];
  const [below, length] = [axis.clone().cross(RIGHT), 0.2 * reach || diameter];
  const tip = hub.clone().addScaledVector(axis, length);
  const barb = (way: Vector3, sign: number) =>
    hub
      .clone()
      .lerp(tip, 0.82)
      .addScaledVector(way, 0.06 * sign * length);
  const head = [RIGHT, below].map((way) => [barb(way, -1), tip, barb(way, 1)]);
  return [closed(oval(hub, RIGHT, diameter / 2, below, diameter / 2)), [hub, tip], ...head];
}
