"""Wind shear near the ground, sinusoidal gusts, and Dryden turbulence."""

import math
from typing import NamedTuple

from hingeline.physics.maths import blend, clip, exp, hash_bits, maximum, sin, sqrt, to_working_precision
from hingeline.physics.vectors import Vec3, length

_FOOT = 0.3048
_ROOT_3 = math.sqrt(3.0)


class WindField(NamedTuple):
    """The wind settings of a `World`, which documents them."""

    velocity_ned: Vec3
    ground_share: float
    gradient_height: float
    gustiness: float
    turbulence: float


def _gust_wave(time: float, phase: float) -> float:
    waves = sin(0.7 * time + phase) + 0.6 * sin(1.7 * time + 2.0 * phase) + 0.3 * sin(3.1 * time + 3.0 * phase)
    return to_working_precision(waves) / 1.9


def steady_wind(wind: WindField, height: float) -> Vec3:
    """North-east-down. It grows linearly with height above the ground, up to `gradient_height`."""
    return wind.velocity_ned * blend(wind.ground_share, 1.0, clip(height / wind.gradient_height, 0.0, 1.0))


def gust(wind: WindField, steady_ned: Vec3, time: float, phases: Vec3) -> Vec3:
    """The gust's velocity, north-east-down: three sines on each axis, and half as strong vertically."""
    waves = Vec3(_gust_wave(time, phases.x), _gust_wave(time, phases.y), 0.5 * _gust_wave(time, phases.z))
    return waves * (wind.gustiness * length(steady_ned))


def white_noise(counter: float) -> Vec3:
    """Three uniform draws of unit variance, from a hash of the counter."""
    counter = clip(counter, 0.0, 2.0**53)
    draws = Vec3(hash_bits(counter, 0), hash_bits(counter, 21), hash_bits(counter, 43))
    return draws * (_ROOT_3 / 2**20) - Vec3(_ROOT_3, _ROOT_3, _ROOT_3)


def _dryden_filter(first: float, second: float, noise: float, lengths_flown: float) -> tuple[float, float]:
    """One step of two first-order lags in series, the first driven by white noise to unit variance.

    `lengths_flown` is the step's distance over the turbulence scale length.
    """
    decay = exp(-lengths_flown)
    return decay * first + sqrt(1.0 - decay * decay) * noise, blend(first, second, decay)


def dryden(first: Vec3, second: Vec3, noise: Vec3, height: float, distance: float) -> tuple[Vec3, Vec3, Vec3]:
    """Turbulence (along the heading, right, down) for sigma_w = 1, and the filters' new `first` and `second` states.

    `height` is above the ground, and `distance` is flown through the air in this step, both in m. The scale lengths and
    intensities are those of MIL-F-8785C, whose formulas are in feet.
    """
    low_ft = clip(height / _FOOT, 10.0, 1000.0)
    aloft = clip(height / (1000.0 * _FOOT) - 1.0, 0.0, 1.0)
    anisotropy = (0.177 + 0.000823 * low_ft) ** -0.4
    flown_ft = maximum(distance, 0.0) / _FOOT
    level, vertical = flown_ft / blend(low_ft * anisotropy**3, 1750.0, aloft), flown_ft / blend(low_ft, 1750.0, aloft)
    along, _ = _dryden_filter(first.x, second.x, noise.x, level)
    across, across_lagged = _dryden_filter(first.y, second.y, noise.y, level)
    below, below_lagged = _dryden_filter(first.z, second.z, noise.z, vertical)
    # These weights on two equal lags make the filter (1 + sqrt(3) T s) / (1 + T s)^2.
    direct, lagged = _ROOT_3 / math.sqrt(2.0), (1.0 - _ROOT_3) / math.sqrt(2.0)
    turbulence = Vec3(
        anisotropy * along,
        anisotropy * (direct * across + lagged * across_lagged),
        direct * below + lagged * below_lagged,
    )
    return turbulence, Vec3(along, across, below), Vec3(0.0, across_lagged, below_lagged)


def wind_from_bearing(speed: float, bearing: float) -> Vec3:
    """The velocity, north-east-down, of a level wind that blows from that bearing."""
    return Vec3(-speed * math.cos(bearing), -speed * math.sin(bearing), 0.0)
