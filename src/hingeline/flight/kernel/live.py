"""The arrays that users read and write, and the checks on what they assign."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.errors import HingelineError, suggestion

NAN_MEANS_UNSET = ("engine_throttle", "part_override")
_LARGEST_FLOAT32 = np.finfo(np.float32).max.item()


class LiveArrays:
    """Named arrays, aircraft first, that the simulation reads and writes in place. Assigning to one fills it."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        vars(self).update(arrays)

    def __getattr__(self, name: str) -> NDArray[Any]:
        from hingeline.flight.instruments import Instruments  # which reads these arrays

        mend = f"Read sim.instruments.{name}." if name in vars(Instruments) else suggestion(name, vars(self))
        raise AttributeError(f"There is no '{name}'. {mend}")

    def __setattr__(self, name: str, value: Any) -> None:
        array = getattr(self, name)
        if array.ndim == 2 and name.endswith(("_ned", "_body")) and np.isscalar(value) and value != 0:
            raise HingelineError(f"{name} is a vector. Give its three parts, such as (0, 5, 0).")
        if type(value) is not float or not abs(value) < _LARGEST_FLOAT32:
            value = checked_numbers(name, value, array.shape, allow_nan=name in NAN_MEANS_UNSET)
            if array.dtype == np.float32 and (np.abs(value) > _LARGEST_FLOAT32).any():
                raise HingelineError(f"{name} is too large for float32, which ends at {_LARGEST_FLOAT32:.1e}.")
        if name == "mass_scale" and np.min(value) <= 0:
            raise HingelineError("mass_scale multiplies the aircraft's mass, so it must be above 0. 1 changes nothing.")
        array[...] = value

    def __repr__(self) -> str:
        return f"<live arrays: {', '.join(vars(self))}>"


def checked_numbers(name: str, value: Any, shape: tuple[int, ...], allow_nan: bool = False) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise HingelineError(f"{name} has masked values. Fill them first, with the array's filled().")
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
