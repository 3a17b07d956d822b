"""Propulsion: piston engines with their propellers, and jets.

`spool` is the throttle setting that the engine has reached: 0 at idle, 1 at full dry power, and 1.1 at full reheat.
`torque_share` is the shaft torque over its maximum. `axial_speed` is the airspeed along the thrust line.
"""

import math
from typing import NamedTuple

from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, SEA_LEVEL_PRESSURE, SEA_LEVEL_TEMPERATURE
from hingeline.physics.maths import (
    blend,
    clip,
    exp,
    first_order_lag,
    log,
    maximum,
    minimum,
    sqrt,
    where,
)
from hingeline.physics.vectors import Vec3

_WINDMILL_DRAG = 0.1  # a drag coefficient, on the disc's area

_REHEAT_TRAVEL = 0.1  # of the throttle, beyond 1
_REHEAT_RATE = 5.0  # 1/s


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


def jet_thrust(engine: Engine, spool: float, mach: float, pressure: float, temperature: float) -> float:
    """Thrust scales with ambient pressure, and lapses with total temperature above Mattingly's theta break.

    The constants are our fit to the F100's tables in Stevens and Lewis.
    """
    delta, mach_squared = pressure / SEA_LEVEL_PRESSURE, mach * mach
    log_theta_total = log(temperature / SEA_LEVEL_TEMPERATURE * (1.0 + 0.2 * mach_squared))
    fan_lapse = 1.0 - 0.45 * maximum(engine.bypass_ratio - 0.7, 0.0) / (engine.bypass_ratio + 1.0) * sqrt(mach)
    idle = engine.static_thrust * (0.07 - 0.35 * minimum(mach_squared, 1.0))
    dry = engine.static_thrust * fan_lapse * (1.0 + 0.55 * mach_squared) * minimum(exp(-2.6 * log_theta_total), 1.05)
    wet = engine.reheat_thrust * (1.0 + mach_squared) * minimum(exp(-1.7 * log_theta_total), 1.17)
    reheat = clip((spool - 1.0) * (1.0 / _REHEAT_TRAVEL), 0.0, 1.0)
    return delta * blend(blend(idle, dry, minimum(spool, 1.0)), wet, reheat)


def turbine_spool(spool: float, throttle: float, spool_time: float, dt: float) -> float:
    """The spool after `dt`: a first-order lag that is slower for a large change, and fast within reheat.

    The rates are those of Stevens and Lewis's F100.
    """
    rate_share = clip(1.9 - 1.8 * abs(minimum(throttle, 1.0) - spool), 0.1, 1.0)
    lag = where(spool > 1.0, 1.0 / _REHEAT_RATE, spool_time / rate_share)
    return first_order_lag(spool, throttle, lag, dt)
