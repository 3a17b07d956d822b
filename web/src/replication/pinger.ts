import type { ClientMessage, ServerMessages } from "../net/protocol";
import { ServerClock } from "./server-clock";

const QUICK_PINGS = 12;
const [QUICK_S, USUAL_S] = [0.1, 1];
const LONGEST_PING_S = 60;
/** A page that is busy loading reads its pongs late. All that it draws jumps together, so it need not creep back. */
const JUMP_S = 0.04;

/** Keeps the server's clock. Messages drive it and no timer does, since a hidden tab's timers may sleep a minute. */
export class Pinger {
  readonly clock = new ServerClock(JUMP_S);
  /** Since the clock last jumped. */
  private pongs = 0;
  private sentS = Number.NEGATIVE_INFINITY;

  constructor(private readonly send: (ping: ClientMessage) => void) {}

  pingIfDue(): void {
    const nowS = performance.now() / 1000;
    if (nowS < this.sentS + (this.pongs < QUICK_PINGS ? QUICK_S : USUAL_S)) return;
    this.sentS = nowS;
    this.send({ type: "ping", sent_s: nowS, ping_s: Math.min(this.clock.pingS, LONGEST_PING_S) });
  }

  heard({ sent_s, time_s }: ServerMessages["pong"]): void {
    const correctionS = this.clock.heard(sent_s, time_s, performance.now() / 1000);
    this.pongs = Math.abs(correctionS) < JUMP_S ? this.pongs + 1 : 0;
  }
}
