"""Air data: the velocity through the air, the flow angles, and calibrated airspeed."""

from hingeline.physics.atmosphere import SEA_LEVEL_PRESSURE, SEA_LEVEL_SOUND_SPEED
from hingeline.physics.maths import any_lane, atan2, maximum, sqrt, where
from hingeline.physics.vectors import Mat3, Vec3, mat_t_vec

MIN_FLOW_SPEED = 1.0
"""The airspeed in m/s below which the flow angles read 0."""


def air_velocity_body(ned_from_body: Mat3, velocity_ned: Vec3, wind_ned: Vec3) -> Vec3:
    """(u, v, w): the aircraft's velocity through the air, in body axes."""
    return mat_t_vec(ned_from_body, velocity_ned - wind_ned)


def alpha_rate(velocity_body: Vec3, acceleration_body: Vec3) -> float:
    """In rad/s, from (u, v, w) and their derivatives. It fades out below 1 m/s."""
    u, _, w = velocity_body
    return (u * acceleration_body.z - w * acceleration_body.x) / maximum(u * u + w * w, 1.0)


def angle_of_attack(velocity_body: Vec3, airspeed: float) -> float:
    """Alpha, from -pi to pi."""
    return atan2(velocity_body.z, velocity_body.x) * (airspeed > MIN_FLOW_SPEED)


def sideslip(velocity_body: Vec3, airspeed: float) -> float:
    """Beta, positive with the air coming from the right."""
    u, v, w = velocity_body
    return atan2(v, sqrt(u * u + w * w)) * (airspeed > MIN_FLOW_SPEED)


def _pitot_pressure_ratio(mach: float) -> float:
    """Pitot over static pressure: isentropic below Mach 1, and Rayleigh's formula above (NACA 1135, eq. 44, 100)."""
    squared = mach * mach
    ratio: float = (1.0 + 0.2 * squared) ** 3.5
    if any_lane(squared > 1.0):
        shocked = maximum(squared, 1.0)
        ratio = where(squared > 1.0, (1.2 * shocked) ** 3.5 * (6.0 / (7.0 * shocked - 1.0)) ** 2.5, ratio)
    return ratio


def _mach_from_pitot_ratio(ratio: float) -> float:
    squared = 5.0 * (ratio ** (2.0 / 7.0) - 1.0)
    if any_lane(squared > 1.0):
        shocked = maximum(squared, 1.0)
        for _ in range(4):  # Newton's method on the logarithms, in which Rayleigh's formula is nearly straight
            slope = 3.5 - 17.5 * shocked / (7.0 * shocked - 1.0)
            shocked = maximum(shocked * (ratio / _pitot_pressure_ratio(sqrt(shocked))) ** (1.0 / slope), 1.0)
        squared = where(squared > 1.0, shocked, squared)
    return sqrt(squared)


def calibrated_airspeed(mach: float, pressure: float) -> float:
    """What a perfect airspeed indicator reads: the speed that gives the same impact pressure at sea level."""
    impact_pressure = pressure * (_pitot_pressure_ratio(mach) - 1.0)
    return SEA_LEVEL_SOUND_SPEED * _mach_from_pitot_ratio(impact_pressure / SEA_LEVEL_PRESSURE + 1.0)


def mach_from_calibrated(calibrated: float, pressure: float) -> float:
    """The inverse of `calibrated_airspeed`, at that static pressure."""
    impact_pressure = SEA_LEVEL_PRESSURE * (_pitot_pressure_ratio(calibrated / SEA_LEVEL_SOUND_SPEED) - 1.0)
    return _mach_from_pitot_ratio(impact_pressure / pressure + 1.0)
