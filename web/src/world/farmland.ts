import { CanvasTexture, RepeatWrapping, Vector2 } from "three";
import { type Random, seeded } from "./random";

/** The pattern repeats at this distance, and one copy is centred on the origin. */
export const FARMLAND_SIZE_M = 6000;
const PIXELS = 2048;
const FARMS = 9;
const CROPS = ["#6f9048", "#7c9a4e", "#62843f", "#88a058", "#748c4a", "#5c7e42", "#9aa45e", "#b5aa6a", "#96845e"];
const WOOD = "#3f5c34";

export interface Farmland {
  texture: CanvasTexture;
  /** East and south of the origin, in metres, along the hedges and in the woods. */
  trees: Vector2[];
}

type Field = [Vector2, Vector2, Vector2, Vector2];

export function createFarmland(): Farmland {
  const random = seeded(11);
  const canvas = Object.assign(document.createElement("canvas"), { width: PIXELS, height: PIXELS });
  const pen = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  const trees: Vector2[] = [];
  const farms = layOutFarms(random);
  pen.scale(PIXELS / FARMLAND_SIZE_M, PIXELS / FARMLAND_SIZE_M);

  for (const field of farms.flatMap((farm) => divide(farm, random))) {
    const wooded = random() < 0.07;
    pen.fillStyle = wooded ? WOOD : (CROPS[Math.floor(random() * CROPS.length)] ?? WOOD);
    pen.strokeStyle = "#4a6638";
    pen.lineWidth = 5;
    const path = outline(field);
    pen.fill(path);
    pen.stroke(path);
    const [a, b, c, d] = field;
    for (let count = wooded ? 70 : random(-6, 12); count > 0; count--) {
      const along = random();
      trees.push(between(between(a, b, along), between(d, c, along), wooded ? random() : 0));
    }
  }
  pen.strokeStyle = "#a9a58f";
  for (const farm of farms.filter(() => random() < 0.3)) pen.stroke(outline(farm));

  const texture = new CanvasTexture(canvas);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.flipY = false;
  return { texture, trees: trees.map((tree) => tree.subScalar(FARMLAND_SIZE_M / 2)) };
}

/** A crooked grid whose opposite edges fit each other. */
function layOutFarms(random: Random): Field[] {
  const shifts = Array.from({ length: FARMS * FARMS }, () => new Vector2(random(-0.3, 0.3), random(-0.3, 0.3)));
  const corner = (x: number, y: number) =>
    new Vector2(x, y).add(shifts[(y % FARMS) * FARMS + (x % FARMS)] as Vector2).multiplyScalar(FARMLAND_SIZE_M / FARMS);
  return shifts.map((_, i) => {
    const [x, y] = [i % FARMS, Math.floor(i / FARMS)];
    return [corner(x, y), corner(x + 1, y), corner(x + 1, y + 1), corner(x, y + 1)];
  });
}

function divide([a, b, c, d]: Field, random: Random): Field[] {
  if (a.distanceTo(b) < b.distanceTo(c) && a.distanceTo(b) < 200) [a, b, c, d] = [b, c, d, a];
  if (a.distanceTo(c) < random(260, 520)) return [[a, b, c, d]];
  const share = random(0.35, 0.65);
  const [near, far] = [between(a, b, share), between(d, c, share)];
  return [...divide([near, far, d, a], random), ...divide([b, c, far, near], random)];
}

/** With its copies a repeat away, for a field that crosses the edge. */
function outline(field: Field): Path2D {
  const path = new Path2D();
  for (const east of [-FARMLAND_SIZE_M, 0, FARMLAND_SIZE_M]) {
    for (const south of [-FARMLAND_SIZE_M, 0, FARMLAND_SIZE_M]) {
      path.moveTo(field[3].x + east, field[3].y + south);
      for (const corner of field) path.lineTo(corner.x + east, corner.y + south);
    }
  }
  return path;
}

function between(from: Vector2, to: Vector2, share: number): Vector2 {
  return from.clone().lerp(to, share);
}
