import { type CanvasTexture, MathUtils } from "three";
import { type Random, seeded } from "./random";
import { spriteSheet } from "./sprites";

type Pen = CanvasRenderingContext2D;

/** Two broad-leaved trees, then two conifers. */
export function paintTrees(): CanvasTexture {
  const random = seeded(5);
  return spriteSheet(256, 256, (pen, picture) => {
    pen.fillStyle = "#3b3226";
    pen.fill(new Path2D("M-0.024 0L-0.008 0.6H0.008L0.024 0Z"));
    if (picture < 2) paintCrown(pen, picture ? 0.27 : 0.36, random);
    else paintConifer(pen, picture === 2 ? 0.27 : 0.21, random);
  });
}

/** Boughs of leaves, each lighter on top. */
function paintCrown(pen: Pen, radius: number, random: Random): void {
  for (let bough = 0; bough < 46; bough++) {
    const [way, out] = [random(0, 2 * Math.PI), Math.sqrt(1 - bough / 46)];
    const [x, y] = [radius * out * Math.cos(way), 0.53 + 0.33 * out * Math.sin(way)];
    for (let leaf = 0; leaf < 42; leaf++) {
      const [turn, reach] = [random(0, 2 * Math.PI), 0.095 * Math.sqrt(random())];
      const [right, up] = [reach * Math.cos(turn), 0.8 * reach * Math.sin(turn)];
      pen.fillStyle = green(0.42 + 0.75 * (y - 0.5) - 0.3 * x + 2.6 * up + random(-0.1, 0.1), [112, 146, 62]);
      pen.fillRect(x + right - 0.014, y + up - 0.011, 0.028, 0.022);
    }
  }
}

function paintConifer(pen: Pen, radius: number, random: Random): void {
  for (let twig = 0; twig < 420; twig++) {
    const y = 0.17 + (0.8 * twig) / 420;
    const side = random(-1, 1);
    const [x, droop] = [side * radius * (1.02 - y) * random(0.9, 1.3), random(0.04, 0.09)];
    pen.fillStyle = green(0.25 + 0.3 * y - 0.22 * side + random(-0.18, 0.18), [78, 118, 66]);
    pen.fill(new Path2D(`M${0.3 * x} ${y + 0.02}L${x} ${y - droop}L${0.3 * x - 0.02 * Math.sign(x)} ${y - 0.05}Z`));
  }
}

function green(light: number, sunlit: number[]): string {
  return `rgb(${[22, 42, 28].map((shaded, i) => MathUtils.lerp(shaded, sunlit[i] ?? 0, Math.max(light, 0))).join()})`;
}
