"""Arrays on the CPU, which are NumPy's, and on a GPU, which are CuPy's.

Most of NumPy's functions pass a CuPy array on to CuPy. Those that make an array do not, and take `xp` in place of `np`.
"""

from importlib import import_module
from typing import Any

import numpy as np

from hingeline.common.errors import HingelineError


def is_on_gpu(x: Any) -> bool:
    """True of CuPy's arrays, and of PyTorch's and JAX's that are on a GPU."""
    return hasattr(x, "__cuda_array_interface__")


def cupy() -> Any:
    try:
        return import_module("cupy")
    except ImportError:
        raise HingelineError("The GPU needs CuPy: pip install 'hingeline[cuda]'") from None


def require_gpu() -> None:
    try:
        cupy().cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        cause = str(error).partition(":")[0]
        raise HingelineError(
            f'There is no NVIDIA GPU with a driver for CUDA 12 here ({cause}). Leave device="cuda" out.'
        ) from None


def array_module(x: Any) -> Any:
    return cupy() if is_on_gpu(x) else np


def to_cpu(x: Any) -> Any:
    """What is not on a GPU is returned as it is."""
    return cupy().asnumpy(x) if is_on_gpu(x) else x


def to_device_of(array: Any, x: Any) -> Any:
    """`x`, where it can be combined with that array."""
    return cupy().asarray(x) if is_on_gpu(array) else to_cpu(x)


def is_array(x: Any) -> bool:
    return isinstance(x, np.ndarray) or is_on_gpu(x)
