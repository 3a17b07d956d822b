"""A stand-in for CuPy where there is no GPU. Its kernels are the same CUDA source, compiled by g++.

Its arrays refuse what CuPy's do: a function, a keyword or a member that the real package lacks, a NumPy array as an
operand, and any copy to the CPU that is not asked for. `traffic` counts the bytes of those that are.
"""

import ctypes
import inspect
import subprocess
import tempfile
from collections import Counter
from contextlib import suppress
from functools import cache, partial, reduce
from pathlib import Path
from types import SimpleNamespace

import cupy as real
import cupyx.scipy.special
import numpy as np
from cupy.cuda import nvrtc

from tests.support.toolchains import tool

traffic = Counter()
cuda = SimpleNamespace(runtime=SimpleNamespace(getDeviceCount=lambda: 1))

_CHECK_BOUNDS = ("-fsanitize=bounds", "-fsanitize-undefined-trap-on-error")
_CUDA_WORDS = """
#include <math.h>
#include <string.h>
#define __global__
#define __device__
#define __launch_bounds__(threads)
#define __align__(bytes) __attribute__((aligned(bytes)))
static struct { unsigned x; } blockIdx, blockDim, threadIdx;
static double __longlong_as_double(long long bits) { double x; memcpy(&x, &bits, 8); return x; }
static long long __double2ll_rz(double x) { return fabs(x) < 9.2e18 ? x : x > 0 ? 0x7fffffffffffffffLL : 1LL << 63; }
"""
_LAUNCH = """
extern "C" int launch(unsigned blocks, unsigned threads, const Arguments *given) {
  blockDim.x = threads;
  for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)
    for (threadIdx.x = 0; threadIdx.x < threads; threadIdx.x++) run(*given);
  return sizeof(Arguments);
}
"""


class RawKernel:
    def __init__(self, code, name, options=()):
        real.RawKernel(code, name, options)
        self.code = code

    def __call__(self, grid, block, args):
        (blocks,), (threads,), (given,) = grid, block, args
        assert blocks > 0 and given.size == 1
        assert _library(self.code).launch(blocks, threads, ctypes.c_void_p(given.ctypes.data)) == given.nbytes


@cache
def _library(code):
    """NVIDIA's compiler also checks it, with no code made, since that takes far longer."""
    nvrtc.compileProgram(nvrtc.createProgram(code, "kernel.cu", [], []), ["-fdevice-syntax-only"])
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "kernel.so")
        command = [
            tool("g++"),
            "-xc++",
            "-w",
            "-ffp-contract=off",
            *_CHECK_BOUNDS,
            "-shared",
            "-fPIC",
            "-",
            "-o",
            library,
        ]
        subprocess.run(command, input=_CUDA_WORDS + code + _LAUNCH, encoding="utf-8", check=True)
        return ctypes.CDLL(str(library))


def _unwrapped(x, may_be_on_cpu=False):
    if isinstance(x, tuple | list):
        return (list if isinstance(x, list) else tuple)(_unwrapped(member, may_be_on_cpu) for member in x)
    if isinstance(x, np.ndarray) and not may_be_on_cpu:
        raise TypeError("CuPy takes no NumPy array here.")
    return x._values if isinstance(x, ndarray) else x


def _wrapped(x):
    if isinstance(x, tuple):
        return tuple(map(_wrapped, x))
    return ndarray(np.asarray(x)) if isinstance(x, np.ndarray | np.generic) else x


def _call(own, theirs, *args, **keywords):
    with suppress(ValueError):  # some have no signature to read
        inspect.signature(theirs).bind(*args, **keywords)
    with np.errstate(all="ignore"):
        return _wrapped(own(*_unwrapped(args), **{name: _unwrapped(x) for name, x in keywords.items()}))


class ndarray(np.lib.mixins.NDArrayOperatorsMixin):
    def __init__(self, values):
        assert values.dtype.kind in "biuf"
        self._values = values

    __cuda_array_interface__ = property(lambda self: self._values.__array_interface__)
    data = property(lambda self: SimpleNamespace(ptr=self._values.ctypes.data))
    flags = property(lambda self: SimpleNamespace(c_contiguous=self._values.flags.c_contiguous))

    def __getattr__(self, name):
        if name.startswith("_") or not hasattr(real.ndarray, name):
            raise AttributeError(name)
        found = getattr(self._values, name)
        if name in ("tolist", "item"):
            return getattr(self.get(), name)
        return partial(_call, found, lambda *_, **__: None) if callable(found) else _wrapped(found)

    def get(self):
        traffic["to the CPU"] += self._values.nbytes
        return self._values.copy()

    def __array__(self, dtype=None, copy=None):
        raise TypeError("CuPy makes no implicit copy to the CPU.")

    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        assert method == "__call__" and (hasattr(real, ufunc.__name__) or hasattr(cupyx.scipy.special, ufunc.__name__))
        if any(isinstance(x, tuple | list) for x in inputs):
            return NotImplemented
        found = _call(ufunc, lambda *_, **__: None, *inputs, **keywords)
        return keywords["out"][0] if "out" in keywords else found

    def __array_function__(self, function, types, args, keywords):
        theirs = reduce(getattr, [*function.__module__.split(".")[1:], function.__name__], real)
        return _call(function, theirs, *args, **keywords)

    def __getitem__(self, index):
        return _wrapped(self._values[_unwrapped(index, may_be_on_cpu=True)])

    def __setitem__(self, index, value):
        if not (isinstance(value, ndarray) or np.isscalar(value)):
            raise ValueError("CuPy fills an array only from a number or from its own arrays.")
        self._values[_unwrapped(index, may_be_on_cpu=True)] = _unwrapped(value)

    def __dlpack__(self, **keywords):
        return self._values.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self._values.__dlpack_device__()

    def __len__(self):
        return len(self._values)

    def __iter__(self):
        return (self[n] for n in range(len(self)))

    def __bool__(self):
        return bool(self.get())

    def __float__(self):
        return float(self.get())

    def __int__(self):
        return int(self.get())

    def __format__(self, spec):
        return format(self.get(), spec)


def array(x, dtype=None, *, ndmin=0):
    if isinstance(x, tuple | list) and any(isinstance(member, ndarray) for member in x):
        if not all(isinstance(member, ndarray) for member in x):
            raise TypeError("CuPy joins only its own arrays.")
    elif not isinstance(x, ndarray):
        traffic["to the GPU"] += np.asarray(x).nbytes
    values = np.array(_unwrapped(x, may_be_on_cpu=True), dtype, ndmin=ndmin)
    if values.dtype.kind not in "biuf":
        raise ValueError(f"Unsupported dtype {values.dtype}")
    return ndarray(values)


def asarray(x, dtype=None):
    return x if isinstance(x, ndarray) and x.dtype == (dtype or x.dtype) else array(x, dtype)


def asnumpy(x):
    return x.get()


def __getattr__(name):
    if name.startswith("_"):
        raise AttributeError(name)
    return partial(_call, getattr(np, name), getattr(real, name))
