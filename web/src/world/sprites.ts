import { BufferAttribute, BufferGeometry, CanvasTexture, type Vector3 } from "three";

/** A billboard: a picture that turns to face the camera. */
export interface Sprite {
  centre: Vector3;
  sizeM: number;
  /** Which of its sheet's pictures. */
  picture: number;
  /** Two numbers for its shader's own use. */
  traits: [number, number];
}

export const SPRITES_PER_SHEET = 4;

export const SPRITE_GLSL = /* glsl */ `
  attribute vec4 sprite; // size, picture and traits
  varying vec2 inSheet;

  // It stays upright, and leans back as the viewer rises over it.
  vec3 spriteCorner(vec3 centre, vec2 size) {
    vec2 corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1);
    vec3 right = normalize(vec3(-centre.z, 0.0, centre.x + 1e-4)), up = normalize(cross(right, centre));
    inSheet = vec2((sprite.y + corner.x) / ${SPRITES_PER_SHEET}.0, corner.y);
    return centre + (corner.x - 0.5) * size.x * right + (corner.y - 0.5) * size.y * up;
  }`;

export function spriteGeometry(sprites: Sprite[]): BufferGeometry {
  const [centres, details] = [new Float32Array(12 * sprites.length), new Float32Array(16 * sprites.length)];
  const indices = new Uint16Array(6 * sprites.length);
  for (const [i, { centre, sizeM, picture, traits }] of sprites.entries()) {
    const [first, detail] = [4 * i, [sizeM, picture, ...traits]];
    for (let vertex = first; vertex < first + 4; vertex++) {
      centre.toArray(centres, 3 * vertex);
      details.set(detail, 4 * vertex);
    }
    indices.set([first, first + 1, first + 3, first, first + 3, first + 2], 6 * i);
  }
  return new BufferGeometry()
    .setAttribute("position", new BufferAttribute(centres, 3))
    .setAttribute("sprite", new BufferAttribute(details, 4))
    .setIndex(new BufferAttribute(indices, 1));
}

/** Pictures side by side, with premultiplied alpha. Each is painted 1 wide, from the middle of its foot, y up. */
export function spriteSheet(
  width: number,
  height: number,
  paint: (context: CanvasRenderingContext2D, picture: number) => void,
): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width: SPRITES_PER_SHEET * width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  for (let picture = 0; picture < SPRITES_PER_SHEET; picture++) {
    context.setTransform(width, 0, 0, -width, (picture + 0.5) * width, height);
    paint(context, picture);
  }
  return Object.assign(new CanvasTexture(canvas), { premultiplyAlpha: true });
}
