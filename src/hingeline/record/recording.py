"""An open recording. Its labels are read at once, and its rows and files when they are wanted."""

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
from hingeline.record import labels
from hingeline.record.chunks import MAGIC, OPENING, VERSION, Chunk, Span, chunks_of, inflated
from hingeline.record.columns import MomentMaker, convert_with_defaults, unpacked
from hingeline.scene.aircraft_visual import AircraftInfo
from hingeline.scene.sample import AircraftSample
from hingeline.scene.world_visual import WorldInfo

_UNREADABLE = (ValueError, msgspec.MsgspecError, RecursionError)
_label_decoder: msgspec.json.Decoder[labels.AnyLabel] = msgspec.json.Decoder(labels.AnyLabel)


@dataclass(frozen=True, eq=False, slots=True)
class Segment:
    """One chunk of a flight."""

    label: labels.Rows
    aircraft: AircraftInfo
    layout: labels.Layout
    body: Span


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.started_utc = ""
        self.worlds: list[tuple[float, WorldInfo]] = []
        self.flights: dict[int, list[Segment]] = {}
        self.departures: list[labels.Left] = []
        self.files: dict[str, tuple[Span, bool]] = {}
        self.is_cut_off, self.is_damaged = True, False
        self._aircraft: dict[int, AircraftInfo] = {}
        self._layouts: dict[int, labels.Layout] = {}
        self._makers: dict[int, MomentMaker] = {}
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
        self.duration_s = max(pieces[-1].label.end_s for pieces in self.flights.values())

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
        if url not in self.files:
            return None
        span, is_deflated = self.files[url]
        try:
            return inflated(self._read(span)) if is_deflated else self._read(span)
        except ValueError:
            return None

    def rows(self, piece: Segment) -> Floats:
        try:
            rows = unpacked(self._read(piece.body), piece.label.count, piece.layout)
            if not (np.diff(rows[:, 0]) > 0).all() or not abs(rows[0, 0] - piece.label.start_s) < 1e-5:
                raise ValueError("its times are out of order")
        except ValueError as error:
            raise self._unreadable(piece, error) from None
        return rows

    def moment(self, piece: Segment, row: Floats) -> AircraftSample:
        try:
            return self._makers[piece.layout.id](row)
        except _UNREADABLE as error:
            raise self._unreadable(piece, error) from None

    def _unreadable(self, piece: Segment, error: BaseException) -> HingelineError:
        return HingelineError(f"{self.path} cannot be read at {piece.label.start_s:.1f} s: {error}. Use another copy.")

    def _read(self, span: Span) -> bytes:
        with self._lock:
            self._stream.seek(span.offset)
            return self._stream.read(span.size)

    def _read_labels(self) -> None:
        opening = self._stream.read(len(OPENING))
        if not MAGIC.startswith(opening[: len(MAGIC)]):
            raise HingelineError(UserMessage(f"{self.path} is no Hingeline recording.", "Make one with $record."))
        if (version := int.from_bytes(opening[len(MAGIC) :], "little")) > VERSION:
            raise HingelineError(
                f"{self.path} is a version {version} recording, and this Hingeline reads up to {VERSION}. Upgrade it."
            )
        for chunk in chunks_of(self._stream, os.fstat(self._stream.fileno()).st_size):
            try:
                if chunk is None:
                    self.is_damaged = True
                else:
                    self._take(_label_decoder.decode(chunk.label), chunk.body)
            except (*_UNREADABLE, KeyError):
                self.is_damaged |= not (chunk and _is_of_a_newer_type(chunk))
        if not self.flights:
            why = "is damaged" if self.is_damaged else "was cut off" if self.is_cut_off else "ended"
            raise HingelineError(f"{self.path} {why} before its first moment of flight. There is nothing to replay.")
        self.worlds.sort(key=lambda world: world[0])

    def _take(self, label: labels.AnyLabel, body: Span) -> None:
        match label:
            case labels.Rows():
                piece = Segment(label, self._aircraft[label.aircraft], self._layouts[label.layout], body)
                if label.count * len(piece.layout.columns) > labels.MOST_VALUES:
                    raise ValueError("too many values")
                self.flights.setdefault(label.flight, []).append(piece)
            case labels.Begin():
                self.started_utc = label.started_utc
            case labels.File():
                self.files[label.url] = body, label.deflated
            case labels.World():
                self.worlds.append((label.time_s, convert_with_defaults(label.info, WorldInfo)))
            case labels.Aircraft() if label.id not in self._aircraft:
                self._aircraft[label.id] = convert_with_defaults(label.info, AircraftInfo)
            case labels.Layout() if label.id not in self._layouts:
                self._makers[label.id], self._layouts[label.id] = MomentMaker(label), label
            case labels.Left():
                self.departures.append(label)
            case labels.End():
                self.is_cut_off = False


def _is_of_a_newer_type(chunk: Chunk) -> bool:
    try:
        return msgspec.json.decode(chunk.label, type=dict[str, Any]).get("type", "rows") not in labels.TYPES
    except (*_UNREADABLE, TypeError):
        return False


MOST_AT_ONCE = 512


class Row(NamedTuple):
    time_s: float
    piece: Segment
    leaves: dict[str, float]


def rows_in_order(recording: Recording) -> Iterator[Row]:
    pieces = [piece for _, flight in sorted(recording.flights.items()) for piece in flight]
    heap = [(piece.label.start_s, number, 0) for number, piece in enumerate(pieces)]
    heapq.heapify(heap)
    opened: dict[int, tuple[list[str], Floats]] = {}
    while heap:
        time_s, number, place = heapq.heappop(heap)
        piece = pieces[number]
        if place == 0:
            opened[number] = [column.path for column in piece.layout.columns], recording.rows(piece)
            if len(opened) > MOST_AT_ONCE:
                raise HingelineError(f"{recording.path} has over {MOST_AT_ONCE} aircraft at once, the most exported.")
        paths, rows = opened[number]
        yield Row(time_s, piece, dict(zip(paths, rows[place].tolist(), strict=True)))
        if place + 1 < len(rows):
            heapq.heappush(heap, (float(rows[place + 1, 0]), number, place + 1))
        else:
            del opened[number]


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


def _kinds(pieces: list[Segment]) -> dict[str, str]:
    layouts = {piece.layout.id: piece.layout for piece in pieces}
    return {column.path: column.kind for layout in layouts.values() for column in layout.columns}


def _flight(recording: Recording, pieces: list[Segment]) -> RecordedFlight:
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
