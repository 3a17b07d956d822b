import { ConeGeometry, CylinderGeometry, InstancedMesh, Matrix4, MeshBasicMaterial, Quaternion, Vector3 } from "three";
import { THROUGH_THE_SKIN } from "../model/strokes";

const ALONG = new Vector3(0, 1, 0);
const SHAFT = new CylinderGeometry(1, 1, 1, 6).translate(0, 0.5, 0);
const HEAD = new ConeGeometry(3, 1, 10).translate(0, 0.5, 0);
/** In the shaft's radii. */
const HEAD_LENGTH = 9;

/** Arrows of one colour, seen through the skin. */
export class Arrows extends InstancedMesh<CylinderGeometry, MeshBasicMaterial> {
  private readonly heads: InstancedMesh;

  constructor(
    most: number,
    color: string,
    private readonly radiusM: number,
  ) {
    super(SHAFT, new MeshBasicMaterial({ ...THROUGH_THE_SKIN, color, fog: false }), most);
    this.heads = new InstancedMesh(HEAD, this.material, most);
    this.add(this.heads);
    for (const mesh of [this, this.heads]) Object.assign(mesh, { count: 0, frustumCulled: false, renderOrder: 2 });
  }

  show(arrows: { tail: Vector3; vector: Vector3 }[]): void {
    const [matrix, turn] = [new Matrix4(), new Quaternion()];
    for (const [k, { tail, vector }] of arrows.entries()) {
      const [lengthM, direction] = [vector.length(), vector.clone().normalize()];
      const radiusM = Math.min(this.radiusM, lengthM / (2 * HEAD_LENGTH));
      const shaftM = lengthM - HEAD_LENGTH * radiusM;
      turn.setFromUnitVectors(ALONG, direction);
      this.setMatrixAt(k, matrix.compose(tail, turn, new Vector3(radiusM, shaftM, radiusM)));
      const neck = direction.multiplyScalar(shaftM).add(tail);
      this.heads.setMatrixAt(k, matrix.compose(neck, turn, new Vector3(radiusM, lengthM - shaftM, radiusM)));
    }
    for (const mesh of [this, this.heads]) {
      mesh.count = arrows.length;
      mesh.instanceMatrix.needsUpdate = true;
    }
  }
}
