const RETRY_MS = 1500;
const GOING_AWAY = 1001;
// Silence is counted in the timer's beats, so that a page which was itself frozen does not blame the server.
const BEAT_MS = 1000;
const BEATS_BEFORE_PING = 2;
const BEATS_BEFORE_GIVING_UP = 15;

const BROKEN = "The connection was lost. Is Hingeline still running? This page keeps trying.";
const SILENT = "The connection was lost: Hingeline no longer answers. This page keeps trying.";
const STOPPED = "The connection was lost: Hingeline has stopped. Start it again, and this page will find it.";

interface Listener<Incoming> {
  opened?(): void;
  /** Asks the server for a sign of life. Without it, silence is never taken for a fault. */
  ping?(): void;
  received(message: Incoming): void;
  lost(reason: string): void;
}

/** JSON to and from the server. It comes back by itself unless the server said goodbye. */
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
    this.socket.onopen = () => this.listener.opened?.();
    this.socket.onmessage = (event) => this.receive(event.data);
    this.socket.onclose = ({ code }) => this.retry(code === GOING_AWAY ? STOPPED : BROKEN);
  }

  private receive(frame: string): void {
    const message = JSON.parse(frame);
    this.silentBeats = 0;
    this.isLost = false;
    if (message.type === "goodbye") {
      this.drop();
      this.listener.lost(message.reason);
      if (message.is_outdated && this.hasBeenServed) location.reload(); // a fresh page would reload for ever
    } else if (message.type !== "pong") {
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
    setTimeout(() => this.open(), RETRY_MS);
    if (!this.isLost) this.listener.lost(reason);
    this.isLost = true;
  }

  private drop(): void {
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }
}
