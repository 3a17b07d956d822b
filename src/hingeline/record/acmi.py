"""A recording as Tacview's ACMI 2.2 text."""

import math
import re
from collections.abc import Iterator
from typing import IO

from hingeline.common.text import printable
from hingeline.record.extension import Extensions
from hingeline.record.geodesy import Origin, place_of
from hingeline.record.recording import Recording
from hingeline.record.samples import Row, rows_in_order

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


def acmi_lines(recording: Recording, origin: Origin) -> Iterator[str]:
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


def _transform(row: Row, origin: Origin) -> str:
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
