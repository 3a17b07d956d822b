import { BufferAttribute, Color, IcosahedronGeometry, Mesh, MeshBasicMaterial, type Vector2, Vector3 } from "three";
import { mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";
import { FARMLAND_SIZE_M } from "./farmland";
import { type Random, seeded } from "./random";
import { AIRFIELD } from "./runway";
import { TO_SUN } from "./sky";

const REPLANT_M = 200;
const APPROACH_M = 500;
const CROWN = mergeVertices(new IcosahedronGeometry(1).deleteAttribute("normal").deleteAttribute("uv"));
const CORNERS = CROWN.getAttribute("position");

interface Tree {
  place: Vector2;
  corners: Vector3[];
  colours: number[];
}

/** The trees near the camera, for a sense of speed and height. One mesh: software WebGL is slow at instancing. */
export class Trees {
  readonly mesh = new Mesh(undefined, new MeshBasicMaterial({ vertexColors: true, toneMapped: false }));
  private readonly plantedFor = new Vector3(Number.POSITIVE_INFINITY, 0, 0);
  private readonly trees: Tree[];
  private readonly positions: BufferAttribute;
  private readonly colours: BufferAttribute;
  private readonly faces = Array.from(CROWN.index?.array ?? []);

  constructor(
    places: Vector2[],
    private readonly reachM: number,
  ) {
    const random = seeded(3);
    this.trees = places.map((place) => grow(place, random));
    this.positions = new BufferAttribute(new Float32Array(3 * CORNERS.count * places.length), 3);
    this.colours = this.positions.clone();
    this.mesh.geometry
      .setAttribute("position", this.positions)
      .setAttribute("color", this.colours)
      .setIndex(places.flatMap((_, tree) => this.faces.map((corner) => corner + tree * CORNERS.count)));
    this.mesh.frustumCulled = false;
  }

  follow(camera: Vector3): void {
    if (camera.distanceTo(this.plantedFor) < REPLANT_M) return;
    this.plantedFor.copy(camera);
    const nearest = (at: number, to: number) => at + FARMLAND_SIZE_M * Math.round((to - at) / FARMLAND_SIZE_M);
    let vertex = 0;
    for (const { place, corners, colours } of this.trees) {
      const [east, south] = [nearest(place.x, camera.x), nearest(place.y, camera.z)];
      if (onAirfield(east, -south) || Math.hypot(east - camera.x, south - camera.z) > this.reachM) continue;
      this.colours.set(colours, 3 * vertex);
      for (const corner of corners) this.positions.setXYZ(vertex++, east + corner.x, corner.y, south + corner.z);
    }
    this.mesh.geometry.setDrawRange(0, (vertex / CORNERS.count) * this.faces.length);
    this.positions.needsUpdate = this.colours.needsUpdate = true;
  }
}

/** A lumpy crown with the sunlight painted on. */
function grow(place: Vector2, random: Random): Tree {
  const radiusM = random(4, 7.5);
  const size = new Vector3(radiusM, radiusM * random(0.9, 1.4), radiusM);
  const leaf = new Color().setHSL(random(0.23, 0.31), random(0.5, 0.62), random(0.06, 0.11));
  const outward = Array.from({ length: CORNERS.count }, (_, i) => new Vector3().fromBufferAttribute(CORNERS, i));
  const corner = ({ x, y, z }: Vector3) => new Vector3(x * random(0.7, 1.2), y + random(0.55, 0.8), z).multiply(size);
  const lit = (way: Vector3) => leaf.clone().multiplyScalar(0.9 + 0.7 * way.dot(TO_SUN));
  return { place, corners: outward.map(corner), colours: outward.flatMap((way) => lit(way).toArray()) };
}

function onAirfield(eastM: number, northM: number): boolean {
  return (
    Math.abs(eastM) < AIRFIELD.halfWidthM + 10 &&
    Math.abs(northM - AIRFIELD.centreNorthM) < AIRFIELD.halfLengthM + APPROACH_M
  );
}
