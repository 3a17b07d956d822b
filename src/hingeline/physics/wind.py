"""Wind shear near the ground, sinusoidal gusts, and Dryden turbulence."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.physics.law import lane_by_lane_law, law
from hingeline.physics.maths import blend, clip, exp, maximum, sin, sqrt, to_working_precision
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


@law
def _gust_wave(time: float, phase: float) -> float:
    waves = sin(0.7 * time + phase) + 0.6 * sin(1.7 * time + 2.0 * phase) + 0.3 * sin(3.1 * time + 3.0 * phase)
    return to_working_precision(waves) / 1.9


@law
def steady_wind(wind: WindField, height: float) -> Vec3:
    return wind.velocity_ned * blend(wind.ground_share, 1.0, clip(height / wind.gradient_height, 0.0, 1.0))


@law
def gust(wind: WindField, steady_ned: Vec3, time: float, phases: Vec3) -> Vec3:
    waves = Vec3(_gust_wave(time, phases.x), _gust_wave(time, phases.y), 0.5 * _gust_wave(time, phases.z))
    return waves * (wind.gustiness * length(steady_ned))


@lane_by_lane_law
def white_noise(counter: float) -> Vec3:
    """Three uniform draws of unit variance, from a hash of the counter (Steele, Lea and Flood's SplitMix64)."""
    bits = np.uint64(clip(counter, 0.0, 2.0**53)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    low_21 = np.uint64(2**21 - 1)
    draws = Vec3(float(bits & low_21), float((bits >> np.uint64(21)) & low_21), float(bits >> np.uint64(43)))
    return draws * (_ROOT_3 / 2**20) - Vec3(_ROOT_3, _ROOT_3, _ROOT_3)


@law
def _dryden_filter(first: float, second: float, noise: float, lengths_flown: float) -> tuple[float, float]:
    """One step of two first-order lags in series, the first driven by white noise to unit variance."""
    decay = exp(-lengths_flown)
    return decay * first + sqrt(1.0 - decay * decay) * noise, blend(first, second, decay)


@law
def dryden(first: Vec3, second: Vec3, noise: Vec3, height: float, distance: float) -> tuple[Vec3, Vec3, Vec3]:
    """Turbulence along, across and below the heading for a unit of vertical intensity, and the filters' new states.

    The scales and intensities are those of MIL-F-8785C, whose formulas are in feet.
    """
    low_ft = clip(height / _FOOT, 10.0, 1000.0)
    aloft = clip(height / (1000.0 * _FOOT) - 1.0, 0.0, 1.0)
    anisotropy = (0.177 + 0.000823 * low_ft) ** -0.4
    flown_ft = maximum(distance, 0.0) / _FOOT
    level, vertical = flown_ft / blend(low_ft * anisotropy**3, 1750.0, aloft), flown_ft / blend(low_ft, 1750.0, aloft)
    along, _ = _dryden_filter(first.x, second.x, noise.x, level)
    across, across_lagged = _dryden_filter(first.y, second.y, noise.y, level)
    below, below_lagged = _dryden_filter(first.z, second.z, noise.z, vertical)
    # Two equal lags, mixed so, make the filter (1 + sqrt(3) T s) / (1 + T s)^2.
    direct, lagged = _ROOT_3 / math.sqrt(2.0), (1.0 - _ROOT_3) / math.sqrt(2.0)
    turbulence = Vec3(
        anisotropy * along,
        anisotropy * (direct * across + lagged * across_lagged),
        direct * below + lagged * below_lagged,
    )
    return turbulence, Vec3(along, across, below), Vec3(0.0, across_lagged, below_lagged)
