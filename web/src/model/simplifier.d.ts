// three.js ships this library without types.
declare module "three/addons/libs/meshopt_simplifier.module.js" {
  export const MeshoptSimplifier: {
    ready: Promise<void>;
    simplify(
      indices: Uint32Array,
      positions: Float32Array,
      stride: number,
      fewestIndices: number,
      error: number,
      flags: string[],
    ): [Uint32Array, number];
  };
}
