"""Piston engines with their propellers, and jets."""

import math
from typing import NamedTuple

from hingeline.physics.air import SEA_LEVEL_DENSITY
from hingeline.physics.law import law
from hingeline.physics.maths import at_least, at_most, sqrt
from hingeline.physics.vectors import Vec3

_WINDMILL_DRAG = 0.1  # on the disc's area


class Engine(NamedTuple):
    """Every engine has a propeller's figures and a jet's, so that any flight model can fly any aircraft."""

    number: int
    position: Vec3
    axis: Vec3
    left_share: float
    right_share: float
    """Its weight in the throttle and spin that move each side's parts."""
    static_thrust: float
    idle_rpm: float
    max_rpm: float
    power: float
    efficiency: float
    disc_area: float
    has_propeller: bool
    blade_stall_thrust: float
    static_rpm_share: float
    """The rpm that full power would reach at rest, if nothing governed it."""
    design_speed: float
    rpm_limit_share: float
    stopped_drag_share: float
    """Of its windmilling drag at idle: less than 1 where the blades go to coarse pitch as the engine stops."""
    rotation: float
    """1 for clockwise as seen from behind."""
    reheat_thrust: float
    bypass_ratio: float
    pitch_nozzle: int
    yaw_nozzle: int
    """The deflections that turn its exhaust down and to the right; -1 for none."""


@law
def power_lapse(density: float) -> float:
    """An unsupercharged piston engine (Gagg and Ferrar)."""
    return at_least(1.132 / SEA_LEVEL_DENSITY * density - 0.132, 0.0)


@law
def propeller_rpm(engine: Engine, torque_share: float, axial_speed: float, density: float) -> float:
    """Where the engine's torque meets the propeller's, which rises with rpm squared and falls with airspeed squared."""
    driven = engine.static_rpm_share**2 * torque_share * SEA_LEVEL_DENSITY / density
    windmilled = 0.225 * (axial_speed / engine.design_speed) ** 2
    return engine.max_rpm * at_most(sqrt(driven + windmilled), engine.rpm_limit_share)


@law
def speed_through_disc(engine: Engine, thrust: float, axial_speed: float, density: float) -> float:
    """Rankine and Froude's momentum theory."""
    half = 0.5 * at_least(axial_speed, 0.0)
    return half + sqrt(half * half + at_least(thrust, 0.0) / (2.0 * engine.disc_area * density) + 1e-12)


@law
def propeller_thrust(engine: Engine, torque_share: float, rpm: float, axial_speed: float, density: float) -> float:
    """Useful power over the speed through the disc, until at low speed the blades stall."""
    useful_power = engine.efficiency * engine.power / engine.max_rpm * torque_share * rpm
    most = engine.blade_stall_thrust * torque_share
    guess = at_most(useful_power / speed_through_disc(engine, most, axial_speed, density), most)
    return at_most(useful_power / speed_through_disc(engine, guess, axial_speed, density), most)


@law
def windmill_drag(engine: Engine, spool: float, axial_speed: float, density: float) -> float:
    """The air turns an engine that gives too little power to turn its own propeller."""
    driven_by_air = at_least(1.0 - 2.0 * spool, 0.0) ** 2 * engine.has_propeller
    return 0.5 * _WINDMILL_DRAG * engine.disc_area * driven_by_air * density * axial_speed * abs(axial_speed)


@law
def shaft_torque(engine: Engine, torque_share: float) -> float:
    return engine.power / (engine.max_rpm * math.tau / 60.0) * torque_share
