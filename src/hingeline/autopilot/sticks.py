"""Takes an axis from the pilot, works it through the stick alone, and gives it back in trim."""

import math

from hingeline.autopilot.maths import compiled, limited


@compiled
def command_of(stick: float, trim: float) -> float:
    """What reaches the control law: trim moves the stick's centre and leaves its stops."""
    command = stick + trim * (1.0 - stick * stick)
    return limited(command, 1.0) if math.isfinite(command) else 0.0


@compiled
def stick_for(command: float, trim: float) -> float:
    """The inverse of `command_of`."""
    trim = limited(trim, 1.0) if math.isfinite(trim) else 0.0
    excess = limited(command, 1.0) - trim
    return limited(2.0 * excess / (1.0 + math.sqrt(max(1.0 - 4.0 * trim * excess, 0.0))), 1.0)
