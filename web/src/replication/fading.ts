import { Vector3 } from "three";

/** After a second, 0.3% is left. */
const FADE_RAD_S = 8;

/** An error that dies away as a critically damped spring's does, from a given size and rate. */
export class Fading {
  constructor(
    private readonly sinceS = 0,
    private readonly size = new Vector3(),
    private readonly rate = new Vector3(),
  ) {}

  /** x = (x0 + (v0 + w x0) t) exp(-w t), and its derivative. */
  at(timeS: number): { size: Vector3; rate: Vector3 } {
    const t = timeS - this.sinceS;
    const growth = this.rate.clone().addScaledVector(this.size, FADE_RAD_S);
    const left = Math.exp(-FADE_RAD_S * t);
    const size = this.size.clone().addScaledVector(growth, t).multiplyScalar(left);
    return { size, rate: growth.multiplyScalar(left).addScaledVector(size, -FADE_RAD_S) };
  }
}
