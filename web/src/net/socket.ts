const RETRY_MS = 1500;
const GOING_AWAY = 1001;
// Silence is counted in the timer's beats, so that a page which was itself frozen does not blame the server.
const BEAT_MS = 1000;
const BEATS_BEFORE_PING = 2;
const BEATS_BEFORE_GIVING_UP = 15;

const BROKEN = "The connection was lost. Is Hingeline still running? This page keeps trying.";
const SILENT = "The connection was lost: Hingeline no longer answers. This page keeps trying.";
const STOPPED = "The connection was lost: Hingeline has stopped. Start it again, and this page will find it.";
const LEFT_SKY = "The connection to the shared sky was lost. This page keeps trying.";
const EXPIRED = "This link is no longer valid. Ask whoever sent it for a new one.";

interface Listener<Incoming> {
  opened?(): void;
  /** Asks the server for a sign of life. Without it, silence is never taken for a fault. */
  ping?(): void;
  received(message: Incoming): void;
  unpack?(frame: ArrayBuffer): void;
  /** Whether the server is someone else's, which this page's user cannot start again. */
  isGuest?(): boolean;
  lost(reason: string): void;
}

/** Messages to and from the server. It comes back by itself unless the server said goodbye. */
export class Socket<Incoming, Outgoing> {
  private socket: WebSocket | undefined;
  private silentBeats = 0;
  private hasBeenServed = false;
  private isLost = false;

  constructor(
    private readonly path: string,
    private readonly listener: Listener<Incoming>,
  ) {
    this.open();
    if (listener.ping) setInterval(() => this.beat(), BEAT_MS);
  }

  get isOpen(): boolean {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  send(message: Outgoing): void {
    if (this.isOpen) this.socket?.send(JSON.stringify(message));
  }

  private open(): void {
    this.silentBeats = 0;
    this.socket = new WebSocket(new URL(this.path, location.href).href.replace(/^http/, "ws"));
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => this.listener.opened?.();
    this.socket.onmessage = (event) => this.receive(event.data);
    this.socket.onclose = ({ code }) => this.retry(code === GOING_AWAY ? STOPPED : BROKEN);
  }

  private receive(frame: string | ArrayBuffer): void {
    const message = typeof frame === "string" ? JSON.parse(frame) : undefined;
    this.silentBeats = 0;
    this.isLost = false;
    if (frame instanceof ArrayBuffer) {
      this.listener.unpack?.(frame);
    } else if (message.type === "goodbye") {
      this.drop();
      this.listener.lost(message.reason);
      if (message.is_outdated && this.hasBeenServed) location.reload(); // a fresh page would reload for ever
    } else {
      this.hasBeenServed = true;
      this.listener.received(message);
    }
  }

  private beat(): void {
    if (!this.socket) return;
    this.silentBeats += 1;
    if (this.silentBeats >= BEATS_BEFORE_GIVING_UP) this.retry(SILENT);
    else if (this.silentBeats >= BEATS_BEFORE_PING) this.listener.ping?.();
  }

  /** The first reason stands until the server is back. */
  private retry(reason: string): void {
    this.drop();
    const isGuest = this.listener.isGuest?.();
    const next = setTimeout(() => this.open(), RETRY_MS);
    if (!this.isLost) this.listener.lost(isGuest ? LEFT_SKY : reason);
    else if (isGuest) void this.giveUpIfExpired(next);
    this.isLost = true;
  }

  /** A page is never told why a socket was refused, but it is told why it was refused itself. */
  private async giveUpIfExpired(nextTry: number): Promise<void> {
    const answer = await fetch(location.href, { cache: "no-store" }).catch(() => undefined);
    if (!this.isLost || (answer?.status !== 403 && answer?.status !== 404)) return;
    clearTimeout(nextTry);
    this.drop();
    this.listener.lost(EXPIRED);
  }

  private drop(): void {
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }
}
