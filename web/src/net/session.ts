import { Emitter } from "../page/events";
import {
  type ClientMessage,
  type PilotInfo,
  PROTOCOL_VERSION,
  type ServerMessage,
  type SessionSnapshot,
  type Welcome,
} from "../protocol.generated";
import type { Connect, Connection } from "./connection";
import { Identity } from "./identity";
import { InterpolatedTrack, InterpolationClock, type Pose } from "./interpolation";
import { unpackFrame } from "./packing";
import { type GroundAltitude, RemoteTrack } from "./remote-track";
import { Pinger } from "./server-clock";

export interface Pilot extends PilotInfo {
  track: InterpolatedTrack | RemoteTrack;
}

/** An aircraft that a script flies may have no pilot's name. */
export function pilotName({ name, aircraft, pilot_id }: PilotInfo): string {
  return name || `${aircraft.name} ${pilot_id + 1}`;
}

type MessagesByType = { [Message in ServerMessage as Message["type"]]: Message };

interface Events extends MessagesByType {
  /** The camera and instruments now follow another pilot, or the same pilot in another aircraft. */
  follow: Pilot;
  lost: string;
}

/** The page's copy of the server's session. Each message is emitted as an event after it has been applied. */
export class Session extends Emitter<Events> {
  welcome: Welcome | undefined;
  latest: SessionSnapshot | undefined;
  pilots = new Map<number, Pilot>();
  followed: Pilot | undefined;
  readonly identity = new Identity();
  groundAltitudeM: GroundAltitude = () => 0;
  private interpolationClock = new InterpolationClock();
  /** Only in multiplayer. */
  private pinger: Pinger | undefined;
  private ownId: number | undefined;
  private readonly connection: Connection<ClientMessage>;

  constructor(connect: Connect) {
    super();
    this.connection = connect({
      opened: () => {
        const { name, ticket, spareTickets } = this.identity;
        this.send({ type: "join", version: PROTOCOL_VERSION, name, ticket, spare_tickets: spareTickets });
      },
      ping: () => (this.pinger ? this.pinger.pingIfDue() : this.send({ type: "ping" })),
      received: (message) => this.receive(message),
      receivedBinary: (frame) => this.addReports(frame),
      isGuest: () => this.isGuest,
      lost: (reason) => this.emit("lost", reason),
    });
  }

  get isConnected(): boolean {
    return this.connection.isOpen;
  }

  /** Multiplayer: time is real time, and each aircraft is extrapolated to the present. */
  get isShared(): boolean {
    return this.welcome?.is_shared ?? false;
  }

  /** The page was served by the multiplayer server itself, and not by `hingeline fly --join`. */
  get isGuest(): boolean {
    return this.isShared && this.welcome?.ticket !== "";
  }

  /** The pilot that this page flies. */
  get own(): Pilot | undefined {
    return this.pilots.get(this.welcome?.pilot_id ?? -1);
  }

  send(message: ClientMessage): void {
    this.connection.send(message);
  }

  /** Does nothing where this page may not pause everyone. */
  setPaused(paused: boolean): void {
    if (!this.isShared && this.welcome?.rights.includes("pause")) this.send({ type: "pause", paused });
  }

  follow(pilot: Pilot | undefined): void {
    if (!pilot || pilot === this.followed) return;
    this.followed = pilot;
    this.sendFollow();
    this.emit("follow", pilot);
  }

  /** Where to draw a pilot, at a time of the page's clock. */
  poseOf(pilot: Pilot, nowMs: number): Pose | undefined {
    const clock = this.pinger?.clock;
    return clock?.isSet === false ? undefined : pilot.track.at((clock ?? this.interpolationClock).timeS(nowMs / 1000));
  }

  private receive(message: ServerMessage): void {
    if (message.type === "welcome") this.reset(message);
    if (message.type === "roster") this.setRoster(message.pilots);
    if (message.type === "snapshot") this.addSnapshot(message);
    if (message.type === "pong") this.pinger?.update(message);
    if (message.type === "arrival" || message.type === "departure") {
      const pilots = new Map<number, PilotInfo>(this.pilots);
      if (message.type === "arrival") pilots.set(message.pilot.pilot_id, message.pilot);
      else pilots.delete(message.pilot_id);
      this.receive({ type: "roster", pilots: [...pilots.values()] });
    }
    this.pinger?.pingIfDue();
    this.emit(message.type, message);
  }

  private addSnapshot(snapshot: SessionSnapshot): void {
    const { time_s: timeS, paused } = snapshot;
    this.latest = snapshot;
    this.interpolationClock.update(timeS, performance.now() / 1000);
    for (const state of snapshot.pilots) {
      const { pilot_id: pilotId, flight_number: flightNumber, sample } = state;
      const track = this.pilots.get(pilotId)?.track;
      if (track instanceof RemoteTrack) track.add({ pilotId, flightNumber, timeS, sample }, paused);
      else track?.add(timeS, state);
    }
  }

  private addReports(frame: ArrayBuffer): void {
    for (const report of unpackFrame(frame)) {
      const track = this.pilots.get(report.pilotId)?.track;
      if (track instanceof RemoteTrack) track.add(report);
    }
  }

  private sendFollow(): void {
    const other = this.followed === this.own ? undefined : this.followed;
    if (this.isShared) this.send({ type: "follow", pilot_id: other?.pilot_id ?? null });
  }

  private createTrack({ aircraft }: PilotInfo): InterpolatedTrack | RemoteTrack {
    if (!this.isShared) return new InterpolatedTrack(aircraft.model.parts);
    return new RemoteTrack(aircraft, (northM, eastM) => this.groundAltitudeM(northM, eastM));
  }

  /** After a reconnection it may be another server, with another clock. */
  private reset(welcome: Welcome): void {
    this.welcome = welcome;
    this.latest = undefined;
    this.interpolationClock = new InterpolationClock();
    this.pinger = welcome.is_shared ? new Pinger((ping) => this.send(ping)) : undefined;
    this.identity.storeTicket(welcome.ticket);
    for (const pilot of this.pilots.values()) pilot.track = this.createTrack(pilot);
    if (this.followed) this.sendFollow();
  }

  /** A pilot whose aircraft is unchanged stays the same object, since other modules use it as a key. */
  private setRoster(roster: PilotInfo[]): void {
    const before = this.pilots;
    this.pilots = new Map(
      roster.map((info) => {
        const known = before.get(info.pilot_id);
        const isSame = known && (known === info || JSON.stringify(known.aircraft) === JSON.stringify(info.aircraft));
        const pilot = isSame ? known : { ...info, track: this.createTrack(info) };
        pilot.name = info.name;
        return [info.pilot_id, pilot];
      }),
    );
    const hasNewOwn = this.own?.pilot_id !== this.ownId;
    this.ownId = this.own?.pilot_id;
    const kept = hasNewOwn ? undefined : this.pilots.get(this.followed?.pilot_id ?? -1);
    this.follow(kept ?? this.own ?? [...this.pilots.values()][0]);
  }
}
