"""Named arrays with a row for each case, and the checks that they pass."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.errors import HingelineError

Columns = dict[str, NDArray[Any]]


def named(what: str, given: Any) -> dict[str, Any]:
    """A dictionary, a named tuple or a data frame, as a dictionary."""
    if hasattr(given, "_asdict"):
        given = given._asdict()
    if not (isinstance(given, Mapping) or hasattr(given, "columns")):
        raise HingelineError(f"{what} must be a dictionary from names to values, not a {type(given).__name__}.")
    for name in given:
        if not (isinstance(name, str) and name):
            raise HingelineError(f"{what} must have text for its names, not {name!r}.")
    return {name: given[name] for name in given}


def column(what: str, values: Any, rows: int | None = None) -> NDArray[Any]:
    """Always a copy, since a simulation's arrays are live."""
    try:
        array = np.array(values, order="C")
        if array.dtype.kind in "OT":  # as data frames hold text
            array = np.array(array.tolist())
    except ValueError:
        raise HingelineError(f"{what} has rows of different lengths. Pad them to one length.") from None
    if array.dtype.kind not in "biufcU":
        raise HingelineError(f"{what} must hold numbers, booleans or text. Stand for an object by its name or index.")
    if not array.ndim or not len(array) or rows not in (None, len(array)):
        wanted = "a list of one or more values" if rows is None else f"one value for each of the {rows:,} cases"
        raise HingelineError(f"{what} needs {wanted}, but has {len(array) if array.ndim else 'a lone value'}.")
    return array


def rows_of(columns: Columns, chosen: NDArray[Any]) -> Columns:
    return {name: values[chosen] for name, values in columns.items()}
