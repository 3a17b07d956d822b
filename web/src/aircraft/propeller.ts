import {
  type BufferGeometry,
  DoubleSide,
  Float32BufferAttribute,
  MathUtils,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  RingGeometry,
  SkinnedMesh,
  Vector3,
} from "three";
import type { Model } from "../model/load";
import type { Pose } from "../net/interpolation";
import type { AircraftInfo, EngineInfo, PartInfo } from "../protocol.generated";

/** The blades fade into a disc between these speeds, before they alias with the frame rate. */
const [SHARP_RAD_S, BLURRED_RAD_S] = [15, 40];
/** The speed at which a blurred propeller is drawn turning. */
const BLURRED_DRAWN_RAD_S = 23;
/** Triangles within this fraction of the radius are the spinner, which is still drawn when the blades blur. */
const SPINNER_FRACTION = 0.24;
/** From the hub to the rim. */
const DISC_OPACITIES = [0.4, 0.3, 0.24, 0.2, 0.17, 0.14, 0.12, 0.16, 0];

/** A rigged propeller, turned by its engine's rpm and tilted by its servo. */
export class Propeller {
  readonly disc: Mesh<BufferGeometry, MeshBasicMaterial>;
  readonly meshes: Mesh[];
  angleRad = 0;
  /** The servo's turn about the hub, in the model's axes. */
  readonly tilt = new Matrix4();
  private readonly bodyFromDisc: Matrix4;
  private readonly geometries = new Map<Mesh, { whole: BufferGeometry; hub: BufferGeometry }>();
  private lastTimeS: number | undefined;

  /** Call it while the model's world matrices map into body axes. */
  static allOf(info: AircraftInfo, model: Model): Propeller[] {
    const bodyFromModel = new Matrix4().fromArray(info.body_from_model).transpose();
    return info.model.parts.flatMap((part, partIndex) => {
      if (part.kind !== "propeller" || part.motion !== "rotation" || !part.nodes.length) return [];
      const hub = new Vector3(...part.hinge_point_model).applyMatrix4(bodyFromModel);
      const axis = new Vector3(...part.hinge_axis_model).transformDirection(bodyFromModel);
      const distances = info.engines.map((engine) => hub.distanceTo(new Vector3(...engine.position_body_m)));
      const engineIndex = distances.indexOf(Math.min(...distances));
      const engine = info.engines[engineIndex];
      return engine ? new Propeller(partIndex, engineIndex, engine, model, part, hub, axis, bodyFromModel) : [];
    });
  }

  private constructor(
    readonly partIndex: number,
    private readonly engineIndex: number,
    private readonly engine: EngineInfo,
    model: Model,
    part: PartInfo,
    private readonly hub: Vector3,
    axis: Vector3,
    private readonly bodyFromModel: Matrix4,
  ) {
    const nodes = new Set(part.nodes.map((index) => model.nodes[index]));
    const isInPart = (object: Mesh["parent"]): boolean => !!object && (nodes.has(object) || isInPart(object.parent));
    this.meshes = model.meshes.filter((mesh) => isInPart(mesh) && !(mesh instanceof SkinnedMesh));
    let [radiusM, tipAlongM] = [0, 0];
    const radii = this.meshes.map((mesh) =>
      Array.from({ length: mesh.geometry.getAttribute("position").count }, (_, i) => {
        const point = mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld).sub(hub);
        const [alongM, outM] = [point.dot(axis), point.cross(axis).length()];
        if (outM > radiusM) [radiusM, tipAlongM] = [outM, alongM];
        return outM;
      }),
    );
    // A spinner rigged apart from its blades, and a jet's fan, only turn.
    const blurs = !engine.is_jet && radiusM > 0.2 * engine.diameter_m;
    for (const [k, mesh] of blurs ? this.meshes.entries() : []) {
      const hubOnly = filterTriangles(mesh.geometry, (i) => (radii[k]?.[i] ?? 0) < SPINNER_FRACTION * radiusM);
      this.geometries.set(mesh, { whole: mesh.geometry, hub: hubOnly });
    }
    this.disc = new Mesh(discGeometry(Math.max(engine.blades, 2)), discMaterial());
    this.disc.position.copy(hub).addScaledVector(axis, tipAlongM);
    this.disc.quaternion.setFromUnitVectors(new Vector3(0, 0, 1), axis);
    this.disc.scale.setScalar(radiusM);
    this.disc.updateMatrix();
    this.disc.matrixAutoUpdate = false;
    this.bodyFromDisc = this.disc.matrix.clone();
  }

  update({ timeS, sample: { instruments } }: Pose): void {
    const rpm = instruments.crashed ? 0 : (instruments.rpm_shares[this.engineIndex] ?? 0) * this.engine.max_rpm;
    const rateRadS = (rpm * Math.PI) / 30;
    const isBlurred = rateRadS >= BLURRED_RAD_S;
    const turnRad = (isBlurred ? BLURRED_DRAWN_RAD_S : rateRadS) * (timeS - (this.lastTimeS ?? timeS));
    this.lastTimeS = timeS;
    this.angleRad = (this.angleRad + turnRad) % (2 * Math.PI);
    const tiltBody = new Matrix4().makeRotationY(instruments.tilts_rad[this.engineIndex] ?? 0);
    tiltBody.setPosition(this.hub.clone().sub(this.hub.clone().applyMatrix4(tiltBody)));
    this.tilt.copy(this.bodyFromModel).invert().multiply(tiltBody).multiply(this.bodyFromModel);
    this.disc.matrix.makeRotationZ(this.angleRad).premultiply(this.bodyFromDisc).premultiply(tiltBody);
    this.disc.matrixWorldNeedsUpdate = true;
    this.disc.material.opacity = MathUtils.smoothstep(rateRadS, SHARP_RAD_S, BLURRED_RAD_S);
    this.disc.visible = this.geometries.size > 0 && rateRadS > SHARP_RAD_S;
    for (const [mesh, { whole, hub }] of this.geometries) mesh.geometry = isBlurred ? hub : whole;
  }

  dispose(): void {
    for (const { hub } of this.geometries.values()) hub.dispose();
  }
}

/** Only the triangles whose every corner is kept. */
function filterTriangles(geometry: BufferGeometry, isKept: (vertex: number) => boolean): BufferGeometry {
  const { index } = geometry;
  const kept: number[] = [];
  for (let k = 0; k + 2 < (index ?? geometry.getAttribute("position")).count; k += 3) {
    const corners = [k, k + 1, k + 2].map((i) => index?.getX(i) ?? i);
    if (corners.every(isKept)) kept.push(...corners);
  }
  return geometry.clone().setIndex(kept);
}

/** Of radius 1, with a faint ghost of each blade. */
function discGeometry(blades: number): BufferGeometry {
  const sides = 48;
  const colours = DISC_OPACITIES.flatMap((opacity, ring) =>
    Array.from({ length: sides + 1 }, (_, k) => {
      const ghost = Math.cos((blades * k * Math.PI) / sides) ** 4;
      const grey = ring < DISC_OPACITIES.length - 2 ? 0.02 : 0.3;
      return [grey, grey, grey, opacity * (0.75 + 0.5 * ghost)];
    }).flat(),
  );
  const ring = new RingGeometry(0.05, 1.05, sides, DISC_OPACITIES.length - 1);
  return ring.setAttribute("color", new Float32BufferAttribute(colours, 4));
}

function discMaterial(): MeshBasicMaterial {
  const clear = { transparent: true, depthWrite: false, side: DoubleSide, forceSinglePass: true };
  return new MeshBasicMaterial({ ...clear, vertexColors: true });
}
