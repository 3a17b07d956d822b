"""Reads a recording: chunk by chunk for a replay, row by row for an export, or whole as arrays."""

import heapq
import os
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.files import as_path
from hingeline.record.chunks import (
    FILE_HEADER,
    LABEL_TYPES,
    MAGIC,
    MAX_VALUES,
    VERSION,
    AircraftLabel,
    AnyLabel,
    BeginLabel,
    Chunk,
    EndLabel,
    FileLabel,
    FileSpan,
    LayoutLabel,
    LeftLabel,
    RowsLabel,
    WorldLabel,
    inflate,
    read_chunks,
)
from hingeline.record.columns import SampleDecoder, convert_with_defaults, unpack_rows
from hingeline.scene.aircraft_visual import AircraftInfo
from hingeline.scene.sample import AircraftSample
from hingeline.scene.world_visual import WorldInfo

MAX_AIRCRAFT_AT_ONCE = 512
"""In an export."""
MAX_NUMBERS = 200_000_000
"""In the arrays of `read_recording`."""
_UNREADABLE = (ValueError, msgspec.MsgspecError, RecursionError)
_label_decoder: msgspec.json.Decoder[AnyLabel] = msgspec.json.Decoder(AnyLabel)


@dataclass(frozen=True, eq=False, slots=True)
class Segment:
    """One chunk of rows: up to a second of one flight."""

    label: RowsLabel
    aircraft: AircraftInfo
    layout: LayoutLabel
    body: FileSpan


class Recording:
    """An open recording. Its labels are read at once, and its rows and files when they are asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.started_utc = ""
        self.worlds: list[tuple[float, WorldInfo]] = []
        self.flights: dict[int, list[Segment]] = {}
        self.departures: list[LeftLabel] = []
        self.files: dict[str, tuple[FileSpan, bool]] = {}
        self.is_cut_off, self.is_damaged = True, False
        self._aircraft: dict[int, AircraftInfo] = {}
        self._layouts: dict[int, LayoutLabel] = {}
        self._decoders: dict[int, SampleDecoder] = {}
        self._lock = threading.Lock()
        try:
            if path.exists() and not path.is_file():
                raise HingelineError(UserMessage(f"{path} is not a file.", "Give a recording that $record made."))
            self._stream = path.open("rb")
            try:
                self._read_labels()
            except BaseException:
                self.close()
                raise
        except OSError as error:
            raise HingelineError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
        self.duration_s = max(segments[-1].label.end_s for segments in self.flights.values())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()

    @property
    def note(self) -> str:
        """What is wrong with it, if anything."""
        damage = "Part of this recording is damaged, and is left out." * self.is_damaged
        cut = f"This recording was cut off after {self.duration_s:.1f} s." * self.is_cut_off
        return f"{damage} {cut}".strip()

    def file(self, url: str) -> bytes | None:
        """A stored model or terrain, or None if it is missing or damaged."""
        if url not in self.files:
            return None
        span, is_deflated = self.files[url]
        try:
            return inflate(self._read(span)) if is_deflated else self._read(span)
        except ValueError:
            return None

    def rows(self, segment: Segment) -> Floats:
        """(samples, columns), in the order of the segment's layout."""
        try:
            rows = unpack_rows(self._read(segment.body), segment.label.count, segment.layout)
            if not (np.diff(rows[:, 0]) > 0).all() or not abs(rows[0, 0] - segment.label.start_s) < 1e-5:
                raise ValueError("its times are out of order")
        except ValueError as error:
            raise self._unreadable(segment, error) from None
        return rows

    def decode_sample(self, segment: Segment, row: Floats) -> AircraftSample:
        try:
            return self._decoders[segment.layout.id](row)
        except _UNREADABLE as error:
            raise self._unreadable(segment, error) from None

    def _unreadable(self, segment: Segment, error: BaseException) -> HingelineError:
        return HingelineError(
            f"{self.path} cannot be read at {segment.label.start_s:.1f} s: {error}. Use another copy."
        )

    def _read(self, span: FileSpan) -> bytes:
        with self._lock:
            self._stream.seek(span.offset)
            return self._stream.read(span.size)

    def _read_labels(self) -> None:
        header = self._stream.read(len(FILE_HEADER))
        if not MAGIC.startswith(header[: len(MAGIC)]):
            raise HingelineError(UserMessage(f"{self.path} is no Hingeline recording.", "Make one with $record."))
        if (version := int.from_bytes(header[len(MAGIC) :], "little")) > VERSION:
            raise HingelineError(
                f"{self.path} is a version {version} recording, and this Hingeline reads up to {VERSION}. Upgrade it."
            )
        for chunk in read_chunks(self._stream, os.fstat(self._stream.fileno()).st_size):
            try:
                if chunk is None:
                    self.is_damaged = True
                else:
                    self._index_chunk(_label_decoder.decode(chunk.label), chunk.body)
            except (*_UNREADABLE, KeyError):
                self.is_damaged |= not (chunk and _is_of_a_newer_type(chunk))
        if not self.flights:
            why = "is damaged" if self.is_damaged else "was cut off" if self.is_cut_off else "ended"
            raise HingelineError(f"{self.path} {why} before its first moment of flight. There is nothing to replay.")
        self.worlds.sort(key=lambda world: world[0])

    def _index_chunk(self, label: AnyLabel, body: FileSpan) -> None:
        match label:
            case RowsLabel():
                segment = Segment(label, self._aircraft[label.aircraft], self._layouts[label.layout], body)
                if label.count * len(segment.layout.columns) > MAX_VALUES:
                    raise ValueError("too many values")
                self.flights.setdefault(label.flight, []).append(segment)
            case BeginLabel():
                self.started_utc = label.started_utc
            case FileLabel():
                self.files[label.url] = body, label.deflated
            case WorldLabel():
                self.worlds.append((label.time_s, convert_with_defaults(label.info, WorldInfo)))
            case AircraftLabel() if label.id not in self._aircraft:
                self._aircraft[label.id] = convert_with_defaults(label.info, AircraftInfo)
            case LayoutLabel() if label.id not in self._layouts:
                self._decoders[label.id], self._layouts[label.id] = SampleDecoder(label), label
            case LeftLabel():
                self.departures.append(label)
            case EndLabel():
                self.is_cut_off = False


def _is_of_a_newer_type(chunk: Chunk) -> bool:
    try:
        return msgspec.json.decode(chunk.label, type=dict[str, Any]).get("type", "rows") not in LABEL_TYPES
    except (*_UNREADABLE, TypeError):
        return False


class RecordedRow(NamedTuple):
    time_s: float
    segment: Segment
    values: dict[str, float]
    """By path, such as `controls.pitch`."""


def rows_in_order(recording: Recording) -> Iterator[RecordedRow]:
    """Every flight's samples merged in order of time, holding only the segments that overlap."""
    segments = [segment for _, flight in sorted(recording.flights.items()) for segment in flight]
    heap = [(segment.label.start_s, number, 0) for number, segment in enumerate(segments)]
    heapq.heapify(heap)
    opened: dict[int, tuple[list[str], Floats]] = {}
    while heap:
        time_s, number, place = heapq.heappop(heap)
        segment = segments[number]
        if place == 0:
            opened[number] = [column.path for column in segment.layout.columns], recording.rows(segment)
            if len(opened) > MAX_AIRCRAFT_AT_ONCE:
                raise HingelineError(
                    f"{recording.path} has over {MAX_AIRCRAFT_AT_ONCE} aircraft at once, too many to export."
                )
        paths, rows = opened[number]
        yield RecordedRow(time_s, segment, dict(zip(paths, rows[place].tolist(), strict=True)))
        if place + 1 < len(rows):
            heapq.heappush(heap, (float(rows[place + 1, 0]), number, place + 1))
        else:
            del opened[number]


@dataclass(frozen=True, eq=False)
class RecordedFlight:
    """One aircraft, from a start until it restarts or leaves."""

    index: int
    """The aircraft's index in the batch, or in a multiplayer session its pilot's number. A restart keeps it."""
    aircraft_name: str
    part_names: tuple[str, ...]
    arrays: dict[str, NDArray[Any]] = field(repr=False)
    """Time first, by names such as `time_s`, `position_ned_m` and `controls.pitch`."""
    variant: str = ""
    """The flight model's class and settings, unless it was a built-in one as it comes."""


def read_recording(path: str | os.PathLike[str]) -> list[RecordedFlight]:
    """Its flights, in the order that they began. Warns of a file that is cut off or damaged."""
    with Recording(as_path(path, "path")) as recording:
        flights = [segments for _, segments in sorted(recording.flights.items())]
        if (
            sum(sum(segment.label.count for segment in segments) * len(_column_kinds(segments)) for segments in flights)
            > MAX_NUMBERS
        ):
            raise HingelineError(
                f"{path} holds over {MAX_NUMBERS:,} numbers, the most read at once. Export it with hingeline replay."
            )
        if recording.note:
            warnings.warn(f"{path}: {recording.note}", stacklevel=2)
        return [_flight_arrays(recording, segments) for segments in flights]


def _column_kinds(segments: list[Segment]) -> dict[str, str]:
    layouts = {segment.layout.id: segment.layout for segment in segments}
    return {column.path: column.kind for layout in layouts.values() for column in layout.columns}


def _flight_arrays(recording: Recording, segments: list[Segment]) -> RecordedFlight:
    kinds = _column_kinds(segments)
    places = {path: place for place, path in enumerate(kinds)}
    table, start = np.full((sum(segment.label.count for segment in segments), len(kinds)), np.nan), 0
    for segment in segments:
        rows = slice(start, start := start + segment.label.count)
        table[rows, [places[column.path] for column in segment.layout.columns]] = recording.rows(segment)
    arrays: dict[str, NDArray[Any]] = {}
    vectors: dict[str, list[int]] = {}
    for path, place in places.items():
        name, _, last = path.rpartition(".")
        if last.isdigit():
            vectors.setdefault(name, []).append(place)
        else:
            arrays[path] = table[:, place].astype(float if np.isnan(table[:, place]).any() else kinds[path])
    arrays |= {name: table[:, columns] for name, columns in vectors.items()}
    aircraft = segments[0].aircraft
    return RecordedFlight(
        segments[0].label.pilot, aircraft.name, tuple(p.name for p in aircraft.model.parts), arrays, aircraft.variant
    )
