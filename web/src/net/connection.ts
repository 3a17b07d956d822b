import { type ClientMessage, type ServerMessage, type Snapshot, VERSION, type Welcome } from "./protocol";
import { Socket } from "./socket";

interface Listener {
  welcomed(welcome: Welcome): void;
  updated(snapshot: Snapshot): void;
  lost(reason: string): void;
}

/** A pilot's socket, which joins the room each time it opens. */
export class Connection extends Socket<ServerMessage, ClientMessage> {
  constructor(listener: Listener) {
    super("socket", "fly", {
      opened: () => this.send({ type: "join", version: VERSION }),
      received: (message) => (message.type === "snapshot" ? listener.updated(message) : listener.welcomed(message)),
      lost: (reason) => listener.lost(reason),
    });
  }
}
