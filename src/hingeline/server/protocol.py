"""The messages between the server and a page. web/src/net/protocol.ts mirrors this file."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hingeline.common.arrays import Triple
from hingeline.record.likeness import AircraftInfo
from hingeline.record.moment import Controls, Moment
from hingeline.record.scenery import WorldInfo
from hingeline.server.lobby.choice import Choice, Findings, Listing, UploadLimits, Wind

VERSION = 1
MAX_MESSAGE_BYTES = 4096
"""The most that a client may send at once."""

Mode = Literal["fly", "watch", "replay"]
Switch = Literal["altitude", "heading", "airspeed", "land"]
Right = Literal["pause", "wind"]
Name = Annotated[str, Meta(max_length=32)]
Ticket = Annotated[str, Meta(max_length=64)]


class Message(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag=str.lower):
    """One WebSocket frame. Its `type` field is the class's name in lower case."""


class Join(Message, frozen=True, kw_only=True):
    version: int
    name: Name = ""
    is_owner: bool = False
    """It simulates its own aircraft, and sends each state as a binary frame."""
    ticket: Ticket = ""
    """From an earlier Welcome, to take the same aircraft back."""
    spare_tickets: Annotated[tuple[Ticket, ...], Meta(max_length=8)] = ()
    """Those of the same browser's other pages. Each takes its seat back only if nobody is connected to it."""


class Rename(Message, frozen=True, kw_only=True):
    name: Name


class Follow(Message, frozen=True, kw_only=True):
    """Names a pilot who is to be in every frame, however far away."""

    pilot_id: int | None


class Input(Message, frozen=True, kw_only=True):
    flight_number: int
    """Input that was meant for an earlier flight is dropped, so a restart keeps its throttle and trim."""
    seen_time_s: float
    """The time of the snapshot that this answers."""
    controls: Controls


class Restart(Message, frozen=True, kw_only=True):
    pass


class Engage(Message, frozen=True, kw_only=True):
    """Works one of the autopilot's switches."""

    switch: Switch
    on: bool = True
    target_si: Annotated[float, Meta(ge=-1e6, le=1e6)] | None = None
    """Metres, radians or indicated m/s. Left out, it is the present value."""
    number: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    """Comes back as `engage_number`, in the first snapshot that shows what came of this."""


class Pause(Message, frozen=True, kw_only=True):
    paused: bool


class Choose(Message, frozen=True, kw_only=True):
    """Asks for another aircraft in this client's seat. A Menu or a Refusal answers, unless a newer one overtakes it."""

    number: int
    choice: Choice


class Blow(Message, frozen=True, kw_only=True):
    wind: Wind


class Seek(Message, frozen=True, kw_only=True):
    position_s: float


class Pace(Message, frozen=True, kw_only=True):
    speed: Annotated[float, Meta(ge=0.25, le=8)]


class Ping(Message, frozen=True, kw_only=True):
    """Asks for a Pong: as a sign of life from a paused stage, or to read a shared one's clock."""

    sent_s: float = 0.0
    """By the client's clock."""
    ping_s: Annotated[float, Meta(ge=0, le=60)] = 0.0
    """The round trip that it has measured, for the list of pilots."""


class Pong(Message, frozen=True, kw_only=True):
    sent_s: float
    time_s: float
    """The stage's time at this instant, between its steps."""


class Probe(Message, frozen=True, kw_only=True):
    """Asks for one pilot's Forces with every snapshot, or with None for no more."""

    pilot_id: int | None


class Welcome(Message, frozen=True, kw_only=True):
    version: int = VERSION
    mode: Mode
    pilot_id: int | None
    """The aircraft that this client flies, if any."""
    rights: tuple[Right, ...] = ()
    """What this client may change for everyone."""
    viewer_build: str = ""
    is_shared: bool = False
    """Time runs with the wall's. Snapshots hold only the client's own aircraft, and binary frames the others."""
    ticket: str = ""
    berth_ne_m: tuple[float, float] = (0.0, 0.0)
    """Where this pilot starts, north and east, clear of the others."""


class Surroundings(Message, frozen=True, kw_only=True):
    """Follows the welcome, and comes again on each change."""

    world: WorldInfo


class PilotInfo(Struct, frozen=True, kw_only=True):
    pilot_id: int
    name: str
    aircraft: AircraftInfo


class Roster(Message, frozen=True, kw_only=True):
    """Follows the surroundings, and comes again on each change."""

    pilots: tuple[PilotInfo, ...]


class Arrival(Message, frozen=True, kw_only=True):
    """Adds a pilot to the roster, or replaces one."""

    pilot: PilotInfo


class Departure(Message, frozen=True, kw_only=True):
    pilot_id: int


class Attendance(Struct, frozen=True, kw_only=True):
    pilot_id: int
    ping_ms: int | None
    flown_by: Literal["owner", "guest", "nobody"]


class Presence(Message, frozen=True, kw_only=True):
    """Comes once a second on a shared stage."""

    pilots: tuple[Attendance, ...]


class Handover(Message, frozen=True, kw_only=True):
    """Gives a returning owner its aircraft, as the server has flown it meanwhile."""

    flight_number: int
    time_s: float
    moment: Moment
    pilots_throttle: Annotated[float, Meta(ge=0, le=2)] = 0.0
    """Where it stood before the server closed it."""


class AutopilotState(Struct, frozen=True, kw_only=True):
    targets_si: dict[Switch, float]
    is_landing: bool
    phase: str
    """A `FlightPhase` in lower case, "starting" or "off"."""
    held: tuple[str, ...]
    """Controls for which input is ignored. A page's levers should follow these, and so take over with no jolt."""
    unfitted: tuple[Switch, ...]


class PilotState(Struct, frozen=True, kw_only=True):
    pilot_id: int
    flight_number: int
    """Counts the pilot's starts. Nothing is interpolated from one flight to the next."""
    moment: Moment
    autopilot: AutopilotState | None = None
    engage_number: int = 0


class Snapshot(Message, frozen=True, kw_only=True):
    time_s: float
    """The stage's own time, which never goes back."""
    paused: bool
    pilots: tuple[PilotState, ...]


class Menu(Message, frozen=True, kw_only=True):
    """What the start page shows. Only a stage that takes Choose sends it."""

    number: int | None
    """Of the Choose that this answers."""
    opens: bool
    listings: tuple[Listing, ...]
    choice: Choice
    findings: Findings
    wind: Wind
    limits: UploadLimits
    berth_ne_m: tuple[float, float] = (0.0, 0.0)
    """As in the Welcome, unless the aircraft is too large for that place."""


class Loading(Message, frozen=True, kw_only=True):
    number: int
    stage: str


class Refusal(Message, frozen=True, kw_only=True):
    number: int
    reason: str
    offers: tuple[str, ...] = ()
    """Flight models with which the same choice would be taken."""


class Loads(Struct, frozen=True, kw_only=True):
    """One of each for each of the aircraft's panels."""

    points_body_m: list[Triple]
    forces_body_n: list[Triple]
    separated: list[float]


class Forces(Message, frozen=True, kw_only=True):
    pilot_id: int
    flight_number: int
    loads: Loads | None
    lack: str = ""
    """Why there are no loads."""


class Mark(Struct, frozen=True, kw_only=True):
    time_s: float
    kind: str
    pilot_id: int


class Reel(Message, frozen=True, kw_only=True):
    """What a replay is playing. Follows its roster."""

    name: str
    duration_s: float
    marks: tuple[Mark, ...]
    note: str
    """Says that it was cut off or damaged."""


class Playback(Message, frozen=True, kw_only=True):
    """Follows each snapshot of a replay."""

    position_s: float
    speed: float
    paused: bool


class Notice(Message, frozen=True, kw_only=True):
    """From `fly --join` to its own page, of the line to the server. It stays up until an empty one."""

    text: str


class Goodbye(Message, frozen=True, kw_only=True):
    """The server is closing this connection, and the client should not come back by itself."""

    reason: str
    is_outdated: bool = False
    """The page came from another version of the server."""


Request = Rename | Follow | Seek | Pace | Choose | Blow | Engage | Input | Restart | Pause | Probe
"""What a client may send once it has joined."""

_from_client: msgspec.json.Decoder[Join | Ping | Request] = msgspec.json.Decoder(Join | Ping | Request)


def encode(message: Message) -> str:
    return msgspec.json.encode(message).decode()


def decode_client(frame: str | bytes) -> Join | Ping | Request:
    """Raises msgspec.DecodeError for anything but a valid message."""
    return _from_client.decode(frame)
