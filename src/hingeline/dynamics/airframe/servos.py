"""Each part's servo: its rate, from the file or the aircraft's size, and its lag and delay."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hingeline.aircraft.aircraft import Aircraft, part_name, sides_of
from hingeline.aircraft.servo import Servo
from hingeline.dynamics.constants import MovingPart
from hingeline.physics.servo import ServoResponse
from hingeline.rig.kinds import FALLBACK_LIMITS_DEG, PITCHING, RATES_DEG_S
from hingeline.rig.part import Part

FLIGHT_CONTROLS = PITCHING | {"aileron", "rudder", "drag_rudder", "nozzle_pitch", "nozzle_yaw"}
"""The kinds of part that pitch, roll or yaw an aircraft."""

# A hobby servo turns 60° in 0.15 to 0.2 s, which is five times a full-size control's rate. It is taken to drive any
# aircraft up to the usual legal limit for small drones, and none above the limit for large ones.
_HOBBY_SPEED_UP, _HOBBY_MASS_KG, _FULL_SIZE_MASS_KG = 5.0, 25.0, 150.0
_CELLS_A_SECOND, _MOST_CELLS = 400, 40
_USUAL_MOVE_DEG = 4.0


def with_servos(aircraft: Aircraft, parts: Sequence[MovingPart], suits_size: bool) -> list[MovingPart]:
    """`parts` come with the rates of a full-size aircraft, which `suits_size` raises for a small one."""
    masses = np.log([aircraft.description.mass.mass_kg, _HOBBY_MASS_KG, _FULL_SIZE_MASS_KG])
    speed_up = _HOBBY_SPEED_UP ** np.interp(masses[0], masses[1:], [1.0, 0.0]) if suits_size else 1.0
    fitted, first_cell = [], 0
    for part, moving, servo in zip(aircraft.parts, parts, _servos(aircraft), strict=True):
        row: Any = np.array(moving.mixing).view(np.recarray)[()]
        if servo.rate_deg_s:
            row.rate = servo.rate_deg_s * _value_per_degree(part)
        elif part.kind in FLIGHT_CONTROLS and speed_up > 1.0 and not part.rate:
            row.rate = max(row.rate, speed_up * RATES_DEG_S[part.kind] * _value_per_degree(part))
        delay = servo.delay_s or 0.0
        cells = min(math.ceil(delay * _CELLS_A_SECOND), _MOST_CELLS)
        fitted.append(moving._replace(mixing=row, servo=ServoResponse(servo.lag_s or 0.0, delay, first_cell, cells)))
        first_cell += cells
    return fitted


def slowest_response(aircraft: Aircraft) -> float:
    """In seconds, of any flight control: its lag and delay, and what a low rate adds to a usual move."""
    return max(
        (
            (servo.lag_s or 0.0)
            + (servo.delay_s or 0.0)
            + _USUAL_MOVE_DEG * max(1 / (servo.rate_deg_s or math.inf) - 1 / RATES_DEG_S[part.kind], 0.0)
            for part, servo in zip(aircraft.parts, _servos(aircraft), strict=True)
            if part.kind in FLIGHT_CONTROLS
        ),
        default=0.0,
    )


def _servos(aircraft: Aircraft) -> Iterator[Servo]:
    """For each part, its control's own keys, over the aircraft's."""
    description = aircraft.description
    own = {
        part_name(surface, control, side) + leaf: control.servo
        for surface in description.surfaces
        for control in surface.controls
        for side in sides_of(surface)
        for leaf in (("", "_lower") if control.kind == "drag_rudder" else ("",))
    }
    for part in aircraft.parts:
        layers = own.get(part.name, Servo()), description.servo if part.kind in FLIGHT_CONTROLS else Servo()
        given = ((key, getattr(layer, key)) for layer in reversed(layers) for key in Servo.__struct_fields__)
        yield Servo(**{key: value for key, value in given if value is not None})


def _value_per_degree(part: Part) -> float:
    """A part that slides, or follows a clip, is taken to turn through the usual limits as it does so."""
    if part.motion == "rotation":
        return math.radians(1.0)
    return (part.max - part.min) * part.si_per_unit / (FALLBACK_LIMITS_DEG[1] - FALLBACK_LIMITS_DEG[0])
