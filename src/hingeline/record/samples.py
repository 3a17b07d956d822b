"""Every sample of a recording, in order of time, without holding them all."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from hingeline.record.recording import Piece, Recording


class Row(NamedTuple):
    time_s: float
    piece: Piece
    leaves: dict[str, float]


def rows_in_order(recording: Recording) -> Iterator[Row]:
    pilots: dict[int, list[Piece]] = {}
    for _, pieces in sorted(recording.flights.items()):
        pilots.setdefault(pieces[0].label.pilot, []).extend(pieces)
    return heapq.merge(*(_rows(recording, pieces) for pieces in pilots.values()), key=lambda row: row.time_s)


def _rows(recording: Recording, pieces: list[Piece]) -> Iterator[Row]:
    for piece in pieces:
        paths = [column.path for column in piece.layout.columns]
        for row in recording.rows(piece).tolist():
            yield Row(row[0], piece, dict(zip(paths, row, strict=True)))
