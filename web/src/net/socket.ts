const RETRY_MS = 1500;

interface Listener<Incoming> {
  opened?(): void;
  received(message: Incoming): void;
  lost(reason: string): void;
}

/** JSON to and from the server. It comes back by itself unless the server said goodbye. */
export class Socket<Incoming, Outgoing> {
  private socket: WebSocket;

  constructor(
    private readonly path: string,
    private readonly listener: Listener<Incoming>,
  ) {
    this.socket = this.open();
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  send(message: Outgoing): void {
    if (this.isOpen) this.socket.send(JSON.stringify(message));
  }

  private open(): WebSocket {
    const socket = new WebSocket(new URL(this.path, location.href).href.replace(/^http/, "ws"));
    socket.onopen = () => this.listener.opened?.();
    socket.onmessage = (event) => {
      const message = JSON.parse(event.data);
      if (message.type !== "goodbye") return this.listener.received(message);
      socket.onclose = null;
      this.listener.lost(message.reason);
    };
    socket.onclose = () => {
      this.listener.lost("The connection was lost. Is Hingeline still running? This page keeps trying.");
      setTimeout(() => {
        this.socket = this.open();
      }, RETRY_MS);
    };
    return socket;
  }
}
