"""Encodes a recording as it happens, on its own thread, so that a slow or full disk never stops a flight."""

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
from hingeline.record.chunks import (
    FILE_HEADER,
    MAX_INFLATED_BYTES,
    MAX_VALUES,
    AircraftLabel,
    BeginLabel,
    ChunkLabel,
    EndLabel,
    FileLabel,
    LayoutLabel,
    LeftLabel,
    RowsLabel,
    WorldLabel,
    encode_chunk,
)
from hingeline.record.columns import FlatSample, columns_of, flatten_sample, pack_rows
from hingeline.record.file_claim import open_new_recording, renamed_to
from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample, InstrumentSample
from hingeline.scene.world_visual import WorldVisual

CHUNK_S = 1.0
"""The flight time in one chunk of rows."""
SAMPLE_INTERVAL_S = 1 / 20
FLUSH_S = 0.5
"""Wall-clock time between flushes: the most that a killed process loses."""
_MAX_QUEUED_LIVE = round(60 / SAMPLE_INTERVAL_S)
_MAX_QUEUED = 100


class PilotSample(NamedTuple):
    """A `RecordedPilot` at one instant, as it is queued for the writing thread."""

    name: str
    visual: AircraftVisual
    flight_number: int
    state: AircraftSample


@dataclass
class _OpenFlight:
    """One pilot's present flight, and its rows that have yet to be written."""

    number: int
    aircraft: int
    last: PilotSample
    layout: LayoutLabel
    last_s: float = -1.0
    part: int = 0
    rows: list[list[float]] = field(default_factory=list)
    events: list[tuple[float, str]] = field(default_factory=list)


class ChunkEncoder:
    """Turns samples into chunks. Each world, aircraft, model and layout is written once, before its first use."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._flights: dict[int, _OpenFlight] = {}
        self._flight_count = 0
        self._files: set[str] = set()
        self._aircraft: dict[bytes, int] = {}
        self._layouts: dict[tuple[Any, ...], LayoutLabel] = {}
        self._world: WorldVisual | None = None
        write(FILE_HEADER)
        self._write_chunk(BeginLabel(started_utc=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")))

    def add(self, time_s: float, world: WorldVisual, samples: Mapping[int, PilotSample]) -> None:
        time_s = round(time_s, 6)
        if self._world is None or world.info != self._world.info:
            self._world = world
            if world.info.terrain:
                self._write_file(world.info.terrain.url, world.heights)
            self._write_chunk(WorldLabel(time_s=time_s, info=msgspec.to_builtins(world.info)))
        for pilot in self._flights.keys() - samples.keys():
            self._write_rows(pilot)
            del self._flights[pilot]
            self._write_chunk(LeftLabel(pilot=pilot, time_s=time_s))
        for pilot, sample in samples.items():
            self._add_row(time_s, pilot, sample)

    def flush(self) -> None:
        for pilot in self._flights:
            self._write_rows(pilot)

    def end(self) -> None:
        self.flush()
        self._write_chunk(EndLabel())

    def _add_row(self, time_s: float, pilot: int, sample: PilotSample) -> None:
        flat = flatten_sample(time_s, sample.state)
        flight, layout = self._flights.get(pilot), self._layout_of(flat)
        if flight is None or flight.last[1:3] != sample[1:3]:
            if flight:
                self._write_rows(pilot)
            flight = self._flights[pilot] = _OpenFlight(
                self._flight_count, self._aircraft_id(sample.visual), sample, layout
            )
            self._flight_count += 1
        elif time_s <= flight.last_s:
            return
        is_full = (len(flight.rows) + 1) * len(layout.columns) > MAX_VALUES
        is_due = flight.rows and time_s - flight.rows[0][0] >= CHUNK_S - 1e-6
        if is_full or is_due or layout is not flight.layout or sample.name != flight.last.name:
            self._write_rows(pilot)
        if event := _ground_event(flight.last.state.instruments, sample.state.instruments):
            flight.events.append((time_s, event))
        flight.rows.append([flat[column.path] for column in layout.columns])
        flight.last, flight.last_s, flight.layout = sample, time_s, layout

    def _layout_of(self, flat: FlatSample) -> LayoutLabel:
        shape = tuple(flat), tuple(value if isinstance(value, str) else type(value) for value in flat.values())
        if shape not in self._layouts:
            fixed = {path: value for path, value in flat.items() if isinstance(value, str | None)}
            self._layouts[shape] = LayoutLabel(id=len(self._layouts), columns=columns_of(flat), fixed=fixed)
            self._write_chunk(self._layouts[shape])
        return self._layouts[shape]

    def _aircraft_id(self, visual: AircraftVisual) -> int:
        info = msgspec.json.encode(visual.info)
        if info not in self._aircraft:
            self._aircraft[info] = len(self._aircraft)
            self._write_file(visual.info.model.url, visual.glb)
            self._write_chunk(AircraftLabel(id=self._aircraft[info], info=msgspec.to_builtins(visual.info)))
        return self._aircraft[info]

    def _write_file(self, url: str, content: bytes) -> None:
        if url not in self._files:
            self._files.add(url)
            is_small = len(content) <= MAX_INFLATED_BYTES // 2  # a larger one would hold up the rows behind it
            self._write_chunk(FileLabel(url=url, deflated=is_small), zlib.compress(content, 1) if is_small else content)

    def _write_rows(self, pilot: int) -> None:
        flight = self._flights[pilot]
        if not flight.rows:
            return
        label = RowsLabel(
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
        self._write_chunk(label, pack_rows(flight.rows, flight.layout))
        flight.rows, flight.events, flight.part = [], [], flight.part + 1

    def _write_chunk(self, label: ChunkLabel, body: bytes = b"") -> None:
        self._write(encode_chunk(msgspec.json.encode(label), body))


def _ground_event(before: InstrumentSample, now: InstrumentSample) -> str | None:
    if now.crashed or before.crashed:
        return None if before.crashed else "crash"
    if now.on_ground != before.on_ground:
        return "landing" if now.on_ground else "take-off"
    return None


class RecordedPilot(Protocol):
    """What is recorded of a pilot. A change of `flight_number` or of aircraft begins a new flight."""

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
        """With `is_live`, it gives up on a disk that falls a minute behind. Otherwise `add` waits for the disk."""
        self.path, self._is_live, self._say = path, is_live, say
        self.failure: str | None = None
        self._queue: queue.Queue[tuple[float, WorldVisual, dict[int, PilotSample]] | None] = queue.Queue(
            _MAX_QUEUED_LIVE if is_live else _MAX_QUEUED
        )
        stream = open_new_recording(path, say)
        self._process = os.getpid()
        self._thread = threading.Thread(target=self._write, args=(stream,), name="hingeline-record", daemon=True)
        self._thread.start()

    @property
    def is_of_this_process(self) -> bool:
        """False in a forked child, which has no writing thread."""
        return os.getpid() == self._process

    def add(self, time_s: float, world: WorldVisual, pilots: Mapping[int, RecordedPilot]) -> None:
        """Sample every pilot. One who is no longer in `pilots` is recorded as having left."""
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
            self._queue.put((time_s, world, samples), block=not self._is_live)
        except queue.Full:
            self._fail("the disk is a minute behind")

    def close(self) -> None:
        if self.is_of_this_process and self._thread.is_alive():
            with suppress(queue.Full):
                self._queue.put(None, block=not (self._is_live and self.failure))
                self._thread.join()

    def _write(self, stream: BinaryIO) -> None:
        is_closed = False
        try:
            with stream:
                encoder = ChunkEncoder(partial(_write_all, stream))
                while not (is_closed := self._encode_until_flush(encoder)):
                    encoder.flush()
                encoder.flush()
                if not self.failure:
                    encoder.end()
                    if name := renamed_to(stream, self.path):
                        self._say(f"A later recording took the name {self.path}. This one is kept as {name}.")
        except Exception as error:
            self._fail(getattr(error, "strerror", None) or repr(error))
        while not is_closed:  # so that nothing waits for room in the queue
            is_closed = self._queue.get() is None

    def _encode_until_flush(self, encoder: ChunkEncoder) -> bool:
        """Returns whether the writer was closed."""
        due_s = time.monotonic() + FLUSH_S
        with suppress(queue.Empty):
            while (left_s := due_s - time.monotonic()) > 0:
                if (entry := self._queue.get(timeout=left_s)) is None:
                    return True
                encoder.add(*entry)
        return False

    def _fail(self, reason: str) -> None:
        if not self.failure:
            self.failure = f"Recording to {self.path} has stopped: {reason}. What was written so far can be replayed."
            self._say(self.failure)
