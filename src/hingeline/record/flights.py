"""A recording as arrays."""

import os
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.errors import HingelineError
from hingeline.common.files import as_path
from hingeline.record.recording import Piece, Recording

MOST_NUMBERS = 200_000_000


@dataclass(frozen=True, eq=False)
class RecordedFlight:
    """One aircraft, from a start until it restarts or leaves."""

    index: int
    """The aircraft's index in the batch, or in a shared sky its pilot's number. A restart keeps it."""
    aircraft_name: str
    part_names: tuple[str, ...]
    arrays: dict[str, NDArray[Any]] = field(repr=False)
    """Time first, by names such as `time_s`, `position_ned_m` and `controls.pitch`."""


def read_recording(path: str | os.PathLike[str]) -> list[RecordedFlight]:
    """Its flights, in the order that they began. Warns of a file that is cut off or damaged."""
    with Recording(as_path(path, "path")) as recording:
        flights = [pieces for _, pieces in sorted(recording.flights.items())]
        if sum(sum(piece.label.count for piece in pieces) * len(_kinds(pieces)) for pieces in flights) > MOST_NUMBERS:
            raise HingelineError(
                f"{path} holds over {MOST_NUMBERS:,} numbers, the most read at once. Export it with hingeline replay."
            )
        if recording.note:
            warnings.warn(f"{path}: {recording.note}", stacklevel=2)
        return [_flight(recording, pieces) for pieces in flights]


def _kinds(pieces: list[Piece]) -> dict[str, str]:
    layouts = {piece.layout.id: piece.layout for piece in pieces}
    return {column.path: column.kind for layout in layouts.values() for column in layout.columns}


def _flight(recording: Recording, pieces: list[Piece]) -> RecordedFlight:
    kinds = _kinds(pieces)
    places = {path: place for place, path in enumerate(kinds)}
    table, start = np.full((sum(piece.label.count for piece in pieces), len(kinds)), np.nan), 0
    for piece in pieces:
        rows = slice(start, start := start + piece.label.count)
        table[rows, [places[column.path] for column in piece.layout.columns]] = recording.rows(piece)
    arrays: dict[str, NDArray[Any]] = {}
    vectors: dict[str, list[int]] = {}
    for path, place in places.items():
        name, _, last = path.rpartition(".")
        if last.isdigit():
            vectors.setdefault(name, []).append(place)
        else:
            arrays[path] = table[:, place].astype(float if np.isnan(table[:, place]).any() else kinds[path])
    arrays |= {name: table[:, columns] for name, columns in vectors.items()}
    aircraft = pieces[0].aircraft
    return RecordedFlight(pieces[0].label.pilot, aircraft.name, tuple(p.name for p in aircraft.model.parts), arrays)
