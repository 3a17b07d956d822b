"""What each client is sent every tick: interest management for the other aircraft, and the list of pilots."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.multiplayer.host.seat import Seat
from hingeline.multiplayer.packing import StateReport, pack_frame
from hingeline.server.protocol import PilotStatus, PilotStatusList, SessionSnapshot, encode

TICK_BYTES = 6600
"""For one client's snapshot and frame together: 132 kB/s."""
_MIN_FRAME_BYTES = 2000
_NEAR_SHARE = 0.7
"""The share of a frame for the nearest aircraft. The others take turns in the rest."""
_NEAR_PRIORITY, _LONGEST_WAIT_PRIORITY, _FOLLOWED_PRIORITY = 1e9, 2e9, 3e9


def send_own_state(seat: Seat, time_s: float) -> int:
    """Send a guest the snapshot of their own aircraft. Returns the bytes that are left for the other aircraft."""
    if seat.client is None or seat.is_owner:
        return TICK_BYTES
    frame = encode(SessionSnapshot(time_s=time_s, paused=seat.is_waiting, pilots=(seat.pilot.state(seat.pilot_id),)))
    seat.client.offer(SessionSnapshot, frame)
    return max(TICK_BYTES - len(frame), _MIN_FRAME_BYTES)


def send_statuses(seats: Collection[Seat]) -> None:
    """Each client gets the listed pilots, and itself."""
    statuses = {
        seat: PilotStatus(
            pilot_id=seat.pilot_id,
            ping_ms=None if seat.ping_s is None else round(1e3 * seat.ping_s),
            flown_by=seat.flown_by,
        )
        for seat in seats
    }
    listed = tuple(status for seat, status in statuses.items() if seat.is_listed)
    for seat, status in statuses.items():
        if seat.client:
            message = PilotStatusList(pilots=listed if seat.is_listed else (*listed, status))
            seat.client.offer(PilotStatusList, encode(message))


class FrameScheduler:
    """Chooses the aircraft that go in each client's binary frame, within its budget of bytes."""

    def __init__(self, slots: int) -> None:
        self._ticks_unsent = np.zeros((slots, slots))
        """By the receiver's slot and the aircraft's."""

    def send_frames(self, budgets_bytes: Mapping[Seat, int], shown: Sequence[Seat]) -> None:
        if not (budgets_bytes and shown):
            return
        receivers, records = list(budgets_bytes), [seat.record for seat in shown]
        budgets = np.array(list(budgets_bytes.values()))[:, None]
        pairs = np.ix_([seat.slot for seat in receivers], [seat.slot for seat in shown])
        is_own = pairs[0] == pairs[1]
        sizes = np.where(is_own, 0, [len(record) for record in records])
        distances_m = np.linalg.norm(_positions(receivers)[:, None] - _positions(shown), axis=2)
        followed = [-1 if seat.followed_id is None else seat.followed_id for seat in receivers]

        is_near = _fit_by_priority(-distances_m, sizes, _NEAR_SHARE * budgets)
        waited = self._ticks_unsent[pairs]
        priority = waited + _NEAR_PRIORITY * is_near
        longest_waiting = np.where(is_near | is_own, -1, waited).argmax(axis=1)
        priority[np.arange(len(receivers)), longest_waiting] = _LONGEST_WAIT_PRIORITY  # however large its record
        priority[np.equal.outer(followed, [seat.pilot_id for seat in shown])] = _FOLLOWED_PRIORITY
        is_sent = (_fit_by_priority(priority, sizes, budgets) | (priority >= _LONGEST_WAIT_PRIORITY)) & ~is_own
        self._ticks_unsent[pairs] = np.where(is_sent | is_own, 0, waited + 1)
        for receiver, row in zip(receivers, is_sent.tolist(), strict=True):
            if receiver.client and any(row):
                receiver.client.offer(StateReport, pack_frame(compress(records, row)))


def _fit_by_priority(priority: Floats, sizes: Ints, budgets: Floats) -> Bools:
    order = np.argsort(-priority, axis=1)
    fits = np.empty(priority.shape, bool)
    np.put_along_axis(fits, order, np.take_along_axis(sizes, order, axis=1).cumsum(axis=1) <= budgets, axis=1)
    return fits


def _positions(seats: Sequence[Seat]) -> Floats:
    return np.array(
        [seat.report.sample.position_ned_m if seat.report else (*seat.pilot.spawn[:2], 0.0) for seat in seats]
    )
