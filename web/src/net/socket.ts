import type { Connection, ConnectionListener } from "./connection";

const RETRY_MS = 1500;
const GOING_AWAY = 1001;
// Silence is counted in timer ticks and not in seconds, so that a page that was frozen does not time out.
const HEARTBEAT_MS = 1000;
const BEATS_BEFORE_PING = 2;
const BEATS_BEFORE_RECONNECT = 15;

const CLOSED = "The connection was lost. Is Hingeline still running? This page keeps trying.";
const SILENT = "The connection was lost: Hingeline no longer answers. This page keeps trying.";
const STOPPED = "The connection was lost: Hingeline has stopped. Start it again, and this page will find it.";
const GUEST_LOST = "The connection to the multiplayer server was lost. This page keeps trying.";
const EXPIRED = "This link is no longer valid. Ask whoever sent it for a new one.";

/** A connection by WebSocket. It reconnects by itself, unless the server has said goodbye. */
export class Socket<Incoming, Outgoing> implements Connection<Outgoing> {
  private socket: WebSocket | undefined;
  private silentBeats = 0;
  private hasReceived = false;
  private isLost = false;

  constructor(
    private readonly path: string,
    private readonly listener: ConnectionListener<Incoming>,
  ) {
    this.open();
    if (listener.ping) setInterval(() => this.heartbeat(), HEARTBEAT_MS);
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
    this.socket.onclose = ({ code }) => this.retry(code === GOING_AWAY ? STOPPED : CLOSED);
  }

  private receive(frame: string | ArrayBuffer): void {
    const message = typeof frame === "string" ? JSON.parse(frame) : undefined;
    this.silentBeats = 0;
    this.isLost = false;
    if (frame instanceof ArrayBuffer) {
      this.listener.receivedBinary?.(frame);
    } else if (message.type === "goodbye") {
      this.close();
      this.listener.lost(message.reason);
      if (message.is_outdated && this.hasReceived) location.reload(); // a fresh page would reload for ever
    } else {
      this.hasReceived = true;
      this.listener.received(message);
    }
  }

  private heartbeat(): void {
    if (!this.socket) return;
    this.silentBeats += 1;
    if (this.silentBeats >= BEATS_BEFORE_RECONNECT) this.retry(SILENT);
    else if (this.silentBeats >= BEATS_BEFORE_PING) this.listener.ping?.();
  }

  /** The listener is told once, until the server is back. */
  private retry(reason: string): void {
    this.close();
    const isGuest = this.listener.isGuest?.();
    const next = setTimeout(() => this.open(), RETRY_MS);
    if (!this.isLost) this.listener.lost(isGuest ? GUEST_LOST : reason);
    else if (isGuest) void this.stopIfExpired(next);
    this.isLost = true;
  }

  /** A browser hides why a WebSocket was refused, so this fetches the page itself to see the HTTP status. */
  private async stopIfExpired(nextTry: number): Promise<void> {
    const answer = await fetch(location.href, { cache: "no-store" }).catch(() => undefined);
    if (!this.isLost || (answer?.status !== 403 && answer?.status !== 404)) return;
    clearTimeout(nextTry);
    this.close();
    this.listener.lost(EXPIRED);
  }

  private close(): void {
    if (!this.socket) return;
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
    this.socket = undefined;
  }
}
