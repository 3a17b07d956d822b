import { Emitter } from "../page/events";
import { reportsIn } from "../replication/packing";
import { Pinger } from "../replication/pinger";
import { type GroundAltitude, ProxyTrack } from "../replication/proxy";
import { Identity } from "./identity";
import { Playhead } from "./playhead";
import { type ClientMessage, type PilotInfo, type ServerMessage, type ServerMessages, VERSION } from "./protocol";
import { Socket } from "./socket";
import { type Pose, Track } from "./track";

export interface Pilot extends PilotInfo {
  track: Track | ProxyTrack;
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
  readonly identity = new Identity();
  groundAltitudeM: GroundAltitude = () => 0;
  private playhead = new Playhead();
  /** Only a shared stage has one. */
  private pinger: Pinger | undefined;
  private seatedId: number | undefined;
  private readonly socket = new Socket<ServerMessage, ClientMessage>("socket", {
    opened: () => {
      const { name, ticket, spareTickets } = this.identity;
      this.send({ type: "join", version: VERSION, name, ticket, spare_tickets: spareTickets });
    },
    ping: () => (this.pinger ? this.pinger.pingIfDue() : this.send({ type: "ping" })),
    received: (message) => this.receive(message),
    unpack: (frame) => this.unpack(frame),
    isGuest: () => this.isGuest,
    lost: (reason) => this.emit("lost", reason),
  });

  get isConnected(): boolean {
    return this.socket.isOpen;
  }

  /** Time runs with the wall's, and every aircraft is drawn where it is thought to be now. */
  get isShared(): boolean {
    return this.welcome?.is_shared ?? false;
  }

  /** This page came by a shared sky's own link, and not by way of `hingeline fly --join`. */
  get isGuest(): boolean {
    return this.isShared && this.welcome?.ticket !== "";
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
    this.askToFollow();
    this.emit("follow", pilot);
  }

  /** Where to draw a pilot, at a time of the page's clock. */
  poseOf(pilot: Pilot, nowMs: number): Pose | undefined {
    const clock = this.pinger?.clock;
    return clock?.isSet === false ? undefined : pilot.track.at((clock ?? this.playhead).timeS(nowMs / 1000));
  }

  private receive(message: ServerMessage): void {
    if (message.type === "welcome") this.startAfresh(message);
    if (message.type === "roster") this.enrol(message.pilots);
    if (message.type === "snapshot") this.takeIn(message);
    if (message.type === "pong") this.pinger?.heard(message);
    if (message.type === "arrival" || message.type === "departure") {
      const pilots = new Map<number, PilotInfo>(this.pilots);
      if (message.type === "arrival") pilots.set(message.pilot.pilot_id, message.pilot);
      else pilots.delete(message.pilot_id);
      this.receive({ type: "roster", pilots: [...pilots.values()] });
    }
    this.pinger?.pingIfDue();
    this.emit(message.type, message);
  }

  private takeIn(snapshot: ServerMessages["snapshot"]): void {
    const { time_s: timeS, paused } = snapshot;
    this.newest = snapshot;
    this.playhead.heard(timeS, performance.now() / 1000);
    for (const state of snapshot.pilots) {
      const { pilot_id: pilotId, flight_number: flightNumber, moment } = state;
      const track = this.pilots.get(pilotId)?.track;
      if (track instanceof ProxyTrack) track.hear({ pilotId, flightNumber, timeS, moment }, paused);
      else track?.add(timeS, state);
    }
  }

  private unpack(frame: ArrayBuffer): void {
    for (const report of reportsIn(frame)) {
      const track = this.pilots.get(report.pilotId)?.track;
      if (track instanceof ProxyTrack) track.hear(report);
    }
  }

  private askToFollow(): void {
    const other = this.followed === this.own ? undefined : this.followed;
    if (this.isShared) this.send({ type: "follow", pilot_id: other?.pilot_id ?? null });
  }

  private trackFor({ aircraft }: PilotInfo): Track | ProxyTrack {
    if (!this.isShared) return new Track(aircraft.model.parts);
    return new ProxyTrack(aircraft, (northM, eastM) => this.groundAltitudeM(northM, eastM));
  }

  /** It may be another server, with another clock. */
  private startAfresh(welcome: ServerMessages["welcome"]): void {
    this.welcome = welcome;
    this.newest = undefined;
    this.playhead = new Playhead();
    this.pinger = welcome.is_shared ? new Pinger((ping) => this.send(ping)) : undefined;
    this.identity.keep(welcome.ticket);
    for (const pilot of this.pilots.values()) pilot.track = this.trackFor(pilot);
    if (this.followed) this.askToFollow();
  }

  /** A pilot who is unchanged stays the same object. */
  private enrol(roster: PilotInfo[]): void {
    const before = this.pilots;
    this.pilots = new Map(
      roster.map((info) => {
        const known = before.get(info.pilot_id);
        const isSame = known && (known === info || JSON.stringify(known.aircraft) === JSON.stringify(info.aircraft));
        const pilot = isSame ? known : { ...info, track: this.trackFor(info) };
        pilot.name = info.name;
        return [info.pilot_id, pilot];
      }),
    );
    const isNewlySeated = this.own?.pilot_id !== this.seatedId;
    this.seatedId = this.own?.pilot_id;
    const kept = isNewlySeated ? undefined : this.pilots.get(this.followed?.pilot_id ?? -1);
    this.follow(kept ?? this.own ?? [...this.pilots.values()][0]);
  }
}
