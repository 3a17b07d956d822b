"""Where in the endless stream of noise each aircraft starts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.arrays import Ints
from hingeline.errors import HingelineError
from hingeline.flight.reset import for_chosen

_COUNTER_BITS = 52  # so that a float64 counts on from it exactly
Keys = NDArray[np.uint64]
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def branched(keys: Keys, number: Any) -> Keys:
    """Entry `number` of the SplitMix64 sequence that each key seeds (Steele, Lea and Flood, 2014)."""
    bits = keys + (np.array(number, np.uint64, ndmin=1) + 1) * _GOLDEN
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return np.asarray(bits ^ (bits >> 31))


def noise_counters(seed: Any, which: Ints, count: int) -> Ints:
    """From one seed, each aircraft's depends on its index. From an array, it depends on its own seed alone."""
    is_single = isinstance(seed, int | np.integer)
    if not (is_single or np.asarray(seed).dtype.kind in "iu") or np.min(seed) < 0:
        raise HingelineError(f"seed must be a whole number from 0 up, or one for each aircraft, not {seed!r}.")
    if is_single:
        return np.asarray(np.random.default_rng(seed).integers(2**_COUNTER_BITS, size=which.max() + 1)[which])
    keys = branched(for_chosen("seed", seed, (), which, count).astype(np.uint64), 0)
    return (keys >> (64 - _COUNTER_BITS)).astype(np.int64)
