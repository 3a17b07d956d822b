// `ServerClock` uses the same method as the Python's in hingeline.multiplayer. A test compares the two.

import { MathUtils } from "three";
import type { ClientMessage, Pong } from "../protocol.generated";

const KEPT_PINGS = 24;
const JUMP_S = 0.25;
const SLEW = 0.05;

/** Estimates the server's time. Each ping bounds the offset from both sides, and the bounds are intersected. */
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

  /** The median of the last five round trips. */
  get pingS(): number {
    const trips = this.bounds.slice(-5).map(({ low, high }) => high - low);
    trips.sort((a, b) => a - b);
    return ((trips[(trips.length - 1) >> 1] ?? 0) + (trips[trips.length >> 1] ?? 0)) / 2;
  }

  /** `sentS` and `returnedS` are by the page's clock. Returns the correction to the offset. */
  update(sentS: number, serverS: number, returnedS: number): number {
    const [formerS, wasSet] = [this.timeS(returnedS) - returnedS, this.isSet];
    this.bounds = [...this.bounds, { low: serverS - returnedS, high: serverS - sentS }].slice(-KEPT_PINGS);
    const low = () => Math.max(...this.bounds.map((bound) => bound.low));
    const high = () => Math.min(...this.bounds.map((bound) => bound.high));
    while (this.bounds.length > 1 && low() > high()) this.bounds.shift(); // one of the clocks has slipped since
    [this.offsetS, this.changedS] = [(low() + high()) / 2, returnedS];
    this.formerOffsetS = wasSet && Math.abs(this.offsetS - formerS) < this.jumpS ? formerS : this.offsetS;
    return this.offsetS - formerS;
  }

  /** A small correction is slewed in, so that motion stays smooth. */
  timeS(localS: number): number {
    const maxSlewS = SLEW * Math.max(localS - this.changedS, 0);
    return localS + this.formerOffsetS + MathUtils.clamp(this.offsetS - this.formerOffsetS, -maxSlewS, maxSlewS);
  }
}

const QUICK_PINGS = 12;
const [QUICK_INTERVAL_S, USUAL_INTERVAL_S] = [0.1, 1];
const MAX_PING_S = 60;
/** A page that is busy loading reads its pongs late. The whole scene steps together, so a step hardly shows. */
const PAGE_JUMP_S = 0.04;

/** Keeps a `ServerClock` in sync. Incoming messages drive it, since a hidden tab's timers may sleep for a minute. */
export class Pinger {
  readonly clock = new ServerClock(PAGE_JUMP_S);
  /** Since the clock last jumped. */
  private pongs = 0;
  private sentS = Number.NEGATIVE_INFINITY;

  constructor(private readonly send: (ping: ClientMessage) => void) {}

  pingIfDue(): void {
    const nowS = performance.now() / 1000;
    if (nowS < this.sentS + (this.pongs < QUICK_PINGS ? QUICK_INTERVAL_S : USUAL_INTERVAL_S)) return;
    this.sentS = nowS;
    this.send({ type: "ping", sent_s: nowS, ping_s: Math.min(this.clock.pingS, MAX_PING_S) });
  }

  update({ sent_s, time_s }: Pong): void {
    const correctionS = this.clock.update(sent_s, time_s, performance.now() / 1000);
    this.pongs = Math.abs(correctionS) < PAGE_JUMP_S ? this.pongs + 1 : 0;
  }
}
