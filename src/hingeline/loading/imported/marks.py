"""Which of a description's values were read off the mesh, and which were estimated."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.loading.imported.record import GIVEN
from hingeline.loading.imported.tables import Place, Tables, leaves
from hingeline.shape.measure import Shape

MEASURED, ESTIMATED = "measured", "estimated"

_POINTS = ("leading_edge_m", "position_m", "contact_m")
_SIZES = ("chord_m", "twist_deg", "thickness", "camber", "diameter_m", "radius_m")
_FOUND_WITH_THE_ITEM = ("name", "role", "mirrored")


def marks_of(tables: Tables, given: set[Place], shape: Shape) -> dict[Place, str]:
    """A size or a point counts as measured only if the shape has that very one, unmoved and unclipped."""
    arrays = list(_arrays(shape))
    points = np.concatenate([array.reshape(-1, 3) for array in arrays if array.shape[-1:] == (3,)])
    sizes = np.concatenate([array.ravel() for array in arrays])
    values = dict(leaves(tables))
    measured = set()
    for place, value in values.items():
        if place[-1] in _POINTS:
            is_measured = bool((np.abs(points - value).max(axis=1) < 2e-5).any())
        elif place[-1] in _SIZES:
            is_measured = bool(value) and bool((np.abs(sizes - value) < 6e-5 * abs(value)).any())
        elif place[2:3] == ("controls",):
            is_measured = bool(values.get((*place[:4], "parts")))
        else:
            is_measured = place[:2] == ("fuselage", "stations") or (place[0] == "model" and _is_seen(place, values))
        if is_measured:
            measured.add(place)
    seen_items = {place[:2] for place in measured if place[-1] in _POINTS}
    measured |= {p for p in values if len(p) == 3 and p[:2] in seen_items and p[2] in _FOUND_WITH_THE_ITEM}
    return {place: GIVEN if place in given else MEASURED if place in measured else ESTIMATED for place in values}


def _is_seen(place: Place, values: dict[Place, Any]) -> bool:
    if place[1] == "metres_per_unit":
        return values[place] == 1 or ("model", "span_m") in values
    return place[1] != "engine"


def _arrays(value: object) -> Iterator[Floats]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _arrays(getattr(value, field.name))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _arrays(item)
    elif isinstance(value, float | np.ndarray):
        yield np.asarray(value, dtype=float)
