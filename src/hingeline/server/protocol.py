"""The messages between the server and a page. After a change, run web/generate_types.py."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hingeline.common.arrays import Triple
from hingeline.scene.aircraft_visual import AircraftInfo
from hingeline.scene.sample import AircraftSample, ControlSample
from hingeline.scene.world_visual import WorldInfo
from hingeline.server.choice import AircraftChoice, CatalogueEntry, LoadSummary, UploadLimits, WindSetting

VERSION = 2
MAX_MESSAGE_BYTES = 4096
"""The most that a client may send at once."""
MAX_NAME_LENGTH = 32

SessionMode = Literal["fly", "watch", "replay"]
AutopilotSwitch = Literal["altitude", "heading", "airspeed", "land"]
Permission = Literal["pause", "wind"]
Name = Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]
Ticket = Annotated[str, Meta(max_length=64)]


class Message(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag=str.lower):
    """One WebSocket text frame. Its `type` field is its `tag`, by default the class's name in lower case."""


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


class ControlInput(Message, frozen=True, kw_only=True, tag="input"):
    flight_number: int
    """Input that was meant for an earlier flight is dropped, so a restart keeps its throttle and trim."""
    seen_time_s: float
    """The time of the snapshot that this answers."""
    controls: ControlSample
    variant_axes: Annotated[tuple[Annotated[float, Meta(ge=-1, le=1)], ...], Meta(max_length=64)] = ()
    """In the order of the aircraft's `variant_axes`."""


class Restart(Message, frozen=True, kw_only=True):
    pass


class SetAutopilot(Message, frozen=True, kw_only=True, tag="engage"):
    """Engages or disengages one of the autopilot's modes."""

    switch: AutopilotSwitch
    on: bool = True
    target_si: Annotated[float, Meta(ge=-1e6, le=1e6)] | None = None
    """Metres, radians or indicated m/s. Left out, it is the present value."""
    number: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    """Comes back as `engage_number`, in the first snapshot that shows what came of this."""


class Pause(Message, frozen=True, kw_only=True):
    paused: bool


class ChooseAircraft(Message, frozen=True, kw_only=True, tag="choose"):
    """Asks for another aircraft. StartMenu or ChoiceRefused answers, unless it is overtaken."""

    number: int
    choice: AircraftChoice


class SetWind(Message, frozen=True, kw_only=True, tag="set_wind"):
    wind: WindSetting


class Seek(Message, frozen=True, kw_only=True):
    position_s: float


class SetPlaybackSpeed(Message, frozen=True, kw_only=True, tag="set_speed"):
    speed: Annotated[float, Meta(ge=0.25, le=8)]


class Ping(Message, frozen=True, kw_only=True):
    """Asks for a Pong: as a keep-alive while paused, or to read a multiplayer session's clock."""

    sent_s: float = 0.0
    """By the client's clock."""
    ping_s: Annotated[float, Meta(ge=0, le=60)] = 0.0
    """The round trip that it has measured, for the list of pilots."""


class Pong(Message, frozen=True, kw_only=True):
    sent_s: float
    time_s: float
    """The session's time at this instant, between its ticks."""


class RequestForces(Message, frozen=True, kw_only=True, tag="probe"):
    """Asks for one pilot's Forces with every snapshot, or with None for no more."""

    pilot_id: int | None


class Welcome(Message, frozen=True, kw_only=True):
    version: int = VERSION
    mode: SessionMode
    pilot_id: int | None
    """The aircraft that this client flies, if any."""
    rights: tuple[Permission, ...] = ()
    """What this client may change for everyone."""
    viewer_build: str = ""
    is_shared: bool = False
    """A multiplayer session. Snapshots hold only the client's own aircraft, and binary frames the others."""
    ticket: str = ""
    berth_ne_m: tuple[float, float] = (0.0, 0.0)
    """This pilot's spawn point, north and east."""


class WorldUpdate(Message, frozen=True, kw_only=True, tag="surroundings"):
    """Follows the welcome, and comes again on each change."""

    world: WorldInfo


class PilotInfo(Struct, frozen=True, kw_only=True):
    pilot_id: int
    name: str
    aircraft: AircraftInfo


class Roster(Message, frozen=True, kw_only=True):
    """Follows the first WorldUpdate, and comes again on each change."""

    pilots: tuple[PilotInfo, ...]


class PilotAdded(Message, frozen=True, kw_only=True, tag="arrival"):
    """Adds a pilot to the roster, or replaces one."""

    pilot: PilotInfo


class PilotRemoved(Message, frozen=True, kw_only=True, tag="departure"):
    pilot_id: int


class PilotStatus(Struct, frozen=True, kw_only=True):
    pilot_id: int
    ping_ms: int | None
    flown_by: Literal["owner", "guest", "nobody"]


class PilotStatusList(Message, frozen=True, kw_only=True, tag="presence"):
    """Comes once a second in a multiplayer session."""

    pilots: tuple[PilotStatus, ...]


class Handover(Message, frozen=True, kw_only=True):
    """Gives a returning owner its aircraft, as the server has flown it meanwhile."""

    flight_number: int
    time_s: float
    sample: AircraftSample
    pilots_throttle: Annotated[float, Meta(ge=0, le=2)] = 0.0
    """The throttle before the server closed it."""


class AutopilotStatus(Struct, frozen=True, kw_only=True):
    targets_si: dict[AutopilotSwitch, float]
    is_landing: bool
    phase: str
    """A `FlightPhase` in lower case, "starting" or "off"."""
    held: tuple[str, ...]
    """Controls for which input is ignored. A page's levers should follow these, and so take over with no jolt."""
    unfitted: tuple[AutopilotSwitch, ...]
    """Switches that this aircraft does not have."""


class PilotState(Struct, frozen=True, kw_only=True):
    pilot_id: int
    flight_number: int
    """Counts the pilot's starts. Nothing is interpolated from one flight to the next."""
    sample: AircraftSample
    autopilot: AutopilotStatus | None = None
    engage_number: int = 0


class SessionSnapshot(Message, frozen=True, kw_only=True, tag="snapshot"):
    time_s: float
    """The session's time, which never goes back."""
    paused: bool
    pilots: tuple[PilotState, ...]


class StartMenu(Message, frozen=True, kw_only=True, tag="menu"):
    """What the start page shows. Only a session that takes ChooseAircraft sends it."""

    number: int | None
    """Of the ChooseAircraft that this answers."""
    opens: bool
    listings: tuple[CatalogueEntry, ...]
    choice: AircraftChoice
    findings: LoadSummary
    wind: WindSetting
    limits: UploadLimits
    variant: str = ""
    """The name of the command line's own flight model, if it gave one. A choice calls it "variant"."""
    berth_ne_m: tuple[float, float] = (0.0, 0.0)
    """As in the Welcome, unless the aircraft is too large for that place."""


class LoadProgress(Message, frozen=True, kw_only=True, tag="loading"):
    number: int
    stage: str


class ChoiceRefused(Message, frozen=True, kw_only=True, tag="refusal"):
    number: int
    reason: str
    offers: tuple[str, ...] = ()
    """Flight models with which the same choice would be taken."""


class PanelForces(Struct, frozen=True, kw_only=True):
    """Each list has one entry for each of the aircraft's panels."""

    points_body_m: list[Triple]
    forces_body_n: list[Triple]
    separated: list[float]
    centre_of_mass_body_m: Triple
    """Zero, unless a load has shifted it."""


class Forces(Message, frozen=True, kw_only=True):
    pilot_id: int
    flight_number: int
    loads: PanelForces | None
    reason: str = ""
    """Why there are no loads."""


class ReplayMark(Struct, frozen=True, kw_only=True):
    time_s: float
    kind: str
    pilot_id: int


class ReplayInfo(Message, frozen=True, kw_only=True, tag="replay"):
    """What a replay is playing. Follows its roster."""

    name: str
    duration_s: float
    marks: tuple[ReplayMark, ...]
    note: str
    """Says that it was cut off or damaged."""


class PlaybackState(Message, frozen=True, kw_only=True, tag="playback"):
    """Follows each snapshot of a replay."""

    position_s: float
    speed: float
    paused: bool


class Notice(Message, frozen=True, kw_only=True):
    """From `fly --join` to its own page, about the connection to the server. An empty one clears it."""

    text: str


class Goodbye(Message, frozen=True, kw_only=True):
    """The server is closing this connection, and the client should not come back by itself."""

    reason: str
    is_outdated: bool = False
    """The page came from another version of the server."""


Request = (
    Rename
    | Follow
    | Seek
    | SetPlaybackSpeed
    | ChooseAircraft
    | SetWind
    | SetAutopilot
    | ControlInput
    | Restart
    | Pause
    | RequestForces
)
"""What a client may send once it has joined."""

_from_client: msgspec.json.Decoder[Join | Ping | Request] = msgspec.json.Decoder(Join | Ping | Request)


def encode(message: Message) -> str:
    return msgspec.json.encode(message).decode()


def decode_client(frame: str | bytes) -> Join | Ping | Request:
    """Raises msgspec.DecodeError for anything but a valid message."""
    return _from_client.decode(frame)
