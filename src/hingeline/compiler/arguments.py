"""A kernel's block of arguments: how traced code reads it, and how a call fills it."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hingeline.common.devices import is_on_gpu
from hingeline.compiler.builder import current
from hingeline.compiler.graph import DType, MemoryBuffer
from hingeline.compiler.memory import Place, read, read_array
from hingeline.compiler.values import Value

ARGUMENTS = MemoryBuffer(None, is_constant=True)


def _slots_for(dimensions: int) -> int:
    """In the block of arguments, an array is its address, its shape and its strides. The first slot is the count."""
    return 1 + 2 * dimensions


def first_slots(values: Sequence[Any]) -> list[int]:
    """Where each value starts in the block of arguments, and then the block's length."""
    return list(accumulate((_slots_for(getattr(x, "ndim", 0)) for x in values), initial=1))


class Signature:
    """Gives a traced function its arguments. A `Call` takes a value for each, in the same order."""

    def __init__(self) -> None:
        self._slots = [1]
        self.positions: dict[MemoryBuffer, int] = {}

    def _take(self, dimensions: int) -> int:
        self._slots.append(self._slots[-1] + _slots_for(dimensions))
        return self._slots[-2]

    def index(self) -> Value:
        return Value(current().node("index", DType.INT, varying=True))

    def number(self, kind: type) -> Any:
        return read(kind, Place(ARGUMENTS, offset=self._take(0)))

    def constants(self, bits: int = 64, example: NDArray[Any] | None = None) -> Place:
        """An array of 64-bit slots, as from `pack`. With an `example`, code may depend on the sizes in it."""
        buffer = MemoryBuffer(self._take(1), is_constant=True)
        if example is not None:
            current().examples[buffer], self.positions[buffer] = example, len(self._slots) - 2
        return Place(buffer, floats=f"f{bits // 8}")

    def rows(self) -> MemoryBuffer:
        """A 2-D array with a column for each item, and spare ones up to a whole tile."""
        slot = self._take(2)
        return MemoryBuffer(slot, has_lanes=True, stride_slot=slot + 3)

    def scratch(self, bits: int) -> MemoryBuffer:
        """Rows that are as wide as a tile. Their value is a `Scratch`."""
        return MemoryBuffer(self._take(1), bits // 8, has_lanes=True)

    def array(self, dtype: np.dtype[Any], dimensions: int, is_constant: bool = False) -> Any:
        """A NumPy array with any strides. Every lane of a tile uses it, the spare ones too."""
        slot = self._take(dimensions)
        sizes = [read(int, Place(ARGUMENTS, offset=slot + 1 + n)) for n in range(2 * dimensions)]
        return read_array(dtype, Place(MemoryBuffer(slot, 1, is_constant)), sizes[:dimensions], sizes[dimensions:])


class Scratch(NamedTuple):
    """Memory that each thread has to itself."""

    size_bytes: int

    @property
    def ndim(self) -> int:
        return 1


class BoundKernel:
    """A kernel with its arguments, on either device. `run()` takes every item."""

    run: Callable[[], None]

    def __init__(self, count: int, values: Sequence[Any], block: NDArray[np.int64]) -> None:
        self.values, self._slots, self._block = list(values), first_slots(values), block
        self._is_float = [isinstance(x, float | np.floating) for x in values]
        self._ints = block.data
        self._floats: Any = block.view(np.float64).data
        self.set_count(count)
        for number, value in enumerate(values):
            self.set(number, value)

    def __reduce__(self) -> Any:
        raise TypeError("A bound kernel holds addresses, so it cannot be copied or pickled. Bind it again.")

    def set_count(self, count: int) -> None:
        self._ints[0] = count

    def set(self, number: int, value: Any) -> None:
        """Replace an argument by another of its type."""
        slot, self.values[number] = self._slots[number], value
        if self._is_float[number]:
            self._floats[slot] = value
        elif isinstance(value, np.ndarray) or is_on_gpu(value):
            address = value.ctypes.data if isinstance(value, np.ndarray) else value.data.ptr
            for offset, word in enumerate((address, *value.shape, *value.strides), slot):
                self._ints[offset] = word
        else:
            self._ints[slot] = value

    def run_on_threads(self, threads: int) -> None:
        self.run()


def element_at(array: NDArray[Any], start_bytes: int, stored: str) -> Any:
    """Code that is never reached may read outside the array, and finds 0."""
    is_inside = 0 <= start_bytes <= array.nbytes - int(stored[1])
    return np.frombuffer(array, stored, 1, start_bytes).item() if is_inside else 0
