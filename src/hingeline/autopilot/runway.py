"""Where to land, and where the wheels touched."""

from typing import NamedTuple

from hingeline.common.arrays import Floats


class Touchdown(NamedTuple):
    """One entry for each aircraft, which is NaN until it has landed."""

    distance: Floats
    """Past the threshold."""
    off_centre: Floats
    """To the right of the centreline."""
    sink_rate: Floats
