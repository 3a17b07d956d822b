"""A kernel bound to arrays on a GPU, which CuPy compiles and launches."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hingeline.common.devices import cupy
from hingeline.compiler.arguments import BoundKernel, Scratch, element_at
from hingeline.compiler.cuda_source import OPTIONS, THREADS_A_BLOCK, CudaSource


class CudaCall(BoundKernel):
    """An argument may be a CuPy array, which is used in place, or a NumPy array, which is copied when it is set."""

    def __init__(self, source: CudaSource, count: int, values: Sequence[Any]) -> None:
        self._source, self._kernel = source, cupy().RawKernel(source.text, "run", OPTIONS)
        self._structure, self.run = np.zeros(1, source.structure), self._launch
        super().__init__(count, values, self._structure["slots"][0])

    def set(self, number: int, value: Any) -> None:
        if isinstance(value, np.ndarray):
            value = np.ascontiguousarray(value)
            for stored, places in self._source.constants.items():
                for n, (slot, start_bytes) in enumerate(places):
                    if slot == self._slots[number]:
                        self._structure[stored][0, n] = element_at(value, start_bytes, stored)
            value = cupy().asarray(value)
        if not isinstance(value, Scratch):
            super().set(number, value)

    def _launch(self) -> None:
        """It returns at once. Later work on the same stream waits for it."""
        if blocks := -(-self._ints[0] // THREADS_A_BLOCK):
            self._kernel((blocks,), (THREADS_A_BLOCK,), (self._structure,))
