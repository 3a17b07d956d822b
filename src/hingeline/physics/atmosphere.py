"""The U.S. Standard Atmosphere of 1976, up to 86 km."""

import math
from typing import NamedTuple

from hingeline.physics.maths import any_lane, clip, exp, log, minimum, polynomial, sqrt

STANDARD_GRAVITY = 9.80665
SEA_LEVEL_DENSITY = 1.225
SEA_LEVEL_PRESSURE = 101_325.0
SEA_LEVEL_TEMPERATURE = 288.15
SEA_LEVEL_SOUND_SPEED = 340.294
_GAS_CONSTANT = 287.05287  # of air, in J/(kg K)
_EARTH_RADIUS = 6_356_766.0
_LOWEST_ALTITUDE = -5_000.0
_TROPOPAUSE, _TROPOSPHERE_LAPSE = 11_000.0, -0.0065
# Below the tropopause p/p0 = (T/T0)^5.256. Its binomial series is good to 1e-11, and much quicker than a power.
_PRESSURE_POWER = -STANDARD_GRAVITY / (_GAS_CONSTANT * _TROPOSPHERE_LAPSE)
_PRESSURE_SERIES = tuple(math.prod((_PRESSURE_POWER - k) / (k + 1) for k in range(n)) * 1.0 for n in range(11, -1, -1))
# Each higher layer's geopotential base and top in m, and its temperature gradient in K/m.
_LAYERS = (
    (11_000.0, 20_000.0, 0.0),
    (20_000.0, 32_000.0, 0.001),
    (32_000.0, 47_000.0, 0.0028),
    (47_000.0, 51_000.0, 0.0),
    (51_000.0, 71_000.0, -0.0028),
    (71_000.0, 84_852.0, -0.002),
)


class Atmosphere(NamedTuple):
    temperature: float
    pressure: float
    density: float
    sound_speed: float


def _above_tropopause(geopotential: float, temperature: float, pressure: float) -> tuple[float, float]:
    for base, top, lapse in _LAYERS:
        if not any_lane(geopotential > base):
            break
        depth = clip(geopotential - base, 0.0, top - base)
        height_over_temperature = log(1.0 + lapse * depth / temperature) / lapse if lapse else depth / temperature
        pressure = pressure * exp(-STANDARD_GRAVITY / _GAS_CONSTANT * height_over_temperature)
        temperature = temperature + lapse * depth
    return temperature, pressure


def atmosphere(altitude: float, temperature_offset: float) -> Atmosphere:
    """The air at a geometric altitude in m, on a day `temperature_offset` kelvin warmer than standard.

    A hot or cold day keeps the standard pressure at each altitude, as performance charts do.
    """
    geometric = clip(altitude, _LOWEST_ALTITUDE, 86_000.0)
    geopotential = _EARTH_RADIUS * geometric / (_EARTH_RADIUS + geometric)
    theta_change = minimum(geopotential, _TROPOPAUSE) * (_TROPOSPHERE_LAPSE / SEA_LEVEL_TEMPERATURE)
    standard, pressure = (
        SEA_LEVEL_TEMPERATURE * (1.0 + theta_change),
        SEA_LEVEL_PRESSURE * polynomial(theta_change, _PRESSURE_SERIES),
    )
    if any_lane(geopotential > _TROPOPAUSE):
        standard, pressure = _above_tropopause(geopotential, standard, pressure)
    temperature = standard + temperature_offset
    return Atmosphere(
        temperature, pressure, pressure / (_GAS_CONSTANT * temperature), sqrt(1.4 * _GAS_CONSTANT * temperature)
    )
