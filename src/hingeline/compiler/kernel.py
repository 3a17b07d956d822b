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
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.cache import source_digest
from hingeline.common.devices import is_array, is_on_gpu
from hingeline.common.errors import HingelineError
from hingeline.compiler.arguments import BoundKernel, Scratch, Signature, first_slots
from hingeline.compiler.assumptions import OutsideRead, evaluate
from hingeline.compiler.builder import building
from hingeline.compiler.graph import Block, GraphNode, MemoryBuffer
from hingeline.compiler.llvm_ir import module_for
from hingeline.compiler.machine_code import QUEUE_SLOTS, EntryPoints, entry_points
from hingeline.compiler.memory import Element, Items, Record
from hingeline.compiler.optimise import optimise
from hingeline.compiler.source import is_ours
from hingeline.compiler.tracer import LocatedError, call

TILE_BITS = 512
"""Of each vector: one register of AVX-512, two of AVX2 or four of NEON. Narrower tiles wait on their own results."""

compiling = threading.RLock()
"""Held while a kernel is made, so that threads that need the same one make it once."""
if hasattr(os, "register_at_fork"):  # a child would wait for ever on a lock held by a thread that it did not inherit
    os.register_at_fork(before=compiling.acquire, after_in_parent=compiling.release, after_in_child=compiling.release)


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


class Call(BoundKernel):
    """On the CPU. `run()` works on this thread."""

    def __init__(self, kernel: Kernel, width: int, count: int, values: Sequence[Any]) -> None:
        self._width, self._entry = width, kernel.entry_points(width)
        self._scratch = {n: value.size_bytes // 8 for n, value in enumerate(values) if isinstance(value, Scratch)}
        values = [aligned_zeros(self._scratch[n]) if n in self._scratch else x for n, x in enumerate(values)]
        super().__init__(count, values, np.zeros(first_slots(values)[-1], np.int64))
        self._others_scratch: list[list[NDArray[Any]]] = []
        self.run = partial(self._entry.run, ctypes.c_void_p(self._block.ctypes.data))
        vars(self.run)["kept_alive"] = self._block, self.values, self._entry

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


def call_on_device(kernel: Kernel, width: int, count: int, values: Sequence[Any]) -> BoundKernel:
    """On the device that holds the arrays. `width` is the CPU's tile; a GPU has a thread for each item."""
    if not any(map(is_on_gpu, values)):
        return Call(kernel, width, count, values)
    from hingeline.compiler.cuda_call import CudaCall
    from hingeline.compiler.cuda_source import cuda_source

    return CudaCall(cuda_source(kernel.program, values), count, values)


def bind(function: Any, count: int, *arguments: Any) -> BoundKernel:
    """`function(index, *arguments)` for each index below `count`, one at a time and in float64.

    An argument is a float, an int, an array, or a tuple of arguments. A structured array's element is a
    record. So is one of a dict of arrays: `state[index].time` stands for `state["time"][index]`.
    For `Call.set`, each member of a tuple or a dict counts as an argument.
    """
    kernel = _array_kernel(function, tuple(map(_type_of, arguments)))  # no lock: it must not wait on another's compile
    return call_on_device(kernel, 1, count, list(_flattened(arguments)))


def _type_of(x: Any) -> Any:
    if isinstance(x, dict):
        return dict, tuple(map(_type_of, x.values())), tuple(x)
    if isinstance(x, tuple):
        return type(x), tuple(map(_type_of, x))
    return (x.dtype, x.ndim) if is_array(x) else float if isinstance(x, float | np.floating) else int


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
