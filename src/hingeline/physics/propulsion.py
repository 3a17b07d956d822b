"""Propulsion: piston engines with their propellers, and jets.

`spool` is the throttle setting that the engine has reached: 0 at idle, 1 at full dry power, and 1.1 at full reheat.
`torque_share` is the shaft torque over its maximum. `axial_speed` is the airspeed along the thrust line.
"""

import math
from typing import NamedTuple

from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY
from hingeline.physics.maths import (
    maximum,
    minimum,
    sqrt,
)
from hingeline.physics.vectors import Vec3

_WINDMILL_DRAG = 0.1  # a drag coefficient, on the disc's area


class Engine(NamedTuple):
    """One engine's constants. Each has both propeller and jet data, so that any flight model can fly any aircraft."""

    number: int
    position: Vec3
    """Of the hub or the nozzle, in body axes from the centre of mass."""
    axis: Vec3
    """The unit vector of the thrust, in body axes."""
    left_share: float
    right_share: float
    """Its weight in the mean throttle and rpm that drive each side's levers, nozzles and propellers."""
    static_thrust: float
    """At sea level and full dry power, in N."""
    idle_rpm: float
    max_rpm: float
    power: float
    """Shaft power, in W."""
    efficiency: float
    """The fraction of the shaft power that reaches the slipstream."""
    diameter: float
    disc_area: float
    has_propeller: bool
    blade_stall_thrust: float
    """The most thrust that the blades give at full torque, in N."""
    static_rpm_share: float
    """The ungoverned static rpm at full power, over `max_rpm`."""
    design_speed: float
    """The airspeed that the propeller's pitch suits, in m/s."""
    rpm_limit_share: float
    """The governor's or overspeed limit, over `max_rpm`."""
    stopped_drag_share: float
    """Its drag when shut down, over its windmilling drag at idle: under 1 if the blades go to coarse pitch."""
    rotation: float
    """1 for clockwise as seen from behind, -1 for anticlockwise, and 0 for a jet."""
    reheat_thrust: float
    """Static, at sea level, in N. With no reheat it equals `static_thrust`."""
    bypass_ratio: float
    pitch_nozzle: int
    yaw_nozzle: int
    """Indices in `Airframe.deflections` of the nozzle's angles, down and to the right; -1 for none."""


def power_lapse(density: float) -> float:
    """The share of sea-level power of an unsupercharged piston engine (Gagg and Ferrar)."""
    return maximum(1.132 / SEA_LEVEL_DENSITY * density - 0.132, 0.0)


def propeller_rpm(engine: Engine, torque_share: float, axial_speed: float, density: float) -> float:
    """The rpm at which the engine's torque equals the propeller's, which rises with rpm² and falls with airspeed²."""
    driven = engine.static_rpm_share**2 * torque_share * SEA_LEVEL_DENSITY / density
    windmilled = 0.225 * (axial_speed / engine.design_speed) ** 2
    return engine.max_rpm * minimum(sqrt(driven + windmilled), engine.rpm_limit_share)


def speed_through_disc(engine: Engine, thrust: float, axial_speed: float, density: float) -> float:
    """Airspeed plus induced velocity, by Rankine and Froude's momentum theory."""
    half = 0.5 * maximum(axial_speed, 0.0)
    return half + sqrt(half * half + maximum(thrust, 0.0) / (2.0 * engine.disc_area * density) + 1e-12)


def propeller_thrust(engine: Engine, torque_share: float, rpm: float, axial_speed: float, density: float) -> float:
    """In N, by momentum theory: useful power over the speed through the disc, limited at low speed by blade stall."""
    useful_power = engine.efficiency * engine.power / engine.max_rpm * torque_share * rpm
    max_thrust = engine.blade_stall_thrust * torque_share
    guess = minimum(useful_power / speed_through_disc(engine, max_thrust, axial_speed, density), max_thrust)
    return minimum(useful_power / speed_through_disc(engine, guess, axial_speed, density), max_thrust)


def windmill_drag(engine: Engine, spool: float, axial_speed: float, density: float) -> float:
    """The drag of a windmilling propeller, in N. It fades out by half power."""
    driven_by_air = maximum(1.0 - 2.0 * spool, 0.0) ** 2 * engine.has_propeller
    return 0.5 * _WINDMILL_DRAG * engine.disc_area * driven_by_air * density * axial_speed * abs(axial_speed)


def shaft_torque(engine: Engine, torque_share: float) -> float:
    """In N m."""
    return engine.power / (engine.max_rpm * math.tau / 60.0) * torque_share
