"""Where to land, and where the wheels touched."""

import math
from dataclasses import dataclass, fields
from numbers import Real
from typing import NamedTuple

from hingeline.arrays import Floats
from hingeline.errors import HingelineError


@dataclass(frozen=True, kw_only=True)
class Runway:
    """The middle of its threshold, and the way that it runs from there. By default, the one that the viewer draws."""

    north: float = -45.0
    east: float = 0.0
    altitude: float | None = None
    """By default, that of the ground there."""
    heading: float = 0.0
    length: float = 3400.0
    width: float = 45.0

    def __post_init__(self) -> None:
        for name, value in ((field.name, getattr(self, field.name)) for field in fields(self)):
            if not (isinstance(value, Real) and math.isfinite(value)) and (name, value) != ("altitude", None):
                raise HingelineError(f"A runway's {name} must be one finite number, not {value!r}.")
        if min(self.length, self.width) <= 0:
            raise HingelineError("A runway's length and width are in metres, and must be above 0.")
        if abs(self.heading) > math.tau:
            raise HingelineError(f"A runway's heading is in radians: pass math.radians({self.heading:g}).")


class Touchdown(NamedTuple):
    """One entry for each aircraft, which is NaN until it has landed."""

    distance: Floats
    """Past the threshold."""
    off_centre: Floats
    """To the right of the centreline."""
    sink_rate: Floats
