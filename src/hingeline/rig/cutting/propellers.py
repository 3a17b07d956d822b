"""Take a propeller's blades and spinner out of the stock."""

from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.rig.cutting.blades import REACH, find_rotor
from hingeline.rig.cutting.soup import EMPTY, Soup
from hingeline.rig.cutting.stock import Stock
from hingeline.rig.motion import hinge_of, transformed
from hingeline.rig.part import Hinge, Part


@dataclass(frozen=True, eq=False)
class Shaft:
    """Roughly where a propeller may be, on the drawing."""

    part: Part
    """All but its nodes and its hinge."""
    hub: Floats
    radius: float
    is_clockwise: bool
    """Seen from behind."""


def take_propeller(stock: Stock, shaft: Shaft, model_from_drawing: Floats) -> tuple[Soup, Hinge] | None:
    near = stock.near(shaft.hub + shaft.radius * np.array([-REACH, REACH]))
    if not len(near) or (rotor := find_rotor((near.points - shaft.hub) / shaft.radius)) is None:
        return None
    stock.take(near, rotor.chosen, EMPTY)
    linear = model_from_drawing[:3, :3]
    # The drawing's axes are aft, right and up, which are right-handed.
    axis = (-1.0 if shaft.is_clockwise else 1.0) * np.sign(np.linalg.det(linear)) * linear @ rotor.axis
    return near[rotor.chosen], hinge_of(transformed(shaft.hub + shaft.radius * rotor.hub, model_from_drawing), axis)
