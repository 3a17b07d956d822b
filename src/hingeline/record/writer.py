"""Turns what happens on a stage into a recording's chunks."""

import os
import queue
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

import msgspec

from hingeline.common.text import say
from hingeline.record import labels
from hingeline.record.chunks import MOST_INFLATED_BYTES, OPENING, framed
from hingeline.record.columns import Leaves, columns_of, leaves_of, packed
from hingeline.record.file_claim import open_new_recording, present_name
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample, InstrumentSample
from hingeline.scene.world_visual import WorldVisual

CHUNK_S = 1.0


class PilotSample(NamedTuple):
    name: str
    likeness: AircraftVisual
    flight_number: int
    moment: AircraftSample


@dataclass
class _Flight:
    """One pilot's present flight, and its rows that have yet to be written."""

    number: int
    aircraft: int
    last: PilotSample
    layout: labels.Layout
    last_s: float = -1.0
    part: int = 0
    rows: list[list[float]] = field(default_factory=list)
    events: list[tuple[float, str]] = field(default_factory=list)


class ChunkEncoder:
    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._flights: dict[int, _Flight] = {}
        self._starts = 0
        self._files: set[str] = set()
        self._aircraft: dict[bytes, int] = {}
        self._layouts: dict[tuple[Any, ...], labels.Layout] = {}
        self._scenery: WorldVisual | None = None
        write(OPENING)
        self._put(labels.Begin(started_utc=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")))

    def add(self, time_s: float, scenery: WorldVisual, samples: Mapping[int, PilotSample]) -> None:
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

    def _add_row(self, time_s: float, pilot: int, sample: PilotSample) -> None:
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

    def _aircraft_of(self, likeness: AircraftVisual) -> int:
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


def _event(before: InstrumentSample, now: InstrumentSample) -> str | None:
    if now.crashed or before.crashed:
        return None if before.crashed else "crash"
    if now.on_ground != before.on_ground:
        return "landing" if now.on_ground else "take-off"
    return None


SAMPLE_INTERVAL_S = 1 / 20
FLUSH_S = 0.5
"""Of the wall clock: the most that a killed process loses."""
_MOST_WAITING_LIVE = round(60 / SAMPLE_INTERVAL_S)
_MOST_WAITING = 100


class RecordedPilot(Protocol):
    name: str
    visual: AircraftVisual
    flight_number: int

    def sample(self) -> AircraftSample: ...


def _write_all(stream: BinaryIO, content: bytes) -> None:
    """The stream is unbuffered, since a forked child would write its copy of a buffer too."""
    rest = memoryview(content)
    while rest:
        rest = rest[stream.write(rest) :]


class RecordingWriter:
    def __init__(self, path: Path, is_live: bool, say: Callable[[str], object] = say) -> None:
        """A live tape gives up on a disk that falls a minute behind. Any other waits for it."""
        self.path, self._is_live, self._say = path, is_live, say
        self.failure: str | None = None
        self._waiting: queue.Queue[tuple[float, WorldVisual, dict[int, PilotSample]] | None] = queue.Queue(
            _MOST_WAITING_LIVE if is_live else _MOST_WAITING
        )
        stream = open_new_recording(path, say)
        self._process = os.getpid()
        self._thread = threading.Thread(target=self._write, args=(stream,), name="hingeline-record", daemon=True)
        self._thread.start()

    @property
    def is_of_this_process(self) -> bool:
        """False in a forked child, which has no writing thread."""
        return os.getpid() == self._process

    def add(self, time_s: float, scenery: WorldVisual, pilots: Mapping[int, RecordedPilot]) -> None:
        """A pilot who is left out has gone."""
        if not self.is_of_this_process and not self.failure:
            self.failure = (
                f"{self.path} records only the process that opened it. To record a forked one, make a Recorder in it."
            )
            self._say(self.failure)
        if self.failure:
            return
        samples = {
            key: PilotSample(one.name, one.visual, one.flight_number, one.sample()) for key, one in pilots.items()
        }
        try:
            self._waiting.put((time_s, scenery, samples), block=not self._is_live)
        except queue.Full:
            self._fail("the disk is a minute behind")

    def close(self) -> None:
        if self.is_of_this_process and self._thread.is_alive():
            with suppress(queue.Full):
                self._waiting.put(None, block=not (self._is_live and self.failure))
                self._thread.join()

    def _write(self, stream: BinaryIO) -> None:
        is_closed = False
        try:
            with stream:
                encoder = ChunkEncoder(partial(_write_all, stream))
                while not (is_closed := self._take_until_flush(encoder)):
                    encoder.flush()
                encoder.flush()
                if not self.failure:
                    encoder.end()
                    if name := present_name(stream, self.path):
                        self._say(f"A later recording took the name {self.path}. This one is kept as {name}.")
        except Exception as error:
            self._fail(getattr(error, "strerror", None) or repr(error))
        while not is_closed:  # so that nothing waits for room in the queue
            is_closed = self._waiting.get() is None

    def _take_until_flush(self, encoder: ChunkEncoder) -> bool:
        """Whether the tape was closed."""
        due_s = time.monotonic() + FLUSH_S
        with suppress(queue.Empty):
            while (left_s := due_s - time.monotonic()) > 0:
                if (entry := self._waiting.get(timeout=left_s)) is None:
                    return True
                encoder.add(*entry)
        return False

    def _fail(self, reason: str) -> None:
        if not self.failure:
            self.failure = f"Recording to {self.path} has stopped: {reason}. What was written so far can be replayed."
            self._say(self.failure)
