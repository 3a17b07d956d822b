"""What an owner will believe of a server. Each check raises ValueError."""

import math
import re

import msgspec

from hingeline.common.text import printable
from hingeline.multiplayer.packing import MAX_ENGINES, MAX_PARTS
from hingeline.scene.sample import AircraftSample
from hingeline.scene.world_visual import TerrainInfo
from hingeline.server import protocol
from hingeline.server.protocol import PilotInfo, Welcome

MOST_MESSAGE_BYTES = 32_000_000
MOST_PILOTS = 1024
MOST_TERRAIN_BYTES = 256_000_000
MOST_MODEL_BYTES = 500_000_000
MOST_KEPT_MODEL_BYTES = 2_000_000_000
_MOST_PANELS = 5000
_FARTHEST_M = 1e7
_LONGEST_TEXT = 400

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


class _Tagged(msgspec.Struct):
    type: str


_incoming: msgspec.json.Decoder[Incoming] = msgspec.json.Decoder(Incoming)
_TAGS = {kind.__struct_config__.tag for kind in Incoming.__args__}


def decoded(frame: str) -> Incoming | None:
    """None for a kind of message that an owner has no use for."""
    try:
        return _incoming.decode(frame) if msgspec.json.decode(frame, type=_Tagged).type in _TAGS else None
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def plain(text: str, most: int = _LONGEST_TEXT) -> str:
    """One short line that cannot work a terminal."""
    return printable(text[:most], " ").strip()


def file_hash(url: str, folder: str, ending: str) -> str:
    """A file's URL is under the link, and names its content."""
    if not (found := re.fullmatch(rf"/?{folder}/([0-9a-f]{{64}})\.{ending}", url)):
        raise ValueError(f"a file is not in {folder}/, under its hash")
    return found[1]


def check_welcome(welcome: Welcome) -> None:
    _require(welcome.pilot_id is not None and 0 <= welcome.pilot_id < 2**16, "a pilot's id")
    _require(re.fullmatch(r"[!-~]{0,64}", welcome.ticket), "the ticket")


def check_berth(berth_ne_m: tuple[float, float]) -> None:
    _require(max(map(abs, berth_ne_m)) < _FARTHEST_M, "the berth")


def check_terrain(terrain: TerrainInfo) -> None:
    file_hash(terrain.url, "terrain", "f32")
    size_bytes = 4 * terrain.rows * terrain.columns
    _require(min(terrain.rows, terrain.columns) >= 2 and size_bytes <= MOST_TERRAIN_BYTES, "the terrain's size")
    reach_m = max(abs(terrain.origin_north_m), abs(terrain.origin_east_m), terrain.spacing_m)
    _require(terrain.spacing_m >= 0.01 and reach_m < _FARTHEST_M, "the terrain's grid")


def checked_pilot(pilot: PilotInfo) -> PilotInfo:
    aircraft = pilot.aircraft
    file_hash(aircraft.model.url, "models", "glb")
    _require(0 <= pilot.pilot_id < 2**16, "a pilot's id")
    _require(len(aircraft.model.parts) <= MAX_PARTS and len(aircraft.engines) <= MAX_ENGINES, "an aircraft's parts")
    _require(len(aircraft.body_from_model) == 16 and len(aircraft.panels) <= _MOST_PANELS, "an aircraft's shape")
    aircraft = msgspec.structs.replace(aircraft, name=plain(aircraft.name, 100))
    return PilotInfo(pilot_id=pilot.pilot_id, name=plain(pilot.name, 64), aircraft=aircraft)


def fits(moment: AircraftSample, pilot: PilotInfo) -> bool:
    """Whether it could be a state of that pilot's aircraft."""
    sizes = len(moment.part_values_si), len(moment.instruments.spools), len(moment.instruments.rpm_shares)
    motion = (*moment.velocity_ned_m_s, *moment.acceleration_ned_m_s2, *moment.rates_body_rad_s)
    return (
        sizes == (len(pilot.aircraft.model.parts), *[len(pilot.aircraft.engines)] * 2)
        and abs(math.hypot(*moment.attitude_wxyz) - 1) < 0.1
        and max(map(abs, moment.position_ned_m)) < _FARTHEST_M
        and max(map(abs, motion)) < 2000
        and 0 <= moment.instruments.crash_cause < 16
    )


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"{what} is out of bounds")
