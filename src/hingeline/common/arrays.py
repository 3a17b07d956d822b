"""Names for the array types that annotations use, and the layout of records."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Records = NDArray[np.void]
Triple = tuple[float, float, float]


def spaced_records(records: Records) -> Records:
    """A copy in which each field starts at a multiple of 8 bytes."""
    names = records.dtype.names or ()
    *offsets, size = accumulate((-(-records.dtype[name].itemsize // 8) * 8 for name in names), initial=0)
    layout = {"names": names, "formats": [records.dtype[name] for name in names], "offsets": offsets, "itemsize": size}
    spaced = np.zeros(records.shape, layout)  # type: ignore[call-overload]
    spaced[...] = records
    return spaced  # type: ignore[no-any-return]
