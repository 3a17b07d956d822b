"""An aircraft's launch, with what its file leaves out suited to its mass and stall speed."""

import math
from collections.abc import Sequence

from hingeline.aircraft.description import Description
from hingeline.aircraft.engines import Propeller
from hingeline.aircraft.ground import Launch
from hingeline.dynamics.constants import Launcher
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.contact import Contact

_STALL_SPEEDS = {"hand": 1.25, "catapult": 1.4}
_HEAVIEST_THROW_KG, _FASTEST_THROW_M_S = 6.0, 14.0
_HAND_HEIGHT_M, _HAND_STROKE_M = 1.8, 1.2
_CATAPULT_ACCELERATION, _CATAPULT_CLEARANCE_M = 4.0 * STANDARD_GRAVITY, 0.6
_PITCH_DEG = 10.0
_LEAST_CLEARANCE_M = 0.02
_STEEPEST_LAUNCHED_DEG = 60.0


def build_launcher(description: Description, contacts: Sequence[Contact], stall_speed: float) -> Launcher:
    """An aircraft with an engine and no wheels or lift rotors is launched, even if its file does not say how."""
    launch = description.launch
    if launch is None:
        can_hover = any(isinstance(e, Propeller) and e.tilt_deg > _STEEPEST_LAUNCHED_DEG for e in description.engines)
        if description.wheels or can_hover or not description.engines:
            return Launcher()
        is_light = description.mass.mass_kg <= _HEAVIEST_THROW_KG
        can_be_thrown = is_light and _STALL_SPEEDS["hand"] * stall_speed <= _FASTEST_THROW_M_S
        launch = Launch(kind="hand" if can_be_thrown else "catapult")
    by_hand, speed = launch.kind == "hand", launch.speed_m_s or _STALL_SPEEDS[launch.kind] * stall_speed
    stroke = launch.stroke_m or (_HAND_STROKE_M if by_hand else speed**2 / (2 * _CATAPULT_ACCELERATION))
    pitch = math.radians(_PITCH_DEG if launch.pitch_deg is None else launch.pitch_deg)
    depths = (contact.position.z * math.cos(pitch) - contact.position.x * math.sin(pitch) for contact in contacts)
    lowest = max(depths, default=0.0)
    height = launch.height_m or (_HAND_HEIGHT_M if by_hand else lowest + _CATAPULT_CLEARANCE_M)
    return Launcher(speed, 2 * stroke / speed, pitch, max(height, lowest + _LEAST_CLEARANCE_M), by_hand)
