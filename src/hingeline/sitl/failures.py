"""Failures at given times: a jammed surface, or a dead motor."""

import math
import re
from typing import NamedTuple

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError
from hingeline.simulation.simulation import Simulation, columns_named

_NUMBER = r"(?:\d+\.?\d*|\.\d+)"
_FORM = re.compile(rf"\s*(.+?)\s*(?:=\s*([-+]?{_NUMBER})\s*)?@\s*({_NUMBER})\s*s?\s*")


class TimedFailure(NamedTuple):
    time: float
    name: str
    are_engines: bool
    columns: list[int]
    angle: float | None
    """Where a surface runs to. None jams it where it is."""

    def apply_to(self, sim: Simulation) -> None:
        if self.are_engines:
            sim.controls.ignition[0, self.columns] = 0.0
        elif self.angle is None:
            sim.jam(self.name)
        else:
            sim.command(self.name, self.angle)


def read_failure(text: str, aircraft: Aircraft) -> TimedFailure:
    """From NAME@SECONDS or NAME=DEGREES@SECONDS."""
    if not (match := _FORM.fullmatch(text[:200])):
        raise HingelineError(f"A failure cannot be {text[:60]!r}. Give NAME@SECONDS, or NAME=DEGREES@SECONDS.")
    name, degrees, seconds = match.groups()
    are_engines, columns = columns_named(aircraft, name)
    if are_engines and degrees:
        raise HingelineError(f"A failure stops the engine {name!r}, so it takes no angle. Give {name}@{seconds}.")
    return TimedFailure(float(seconds), name, are_engines, columns, math.radians(float(degrees)) if degrees else None)
