"""What a flight model's hooks are given, and what they may call."""

from hingeline.dynamics.constants import MovingPart
from hingeline.dynamics.integrator import add_force
from hingeline.dynamics.state import Craft
from hingeline.physics.maths import blend, clip, interp, where
from hingeline.physics.panels import Panel
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3, cross, dot, length, unit

__all__ = [
    "Craft", "Engine", "MovingPart", "Panel", "Vec3",
    "add_force", "blend", "clip", "cross", "dot", "interp", "length", "unit", "where",
]  # fmt: skip
