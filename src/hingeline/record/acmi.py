"""A recording as Tacview's ACMI 2.2 text."""

import math
import re
import statistics
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.common.text import printable
from hingeline.gltf.read import read_bytes
from hingeline.record.recording import Recording, Row, Segment, rows_in_order
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG
from hingeline.rig.rig import Rig
from hingeline.scene.aircraft_visual import AircraftInfo

_EQUATOR_M = 6_378_137.0
_FLATTENING = 1 / 298.257223563
_ECCENTRICITY_SQUARED = _FLATTENING * (2 - _FLATTENING)


class GeodeticOrigin(NamedTuple):
    latitude_deg: float = 0.0
    longitude_deg: float = 0.0


class Place(NamedTuple):
    latitude_deg: float
    east_of_origin_deg: float
    turn_deg: float
    """Add it to a heading in the flat world to get a true one."""


def place_of(north_m: float, east_m: float, origin: GeodeticOrigin) -> Place:
    """Along the circle that fits the ellipsoid in that direction (Euler's radius of curvature)."""
    sine, cosine = math.sin(math.radians(origin.latitude_deg)), math.cos(math.radians(origin.latitude_deg))
    prime_vertical_m = _EQUATOR_M / math.sqrt(1 - _ECCENTRICITY_SQUARED * sine**2)
    meridian_m = prime_vertical_m * (1 - _ECCENTRICITY_SQUARED) / (1 - _ECCENTRICITY_SQUARED * sine**2)
    bearing = math.atan2(east_m, north_m)
    northward, eastward = math.cos(bearing), math.sin(bearing)
    radius_m = 1 / (northward**2 / meridian_m + eastward**2 / prime_vertical_m)
    arc = math.hypot(north_m, east_m) / radius_m

    def earth_centred(along: float, up: float) -> tuple[float, float, float]:
        """With x through the origin's meridian."""
        return up * cosine - along * northward * sine, along * eastward, up * sine + along * northward * cosine

    x, y, z = earth_centred(radius_m * math.sin(arc), radius_m * (math.cos(arc) - 1))
    x, z = x + prime_vertical_m * cosine, z + prime_vertical_m * (1 - _ECCENTRICITY_SQUARED) * sine
    latitude, longitude = math.atan2(z, (1 - _ECCENTRICITY_SQUARED) * math.hypot(x, y)), math.atan2(y, x)
    ahead_x, ahead_y, ahead_z = earth_centred(math.cos(arc), -math.sin(arc))
    outward = ahead_x * math.cos(longitude) + ahead_y * math.sin(longitude)
    true_bearing = math.atan2(
        ahead_y * math.cos(longitude) - ahead_x * math.sin(longitude),
        ahead_z * math.cos(latitude) - outward * math.sin(latitude),
    )
    return Place(math.degrees(latitude), math.degrees(longitude), math.degrees(true_bearing - bearing))


_KINDS = {"flaps": ("flap",), "airbrake": ("airbrake", "spoiler", "drag_rudder")}
_LEAST_LEVER = 0.05


class Travel(NamedTuple):
    path: str
    stowed_si: float
    full_si: float
    also_steers: bool


class Extensions:
    def __init__(self, recording: Recording) -> None:
        by_aircraft: dict[int, list[Segment]] = {}
        for piece in (piece for pieces in recording.flights.values() for piece in pieces):
            by_aircraft.setdefault(piece.label.aircraft, []).append(piece)
        self._travels = {number: _travels(recording, pieces) for number, pieces in by_aircraft.items()}

    def at(self, row: Row, lever: str) -> float:
        """The mean of the parts that "flaps" or "airbrake" moves; NaN for an aircraft that has none."""
        shares: list[float] = []
        rudders: list[float] = []
        for path, stowed, full, also_steers in self._travels[row.piece.label.aircraft][lever]:
            if math.isfinite(value := row.leaves.get(path, math.nan)):
                (rudders if also_steers else shares).append(min(max((value - stowed) / (full - stowed), 0.0), 1.0))
        if shares:
            return statistics.fmean(shares)
        return min(rudders, default=math.nan)  # yaw opens one side further


def _travels(recording: Recording, pieces: list[Segment]) -> dict[str, list[Travel]]:
    aircraft = pieces[0].aircraft
    parts = aircraft.model.parts
    levers = {
        number: lever for lever, kinds in _KINDS.items() for number, part in enumerate(parts) if part.kind in kinds
    }
    travels: dict[str, list[Travel]] = {lever: [] for lever in _KINDS}
    if not levers:
        return travels
    limits = _limits_si(recording, aircraft, levers)
    measured = _measured_travels_si(recording, pieces, levers, {number: ends[0] for number, ends in limits.items()})
    for number, lever in levers.items():
        (stowed, full), also_steers = limits[number], parts[number].kind == "drag_rudder"
        if measured[number] and not also_steers:
            full = stowed + statistics.median_low(measured[number])
        if full != stowed:
            travels[lever].append(Travel(f"part_values_si.{number}", stowed, full, also_steers))
    return travels


def _limits_si(recording: Recording, aircraft: AircraftInfo, levers: dict[int, str]) -> dict[int, tuple[float, float]]:
    """By the part's number, where it is stowed and where it is fully out."""
    rigged = {}
    with suppress(HingelineError):  # the model may be in a damaged stretch
        document = read_bytes(recording.file(aircraft.model.url) or b"", aircraft.name)
        forward, up = _axis(aircraft.body_from_model[0:3], "+-"), _axis(aircraft.body_from_model[8:11], "-+")
        rigged = {part.name: part for part in Rig(document, forward=forward, up=up).parts}
    limits = {}
    for number in levers:
        part = aircraft.model.parts[number]
        if (found := rigged.get(part.name)) and found.motion == part.motion:
            limits[number] = float(found.travel(0.0) * found.si_per_unit), float(found.travel(1.0) * found.si_per_unit)
        else:
            limits[number] = 0.0, math.radians(DEFAULT_LIMITS_DEG[part.kind][1]) if part.motion == "rotation" else 1.0
    return limits


def _axis(direction_model: tuple[float, ...], signs: str) -> str | None:
    if len(direction_model) != 3:
        return None
    nearest = int(np.abs(direction_model).argmax())
    return signs[direction_model[nearest] < 0] + "XYZ"[nearest]


def _measured_travels_si(
    recording: Recording, pieces: list[Segment], levers: dict[int, str], stowed_si: dict[int, float]
) -> dict[int, list[float]]:
    """By the part's number, its full travel as judged from each chunk in which it stood still away from its stop."""
    measured: dict[int, list[float]] = {number: [] for number in levers}
    for piece in pieces:
        columns = dict(zip((column.path for column in piece.layout.columns), recording.rows(piece).T, strict=True))
        nothing = np.zeros(piece.label.count)
        is_flying = columns.get("instruments.crashed", nothing)[1:] == 0  # a crash freezes the parts
        for number, name in levers.items():
            lever = columns.get(f"controls.{name}", nothing)
            out = columns.get(f"part_values_si.{number}", nothing + np.nan) - stowed_si[number]
            is_still = is_flying & (np.diff(lever) == 0) & (np.diff(out) == 0)
            if len(found := np.flatnonzero(is_still & (lever[1:] >= _LEAST_LEVER) & (np.abs(out[1:]) > 1e-3))):
                measured[number].append(float(out[found[-1]] / lever[found[-1]]))
    return measured


_COLOURS = ("Blue", "Red", "Green", "Orange", "Violet", "Cyan", "Yellow")
_PROPERTIES = {
    "IAS": "instruments.indicated_airspeed_m_s",
    "TAS": "instruments.airspeed_m_s",
    "Mach": "instruments.mach",
    "AOA": "instruments.alpha_rad",
    "AOS": "instruments.beta_rad",
    "AGL": "instruments.height_m",
    "Throttle": "controls.throttle",
    "LandingGear": "instruments.gear_extension",
    "RollControlInput": "controls.roll",
    "PitchControlInput": "controls.pitch",
    "YawControlInput": "controls.yaw",
}
_OWN_HEADER = re.compile(
    rb"FileType=text/acmi/tacview\nFileVersion=2\.2\n(0,Reference.*\n){2}0,DataSource=Hingeline,DataRecorder=Hingeline,"
)
_OWN_LINE = re.compile(rb"(#[\d.]+|-[\da-f]+|[\da-f]+,T=.*)\n")


def is_own_acmi(stream: IO[bytes]) -> bool:
    """False for one that Tacview has saved again, or that has gained a bookmark or a comment."""
    header = b"".join(stream.readline(4096) for _ in range(5))
    return bool(_OWN_HEADER.match(header)) and all(map(_OWN_LINE.fullmatch, stream))


def acmi_lines(recording: Recording, origin: GeodeticOrigin) -> Iterator[str]:
    """Each flight is an object of its own, so that no line joins a crash to the restart."""
    is_dated = re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", recording.started_utc)
    yield from (
        "FileType=text/acmi/tacview",
        "FileVersion=2.2",
        f"0,ReferenceTime={recording.started_utc if is_dated else '2000-01-01T12:00:00Z'}",
        f"0,ReferenceLongitude={origin.longitude_deg:.8f},ReferenceLatitude={origin.latitude_deg:.8f}",
        f"0,DataSource=Hingeline,DataRecorder=Hingeline,Title={_text(recording.path.stem)}",
    )
    extensions = Extensions(recording)
    frame_s: float | None = None
    ended: list[str] = []
    said: dict[str, dict[str, str]] = {}
    for row in rows_in_order(recording):
        if row.time_s != frame_s:
            yield f"#{(frame_s := row.time_s):.6f}".rstrip("0").rstrip(".")
            while ended:
                del said[ended[-1]]
                yield f"-{ended.pop()}"
        label = row.piece.label
        identity, properties = f"{label.flight + 1:x}", _properties(row, extensions)
        before, said[identity] = said.get(identity, {}), properties
        changes = (f"{name}={value}" for name, value in properties.items() if before.get(name) != value)
        yield ",".join((identity, f"T={_transform(row, origin)}", *changes))
        if row.piece is recording.flights[label.flight][-1] and row.time_s > label.end_s - 1e-7:
            ended.append(identity)


def _transform(row: Row, origin: GeodeticOrigin) -> str:
    north, east, down = (row.leaves.get(f"position_ned_m.{axis}", 0.0) for axis in range(3))
    bank, pitch, heading = (
        math.degrees(row.leaves.get(f"instruments.{name}_rad", 0.0)) for name in ("bank", "pitch", "heading")
    )
    place = place_of(north, east, origin)
    return (
        f"{place.east_of_origin_deg:.8f}|{place.latitude_deg - origin.latitude_deg:.8f}|{0 - down:.3f}|"
        f"{bank:.2f}|{pitch:.2f}|{round(heading + place.turn_deg, 2) % 360:.2f}|"
        f"{east:.3f}|{north:.3f}|{round(heading, 2) % 360:.2f}"
    )


def _properties(row: Row, extensions: Extensions) -> dict[str, str]:
    label = row.piece.label
    properties = {"Type": "Air+FixedWing", "Name": _text(row.piece.aircraft.name)}
    properties |= {"Color": _COLOURS[label.pilot % len(_COLOURS)]} | (
        {"Pilot": _text(label.name)} if label.name else {}
    )
    values = {
        name: row.leaves.get(path, math.nan) * (180 / math.pi if path.endswith("_rad") else 1.0)
        for name, path in _PROPERTIES.items()
    }
    values |= {"Flaps": extensions.at(row, "flaps"), "AirBrakes": extensions.at(row, "airbrake")}
    return properties | {name: f"{round(value, 2) + 0.0:g}" for name, value in values.items() if math.isfinite(value)}


def _text(text: str) -> str:
    """The format has an escape for a comma, but none for a backslash."""
    return printable(" ".join(text.replace("\\", "/").split())).replace(",", "\\,")
