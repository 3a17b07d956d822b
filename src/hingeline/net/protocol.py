"""The messages between the server and a page. web/src/net/protocol.ts mirrors this file."""

from typing import Literal

import msgspec
from msgspec import Struct

from hingeline.record.likeness import AircraftInfo
from hingeline.record.moment import Controls, Moment
from hingeline.record.scenery import WorldInfo

VERSION = 1
MAX_MESSAGE_BYTES = 4096
"""The most that a client may send at once."""

Start = Literal["runway", "air"]
Mode = Literal["fly", "watch", "replay"]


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


class Welcome(Message, frozen=True, kw_only=True):
    version: int = VERSION
    mode: Mode
    pilot_id: int | None
    """The aircraft that this client flies, if any."""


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


class Goodbye(Message, frozen=True, kw_only=True):
    """The server is closing this connection, and the client should not come back by itself."""

    reason: str


Request = Input | Restart | Pause
"""What a client may send once it has joined."""

_from_client: msgspec.json.Decoder[Join | Request] = msgspec.json.Decoder(Join | Request)


def encode(message: Message) -> str:
    return msgspec.json.encode(message).decode()


def decode_client(frame: str | bytes) -> Join | Request:
    """Raises msgspec.DecodeError for anything but a valid message."""
    return _from_client.decode(frame)
