import { Box3, type BufferGeometry, Group, type Material, Matrix4, type Mesh, type Object3D, Vector3 } from "three";
import { guessEye } from "../cameras/eye";
import { coarseTwin } from "../model/coarse";
import { disposeOf, type Loan } from "../model/library";
import { plainTwin } from "../model/plain";
import { Poser } from "../model/poser";
import type { AircraftInfo } from "../net/likeness";
import type { Pose } from "../net/track";
import { SCENE_FROM_NED } from "../world/axes";
import { Flame } from "./flames";
import { Leg } from "./legs";
import { Propeller } from "./propellers";

const EYE_NAME = /^(pilot|cockpit)?[ _.-]?(eye|eyepoint|viewpoint)$|^(pilot|cockpit)[ _.-]?(cam|camera|view)$/i;
const PILOT_NAME = /^pilot([ _.-]?(head|helmet|body|figure))?[ _.-]?\d*$/i;
/** A piece that is less than this share of the picture's height is not worth its draw call. */
const SMALLEST_SHOWN = 0.008;
/** Of the radius: about a pixel from the chase camera. */
const PLAIN_ERROR = 0.005;

/** A drawn aircraft. Its own axes are forward, right and down, in metres about the centre of mass. */
export class Airframe extends Group {
  /** From the centre of mass to beyond its farthest point. */
  readonly radiusM: number = 0.01;
  readonly propellers: Propeller[];
  readonly flames: Flame[];
  readonly legs: Leg[];
  /** Drawn with no shine, and from outside with fewer triangles. */
  isPlain = false;
  private readonly poser: Poser;
  private readonly sizesM = new Map<Mesh, number>();
  private readonly pilotMeshes = new Set<Object3D>();
  private readonly paints = new Map<Mesh, Material | Material[]>();
  private readonly shapes = new Map<Mesh, { geometry: BufferGeometry; metresPerUnit: number }>();
  private eye: Vector3 | undefined;

  constructor(
    info: AircraftInfo,
    readonly model: Loan,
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
      this.paints.set(mesh, mesh.material);
      this.shapes.set(mesh, { geometry: mesh.geometry, metresPerUnit: mesh.matrixWorld.getMaxScaleOnAxis() });
      this.sizesM.set(mesh, box.getSize(point).length());
    }
    if (!model.meshes.length) this.radiusM = new Box3().setFromObject(model.root).getSize(point).length() / 2;

    this.eye = model.nodes.find((node) => node.parent && EYE_NAME.test(node.name))?.getWorldPosition(new Vector3());
    for (const node of model.nodes) if (PILOT_NAME.test(node.name)) node.traverse((each) => this.pilotMeshes.add(each));
    this.propellers = Propeller.allOf(info, model);
    for (const mesh of this.propellers.flatMap(({ meshes }) => meshes)) this.shapes.delete(mesh); // they blur instead
    this.flames = Flame.allOf(info, model);
    for (const { disc } of this.propellers) this.add(disc);
    this.legs = Leg.allOf(info);
    for (const leg of this.legs) {
      this.add(leg);
      for (const mesh of leg.meshes) this.sizesM.set(mesh, 0.2 * this.radiusM);
    }
  }

  /** The model's own, or a guess that is made when it is first needed. */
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
      propeller.spin(pose);
      values[propeller.partIndex] = propeller.angleRad;
    }
    for (const flame of this.flames) flame.burn(pose);
    for (const leg of this.legs) leg.stand(pose);
    this.poser.pose(values);
  }

  /** Makes it as cheap to draw as suits a picture that is this high where the aircraft is. */
  trimFor(pictureHeightM: number, isSeenFromInside: boolean): void {
    this.chooseMeshes(pictureHeightM, isSeenFromInside);
    this.chooseMaterials(isSeenFromInside);
    this.chooseGeometries(isSeenFromInside);
  }

  /**
   * Leaves out what is too small to see.
   * From inside it leaves out the pilot, and the glass, which is tinted to look right from without.
   */
  private chooseMeshes(pictureHeightM: number, isSeenFromInside: boolean): void {
    const leastM = Math.min(SMALLEST_SHOWN * pictureHeightM, 0.5 * this.radiusM);
    for (const [mesh, sizeM] of this.sizesM) {
      const paint = this.paints.get(mesh) ?? mesh.material;
      const isInTheWay = this.pilotMeshes.has(mesh) || (!Array.isArray(paint) && paint.transparent);
      mesh.layers.mask = Number(sizeM >= leastM && !(isSeenFromInside && isInTheWay));
    }
  }

  private chooseMaterials(isSeenFromInside: boolean): void {
    const finished = (each: Material) => (this.isPlain ? plainTwin(each) : each);
    for (const [mesh, paint] of this.paints) {
      mesh.material = Array.isArray(paint) ? paint.slice(0, isSeenFromInside ? 1 : 2).map(finished) : finished(paint);
    }
  }

  private chooseGeometries(isSeenFromInside: boolean): void {
    for (const [mesh, { geometry, metresPerUnit }] of this.shapes) {
      const error = (PLAIN_ERROR * this.radiusM) / metresPerUnit;
      const isCoarse = this.isPlain && !isSeenFromInside && Number.isFinite(error);
      mesh.geometry = isCoarse ? coarseTwin(geometry, error) : geometry;
    }
  }

  dispose(): void {
    this.removeFromParent();
    for (const propeller of this.propellers) propeller.dispose();
    for (const own of [...this.flames, ...this.legs, ...this.propellers.map(({ disc }) => disc)]) disposeOf(own);
    this.model.giveBack();
  }
}
