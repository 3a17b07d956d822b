"""Random numbers for a batch, in which each environment's depend on its own key and on nothing else."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.simulation.reset import Keys, splitmix64


class Draws:
    """Each call gives an array with an entry for each of `count` episodes. `size` is the shape of one entry.

    Without it, tuples such as `(-3, -3, 0)` give that shape, while an array has a value for each episode.
    """

    def __init__(self, keys: Keys) -> None:
        self.count, self._keys, self._drawn = len(keys), keys, 0

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: int | tuple[int, ...] = ()) -> Floats:
        return np.asarray(np.add(low, np.subtract(high, low) * self._shares(size or self._size_of(low, high))))

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: int | tuple[int, ...] = ()) -> Floats:
        return np.asarray(np.add(loc, np.multiply(scale, ndtri(self._shares(size or self._size_of(loc, scale))))))

    def choice(self, options: ArrayLike) -> NDArray[Any]:
        options = np.arange(options) if isinstance(options, int | np.integer) else np.asarray(options)
        return np.asarray(options[(len(options) * self._shares(())).astype(int)])

    def _size_of(self, *parameters: ArrayLike) -> tuple[int, ...]:
        if listed := [np.shape(given) for given in parameters if isinstance(given, tuple | list)]:
            return np.broadcast_shapes(*listed)
        for shape in {np.shape(given) for given in parameters} - {(), (self.count,)}:
            raise HingelineError(f"To draw an array of shape {shape} for each episode, pass size={shape}.")
        return ()

    def _shares(self, size: int | tuple[int, ...]) -> Floats:
        """Above 0 and below 1."""
        shape = size if isinstance(size, tuple) else (size,)
        first, self._drawn = self._drawn, self._drawn + math.prod(shape)
        bits = splitmix64(self._keys[:, None], np.arange(first, self._drawn))
        return np.asarray(((bits >> 12).view(np.int64) + 0.5) * 2.0**-52).reshape(self.count, *shape)
