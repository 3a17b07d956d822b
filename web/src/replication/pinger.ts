import type { ClientMessage, ServerMessages } from "../net/protocol";
import { ServerClock } from "./server-clock";

const QUICK_PINGS = 12;
const [QUICK_S, USUAL_S] = [0.1, 1];
const LONGEST_PING_S = 60;

/** Keeps the server's clock. Messages drive it and no timer does, since a hidden tab's timers may sleep a minute. */
export class Pinger {
  readonly clock = new ServerClock();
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
    this.pongs++;
    this.clock.heard(sent_s, time_s, performance.now() / 1000);
  }
}
