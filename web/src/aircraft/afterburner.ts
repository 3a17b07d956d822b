import {
  type BufferGeometry,
  Color,
  DoubleSide,
  Float32BufferAttribute,
  LatheGeometry,
  MathUtils,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  Quaternion,
  Vector2,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Model } from "../model/load";
import type { Pose } from "../net/interpolation";
import type { AircraftInfo, EngineInfo } from "../protocol.generated";

/** At full afterburner. */
const LENGTH_DIAMETERS = 6;
const SHOCK_CELLS = 6;
/** Faint shells, one inside another, add up to a soft edge and a bright core. */
const SHELLS = [
  { size: 1, near: "#ff7a2e", far: "#7a6cff", opacity: 0.2 },
  { size: 0.88, near: "#ff8a30", far: "#c070d0", opacity: 0.22 },
  { size: 0.74, near: "#ffa040", far: "#ff7a50", opacity: 0.28 },
  { size: 0.6, near: "#ffc870", far: "#ff9a48", opacity: 0.36 },
  { size: 0.44, near: "#fff4d8", far: "#ffe0a0", opacity: 0.7 },
];

/** It is a child of the nozzle's node, and so follows thrust vectoring. */
export class AfterburnerFlame extends Mesh<BufferGeometry, MeshBasicMaterial> {
  private readonly parentFromNozzle: Matrix4;

  /** Call it while the model's world matrices map into body axes. */
  static allOf(info: AircraftInfo, model: Model): AfterburnerFlame[] {
    if (info.max_throttle <= 1) return [];
    return info.engines.flatMap((engine, index) =>
      engine.is_jet
        ? new AfterburnerFlame(index, info.max_throttle, engine, nozzleOf(engine, info, model) ?? model.root)
        : [],
    );
  }

  private constructor(
    private readonly engineIndex: number,
    private readonly maxThrottle: number,
    engine: EngineInfo,
    nozzle: Object3D,
  ) {
    const glow = { transparent: true, depthWrite: false, side: DoubleSide, forceSinglePass: true, toneMapped: false };
    super(mergeGeometries(SHELLS.map(shell)), new MeshBasicMaterial({ ...glow, vertexColors: true }));
    const aft = new Quaternion().setFromUnitVectors(new Vector3(0, -1, 0), new Vector3(...engine.axis_body));
    this.parentFromNozzle = new Matrix4()
      .compose(new Vector3(...engine.position_body_m), aft, new Vector3().setScalar(engine.diameter_m))
      .premultiply(nozzle.matrixWorld.clone().invert());
    this.matrixAutoUpdate = false;
    nozzle.add(this);
  }

  update({ timeS, sample: { instruments } }: Pose): void {
    const spool = instruments.crashed ? 0 : (instruments.spools[this.engineIndex] ?? 0);
    const fraction = MathUtils.clamp(MathUtils.inverseLerp(1, this.maxThrottle, spool), 0, 1);
    const flicker = 1 + 0.04 * Math.sin(71 * timeS + this.engineIndex) + 0.03 * Math.sin(113 * timeS);
    this.visible = fraction > 0.01;
    this.material.opacity = Math.min(4 * fraction, 1);
    this.matrix.copy(this.parentFromNozzle).scale(new Vector3(1, (0.4 + 0.6 * fraction) * flicker, 1));
    this.matrixWorldNeedsUpdate = true;
  }
}

/** Of the vectoring parts at this engine, the node that is deepest in the tree, and so moves with them all. */
function nozzleOf(engine: EngineInfo, info: AircraftInfo, model: Model): Object3D | undefined {
  const bodyFromModel = new Matrix4().fromArray(info.body_from_model).transpose();
  const depth = (node: Object3D): number => (node.parent ? 1 + depth(node.parent) : 0);
  return info.model.parts
    .filter(({ kind, hinge_point_model }) => {
      const pivot = new Vector3(...hinge_point_model).applyMatrix4(bodyFromModel);
      const away = ({ position_body_m }: EngineInfo) => pivot.distanceTo(new Vector3(...position_body_m));
      const isNearest = info.engines.every((other) => away(engine) <= away(other) + 0.2 * engine.diameter_m);
      return (kind === "nozzle_pitch" || kind === "nozzle_yaw") && isNearest;
    })
    .flatMap((part) => part.nodes.flatMap((index) => model.nodes[index] ?? []))
    .sort((a, b) => depth(b) - depth(a))[0];
}

/** Along +Y from just inside the nozzle. The inner ones are pinched into shock diamonds. */
function shell({ size, near, far, opacity }: (typeof SHELLS)[number]): BufferGeometry {
  const fractions = Array.from({ length: 6 * SHOCK_CELLS + 1 }, (_, k) => k / (6 * SHOCK_CELLS));
  const pinch = (fraction: number) => 1 - 1.3 * (1 - size) * Math.sin(Math.PI * SHOCK_CELLS * fraction) ** 2;
  const outline = fractions.map(
    (fraction) =>
      new Vector2(
        0.47 * size * (1 - fraction ** 2.5) * pinch(fraction),
        LENGTH_DIAMETERS * size ** 0.4 * fraction - 0.2,
      ),
  );
  const sides = 14;
  const line = fractions.flatMap((fraction) => [
    ...new Color(near).lerp(new Color(far), Math.sqrt(fraction)).toArray(),
    opacity * (1 - fraction) ** 1.3,
  ]);
  const colours = Array.from({ length: sides + 1 }, () => line).flat();
  return new LatheGeometry(outline, sides).setAttribute("color", new Float32BufferAttribute(colours, 4));
}
