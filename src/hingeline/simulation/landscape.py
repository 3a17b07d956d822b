"""The land round the viewer's airfield."""

import math
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.errors import HingelineError
from hingeline.simulation.world import HeightField, Runway

_Map = NDArray[np.floating[Any]]

_CELLS = 768
_SPACING_M = 64.0
_SIZE_M = _CELLS * _SPACING_M
_WATER_M = -12.0
_STEP_M = 1 / 32
"""Heights are multiples of this, so float32 holds them exactly."""
_LEVEL_M = 520.0
_CIRCUIT_CEILING_M = 170.0
_APPROACH_SLOPE = 0.012

_AXIS_M = ((np.arange(_CELLS) - _CELLS // 2) * _SPACING_M).astype(np.float32)
_NORTH_M, _EAST_M = _AXIS_M[:, None], _AXIS_M[None, :]


def landscape(seed: int = 0) -> HeightField:
    """Hills, lakes and mountains that repeat every 49 km, with level ground at altitude 0 round `Runway()`."""
    if not isinstance(seed, Integral) or seed < 0:
        raise HingelineError(f"A landscape's seed is a whole number from 0 up, not {seed!r}.")
    corner = (-_SIZE_M / 2, -_SIZE_M / 2)
    return HeightField(np.pad(_heights(seed), (0, 1), "wrap"), _SPACING_M, corner, repeats=True, water=_WATER_M)


@lru_cache(maxsize=1)
def _heights(seed: int) -> _Map:
    random = np.random.default_rng(seed)
    runway = Runway()
    beyond_runway_m = np.maximum(np.abs(_NORTH_M - runway.north - runway.length / 2) - runway.length / 2, 0)
    from_runway_m = _hypot(beyond_runway_m, _EAST_M)
    regions, wander = _noise(random, 17_000), _noise(random, 3_500)

    lake = _patch(5_000, 1_900, 2_600, 1_300) + _patch(9_000, 300, 3_000, 1_100) + _patch(900, 2_300, 1_900, 900)
    sea = _patch(-17_000, 9_000, 8_000, 14_000)
    wet = _ramp(lake + sea + 0.11 * wander, 0.05, 0.8)
    hills: _Map = _hills(random) * (1 + 1.3 * _ramp(from_runway_m, 2_500, 7_000)) + 22 * regions
    hills = hills * (1 - wet) - 45 * wet
    hills = _held_under(hills, _CIRCUIT_CEILING_M + 0.3 * np.maximum(from_runway_m - 4_000, 0))

    ranges = _patch(11_500, -6_500, 6_500, 6_000) + _patch(13_000, 8_000, 5_500, 6_500)
    ranges += _patch(19_000, 0, 4_500, 16_000) + 0.6 * _patch(-4_000, -15_000, 9_000, 5_000)
    beside_approach_m = _hypot(np.maximum(beyond_runway_m - 9_000, 0), _EAST_M)
    spurs_m = 420 * wander + 170 * _noise(random, 1_300)
    room = _ramp(from_runway_m, 3_500, 8_000) * _ramp(beside_approach_m + spurs_m, 300, 6_000)
    heights: _Map = hills + _mountains(random, _ramp(ranges + 0.08 * regions, 0.05, 1.1) * room)

    heights = _held_under(
        heights, 4 + _APPROACH_SLOPE * beyond_runway_m + 3_500 * _ramp(beside_approach_m, 300, 9_000) ** 0.8
    )
    heights *= _ramp(from_runway_m, _LEVEL_M, 1_300)
    return np.asarray(np.round(np.maximum(heights, _WATER_M) / _STEP_M) * _STEP_M)


def _hills(random: np.random.Generator) -> _Map:
    """Folded noise: round tops, with valleys along the creases."""
    broad, narrow = _hypot(_noise(random, 5_200), 0.15), _hypot(_noise(random, 1_900), 0.25)
    return np.asarray(62 * broad + (14 + 14 * broad) * narrow + 3.5 * _noise(random, 650) - 24)


def _mountains(random: np.random.Generator, share: _Map) -> _Map:
    """Musgrave's ridged multifractal: each finer set of ridges grows on the crests of the last."""
    heights, crest = np.zeros((_CELLS, _CELLS), np.float32), np.ones((_CELLS, _CELLS), np.float32)
    for wavelength_m, height_m in ((11_000, 1_350), (4_600, 800), (2_000, 350), (900, 130), (400, 52)):
        ridge = np.maximum(1 - 0.42 * np.abs(_noise(random, wavelength_m)), 0) ** 2
        heights += height_m * ridge * crest * share
        share = share * (1.3 - 0.3 * share)  # foothills keep more of their fine ridges than of their height
        crest = 0.45 + 0.55 * ridge * np.sqrt(crest)
    return heights


def _noise(random: np.random.Generator, wavelength_m: float) -> _Map:
    """An octave of waves in all directions that tiles, with a standard deviation of 1."""
    waves = _SIZE_M / wavelength_m
    most = int(2 * waves)
    north, east = np.arange(-most, most + 1)[:, None], np.arange(1, most + 1)
    strength = np.exp(-((np.log(np.hypot(north, east) / waves) / 0.45) ** 2))
    spectrum = np.zeros((_CELLS, most + 1), np.complex64)
    spectrum[north, east] = strength * np.exp(2j * np.pi * random.random(strength.shape))
    spectrum *= _CELLS**2 / math.sqrt(2 * np.sum(strength**2))  # Parseval
    return np.asarray(np.fft.irfft(np.fft.ifft(spectrum, axis=0), _CELLS, axis=1), np.float32)


def _patch(north_m: float, east_m: float, half_length_m: float, half_width_m: float) -> _Map:
    """A bell of height 1 that carries on across the edges."""

    def bell(offset_m: _Map, half_m: float) -> _Map:
        wrapped_m = (offset_m + _SIZE_M / 2) % _SIZE_M - _SIZE_M / 2
        return np.asarray(np.exp(-np.minimum((wrapped_m / half_m) ** 2, 12)))

    return bell(_NORTH_M - north_m, half_length_m) * bell(_EAST_M - east_m, half_width_m)


def _ramp(values: _Map, start: float, end: float) -> _Map:
    share = np.asarray((values - start) / (end - start))
    share.clip(0, 1, out=share)
    return np.asarray((1.5 - share) * 2 * share * share)


def _held_under(heights: _Map, ceiling: _Map) -> _Map:
    """Squeezes what rises near the ceiling, leaving no plateau."""
    return np.asarray(heights / np.sqrt(_hypot((np.maximum(heights, 0) / ceiling) ** 2, 1)))


def _hypot(first: _Map, second: _Map | float) -> _Map:
    """Several times as fast as NumPy's, which guards against overflow."""
    return np.asarray(np.sqrt(first * first + second * second))
