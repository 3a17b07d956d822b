import type { ClientMessage, ServerMessage } from "../protocol.generated";

export type Connect = (listener: ConnectionListener<ServerMessage>) => Connection<ClientMessage>;

/** A page's link to its source of messages: a `Socket` to a Python server, or an exported page's `EmbeddedFlight`. */
export interface Connection<Outgoing> {
  readonly isOpen: boolean;
  /** A message is dropped while the connection is not open. */
  send(message: Outgoing): void;
}

/** What a connection calls, never before its own constructor has returned. */
export interface ConnectionListener<Incoming> {
  opened?(): void;
  received(message: Incoming): void;
  receivedBinary?(frame: ArrayBuffer): void;
  /** `reason` is a sentence for the user. */
  lost(reason: string): void;
  /** Sends something that the server answers. Without it, silence is never taken for a lost connection. */
  ping?(): void;
  /** Whether the server is someone else's, which this page's user cannot start again. */
  isGuest?(): boolean;
}
