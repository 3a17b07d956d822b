"""A kernel bound to arrays on a GPU, which CuPy compiles and launches."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.devices import cupy
from hingeline.compiler.arguments import ARGUMENTS, BoundKernel, Scratch, element_at, first_slots
from hingeline.compiler.cuda_source import THREADS_A_BLOCK, ArgumentLayout, CudaSource, cuda_source
from hingeline.compiler.graph import Address, Block
from hingeline.compiler.unroll import unrolled

OPTIONS = ("--fmad=false",)  # the graph says which products are fused


class CudaCall(BoundKernel):
    """An argument may be a CuPy array, which is used in place, or a NumPy array, which is copied when it is set.

    The ints in the first `fixed` arguments are folded into the code, so those cannot be replaced.
    A table of rows is given as a column of their addresses, with `row_types`.
    """

    def __init__(
        self, program: Block, count: int, values: Sequence[Any], fixed: int = 0, row_types: Sequence[str] = ()
    ) -> None:
        slots = dict(zip(first_slots(values), values, strict=False))
        layout = ArgumentLayout(
            first_slots(values)[-1],
            {slot for slot, x in slots.items() if isinstance(x, np.ndarray)},
            {slot: x.size_bytes for slot, x in slots.items() if isinstance(x, Scratch)},
            row_types,
        )
        self.source: CudaSource = cuda_source(unrolled(program, _known_ints(values[:fixed])), layout)
        self._kernel = cupy().RawKernel(self.source.text, "run", OPTIONS)
        self._structure = np.zeros(1, self.source.structure)
        self.run = self._launch
        values = [0 if isinstance(x, Scratch) else x for x in values]
        super().__init__(count, values, self._structure["slots"][0])

    def set(self, number: int, value: Any) -> None:
        if isinstance(value, np.ndarray):
            value = np.ascontiguousarray(value)
            for stored, places in self.source.constants.items():
                for n, (slot, start_bytes) in enumerate(places):
                    if slot == self._slots[number]:
                        self._structure[stored][0, n] = element_at(value, start_bytes, stored)
            value = cupy().asarray(value)
        super().set(number, value)

    def _launch(self) -> None:
        """It returns at once. Later work on the same stream waits for it."""
        if blocks := -(-self._ints[0] // THREADS_A_BLOCK):
            self._kernel((blocks,), (THREADS_A_BLOCK,), (self._structure,))


def _known_ints(fixed: Sequence[NDArray[Any]]) -> Callable[[Address], int | None]:
    arrays = dict(zip(first_slots(fixed), fixed, strict=False))
    sizes = {n: x for slot, array in arrays.items() for n, x in enumerate((*array.shape, *array.strides), slot + 1)}

    def known_int(address: Address) -> int | None:
        if address.buffer.slot in arrays:
            return int(element_at(arrays[address.buffer.slot], address.offset * address.buffer.unit, "i8"))
        return sizes.get(address.offset) if address.buffer is ARGUMENTS else None

    return known_int
