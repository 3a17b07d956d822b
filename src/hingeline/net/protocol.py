"""The messages between the server and a page. web/src/net/protocol.ts mirrors this file."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hingeline.arrays import Triple

VERSION = 1
MAX_MESSAGE_BYTES = 4096
"""The most that a client may send at once."""

Centred = Annotated[float, Meta(ge=-1, le=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
Start = Literal["runway", "air"]


class Controls(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pitch: Centred = 0.0
    roll: Centred = 0.0
    yaw: Centred = 0.0
    throttle: Annotated[float, Meta(ge=0, le=2)] = 0.0
    flaps: Share = 0.0
    airbrake: Share = 0.0
    gear: Share = 1.0
    brake: Share = 0.0
    trim: Centred = 0.0


class PartInfo(Struct, frozen=True, kw_only=True):
    """How to draw a part. Its values are radians for a rotation, metres for a translation and 0 to 1 for a clip."""

    name: str
    kind: str
    motion: str
    nodes: tuple[int, ...]
    hinge_point_model: Triple
    hinge_axis_model: Triple
    rest_si: float
    clip: int | None
    spins: bool


class ModelInfo(Struct, frozen=True, kw_only=True):
    url: str
    hidden_nodes: tuple[int, ...]
    parts: tuple[PartInfo, ...]


class AircraftInfo(Struct, frozen=True, kw_only=True):
    name: str
    model: ModelInfo
    body_from_model: tuple[float, ...]
    """4x4, row by row, into forward-right-down metres about the centre of mass."""
    max_throttle: float
    has_flaps: bool
    has_airbrake: bool
    gear_retracts: bool


class Instruments(Struct, frozen=True, kw_only=True):
    indicated_airspeed_m_s: float
    altitude_m: float
    climb_m_s: float
    heading_rad: float
    pitch_rad: float
    bank_rad: float
    stalled: bool
    on_ground: bool
    crashed: bool


class PilotState(Struct, frozen=True, kw_only=True):
    pilot_id: int
    flight_number: int
    """Counts the pilot's starts. Nothing is interpolated from one flight to the next."""
    position_ned_m: Triple
    attitude_wxyz: tuple[float, float, float, float]
    part_values_si: tuple[float, ...]
    controls: Controls
    instruments: Instruments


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


class Welcome(Message, frozen=True, kw_only=True):
    version: int = VERSION
    pilot_id: int
    aircraft: AircraftInfo


class Snapshot(Message, frozen=True, kw_only=True):
    time_s: float
    pilots: tuple[PilotState, ...]


class Goodbye(Message, frozen=True, kw_only=True):
    """The server is closing this connection, and the client should not come back by itself."""

    reason: str


ClientMessage = Join | Input | Restart
ServerMessage = Welcome | Snapshot | Goodbye

_from_client: msgspec.json.Decoder[ClientMessage] = msgspec.json.Decoder(ClientMessage)


def encode(message: Message) -> str:
    return msgspec.json.encode(message).decode()


def decode_client(frame: str | bytes) -> ClientMessage:
    """Raises msgspec.DecodeError for anything but a valid message."""
    return _from_client.decode(frame)
