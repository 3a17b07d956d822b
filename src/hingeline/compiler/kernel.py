"""A kernel: a function of one item of a batch, compiled to run over them all, and bound to the arrays that it works on.

def add(index, total, x):
    total[index] += x[index]

bind(add, len(x), total, x).run()
"""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hingeline.common.cache import source_digest
from hingeline.common.errors import HingelineError
from hingeline.compiler.assumptions import OutsideRead, evaluate
from hingeline.compiler.builder import building, current
from hingeline.compiler.graph import Block, DType, GraphNode, MemoryBuffer
from hingeline.compiler.llvm_ir import module_for
from hingeline.compiler.machine_code import QUEUE_SLOTS, EntryPoints, entry_points
from hingeline.compiler.memory import Element, Items, Place, Record, read, read_array
from hingeline.compiler.optimise import optimise
from hingeline.compiler.source import is_ours
from hingeline.compiler.tracer import LocatedError, call
from hingeline.compiler.values import Value

TILE_BITS = 512
"""Of each vector: one register of AVX-512, two of AVX2 or four of NEON. Narrower tiles wait on their own results."""

compiling = threading.RLock()
"""Held while a kernel is made, so that threads that need the same one make it once."""
if hasattr(os, "register_at_fork"):  # a child would wait for ever on a lock held by a thread that it did not inherit
    os.register_at_fork(before=compiling.acquire, after_in_parent=compiling.release, after_in_child=compiling.release)

_ARGUMENTS = MemoryBuffer(None, is_constant=True)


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
        return read(kind, Place(_ARGUMENTS, offset=self._take(0)))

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
        """A NumPy array with any strides. Only a kernel of width 1 can write to it."""
        slot = self._take(dimensions)
        sizes = [read(int, Place(_ARGUMENTS, offset=slot + 1 + n)) for n in range(2 * dimensions)]
        return read_array(dtype, Place(MemoryBuffer(slot, 1, is_constant)), sizes[:dimensions], sizes[dimensions:])


class Scratch(NamedTuple):
    """Memory that each thread has to itself."""

    size_bytes: int


class Kernel:
    """`trace` calls the function through `tracer.call`, with arguments from the signature that it is given.

    A kernel of the package's own code may have a `name`, which stands for all that the trace depends on but the source.
    Its machine code is then found in the cache with no need to trace. Any other is traced at once.
    """

    def __init__(self, trace: Callable[[Signature], object], bits: int = 64, name: str | None = None) -> None:
        self._trace, self._bits, self._name = trace, bits, name
        self._assumptions: dict[GraphNode, int] = {}
        self._positions: dict[MemoryBuffer, int] = {}
        self._outside_reads: list[OutsideRead] = []
        self._entry_points: dict[int, EntryPoints] = {}
        if name is None:
            _ = self.program

    @cached_property
    def program(self) -> Block:
        signature = Signature()
        try:
            with building(self._bits) as builder, np.errstate(all="ignore"):
                self._trace(signature)
        except LocatedError as error:
            raise HingelineError(str(error)) from None
        self._assumptions, self._positions = builder.assumptions, signature.positions
        self._outside_reads = builder.outside_reads
        if self._name and (self._assumptions or self._outside_reads):
            raise AssertionError(f"The kernel {self._name} depends on more than its name.")
        return optimise(builder.scope.block)

    def suits(self, *values: Any) -> bool:
        """Whether the sizes that it assumed are those in these values, and the globals that it read are unchanged."""
        arrays, known = {buffer: values[n] for buffer, n in self._positions.items()}, dict[GraphNode, Any]()
        fits = all(evaluate(node, arrays, known) == x for node, x in self._assumptions.items())
        return fits and all(outside.is_unchanged() for outside in self._outside_reads)

    def entry_points(self, width: int) -> EntryPoints:
        if width not in self._entry_points:
            with compiling:
                module = cache(lambda: module_for(self.program, width))
                identity = f"{self._name} {self._bits} {source_digest()}" if self._name else module()
                self._entry_points[width] = entry_points(identity, module, width)
        return self._entry_points[width]


class Call:
    """A kernel with its arguments. `run()` takes every item on this thread."""

    def __init__(self, kernel: Kernel, width: int, count: int, values: Sequence[Any]) -> None:
        self._width, self._entry = width, kernel.entry_points(width)
        self._scratch = {n: value.size_bytes // 8 for n, value in enumerate(values) if isinstance(value, Scratch)}
        self.values = [aligned_zeros(self._scratch[n]) if n in self._scratch else x for n, x in enumerate(values)]
        self._slots = first_slots(self.values)
        self._is_float = [isinstance(x, float | np.floating) for x in self.values]
        self._block = np.zeros(self._slots[-1], np.int64)
        self._ints = self._block.data
        self._floats: Any = self._block.view(np.float64).data
        self._others_scratch: list[list[NDArray[Any]]] = []
        self.set_count(count)
        for number, value in enumerate(self.values):
            self.set(number, value)
        self.run: Callable[[], None] = partial(self._entry.run, ctypes.c_void_p(self._block.ctypes.data))
        vars(self.run)["kept_alive"] = self._block, self.values, self._entry

    def __reduce__(self) -> Any:
        raise TypeError("A bound kernel holds addresses, so it cannot be copied or pickled. Bind it again.")

    def set_count(self, count: int) -> None:
        self._ints[0] = count

    def set(self, number: int, value: Any) -> None:
        """Replace an argument by another of its type."""
        slot, self.values[number] = self._slots[number], value
        if self._is_float[number]:
            self._floats[slot] = value
        elif isinstance(value, np.ndarray):
            for offset, word in enumerate((value.ctypes.data, *value.shape, *value.strides), slot):
                self._ints[offset] = word
        else:
            self._ints[slot] = value

    def run_on_threads(self, threads: int) -> None:
        """Each thread starts on the same tiles at every call, which its core's cache then holds."""
        while len(self._others_scratch) < threads - 1:
            self._others_scratch.append(list(map(aligned_zeros, self._scratch.values())))
        tiles = -(-self._ints[0] // self._width)
        queues, edges = np.zeros((threads, QUEUE_SLOTS), np.int64), [tiles * k // threads for k in range(threads + 1)]
        queues[:, 0], queues[:, 1] = edges[:-1], edges[1:]

        def work(thread: int, block: NDArray[np.int64]) -> int:
            return self._entry.share(block.ctypes.data, queues.ctypes.data, threads, thread)

        futures, is_done = [], 0
        try:
            for thread, scratch in enumerate(self._others_scratch[: threads - 1], 1):
                block = self._block.copy()  # a thread that wakes after all is done finds no tile, and is not waited for
                for number, array in zip(self._scratch, scratch, strict=True):
                    block[self._slots[number]] = array.ctypes.data
                with suppress(RuntimeError):  # once Python is exiting, the pool takes no work, and thread 0 does it all
                    futures.append(_workers(os.getpid()).submit(work, thread, block))
            is_done = work(0, self._block)
        finally:  # even after Ctrl-C, nothing may still be writing when this returns
            if not is_done:
                wait(futures)


@cache
def _workers(_process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(256, thread_name_prefix="hingeline")


def aligned_zeros(size: int) -> NDArray[np.float64]:
    """Starting on a cache line."""
    block = np.zeros(size + 8)
    start = -block.ctypes.data % 64 // 8
    return block[start : start + size]


def bind(function: Any, count: int, *arguments: Any) -> Call:
    """`function(index, *arguments)` for each index below `count`, one at a time and in float64.

    An argument is a float, an int, a NumPy array, or a tuple of arguments. A structured array's element is a
    record. So is one of a dict of arrays: `state[index].time` stands for `state["time"][index]`.
    For `Call.set`, each member of a tuple or a dict counts as an argument.
    """
    kernel = _array_kernel(function, tuple(map(_type_of, arguments)))  # no lock: it must not wait on another's compile
    return Call(kernel, 1, count, list(_flattened(arguments)))


def _type_of(x: Any) -> Any:
    if isinstance(x, dict):
        return dict, tuple(map(_type_of, x.values())), tuple(x)
    if isinstance(x, tuple):
        return type(x), tuple(map(_type_of, x))
    return (x.dtype, x.ndim) if isinstance(x, np.ndarray) else float if isinstance(x, float | np.floating) else int


def _flattened(xs: Any) -> Iterator[Any]:
    for x in xs:
        yield from _flattened(x.values()) if isinstance(x, dict) else _flattened(x) if isinstance(x, tuple) else [x]


def traced(function: Any, *arguments: Any) -> tuple[Kernel, list[Any]]:
    """As `bind`, but it makes no machine code: the kernel, and the values that a `Call` of it would take."""
    return Kernel(_array_trace(function, tuple(map(_type_of, arguments)))), list(_flattened(arguments))


@cache
def _array_kernel(function: Any, types: tuple[Any, ...]) -> Kernel:
    name = f"{function.__module__}.{function.__qualname__}{types}"
    return Kernel(_array_trace(function, types), name=name if is_ours(function) and not function.__closure__ else None)


def _array_trace(function: Any, types: tuple[Any, ...]) -> Callable[[Signature], None]:
    def argument(signature: Signature, kind: Any) -> Any:
        if not isinstance(kind, tuple):
            return signature.number(kind)
        if isinstance(kind[0], np.dtype):
            return signature.array(*kind)
        members = [argument(signature, member) for member in kind[1]]
        if kind[0] is not dict:
            return getattr(kind[0], "_make", tuple)(members)
        named = dict(zip(kind[2], members, strict=True))
        return Items(members[0].length, lambda index: Record({name: Element(x, index) for name, x in named.items()}))

    def trace(signature: Signature) -> None:
        call(function, signature.index(), *(argument(signature, kind) for kind in types))

    return trace
