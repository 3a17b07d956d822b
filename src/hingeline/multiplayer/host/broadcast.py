"""Which aircraft go in each client's frame."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.multiplayer.host.seat import Seat
from hingeline.multiplayer.packing import pack_frame

_NEAR_SHARE = 0.7
"""Of a frame. The rest goes round the aircraft that are further off."""
_NEAR, _LONGEST_WAITING, _FOLLOWED = 1e9, 2e9, 3e9


class FrameScheduler:
    def __init__(self, slots: int) -> None:
        self._ticks_unsent = np.zeros((slots, slots))

    def frames(self, budgets_bytes: Mapping[Seat, int], shown: Sequence[Seat]) -> Iterator[tuple[Seat, bytes]]:
        """A frame for each of the watching seats that has anything to see."""
        if not (budgets_bytes and shown):
            return
        watchers, records = list(budgets_bytes), [seat.record for seat in shown]
        budgets = np.array(list(budgets_bytes.values()))[:, None]
        pairs = np.ix_([seat.slot for seat in watchers], [seat.slot for seat in shown])
        is_own = pairs[0] == pairs[1]
        sizes = np.where(is_own, 0, [len(record) for record in records])
        distances_m = np.linalg.norm(_positions(watchers)[:, None] - _positions(shown), axis=2)
        followed = [-1 if seat.followed_id is None else seat.followed_id for seat in watchers]

        is_near = _those_that_fit(-distances_m, sizes, _NEAR_SHARE * budgets)
        waited = self._ticks_unsent[pairs]
        urgency = waited + _NEAR * is_near
        # However large its record, each has its turn.
        urgency[np.arange(len(watchers)), np.where(is_near | is_own, -1, waited).argmax(axis=1)] = _LONGEST_WAITING
        urgency[np.equal.outer(followed, [seat.pilot_id for seat in shown])] = _FOLLOWED
        is_sent = (_those_that_fit(urgency, sizes, budgets) | (urgency >= _LONGEST_WAITING)) & ~is_own
        self._ticks_unsent[pairs] = np.where(is_sent | is_own, 0, waited + 1)
        for watcher, row in zip(watchers, is_sent.tolist(), strict=True):
            if any(row):
                yield watcher, pack_frame(compress(records, row))


def _those_that_fit(urgency: Floats, sizes: Ints, budgets: Floats) -> NDArray[np.bool_]:
    order = np.argsort(-urgency, axis=1)
    fits = np.empty(urgency.shape, bool)
    np.put_along_axis(fits, order, np.take_along_axis(sizes, order, axis=1).cumsum(axis=1) <= budgets, axis=1)
    return fits


def _positions(seats: Sequence[Seat]) -> Floats:
    return np.array(
        [seat.report.moment.position_ned_m if seat.report else (*seat.pilot.berth[:2], 0.0) for seat in seats]
    )
