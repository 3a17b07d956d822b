"""The messages between the server and a page. web/src/net/protocol.ts mirrors this file."""

from typing import Literal

import msgspec
from msgspec import Struct

from hingeline.net.lobby.choice import Choice, Findings, Listing, UploadLimits, Wind
from hingeline.record.likeness import AircraftInfo
from hingeline.record.moment import Controls, Moment
from hingeline.record.scenery import WorldInfo

VERSION = 1
MAX_MESSAGE_BYTES = 4096
"""The most that a client may send at once."""

Mode = Literal["fly", "watch", "replay"]
Right = Literal["pause", "wind"]


class Message(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag=str.lower):
    """One WebSocket frame. Its `type` field is the class's name in lower case."""


class Join(Message, frozen=True, kw_only=True):
    version: int


class Input(Message, frozen=True, kw_only=True):
    flight_number: int
    """Input that was meant for an earlier flight is dropped, so a restart keeps its throttle and trim."""
    seen_time_s: float
    """The time of the snapshot that this answers."""
    controls: Controls


class Restart(Message, frozen=True, kw_only=True):
    pass


class Pause(Message, frozen=True, kw_only=True):
    paused: bool


class Choose(Message, frozen=True, kw_only=True):
    """Asks for another aircraft in this client's seat. A Menu or a Refusal answers, unless a newer one overtakes it."""

    number: int
    choice: Choice


class Blow(Message, frozen=True, kw_only=True):
    wind: Wind


class Ping(Message, frozen=True, kw_only=True):
    """Is sent back. A paused stage says nothing, so a client that hears nothing asks."""


class Welcome(Message, frozen=True, kw_only=True):
    version: int = VERSION
    mode: Mode
    pilot_id: int | None
    """The aircraft that this client flies, if any."""
    rights: tuple[Right, ...] = ()
    """What this client may change for everyone."""
    viewer_build: str = ""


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


class PilotState(Struct, frozen=True, kw_only=True):
    pilot_id: int
    flight_number: int
    """Counts the pilot's starts. Nothing is interpolated from one flight to the next."""
    moment: Moment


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


class Loading(Message, frozen=True, kw_only=True):
    number: int
    stage: str


class Refusal(Message, frozen=True, kw_only=True):
    number: int
    reason: str
    offers: tuple[str, ...] = ()
    """Flight models with which the same choice would be taken."""


class Goodbye(Message, frozen=True, kw_only=True):
    """The server is closing this connection, and the client should not come back by itself."""

    reason: str
    is_outdated: bool = False
    """The page came from another version of the server."""


Request = Choose | Blow | Input | Restart | Pause
"""What a client may send once it has joined."""

_from_client: msgspec.json.Decoder[Join | Ping | Request] = msgspec.json.Decoder(Join | Ping | Request)


def encode(message: Message) -> str:
    return msgspec.json.encode(message).decode()


def decode_client(frame: str | bytes) -> Join | Ping | Request:
    """Raises msgspec.DecodeError for anything but a valid message."""
    return _from_client.decode(frame)
