import {
  Color,
  Float32BufferAttribute,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  MeshBasicMaterial,
  type Vector2,
  Vector3,
} from "three";
import { mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";
import { FARMLAND_SIZE_M } from "./farmland";
import { seeded } from "./random";
import { AIRFIELD } from "./runway";
import { TO_SUN } from "./sky";

const REPLANT_M = 200;

/** The trees within reach of the camera, for a sense of speed and height. */
export class Trees {
  readonly mesh: InstancedMesh;
  private readonly plantedFor = new Vector3(Number.POSITIVE_INFINITY, 0, 0);
  private readonly trees: { place: Vector2; size: Vector3; colour: Color }[];

  constructor(
    places: Vector2[],
    private readonly reachM: number,
  ) {
    const random = seeded(3);
    this.trees = places.map((place) => {
      const radiusM = random(4, 8);
      const colour = new Color().setHSL(random(0.23, 0.31), random(0.5, 0.62), random(0.06, 0.11));
      return { place, colour, size: new Vector3(radiusM, radiusM * random(0.9, 1.4), radiusM) };
    });
    const material = new MeshBasicMaterial({ vertexColors: true, toneMapped: false });
    this.mesh = new InstancedMesh(crown(), material, places.length);
    this.mesh.setColorAt(0, new Color());
    this.mesh.frustumCulled = false;
  }

  follow(camera: Vector3): void {
    if (camera.distanceTo(this.plantedFor) < REPLANT_M) return;
    this.plantedFor.copy(camera);
    const nearest = (at: number, to: number) => at + FARMLAND_SIZE_M * Math.round((to - at) / FARMLAND_SIZE_M);
    const matrix = new Matrix4();
    let count = 0;
    for (const { place, size, colour } of this.trees) {
      const [east, south] = [nearest(place.x, camera.x), nearest(place.y, camera.z)];
      if (onAirfield(east, -south) || Math.hypot(east - camera.x, south - camera.z) > this.reachM) continue;
      this.mesh.setMatrixAt(
        count,
        matrix
          .makeRotationY(place.x % 0.6)
          .scale(size)
          .setPosition(east, 0, south),
      );
      this.mesh.setColorAt(count++, colour);
    }
    this.mesh.count = count;
    this.mesh.instanceMatrix.needsUpdate = true;
    if (this.mesh.instanceColor) this.mesh.instanceColor.needsUpdate = true;
  }
}

function onAirfield(eastM: number, northM: number): boolean {
  const approachM = 500;
  return (
    Math.abs(eastM) < AIRFIELD.halfWidthM + 10 &&
    Math.abs(northM - AIRFIELD.centreNorthM) < AIRFIELD.halfLengthM + approachM
  );
}

/** With the sunlight painted on. */
function crown() {
  const geometry = mergeVertices(new IcosahedronGeometry(1).deleteAttribute("normal").deleteAttribute("uv"));
  const points = geometry.getAttribute("position");
  const light = Array.from({ length: points.count }, (_, i) => {
    const brightness = 0.9 + 0.7 * new Vector3().fromBufferAttribute(points, i).dot(TO_SUN);
    return [brightness, brightness, brightness];
  });
  return geometry.setAttribute("color", new Float32BufferAttribute(light.flat(), 3)).translate(0, 0.7, 0);
}
