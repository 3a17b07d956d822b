"""Random access to a recording for its replay: each pilot's interpolated sample at any time, and the events."""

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

_BOUNCE_S = 3.0  # a landing this soon after a take-off makes both a bounce
_IMPACT_S = 1.5  # a crash this soon after a touchdown makes that its impact
_SETTLING_S = 0.2  # a parked aircraft settles on its wheels in this time


class FlightEvent(NamedTuple):
    time_s: float
    kind: str
    pilot: int


class Timeline:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._pilots: dict[int, list[tuple[float, Segment | None]]] = {}
        """Each pilot's segments by their start, with None from when it left."""
        self._next: dict[Segment, Segment] = {}
        for left in recording.departures:
            self._pilots.setdefault(left.pilot, []).append((left.time_s, None))
        for segments in recording.flights.values():
            self._next |= {one: two for one, two in pairwise(segments) if two.label.part == one.label.part + 1}
            for segment in segments:
                self._pilots.setdefault(segment.label.pilot, []).append((segment.label.start_s, segment))
        for entries in self._pilots.values():
            entries.sort(key=_time_of)
        self._rows = lru_cache(min(2 * len(self._pilots) + 2, 256))(recording.rows)

    def segments_at(self, time_s: float) -> Iterator[Segment]:
        """The segment of each pilot who is present at that time."""
        for _, entries in sorted(self._pilots.items()):
            if (place := bisect_right(entries, time_s, key=_time_of)) and (segment := entries[place - 1][1]):
                yield segment

    def sample_at(self, segment: Segment, time_s: float) -> AircraftSample:
        """Interpolated between two samples. Past a flight's end, or over damage, the last sample is held."""
        rows = self._rows(segment)
        place = max(int(np.searchsorted(rows[:, 0], time_s, side="right")) - 1, 0)
        row = after = rows[place]
        if place + 1 < len(rows):
            after = rows[place + 1]
        elif later := self._next.get(segment):
            values = dict(zip((column.path for column in later.layout.columns), self._rows(later)[0], strict=True))
            after = np.array([values.get(column.path, row[k]) for k, column in enumerate(segment.layout.columns)])
        return self._recording.decode_sample(
            segment, _interpolate(segment, row, after, time_s) if row[0] < time_s < after[0] else row
        )

    def events(self) -> list[FlightEvent]:
        """Take-offs, landings and crashes, without the bounces."""
        kept: list[FlightEvent] = []
        for segments in self._recording.flights.values():
            own: list[FlightEvent] = []
            for event in (
                FlightEvent(*entry, segment.label.pilot) for segment in segments for entry in segment.label.events
            ):
                if event.kind == "crash":
                    _drop_impact(own, event.time_s)
                is_soon = own and event.time_s - own[-1].time_s < _BOUNCE_S
                if is_soon and (own[-1].kind, event.kind) == ("take-off", "landing"):
                    own.pop()
                elif event.kind == "crash" or event.time_s - segments[0].label.start_s > _SETTLING_S:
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


class _ColumnGroups(NamedTuple):
    """The indices of the columns that are not interpolated linearly."""

    held: list[int]
    angles: list[int]
    attitude: list[int]
    position: list[int]
    velocity: list[int]


@lru_cache(256)
def _column_groups(segment: Segment) -> _ColumnGroups:
    columns = segment.layout.columns
    spinning = {f"part_values_si.{k}" for k, part in enumerate(segment.aircraft.model.parts) if part.spins}
    return _ColumnGroups(
        [k for k, column in enumerate(columns) if column.kind != "float" or "touchdown" in column.path],
        [k for k, column in enumerate(columns) if column.path.endswith("_rad") or column.path in spinning],
        *(
            [k for k, column in enumerate(columns) if column.path.startswith(prefix)]
            for prefix in ("attitude_wxyz.", "position_ned_m.", "velocity_ned_m_s.")
        ),
    )


def _interpolate(segment: Segment, before: Floats, after: Floats, time_s: float) -> Floats:
    groups, interval_s = _column_groups(segment), after[0] - before[0]
    fraction, change = (time_s - before[0]) / interval_s, after - before
    change[groups.held] = 0.0
    change[groups.angles] = (change[groups.angles] + math.pi) % math.tau - math.pi
    if before[groups.attitude] @ after[groups.attitude] < 0:  # q and -q are one attitude
        change[groups.attitude] = -after[groups.attitude] - before[groups.attitude]
    row: Floats = before + fraction * change
    row[groups.attitude] /= np.linalg.norm(row[groups.attitude]) or 1.0
    if len(groups.position) == len(groups.velocity):  # a parabola, so that slow motion has no corners
        row[groups.position] -= 0.5 * fraction * (1 - fraction) * interval_s * change[groups.velocity]
    for k in groups.angles:
        if segment.layout.columns[k].path.endswith("heading_rad"):
            row[k] %= math.tau
    return row
