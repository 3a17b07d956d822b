"""Who is where, at any time of a recording."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.record.recording import Recording, Segment
from hingeline.scene.sample import AircraftSample

_BOUNCE_S = 3.0
_IMPACT_S = 1.5


class FlightEvent(NamedTuple):
    time_s: float
    kind: str
    pilot: int


class Timeline:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._pilots: dict[int, list[tuple[float, Segment | None]]] = {}
        """Each pilot's pieces by their start, with None from when it left."""
        self._next: dict[Segment, Segment] = {}
        for left in recording.departures:
            self._pilots.setdefault(left.pilot, []).append((left.time_s, None))
        for pieces in recording.flights.values():
            self._next |= {one: two for one, two in pairwise(pieces) if two.label.part == one.label.part + 1}
            for piece in pieces:
                self._pilots.setdefault(piece.label.pilot, []).append((piece.label.start_s, piece))
        for entries in self._pilots.values():
            entries.sort(key=_time_of)
        self._rows = lru_cache(min(2 * len(self._pilots) + 2, 256))(recording.rows)

    def pieces_at(self, time_s: float) -> Iterator[Segment]:
        """One for each pilot who is there."""
        for _, entries in sorted(self._pilots.items()):
            if (place := bisect_right(entries, time_s, key=_time_of)) and (piece := entries[place - 1][1]):
                yield piece

    def moment(self, piece: Segment, time_s: float) -> AircraftSample:
        """Between two samples it is blended from both. Past a flight's end, or over damage, it stands still."""
        rows = self._rows(piece)
        place = max(int(np.searchsorted(rows[:, 0], time_s, side="right")) - 1, 0)
        row = after = rows[place]
        if place + 1 < len(rows):
            after = rows[place + 1]
        elif later := self._next.get(piece):
            values = dict(zip((column.path for column in later.layout.columns), self._rows(later)[0], strict=True))
            after = np.array([values.get(column.path, row[k]) for k, column in enumerate(piece.layout.columns)])
        return self._recording.moment(piece, _blended(piece, row, after, time_s) if row[0] < time_s < after[0] else row)

    def events(self) -> list[FlightEvent]:
        """Take-offs, landings and crashes, without the bounces."""
        kept: list[FlightEvent] = []
        for pieces in self._recording.flights.values():
            own: list[FlightEvent] = []
            for event in (FlightEvent(*entry, piece.label.pilot) for piece in pieces for entry in piece.label.events):
                if event.kind == "crash":
                    _drop_impact(own, event.time_s)
                is_soon = own and event.time_s - own[-1].time_s < _BOUNCE_S
                if is_soon and (own[-1].kind, event.kind) == ("take-off", "landing"):
                    own.pop()
                elif (
                    event.kind == "crash" or event.time_s - pieces[0].label.start_s > 0.2
                ):  # not settling on its wheels
                    own.append(event)
            kept += own
        return sorted(kept)


def _drop_impact(events: list[FlightEvent], crash_s: float) -> None:
    """A touch that ends in a crash, at once or from the bounce that follows it, was no landing."""
    match events:
        case [*_, FlightEvent(touch_s, "landing")] if crash_s - touch_s < _IMPACT_S:
            events.pop()
        case [*_, FlightEvent(touch_s, "landing"), FlightEvent(_, "take-off")] if crash_s - touch_s < _BOUNCE_S:
            del events[-2:]


def _time_of(entry: tuple[float, Segment | None]) -> float:
    return entry[0]


class _Groups(NamedTuple):
    stepwise: list[int]
    angles: list[int]
    attitude: list[int]
    position: list[int]
    velocity: list[int]


@lru_cache(256)
def _groups(piece: Segment) -> _Groups:
    columns = piece.layout.columns
    spinning = {f"part_values_si.{k}" for k, part in enumerate(piece.aircraft.model.parts) if part.spins}
    return _Groups(
        [k for k, column in enumerate(columns) if column.kind != "float" or "touchdown" in column.path],
        [k for k, column in enumerate(columns) if column.path.endswith("_rad") or column.path in spinning],
        *(
            [k for k, column in enumerate(columns) if column.path.startswith(prefix)]
            for prefix in ("attitude_wxyz.", "position_ned_m.", "velocity_ned_m_s.")
        ),
    )


def _blended(piece: Segment, before: Floats, after: Floats, time_s: float) -> Floats:
    groups, interval_s = _groups(piece), after[0] - before[0]
    share, change = (time_s - before[0]) / interval_s, after - before
    change[groups.stepwise] = 0.0
    change[groups.angles] = (change[groups.angles] + math.pi) % math.tau - math.pi
    if before[groups.attitude] @ after[groups.attitude] < 0:  # q and -q are one attitude
        change[groups.attitude] = -after[groups.attitude] - before[groups.attitude]
    row: Floats = before + share * change
    row[groups.attitude] /= np.linalg.norm(row[groups.attitude]) or 1.0
    if len(groups.position) == len(groups.velocity):  # a parabola, so that slow motion has no corners
        row[groups.position] -= 0.5 * share * (1 - share) * interval_s * change[groups.velocity]
    for k in groups.angles:
        if piece.layout.columns[k].path.endswith("heading_rad"):
            row[k] %= math.tau
    return row
