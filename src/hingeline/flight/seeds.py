"""Where in the endless stream of noise each aircraft starts."""

from typing import Any

import numpy as np

from hingeline.arrays import Ints
from hingeline.errors import HingelineError
from hingeline.flight.reset import for_chosen

_COUNTER_BITS = 52  # so that a float64 counts on from it exactly


def noise_counters(seed: Any, which: Ints, count: int) -> Ints:
    """From one seed, each aircraft's depends on its index. From an array, it depends on its own seed alone."""
    is_single = isinstance(seed, int | np.integer)
    if not (is_single or np.asarray(seed).dtype.kind in "iu") or np.min(seed) < 0:
        raise HingelineError(f"seed must be a whole number from 0 up, or one for each aircraft, not {seed!r}.")
    if is_single:
        return np.asarray(np.random.default_rng(seed).integers(2**_COUNTER_BITS, size=which.max() + 1)[which])
    # SplitMix64's mixing, so that neighbouring seeds start far apart.
    bits = (for_chosen("seed", seed, (), which, count).astype(np.uint64) + 1) * 0x9E3779B97F4A7C15
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return (bits >> (64 - _COUNTER_BITS)).astype(np.int64)
