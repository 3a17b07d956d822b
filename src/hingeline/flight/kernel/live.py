"""The arrays that users read and write, and the checks on what they assign."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.errors import HingelineError, suggestion

NAN_MEANS_UNSET = ("engine_throttle", "part_override")


class LiveArrays:
    """Named arrays, aircraft first, that the simulation reads and writes in place. Assigning to one fills it."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        vars(self).update(arrays)

    def __getattr__(self, name: str) -> NDArray[Any]:
        raise AttributeError(f"There is no '{name}'. {suggestion(name, vars(self))}")

    def __setattr__(self, name: str, value: Any) -> None:
        array = getattr(self, name)
        if type(value) is not float or not math.isfinite(value):
            value = checked_numbers(name, value, array.shape, allow_nan=name in NAN_MEANS_UNSET)
        if name == "mass_scale" and np.min(value) <= 0:
            raise HingelineError("mass_scale multiplies the aircraft's mass, so it must be above 0. 1 changes nothing.")
        array[...] = value

    def __repr__(self) -> str:
        return f"<live arrays: {', '.join(vars(self))}>"


def checked_numbers(name: str, value: Any, shape: tuple[int, ...], allow_nan: bool = False) -> NDArray[Any]:
    try:
        numbers = np.asarray(value)
        if numbers.shape != shape:
            numbers = np.broadcast_to(numbers, shape)
    except ValueError:
        raise HingelineError(f"{name} needs one value for all aircraft, or an array of shape {shape}.") from None
    if numbers.dtype.kind not in "biuf":
        raise HingelineError(f"{name} must be a number or an array of numbers, not {value!r}.")
    bad = np.isinf(numbers) if allow_nan else ~np.isfinite(numbers)
    if bad.any():
        raise HingelineError(f"{name} must be finite, but is {numbers[bad][0]} for aircraft {np.argwhere(bad)[0][0]}.")
    return numbers
