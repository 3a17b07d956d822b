// Mirrors src/hingeline/multiplayer/client/clock.py.
import { MathUtils } from "three";

const KEPT_PINGS = 24;
const JUMP_S = 0.25;
const SLEW = 0.05;

/** The server read its clock between a ping's sending and its return, so each ping bounds the offset both ways. */
export class ServerClock {
  private bounds: { low: number; high: number }[] = [];
  private offsetS = 0;
  private formerOffsetS = 0;
  private changedS = 0;

  /** A correction of `jumpS` or more is made at once. */
  constructor(private readonly jumpS = JUMP_S) {}

  get isSet(): boolean {
    return this.bounds.length > 0;
  }

  /** The usual round trip of late. */
  get pingS(): number {
    const trips = this.bounds.slice(-5).map(({ low, high }) => high - low);
    trips.sort((a, b) => a - b);
    return ((trips[(trips.length - 1) >> 1] ?? 0) + (trips[trips.length >> 1] ?? 0)) / 2;
  }

  /** `sentS` and `returnedS` are by the page's clock. Gives the correction. */
  heard(sentS: number, serverS: number, returnedS: number): number {
    const [formerS, wasSet] = [this.timeS(returnedS) - returnedS, this.isSet];
    this.bounds = [...this.bounds, { low: serverS - returnedS, high: serverS - sentS }].slice(-KEPT_PINGS);
    const low = () => Math.max(...this.bounds.map((bound) => bound.low));
    const high = () => Math.min(...this.bounds.map((bound) => bound.high));
    while (this.bounds.length > 1 && low() > high()) this.bounds.shift(); // one of the clocks has slipped since
    [this.offsetS, this.changedS] = [(low() + high()) / 2, returnedS];
    this.formerOffsetS = wasSet && Math.abs(this.offsetS - formerS) < this.jumpS ? formerS : this.offsetS;
    return this.offsetS - formerS;
  }

  /** A small correction is spread out, so that nothing jerks. */
  timeS(localS: number): number {
    const reachS = SLEW * Math.max(localS - this.changedS, 0);
    return localS + this.formerOffsetS + MathUtils.clamp(this.offsetS - this.formerOffsetS, -reachS, reachS);
  }
}
