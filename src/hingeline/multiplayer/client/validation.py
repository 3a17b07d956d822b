"""Bounds on what an owner accepts from a server, which it does not trust. Each check raises ValueError."""

import math
import re

import msgspec

from hingeline.common.text import printable
from hingeline.multiplayer.packing import MAX_ENGINES, MAX_PARTS
from hingeline.scene.sample import AircraftSample
from hingeline.scene.world_visual import TerrainInfo
from hingeline.server import protocol
from hingeline.server.protocol import PilotInfo, Welcome

MAX_INCOMING_BYTES = 32_000_000
MAX_PILOTS = 1024
MAX_TERRAIN_BYTES = 256_000_000
MAX_MODEL_BYTES = 500_000_000
MAX_CACHED_MODEL_BYTES = 2_000_000_000
_MAX_PANELS = 5000
_MAX_DISTANCE_M = 1e7
_MAX_TEXT_LENGTH = 400

Incoming = (
    protocol.Welcome
    | protocol.WorldUpdate
    | protocol.Roster
    | protocol.PilotAdded
    | protocol.PilotRemoved
    | protocol.PilotStatusList
    | protocol.Handover
    | protocol.Pong
    | protocol.StartMenu
    | protocol.LoadProgress
    | protocol.ChoiceRefused
    | protocol.Goodbye
)

_incoming: msgspec.json.Decoder[Incoming] = msgspec.json.Decoder(Incoming)
_TAGS = {kind.__struct_config__.tag for kind in Incoming.__args__}


class _Tagged(msgspec.Struct):
    type: str


def decode_incoming(frame: str) -> Incoming | None:
    """None for a kind of message that an owner has no use for."""
    try:
        return _incoming.decode(frame) if msgspec.json.decode(frame, type=_Tagged).type in _TAGS else None
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def printable_line(text: str, max_length: int = _MAX_TEXT_LENGTH) -> str:
    """One short line, with no control characters for a terminal."""
    return printable(text[:max_length], " ").strip()


def file_hash(url: str, folder: str, ending: str) -> str:
    """The SHA-256 in a file's URL, which must be under the link."""
    if not (found := re.fullmatch(rf"/?{folder}/([0-9a-f]{{64}})\.{ending}", url)):
        raise ValueError(f"a file is not in {folder}/, under its hash")
    return found[1]


def check_welcome(welcome: Welcome) -> None:
    _require(welcome.pilot_id is not None and 0 <= welcome.pilot_id < 2**16, "a pilot's id")
    _require(re.fullmatch(r"[!-~]{0,64}", welcome.ticket), "the ticket")


def check_spawn_point(berth_ne_m: tuple[float, float]) -> None:
    _require(max(map(abs, berth_ne_m)) < _MAX_DISTANCE_M, "the spawn point")


def check_terrain(terrain: TerrainInfo) -> None:
    file_hash(terrain.url, "terrain", "f32")
    size_bytes = 4 * terrain.rows * terrain.columns
    _require(min(terrain.rows, terrain.columns) >= 2 and size_bytes <= MAX_TERRAIN_BYTES, "the terrain's size")
    reach_m = max(abs(terrain.origin_north_m), abs(terrain.origin_east_m), terrain.spacing_m)
    _require(terrain.spacing_m >= 0.01 and reach_m < _MAX_DISTANCE_M, "the terrain's grid")


def checked_pilot(pilot: PilotInfo) -> PilotInfo:
    aircraft = pilot.aircraft
    file_hash(aircraft.model.url, "models", "glb")
    _require(0 <= pilot.pilot_id < 2**16, "a pilot's id")
    _require(len(aircraft.model.parts) <= MAX_PARTS and len(aircraft.engines) <= MAX_ENGINES, "an aircraft's parts")
    _require(len(aircraft.body_from_model) == 16 and len(aircraft.panels) <= _MAX_PANELS, "an aircraft's shape")
    aircraft = msgspec.structs.replace(aircraft, name=printable_line(aircraft.name, 100))
    return PilotInfo(pilot_id=pilot.pilot_id, name=printable_line(pilot.name, 64), aircraft=aircraft)


def is_sample_of(sample: AircraftSample, pilot: PilotInfo) -> bool:
    """Whether it could be a state of that pilot's aircraft."""
    sizes = len(sample.part_values_si), len(sample.instruments.spools), len(sample.instruments.rpm_shares)
    motion = (*sample.velocity_ned_m_s, *sample.acceleration_ned_m_s2, *sample.rates_body_rad_s)
    return (
        sizes == (len(pilot.aircraft.model.parts), *[len(pilot.aircraft.engines)] * 2)
        and abs(math.hypot(*sample.attitude_wxyz) - 1) < 0.1
        and max(map(abs, sample.position_ned_m)) < _MAX_DISTANCE_M
        and max(map(abs, motion)) < 2000
        and 0 <= sample.instruments.crash_cause < 16
    )


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} is out of bounds")
