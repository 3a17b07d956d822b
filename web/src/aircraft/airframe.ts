import { Box3, type BufferGeometry, Group, type Material, Matrix4, type Mesh, type Object3D, Vector3 } from "three";
import { disposeTree, type ModelInstance } from "../model/cache";
import { matteMaterial, simplifiedGeometry } from "../model/low-detail";
import { Poser } from "../model/poser";
import type { Pose } from "../net/interpolation";
import type { AircraftInfo } from "../protocol.generated";
import { SCENE_FROM_NED } from "../world/terrain";
import { AfterburnerFlame } from "./afterburner";
import { guessEye } from "./eye-point";
import { GearLeg } from "./landing-gear";
import { Propeller } from "./propeller";

const EYE_NAME = /^(pilot|cockpit)?[ _.-]?(eye|eyepoint|viewpoint)$|^(pilot|cockpit)[ _.-]?(cam|camera|view)$/i;
const PILOT_NAME = /^pilot([ _.-]?(head|helmet|body|figure))?[ _.-]?\d*$/i;
/** A mesh smaller than this fraction of the view's height is not drawn, to save its draw call. */
const MIN_SCREEN_FRACTION = 0.008;
/** About one pixel, from the chase camera. */
const SIMPLIFY_ERROR_RADII = 0.005;

/** A drawn aircraft. Its own axes are forward, right and down, in metres about the centre of mass. */
export class Airframe extends Group {
  /** Of a bounding sphere about the centre of mass. */
  readonly radiusM: number = 0.01;
  readonly propellers: Propeller[];
  readonly flames: AfterburnerFlame[];
  readonly legs: GearLeg[];
  /** Matte materials and, from outside, simplified geometry. */
  isLowDetail = false;
  private readonly poser: Poser;
  private readonly sizesM = new Map<Mesh, number>();
  private readonly pilotMeshes = new Set<Object3D>();
  private readonly materials = new Map<Mesh, Material | Material[]>();
  private readonly geometries = new Map<Mesh, { geometry: BufferGeometry; metresPerUnit: number }>();
  private eye: Vector3 | undefined;

  constructor(
    info: AircraftInfo,
    readonly model: ModelInstance,
  ) {
    super();
    this.poser = new Poser(model, info.model.parts);
    model.root.matrix.copy(new Matrix4().fromArray(info.body_from_model).transpose());
    model.root.matrixAutoUpdate = false;
    this.add(model.root);
    this.updateMatrixWorld(true);
    const point = new Vector3();
    for (const mesh of model.meshes) {
      const box = new Box3();
      for (let i = 0; i < mesh.geometry.getAttribute("position").count; i++) {
        box.expandByPoint(mesh.getVertexPosition(i, point).applyMatrix4(mesh.matrixWorld));
        this.radiusM = Math.max(this.radiusM, 1.05 * point.length());
      }
      this.materials.set(mesh, mesh.material);
      this.geometries.set(mesh, { geometry: mesh.geometry, metresPerUnit: mesh.matrixWorld.getMaxScaleOnAxis() });
      this.sizesM.set(mesh, box.getSize(point).length());
    }
    if (!model.meshes.length) this.radiusM = new Box3().setFromObject(model.root).getSize(point).length() / 2;

    this.eye = model.nodes.find((node) => node.parent && EYE_NAME.test(node.name))?.getWorldPosition(new Vector3());
    for (const node of model.nodes) if (PILOT_NAME.test(node.name)) node.traverse((each) => this.pilotMeshes.add(each));
    this.propellers = Propeller.allOf(info, model);
    for (const mesh of this.propellers.flatMap(({ meshes }) => meshes)) this.geometries.delete(mesh); // they blur instead
    this.flames = AfterburnerFlame.allOf(info, model);
    for (const { disc } of this.propellers) this.add(disc);
    this.legs = GearLeg.allOf(info);
    for (const leg of this.legs) {
      this.add(leg);
      for (const mesh of leg.meshes) this.sizesM.set(mesh, 0.2 * this.radiusM);
    }
  }

  /** The model's eye node, or else an estimate made on first use. */
  get eyeBodyM(): Vector3 {
    if (!this.eye) {
      const leftOut = new Set([...this.pilotMeshes, ...this.propellers.flatMap(({ meshes }) => meshes)]);
      this.model.root.removeFromParent().updateMatrixWorld(true); // into body axes
      this.eye = guessEye(
        this.model.meshes.filter((mesh) => !leftOut.has(mesh)),
        this.radiusM,
      );
      this.add(this.model.root);
    }
    return this.eye;
  }

  show(pose: Pose): void {
    this.position.copy(pose.positionNed).applyQuaternion(SCENE_FROM_NED);
    this.quaternion.multiplyQuaternions(SCENE_FROM_NED, pose.attitude);
    const values = [...pose.partValues];
    for (const propeller of this.propellers) {
      propeller.update(pose);
      values[propeller.partIndex] = propeller.angleRad;
    }
    for (const flame of this.flames) flame.update(pose);
    for (const leg of this.legs) leg.update(pose);
    this.poser.pose(values, undefined, new Map(this.propellers.map(({ partIndex, tilt }) => [partIndex, tilt])));
  }

  /** Chooses the level of detail. `viewHeightM` is the height of the view at the aircraft's distance. */
  setDetailFor(viewHeightM: number, isSeenFromInside: boolean): void {
    this.chooseMeshes(viewHeightM, isSeenFromInside);
    this.chooseMaterials(isSeenFromInside);
    this.chooseGeometries(isSeenFromInside);
  }

  /** Hides meshes too small to see. From inside, also hides the pilot figure and the tinted glass. */
  private chooseMeshes(viewHeightM: number, isSeenFromInside: boolean): void {
    const minSizeM = Math.min(MIN_SCREEN_FRACTION * viewHeightM, 0.5 * this.radiusM);
    for (const [mesh, sizeM] of this.sizesM) {
      const material = this.materials.get(mesh) ?? mesh.material;
      const isInTheWay = this.pilotMeshes.has(mesh) || (!Array.isArray(material) && material.transparent);
      mesh.layers.mask = Number(sizeM >= minSizeM && !(isSeenFromInside && isInTheWay));
    }
  }

  private chooseMaterials(isSeenFromInside: boolean): void {
    const atDetail = (each: Material) => (this.isLowDetail ? matteMaterial(each) : each);
    for (const [mesh, material] of this.materials) {
      mesh.material = Array.isArray(material)
        ? material.slice(0, isSeenFromInside ? 1 : 2).map(atDetail)
        : atDetail(material);
    }
  }

  private chooseGeometries(isSeenFromInside: boolean): void {
    for (const [mesh, { geometry, metresPerUnit }] of this.geometries) {
      const error = (SIMPLIFY_ERROR_RADII * this.radiusM) / metresPerUnit;
      const isCoarse = this.isLowDetail && !isSeenFromInside && Number.isFinite(error);
      mesh.geometry = isCoarse ? simplifiedGeometry(geometry, error) : geometry;
    }
  }

  dispose(): void {
    this.removeFromParent();
    for (const propeller of this.propellers) propeller.dispose();
    for (const own of [...this.flames, ...this.legs, ...this.propellers.map(({ disc }) => disc)]) disposeTree(own);
    this.model.release();
  }
}
