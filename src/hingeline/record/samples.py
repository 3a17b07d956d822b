"""Every sample of a recording, in order of time, without holding them all."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.record.recording import Piece, Recording

MOST_AT_ONCE = 512


class Row(NamedTuple):
    time_s: float
    piece: Piece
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
