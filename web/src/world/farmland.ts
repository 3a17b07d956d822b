import { CanvasTexture, MathUtils, RepeatWrapping, Vector2 } from "three";
import { TO_SUN } from "./haze";
import { type Random, seededRandom } from "./noise";

/** The pattern repeats at this distance. */
export const FARMLAND_SIZE_M = 6144;
const PIXELS = 2048;
const FARMS = 10;
const PASTURES = ["#678c3e", "#739645", "#5c8139", "#7f9d4b", "#6c8a42", "#557a39", "#87a050", "#628840"];
const CROPS = ["#a3a957", "#c2b26a", "#cdbb72", "#94795a", "#b7b04e", "#7c9c3f", "#4f7a3a"];
const WOOD = "#2f4d2b";
const TREE_SHADE = "#1c30208c";

interface Farmland {
  texture: CanvasTexture;
  /** East and south of the pattern's corner, in metres, along the hedges and in the woods. */
  trees: Vector2[];
}

type Field = [Vector2, Vector2, Vector2, Vector2];

export function createFarmland(): Farmland {
  const random = seededRandom(11);
  const canvas = Object.assign(document.createElement("canvas"), { width: PIXELS, height: PIXELS });
  const context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  const trees: Vector2[] = [];
  const farms = layOutFarms(random);
  const stroke = (path: Path2D, strokeStyle: string, lineWidth: number) =>
    Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
  context.scale(PIXELS / FARMLAND_SIZE_M, PIXELS / FARMLAND_SIZE_M);

  for (const field of farms.flatMap((farm) => divide(farm, random))) {
    const use = random();
    const [wooded, sown] = [use < 0.05, use > 0.62];
    const colours = sown ? CROPS : PASTURES;
    const [a, b, c, d] = field;
    const at = (along: number, across: number) => between(between(a, b, along), between(d, c, along), across);
    const path = outline(field);
    context.fillStyle = wooded ? WOOD : (colours[Math.floor(random() * colours.length)] ?? WOOD);
    context.fill(path);
    for (let furrow = 0.5, count = a.distanceTo(b) / 16; sown && furrow < count; furrow++) {
      stroke(outline([at(furrow / count, 0.03), at(furrow / count, 0.97)]), "#30280c18", 5);
    }
    stroke(path, "#3a582f", 4.5);
    const hedgerow = Math.max(0, random(-0.8, 1)) * (a.distanceTo(b) / 11);
    for (let count = Math.floor(wooded ? a.distanceToSquared(c) / 520 : hedgerow); count > 0; count--) {
      trees.push(at(random(), wooded ? random() : 0));
    }
  }
  for (const farm of farms.filter(() => random() < 0.25)) stroke(outline(farm), "#b0aa94", 4.5);
  context.fillStyle = TREE_SHADE;
  for (const tree of trees) {
    tree.set(MathUtils.euclideanModulo(tree.x, FARMLAND_SIZE_M), MathUtils.euclideanModulo(tree.y, FARMLAND_SIZE_M));
    context.beginPath();
    context.arc(tree.x - 6 * TO_SUN.x, tree.y - 6 * TO_SUN.z, 6.5, 0, 2 * Math.PI);
    context.fill();
  }

  const texture = new CanvasTexture(canvas);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.flipY = false;
  return { texture, trees };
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
  const fraction = random(0.35, 0.65);
  const [near, far] = [between(a, b, fraction), between(d, c, fraction)];
  return [...divide([near, far, d, a], random), ...divide([b, c, far, near], random)];
}

/** With its copies a repeat away, for a field that crosses the edge. */
function outline(corners: Vector2[]): Path2D {
  const path = new Path2D();
  const shifts = (values: number[]) => [
    0,
    ...(Math.min(...values) < 5 ? [FARMLAND_SIZE_M] : []),
    ...(Math.max(...values) > FARMLAND_SIZE_M - 5 ? [-FARMLAND_SIZE_M] : []),
  ];
  for (const east of shifts(corners.map(({ x }) => x))) {
    for (const south of shifts(corners.map(({ y }) => y))) {
      for (const [i, { x, y }] of corners.entries()) path[i ? "lineTo" : "moveTo"](x + east, y + south);
      path.closePath();
    }
  }
  return path;
}

function between(from: Vector2, to: Vector2, fraction: number): Vector2 {
  return from.clone().lerp(to, fraction);
}
