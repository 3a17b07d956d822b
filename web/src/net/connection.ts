import { type ClientMessage, type ServerMessage, type Snapshot, VERSION, type Welcome } from "./protocol";

const RETRY_MS = 1500;

interface Listener {
  welcomed(welcome: Welcome): void;
  updated(snapshot: Snapshot): void;
  lost(reason: string): void;
}

/** The socket to the server. It comes back by itself unless the server said goodbye. */
export class Connection {
  private socket: WebSocket;

  constructor(private readonly listener: Listener) {
    this.socket = this.open();
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  send(message: ClientMessage): void {
    if (this.isOpen) this.socket.send(JSON.stringify(message));
  }

  private open(): WebSocket {
    const socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
    socket.onopen = () => this.send({ type: "join", version: VERSION });
    socket.onmessage = (event) => {
      const message: ServerMessage = JSON.parse(event.data);
      if (message.type === "snapshot") this.listener.updated(message);
      else if (message.type === "welcome") this.listener.welcomed(message);
      else {
        socket.onclose = null;
        this.listener.lost(message.reason);
      }
    };
    socket.onclose = () => {
      this.listener.lost("The connection was lost. Is “hingeline fly” still running? This page keeps trying.");
      setTimeout(() => {
        this.socket = this.open();
      }, RETRY_MS);
    };
    return socket;
  }
}
