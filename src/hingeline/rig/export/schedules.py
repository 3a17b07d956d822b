"""A part's value against one control, as the straight pieces that the mixing makes it of."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from hingeline.common.arrays import Floats, Records
from hingeline.rig.inputs import RANGES, changed
from hingeline.rig.mixing import Inputs, Row, channels_from, mixed

CONTROLS = ("pitch", "roll", "yaw", "throttle", "flaps", "airbrake", "gear")
_BENDS = (0.0, 1.0)
"""Where the mixing itself bends: at a control's centre, and where reheat starts."""


class Schedule(NamedTuple):
    """Values in SI units, straight between their times."""

    times: Floats
    values: Floats

    def with_keys_at(self, levels: Floats) -> "Schedule":
        """The same line, with a key wherever it passes one of `levels`."""
        times = [self.times]
        for (start, first), (end, last) in pairwise(zip(self.times, self.values, strict=True)):
            passed = levels[(levels > min(first, last)) & (levels < max(first, last))]
            times.append(start + (end - start) * (passed - first) / ((last - first) or 1.0))
        merged = np.unique(np.concatenate(times))
        return Schedule(merged, np.interp(merged, self.times, self.values))


def schedules(table: Records, control: str) -> list[Schedule]:
    """One for each row. Time is the control's input less its lowest; the other controls are at their neutral."""
    low, high = RANGES[control]
    settings = np.unique(np.clip([low, *_BENDS, high], low, high))
    unlimited = table.copy()
    unlimited["low"], unlimited["high"] = -np.inf, np.inf
    values = np.array([settled(unlimited, changed(Inputs(), {control: setting})) for setting in settings])
    found = []
    for row, column in zip(table, values.T, strict=True):
        times, free = Schedule(settings - low, column).with_keys_at(np.array([row["low"], row["high"]]))
        found.append(Schedule(times, np.clip(free, row["low"], row["high"])))
    return found


def settled(table: Records, inputs: Inputs) -> list[float]:
    channels, rows = channels_from(inputs), cast(Sequence[Row], table.view(np.recarray))
    return [float(mixed(row, channels[row.first], channels[row.second])) for row in rows]
