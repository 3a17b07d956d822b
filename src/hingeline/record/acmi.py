"""Exports a recording as Tacview's ACMI 2.2 text."""

import math
import re
import statistics
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple

import numpy as np
from geographiclib.geodesic import Geodesic

from hingeline.common.errors import HingelineError
from hingeline.common.text import printable
from hingeline.gltf.read import read_bytes
from hingeline.record.recording import RecordedRow, Recording, Segment, rows_in_order
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG
from hingeline.rig.rig import Rig
from hingeline.scene.aircraft_visual import AircraftInfo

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
_KINDS = {"flaps": ("flap",), "airbrake": ("airbrake", "spoiler", "drag_rudder")}
"""The kinds of part that each lever moves."""
_MIN_LEVER = 0.05


class GeodeticOrigin(NamedTuple):
    """Where on Earth the flat world's origin lies."""

    latitude_deg: float = 0.0
    longitude_deg: float = 0.0


class GeodeticOffset(NamedTuple):
    """From the origin, as ACMI gives positions."""

    latitude_deg: float
    longitude_deg: float
    convergence_deg: float
    """The meridian convergence: add it to a heading in the flat world to get a true one."""


def geodetic_offset(north_m: float, east_m: float, origin: GeodeticOrigin) -> GeodeticOffset:
    """The azimuthal equidistant projection on WGS 84, which keeps each point's distance and bearing from the origin."""
    bearing_deg = math.degrees(math.atan2(east_m, north_m))
    end = Geodesic.WGS84.Direct(origin.latitude_deg, 0.0, bearing_deg, math.hypot(north_m, east_m))
    return GeodeticOffset(end["lat2"] - origin.latitude_deg, end["lon2"], end["azi2"] - bearing_deg)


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
        f"0,DataSource=Hingeline,DataRecorder=Hingeline,Title={_escape(recording.path.stem)}",
    )
    positions = _FlapAndAirbrakePositions(recording)
    frame_s: float | None = None
    ended: list[str] = []
    written: dict[str, dict[str, str]] = {}
    for row in rows_in_order(recording):
        if row.time_s != frame_s:
            yield f"#{(frame_s := row.time_s):.6f}".rstrip("0").rstrip(".")
            while ended:
                del written[ended[-1]]
                yield f"-{ended.pop()}"
        label = row.segment.label
        identity, properties = f"{label.flight + 1:x}", _properties(row, positions)
        before, written[identity] = written.get(identity, {}), properties
        changes = (f"{name}={value}" for name, value in properties.items() if before.get(name) != value)
        yield ",".join((identity, f"T={_transform(row, origin)}", *changes))
        if row.segment is recording.flights[label.flight][-1] and row.time_s > label.end_s - 1e-7:
            ended.append(identity)


def _transform(row: RecordedRow, origin: GeodeticOrigin) -> str:
    """ACMI's `T`: longitude, latitude, altitude, roll, pitch and yaw, then the flat world's east, north and heading."""
    north, east, down = (row.values.get(f"position_ned_m.{axis}", 0.0) for axis in range(3))
    bank, pitch, heading = (
        math.degrees(row.values.get(f"instruments.{name}_rad", 0.0)) for name in ("bank", "pitch", "heading")
    )
    offset = geodetic_offset(north, east, origin)
    return (
        f"{offset.longitude_deg:.8f}|{offset.latitude_deg:.8f}|{0 - down:.3f}|"
        f"{bank:.2f}|{pitch:.2f}|{round(heading + offset.convergence_deg, 2) % 360:.2f}|"
        f"{east:.3f}|{north:.3f}|{round(heading, 2) % 360:.2f}"
    )


def _properties(row: RecordedRow, positions: "_FlapAndAirbrakePositions") -> dict[str, str]:
    label = row.segment.label
    properties = {"Type": "Air+FixedWing", "Name": _escape(row.segment.aircraft.name)}
    properties |= {"Color": _COLOURS[label.pilot % len(_COLOURS)]} | (
        {"Pilot": _escape(label.name)} if label.name else {}
    )
    values = {
        name: row.values.get(path, math.nan) * (180 / math.pi if path.endswith("_rad") else 1.0)
        for name, path in _PROPERTIES.items()
    }
    values |= {"Flaps": positions.at(row, "flaps"), "AirBrakes": positions.at(row, "airbrake")}
    return properties | {name: f"{round(value, 2) + 0.0:g}" for name, value in values.items() if math.isfinite(value)}


def _escape(text: str) -> str:
    """The format has an escape for a comma, but none for a backslash."""
    return printable(" ".join(text.replace("\\", "/").split())).replace(",", "\\,")


class _PartTravel(NamedTuple):
    path: str
    stowed_si: float
    full_si: float
    also_steers: bool
    """True for a drag rudder, which the yaw control moves too."""


class _FlapAndAirbrakePositions:
    """How far out a recorded aircraft's flaps and airbrakes are, from 0 (stowed) to 1 (full travel).

    A recording has each part's angle but not its limits, which a description may have changed. So the travel is
    measured where the part stood still under its lever. If it never did, the limits are the model's, or the defaults.
    """

    def __init__(self, recording: Recording) -> None:
        by_aircraft: dict[int, list[Segment]] = {}
        for segment in (segment for segments in recording.flights.values() for segment in segments):
            by_aircraft.setdefault(segment.label.aircraft, []).append(segment)
        self._travels = {number: _travels(recording, segments) for number, segments in by_aircraft.items()}

    def at(self, row: RecordedRow, lever: str) -> float:
        """The mean of the parts that "flaps" or "airbrake" moves; NaN for an aircraft that has none."""
        fractions: list[float] = []
        rudders: list[float] = []
        for path, stowed, full, also_steers in self._travels[row.segment.label.aircraft][lever]:
            if math.isfinite(value := row.values.get(path, math.nan)):
                (rudders if also_steers else fractions).append(min(max((value - stowed) / (full - stowed), 0.0), 1.0))
        if fractions:
            return statistics.fmean(fractions)
        return min(rudders, default=math.nan)  # yaw opens one side further


def _travels(recording: Recording, segments: list[Segment]) -> dict[str, list[_PartTravel]]:
    aircraft = segments[0].aircraft
    parts = aircraft.model.parts
    levers = {
        number: lever for lever, kinds in _KINDS.items() for number, part in enumerate(parts) if part.kind in kinds
    }
    travels: dict[str, list[_PartTravel]] = {lever: [] for lever in _KINDS}
    if not levers:
        return travels
    limits = _limits_si(recording, aircraft, levers)
    measured = _measured_travels_si(recording, segments, levers, {number: ends[0] for number, ends in limits.items()})
    for number, lever in levers.items():
        (stowed, full), also_steers = limits[number], parts[number].kind == "drag_rudder"
        if measured[number] and not also_steers:
            full = stowed + statistics.median_low(measured[number])
        if full != stowed:
            travels[lever].append(_PartTravel(f"part_values_si.{number}", stowed, full, also_steers))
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
    """The nearest model axis, such as "+Z". `signs` are for a positive and for a negative component."""
    if len(direction_model) != 3:
        return None
    nearest = int(np.abs(direction_model).argmax())
    return signs[direction_model[nearest] < 0] + "XYZ"[nearest]


def _measured_travels_si(
    recording: Recording, segments: list[Segment], levers: dict[int, str], stowed_si: dict[int, float]
) -> dict[int, list[float]]:
    """By the part's number, its full travel as judged from each chunk in which it stood still away from its stop."""
    measured: dict[int, list[float]] = {number: [] for number in levers}
    for segment in segments:
        columns = dict(zip((column.path for column in segment.layout.columns), recording.rows(segment).T, strict=True))
        nothing = np.zeros(segment.label.count)
        is_flying = columns.get("instruments.crashed", nothing)[1:] == 0  # a crash freezes the parts
        for number, name in levers.items():
            lever = columns.get(f"controls.{name}", nothing)
            out = columns.get(f"part_values_si.{number}", nothing + np.nan) - stowed_si[number]
            is_still = is_flying & (np.diff(lever) == 0) & (np.diff(out) == 0)
            if len(found := np.flatnonzero(is_still & (lever[1:] >= _MIN_LEVER) & (np.abs(out[1:]) > 1e-3))):
                measured[number].append(float(out[found[-1]] / lever[found[-1]]))
    return measured
