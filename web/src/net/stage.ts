import { Emitter } from "../page/events";
import { Playhead } from "./playhead";
import { type ClientMessage, type PilotInfo, type ServerMessage, type ServerMessages, VERSION } from "./protocol";
import { Socket } from "./socket";
import { type Pose, Track } from "./track";

export interface Pilot extends PilotInfo {
  track: Track;
}

interface Events extends ServerMessages {
  /** The cameras and instruments now belong to another pilot, or to another aircraft. */
  follow: Pilot;
  lost: string;
}

/** What the server has said so far. Listeners hear each message once it has been taken in. */
export class Stage extends Emitter<Events> {
  welcome: ServerMessages["welcome"] | undefined;
  newest: ServerMessages["snapshot"] | undefined;
  pilots = new Map<number, Pilot>();
  followed: Pilot | undefined;
  private playhead = new Playhead();
  private readonly socket = new Socket<ServerMessage, ClientMessage>("socket", {
    opened: () => this.send({ type: "join", version: VERSION }),
    ping: () => this.send({ type: "ping" }),
    received: (message) => this.receive(message),
    lost: (reason) => this.emit("lost", reason),
  });

  get isConnected(): boolean {
    return this.socket.isOpen;
  }

  /** The pilot that this page flies. */
  get own(): Pilot | undefined {
    return this.pilots.get(this.welcome?.pilot_id ?? -1);
  }

  send(message: ClientMessage): void {
    this.socket.send(message);
  }

  follow(pilot: Pilot | undefined): void {
    if (!pilot || pilot === this.followed) return;
    this.followed = pilot;
    this.emit("follow", pilot);
  }

  /** Where to draw a pilot, at a time of the page's clock. */
  poseOf(pilot: Pilot, nowMs: number): Pose | undefined {
    return pilot.track.at(this.playhead.timeS(nowMs / 1000));
  }

  private receive(message: ServerMessage): void {
    if (message.type === "welcome") this.startAfresh(message);
    if (message.type === "roster") this.enrol(message.pilots);
    if (message.type === "snapshot") {
      this.newest = message;
      this.playhead.heard(message.time_s, performance.now() / 1000);
      for (const state of message.pilots) this.pilots.get(state.pilot_id)?.track.add(message.time_s, state);
    }
    this.emit(message.type, message);
  }

  /** It may be another server, with another clock. */
  private startAfresh(welcome: ServerMessages["welcome"]): void {
    this.welcome = welcome;
    this.newest = undefined;
    this.playhead = new Playhead();
    for (const pilot of this.pilots.values()) pilot.track = new Track(pilot.aircraft.model.parts);
  }

  /** A pilot who is unchanged stays the same object. */
  private enrol(roster: PilotInfo[]): void {
    const before = this.pilots;
    this.pilots = new Map(
      roster.map((info) => {
        const known = before.get(info.pilot_id);
        const isSame = known && JSON.stringify(known.aircraft) === JSON.stringify(info.aircraft);
        const pilot = isSame ? known : { ...info, track: new Track(info.aircraft.model.parts) };
        pilot.name = info.name;
        return [info.pilot_id, pilot];
      }),
    );
    this.follow(this.pilots.get(this.followed?.pilot_id ?? -1) ?? this.own ?? [...this.pilots.values()][0]);
  }
}
