"""Random numbers for a batch, in which each environment's depend on its own key and on nothing else."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from hingeline.arrays import Floats
from hingeline.flight.seeds import Keys, branched


class Draws:
    """Each call gives an array with an entry for each of `count` episodes. `size` is the shape of one entry."""

    def __init__(self, keys: Keys) -> None:
        self.count, self._keys, self._drawn = len(keys), keys, 0

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: int | tuple[int, ...] = ()) -> Floats:
        return np.asarray(np.add(low, np.subtract(high, low) * self._shares(size)))

    def normal(self, mean: ArrayLike = 0.0, deviation: ArrayLike = 1.0, size: int | tuple[int, ...] = ()) -> Floats:
        return np.asarray(np.add(mean, np.multiply(deviation, ndtri(self._shares(size)))))

    def choice(self, options: ArrayLike) -> NDArray[Any]:
        options = np.asarray(options)
        return np.asarray(options[(len(options) * self._shares(())).astype(int)])

    def _shares(self, size: int | tuple[int, ...]) -> Floats:
        """Above 0 and below 1."""
        shape = size if isinstance(size, tuple) else (size,)
        first, self._drawn = self._drawn, self._drawn + math.prod(shape)
        bits = branched(self._keys[:, None], np.arange(first, self._drawn))
        return np.asarray(((bits >> 12).view(np.int64) + 0.5) * 2.0**-52).reshape(self.count, *shape)
