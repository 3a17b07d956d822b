"""The U.S. Standard Atmosphere of 1976, up to 86 km."""

from typing import NamedTuple

from hingeline.physics.law import law
from hingeline.physics.maths import any_of, clip, exp, log, sqrt, zero_like

STANDARD_GRAVITY = 9.80665
SEA_LEVEL_DENSITY = 1.225
SEA_LEVEL_PRESSURE = 101_325.0
SEA_LEVEL_TEMPERATURE = 288.15
SEA_LEVEL_SOUND_SPEED = 340.294
_GAS_CONSTANT = 287.05287
_EARTH_RADIUS = 6_356_766.0
_LOWEST_ALTITUDE = -5_000.0
# Each layer's geopotential base and top, and its lapse rate.
_LAYERS = (
    (0.0, 11_000.0, -0.0065),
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


@law
def atmosphere(altitude: float, temperature_offset: float) -> Atmosphere:
    """A hot or cold day keeps the standard pressure at each altitude, as performance charts do."""
    geometric = clip(altitude, _LOWEST_ALTITUDE, 86_000.0)
    geopotential = _EARTH_RADIUS * geometric / (_EARTH_RADIUS + geometric)
    height_over_temperature = zero_like(altitude)
    standard = SEA_LEVEL_TEMPERATURE + height_over_temperature
    for base, top, lapse in _LAYERS:
        depth = clip(geopotential - base, 0.0 if base else 2.0 * _LOWEST_ALTITUDE, top - base)
        above = standard + lapse * depth
        height_over_temperature += log(above / standard) / lapse if lapse else depth / standard
        standard = above
        if not any_of(geopotential > top):
            break
    pressure = SEA_LEVEL_PRESSURE * exp(-STANDARD_GRAVITY / _GAS_CONSTANT * height_over_temperature)
    temperature = standard + temperature_offset
    return Atmosphere(
        temperature, pressure, pressure / (_GAS_CONSTANT * temperature), sqrt(1.4 * _GAS_CONSTANT * temperature)
    )


@law
def calibrated_airspeed(mach: float, pressure: float) -> float:
    """What a perfect airspeed indicator reads, by the subsonic pitot formula."""
    impact_pressure = pressure * ((1.0 + 0.2 * mach * mach) ** 3.5 - 1.0)
    return SEA_LEVEL_SOUND_SPEED * sqrt(5.0 * ((impact_pressure / SEA_LEVEL_PRESSURE + 1.0) ** (2.0 / 7.0) - 1.0))
