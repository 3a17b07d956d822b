import { DataTexture, LinearFilter, LinearMipmapLinearFilter, MathUtils, RepeatWrapping } from "three";

/** A picture of four numbers from 0 to 1 a texel, that both shaders and scripts can read. */
export class Texels {
  readonly texture: DataTexture;
  private readonly bytes: Uint8ClampedArray;

  constructor(
    readonly width: number,
    readonly height: number,
    private readonly repeats: boolean,
  ) {
    this.bytes = new Uint8ClampedArray(4 * width * height);
    this.texture = new DataTexture(new Uint8Array(this.bytes.buffer), width, height);
    if (repeats) this.texture.wrapS = this.texture.wrapT = RepeatWrapping;
    this.texture.magFilter = LinearFilter;
    this.texture.minFilter = LinearMipmapLinearFilter;
    this.texture.generateMipmaps = this.texture.needsUpdate = true;
  }

  set(index: number, red: number, green: number, blue: number, alpha: number): void {
    this.bytes[4 * index] = 255 * red;
    this.bytes[4 * index + 1] = 255 * green;
    this.bytes[4 * index + 2] = 255 * blue;
    this.bytes[4 * index + 3] = 255 * alpha;
  }

  /** Where a texel is kept, also for one past the edge. */
  indexOf(x: number, y: number): number {
    return this.within(y, this.height) * this.width + this.within(x, this.width);
  }

  /** Bilinear, with whole numbers at the texels' centres. */
  at(x: number, y: number, channel: number): number {
    const left = Math.floor(x);
    const top = Math.floor(y);
    const upper = MathUtils.lerp(this.byte(left, top, channel), this.byte(left + 1, top, channel), x - left);
    const lower = MathUtils.lerp(this.byte(left, top + 1, channel), this.byte(left + 1, top + 1, channel), x - left);
    return MathUtils.lerp(upper, lower, y - top) / 255;
  }

  private byte(x: number, y: number, channel: number): number {
    return this.bytes[4 * this.indexOf(x, y) + channel] as number;
  }

  private within(index: number, count: number): number {
    if (index >= 0 && index < count) return index;
    return this.repeats ? MathUtils.euclideanModulo(index, count) : MathUtils.clamp(index, 0, count - 1);
  }
}
