import { BufferAttribute, type BufferGeometry, Color, DoubleSide, FrontSide, Mesh } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { glsl, sceneryMaterial, TO_SUN } from "./air";

export type Solid = [shape: BufferGeometry, colour: string];

/** Plainly painted shapes as one sunlit mesh. */
export function solidsMesh(solids: Solid[], isHollow = false): Mesh {
  const pieces = solids.map(([shape, colour]) => {
    const piece = (shape.index ? shape.toNonIndexed() : shape).deleteAttribute("uv");
    const paint = new Color(colour).convertLinearToSRGB().toArray();
    const paints = new Float32Array(3 * piece.getAttribute("position").count).map((_, i) => paint[i % 3] ?? 0);
    return piece.setAttribute("paint", new BufferAttribute(paints, 3));
  });
  const material = sceneryMaterial({
    side: isHollow ? DoubleSide : FrontSide,
    vertexShader: /* glsl */ `
      attribute vec3 paint;
      varying vec4 paintAndSun;
      void main() {
        vec3 fromEye = (modelMatrix * vec4(position, 1.0)).xyz;
        paintAndSun = vec4(paint, 0.36 + 0.42 * dot(mat3(modelMatrix) * normal, ${glsl(TO_SUN)}));
        lookThroughHaze(fromEye);
        gl_Position = onScreen(fromEye);
      }`,
    fragmentShader: /* glsl */ `
      varying vec4 paintAndSun;
      void main() {
        gl_FragColor = vec4(hazed(paintAndSun.rgb * daylight(paintAndSun.a + 0.1)), 1.0);
      }`,
  });
  return new Mesh(mergeGeometries(pieces), material);
}
