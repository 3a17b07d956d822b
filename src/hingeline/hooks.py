"""What a flight model's hooks are given, and what they may call."""

from hingeline.flight.airframe.tables import MovingPart
from hingeline.flight.craft import Craft
from hingeline.flight.kernel.moving import add_force
from hingeline.physics.engines import Engine
from hingeline.physics.maths import blend, clip, interp, where
from hingeline.physics.panels import Panel
from hingeline.physics.vectors import Vec3, cross, dot, length, unit

__all__ = [
    "Craft", "Engine", "MovingPart", "Panel", "Vec3",
    "add_force", "blend", "clip", "cross", "dot", "interp", "length", "unit", "where",
]  # fmt: skip
