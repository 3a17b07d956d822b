"""Turns what happens on a stage into a recording's chunks."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec

from hingeline.record import labels
from hingeline.record.chunks import MOST_INFLATED_BYTES, OPENING, framed
from hingeline.record.columns import Leaves, columns_of, leaves_of, packed
from hingeline.record.likeness import Likeness
from hingeline.record.moment import Gauges, Moment
from hingeline.record.scenery import Scenery

CHUNK_S = 1.0


class Sample(NamedTuple):
    name: str
    likeness: Likeness
    flight_number: int
    moment: Moment


@dataclass
class _Flight:
    """One pilot's present flight, and its rows that have yet to be written."""

    number: int
    aircraft: int
    last: Sample
    layout: labels.Layout
    last_s: float = -1.0
    part: int = 0
    rows: list[list[float]] = field(default_factory=list)
    events: list[tuple[float, str]] = field(default_factory=list)


class Encoder:
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._flights: dict[int, _Flight] = {}
        self._starts = 0
        self._files: set[str] = set()
        self._aircraft: dict[bytes, int] = {}
        self._layouts: dict[tuple[Any, ...], labels.Layout] = {}
        self._scenery: Scenery | None = None
        write(OPENING)
        self._put(labels.Begin(started_utc=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")))

    def add(self, time_s: float, scenery: Scenery, samples: Mapping[int, Sample]) -> None:
        time_s = round(time_s, 6)
        if self._scenery is None or scenery.info != self._scenery.info:
            self._scenery = scenery
            if scenery.info.terrain:
                self._put_file(scenery.info.terrain.url, scenery.heights)
            self._put(labels.World(time_s=time_s, info=msgspec.to_builtins(scenery.info)))
        for pilot in self._flights.keys() - samples.keys():
            self._put_rows(pilot)
            del self._flights[pilot]
            self._put(labels.Left(pilot=pilot, time_s=time_s))
        for pilot, sample in samples.items():
            self._add_row(time_s, pilot, sample)

    def flush(self) -> None:
        for pilot in self._flights:
            self._put_rows(pilot)

    def end(self) -> None:
        self.flush()
        self._put(labels.End())

    def _add_row(self, time_s: float, pilot: int, sample: Sample) -> None:
        leaves = leaves_of(time_s, sample.moment)
        flight, layout = self._flights.get(pilot), self._layout_of(leaves)
        if flight is None or flight.last[1:3] != sample[1:3]:
            if flight:
                self._put_rows(pilot)
            flight = self._flights[pilot] = _Flight(self._starts, self._aircraft_of(sample.likeness), sample, layout)
            self._starts += 1
        elif time_s <= flight.last_s:
            return
        is_full = (len(flight.rows) + 1) * len(layout.columns) > labels.MOST_VALUES
        is_due = flight.rows and time_s - flight.rows[0][0] >= CHUNK_S - 1e-6
        if is_full or is_due or layout is not flight.layout or sample.name != flight.last.name:
            self._put_rows(pilot)
        if event := _event(flight.last.moment.instruments, sample.moment.instruments):
            flight.events.append((time_s, event))
        flight.rows.append([leaves[column.path] for column in layout.columns])
        flight.last, flight.last_s, flight.layout = sample, time_s, layout

    def _layout_of(self, leaves: Leaves) -> labels.Layout:
        shape = tuple(leaves), tuple(value if isinstance(value, str) else type(value) for value in leaves.values())
        if shape not in self._layouts:
            fixed = {path: value for path, value in leaves.items() if isinstance(value, str | None)}
            self._layouts[shape] = labels.Layout(id=len(self._layouts), columns=columns_of(leaves), fixed=fixed)
            self._put(self._layouts[shape])
        return self._layouts[shape]

    def _aircraft_of(self, likeness: Likeness) -> int:
        info = msgspec.json.encode(likeness.info)
        if info not in self._aircraft:
            self._aircraft[info] = len(self._aircraft)
            self._put_file(likeness.info.model.url, likeness.glb)
            self._put(labels.Aircraft(id=self._aircraft[info], info=msgspec.to_builtins(likeness.info)))
        return self._aircraft[info]

    def _put_file(self, url: str, content: bytes) -> None:
        if url not in self._files:
            self._files.add(url)
            is_small = len(content) <= MOST_INFLATED_BYTES // 2  # a larger one would hold up the rows behind it
            self._put(labels.File(url=url, deflated=is_small), zlib.compress(content, 1) if is_small else content)

    def _put_rows(self, pilot: int) -> None:
        flight = self._flights[pilot]
        if not flight.rows:
            return
        label = labels.Rows(
            pilot=pilot,
            name=flight.last.name,
            flight=flight.number,
            part=flight.part,
            aircraft=flight.aircraft,
            layout=flight.layout.id,
            count=len(flight.rows),
            start_s=flight.rows[0][0],
            end_s=flight.rows[-1][0],
            events=tuple(flight.events),
        )
        self._put(label, packed(flight.rows, flight.layout))
        flight.rows, flight.events, flight.part = [], [], flight.part + 1

    def _put(self, label: labels.Label, body: bytes = b"") -> None:
        self._write(framed(msgspec.json.encode(label), body))


def _event(before: Gauges, now: Gauges) -> str | None:
    if now.crashed or before.crashed:
        return None if before.crashed else "crash"
    if now.on_ground != before.on_ground:
        return "landing" if now.on_ground else "take-off"
    return None
