"""The propeller: thrust and torque against advance ratio, the governor, and the loads of edgewise flow.

`speed` is the hub's airspeed along the thrust line, and `density` the air's. CT and CP are quadratic splines in J.
Times rpm², each is a sum of squares in rpm and speed, so it needs no division and holds for a stopped propeller.
"""

import math
from typing import NamedTuple

from hingeline.physics.maths import blend, clip, maximum, minimum, smoothstep, sqrt

RADIANS_A_SECOND = math.tau / 60.0
"""For each rpm."""

_GOVERNOR_BAND = 0.03  # of its rpm
_SECTION_SPEED = 2.2  # of the blade at 0.7 R, over nD
_DRAG_OVER_LIFT = 0.028
_INDUCED_LOSS = 1.4  # for the tips and the swirl, over an actuator disc's
_DIVERGENCE_MACH, _LOSS_PER_MACH = 0.89, 0.53  # of the tips, for blades 6% thick (Raymer, recalled)


class Quadratic(NamedTuple):
    """Factors on rpm², rpm times speed, and speed²."""

    rpm_squared: float = 0.0
    product: float = 0.0
    speed_squared: float = 0.0


class Knot(NamedTuple):
    """Where the speed passes `speed_per_rpm` times the rpm, thrust and torque gain factors on the excess squared."""

    speed_per_rpm: float = 0.0
    thrust: float = 0.0
    torque: float = 0.0
    torque_slope: float = 0.0
    """-2 `speed_per_rpm` `torque`."""


class Knots(NamedTuple):
    first: Knot = Knot()
    second: Knot = Knot()
    third: Knot = Knot()
    fourth: Knot = Knot()
    fifth: Knot = Knot()
    sixth: Knot = Knot()
    seventh: Knot = Knot()


class Governor(NamedTuple):
    """A constant-speed propeller's. The forces are for unit density."""

    rpm: float = 0.0
    full_authority_torque: float = 0.0
    """How much more than the fine stop absorbs takes the blades well clear of it."""
    stall_thrust: float = 0.0
    """The most that the blades give at that rpm."""
    profile_power: float = 0.0
    """What they absorb at rest, with no lift."""
    thrust_scale: float = 0.0


class PropellerLaw(NamedTuple):
    """Its forces are for unit density. A constant-speed propeller's splines are those of its fine stop."""

    thrust: Quadratic = Quadratic()
    torque: Quadratic = Quadratic()
    knots: Knots = Knots()
    inertia: float = 0.0
    """In kg m², with the motor's."""
    rpm_limit: float = 0.0
    least_torque_slope: float = 0.0
    """In N m for each rpm. It bounds the step toward the balance of torque."""
    hover_inflow: float = 0.0
    """The induced velocity at rest, for each rpm."""
    normal_force: float = 0.0
    p_factor: float = 0.0
    """Both are for each rpm and each m/s of edgewise airspeed."""
    is_governed: bool = False
    governor: Governor = Governor()
    stows: bool = False
    """With its motor stopped, it feathers or folds."""
    folds: bool = False
    stowed_drag_area: float = 0.0


def _quadratic(factors: Quadratic, rpm: float, speed: float) -> float:
    return (factors.rpm_squared * rpm + factors.product * speed) * rpm + factors.speed_squared * speed * speed


def axial_thrust(law: PropellerLaw, rpm: float, speed: float, density: float) -> float:
    """In N."""
    thrust = _quadratic(law.thrust, rpm, speed)
    for knot in law.knots:
        excess = maximum(speed - knot.speed_per_rpm * rpm, 0.0)
        thrust += knot.thrust * excess * excess
    return density * thrust


def absorbed_torque(law: PropellerLaw, rpm: float, speed: float, density: float) -> tuple[float, float]:
    """In N m, and its slope for each rpm."""
    torque, slope = _quadratic(law.torque, rpm, speed), 2.0 * law.torque.rpm_squared * rpm + law.torque.product * speed
    for knot in law.knots:
        excess = maximum(speed - knot.speed_per_rpm * rpm, 0.0)
        torque += knot.torque * excess * excess
        slope += knot.torque_slope * excess
    return density * torque, density * slope


def next_rpm(law: PropellerLaw, rpm: float, surplus_torque: float, slope: float, dt: float) -> float:
    """A linearly implicit Euler step, which for a very long `dt` is a step of Newton's method.

    `slope` is how fast the surplus falls with rpm. A governor holds the limit by coarsening the pitch.
    """
    change = dt * surplus_torque / (law.inertia * RADIANS_A_SECOND + dt * maximum(slope, law.least_torque_slope))
    return clip(rpm + change, 0.0, law.rpm_limit)


def speed_through_disc(disc_area: float, thrust: float, speed: float, density: float) -> float:
    """Airspeed plus induced velocity, by Rankine and Froude's momentum theory."""
    half = 0.5 * maximum(speed, 0.0)
    return half + sqrt(half * half + maximum(thrust, 0.0) / (2.0 * disc_area * density) + 1e-12)


def governed_thrust(
    governor: Governor, diameter: float, torque: float, speed: float, density: float, sound_speed: float
) -> float:
    """At the pitch that absorbs the torque: momentum theory, less the blades' drag, and limited by their stall."""
    speed, turning = maximum(speed, 0.0), governor.rpm / 60.0 * diameter
    section_squared = 1.0 + (speed / (_SECTION_SPEED * turning)) ** 2
    profile_power = density * governor.profile_power * section_squared * sqrt(section_squared)
    power = torque * governor.rpm * RADIANS_A_SECOND - profile_power
    tip_mach = sqrt(speed * speed + (math.pi * turning) ** 2) / sound_speed
    power -= abs(power) * clip(_LOSS_PER_MACH * (tip_mach - _DIVERGENCE_MACH), 0.0, 0.5)
    drag_speed = _DRAG_OVER_LIFT * _SECTION_SPEED * turning * section_squared**2
    area, most = math.pi / 4 * diameter * diameter / _INDUCED_LOSS, density * governor.stall_thrust
    guess = minimum(power / speed_through_disc(area, most, speed + drag_speed, density), most)
    thrust = power / speed_through_disc(area, guess, speed + drag_speed, density)
    return governor.thrust_scale * thrust / sqrt(sqrt(1.0 + minimum(abs(thrust) / most, 1e3) ** 4))


def constant_speed_thrust(
    law: PropellerLaw, diameter: float, rpm: float, torque: float, speed: float, density: float, sound_speed: float
) -> float:
    """The fine stop's thrust below the governed rpm, joined smoothly to `governed_thrust` as the blades leave it."""
    governor, on_stop = law.governor, axial_thrust(law, rpm, speed, density)
    stop_torque = absorbed_torque(law, rpm, speed, density)[0]
    mismatch = on_stop - governed_thrust(governor, diameter, stop_torque, speed, density, sound_speed)
    near_stop = 1.0 - smoothstep((torque - stop_torque) / governor.full_authority_torque)
    governed = governed_thrust(governor, diameter, torque, speed, density, sound_speed) + near_stop * mismatch
    return blend(on_stop, governed, smoothstep((rpm / governor.rpm - 1.0) / _GOVERNOR_BAND + 1.0))


def translational_thrust(law: PropellerLaw, rpm: float, speed: float, edgewise_squared: float, density: float) -> float:
    """What edgewise flow adds by carrying the induced velocity away: a rational form of Glauert's inflow."""
    axial = 2.0 * (law.hover_inflow * rpm + abs(speed))
    share = edgewise_squared / (edgewise_squared + axial * axial + 1e-6)
    return 0.6 * share * density * law.thrust.rpm_squared * rpm * rpm
