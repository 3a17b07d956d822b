"""How far out a recorded aircraft's flaps and airbrakes are, from 0 (stowed) to 1 (full travel).

A recording has each part's angle but not its limits, which a description may have changed. So the travel is measured
where the part stood still under its lever. If it never did, the limits are the model's own, or the usual ones.
"""

import math
import statistics
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.gltf.read import read_bytes
from hingeline.record.likeness import AircraftInfo
from hingeline.record.recording import Piece, Recording
from hingeline.record.samples import Row
from hingeline.rig.kinds import DEFAULT_LIMITS_DEG
from hingeline.rig.rig import Rig

_KINDS = {"flaps": ("flap",), "airbrake": ("airbrake", "spoiler", "drag_rudder")}
_LEAST_LEVER = 0.05


class Travel(NamedTuple):
    path: str
    stowed_si: float
    full_si: float
    also_steers: bool


class Extensions:
    def __init__(self, recording: Recording) -> None:
        by_aircraft: dict[int, list[Piece]] = {}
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


def _travels(recording: Recording, pieces: list[Piece]) -> dict[str, list[Travel]]:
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
    recording: Recording, pieces: list[Piece], levers: dict[int, str], stowed_si: dict[int, float]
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
