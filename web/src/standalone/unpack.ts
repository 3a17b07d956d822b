// Reads what export/page.py packs into a page.

/** From zlib's format in base 64. */
export function inflate(packed: string): Promise<ArrayBuffer> {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, k) => text.charCodeAt(k));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/** The inverse of `encode_heights` in export/page.py, which gives the format. */
export function decodeHeights(encoded: ArrayBuffer, columns: number, stepM: number): Float32Array<ArrayBuffer> {
  const planes = new Uint8Array(encoded);
  const heights = new Float32Array(planes.length / 4);
  const sums = new Int32Array(columns);
  for (let k = 0, rise = 0; k < heights.length; k++) {
    let zigzag = 0;
    for (let plane = 0; plane < 4; plane++) zigzag |= (planes[plane * heights.length + k] as number) << (8 * plane);
    const column = k % columns;
    rise = (column ? rise : 0) + ((zigzag >>> 1) ^ -(zigzag & 1));
    sums[column] = (sums[column] as number) + rise;
    heights[k] = (sums[column] as number) * stepM;
  }
  return heights;
}
