"""Moments as rows of numbers, named by their paths, so that a moment can gain fields and old files still read."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec import inspect

from hingeline.common.arrays import Floats
from hingeline.record.chunks import inflated
from hingeline.record.labels import Column, Layout
from hingeline.scene.sample import AircraftSample

T = TypeVar("T")

_ABSENT: Any = object()
_ZEROS = {inspect.FloatType: 0.0, inspect.IntType: 0, inspect.BoolType: False, inspect.StrType: ""}
_type_info = cache(inspect.type_info)


def convert_with_defaults(tree: Any, kind: type[T]) -> T:
    return msgspec.convert(completed(tree, kind), kind)


def completed(tree: Any, kind: type) -> Any:
    """Unknown fields are dropped. A missing one takes its default, or else None, zero or nothing."""
    return _completed(tree, _type_info(kind))


def _completed(node: Any, kind: inspect.Type) -> Any:
    match kind:
        case inspect.Metadata():
            return _completed(node, kind.type)
        case inspect.UnionType():
            if node is None or (node is _ABSENT and kind.includes_none):
                return None
            return _completed(node, next(one for one in kind.types if not isinstance(one, inspect.NoneType)))
        case inspect.StructType() if node is _ABSENT or isinstance(node, dict):
            given = {} if node is _ABSENT else node
            fields = (field for field in kind.fields if field.required or field.encode_name in given)
            return {f.encode_name: _completed(given.get(f.encode_name, _ABSENT), f.type) for f in fields}
        case inspect.VarTupleType() | inspect.ListType() if node is _ABSENT or isinstance(node, list):
            return [] if node is _ABSENT else [_completed(item, kind.item_type) for item in node]
        case inspect.TupleType() if node is _ABSENT:
            return [_completed(_ABSENT, item) for item in kind.item_types]
        case inspect.LiteralType() if node is _ABSENT:
            return kind.values[0]
    return _ZEROS.get(type(kind)) if node is _ABSENT else node


TIME = "time_s"
_PER_UNIT = {
    TIME: 1e6,
    "attitude_wxyz": 1e6,
    "controls": 1e6,
    "position_ned_m": 1e3,
    "velocity_ned_m_s": 1e3,
    "acceleration_ned_m_s2": 1e3,
    "wind_ned_m_s": 1e3,
}
_NOT_FINITE = np.iinfo(np.int64).min

Leaves = dict[str, Any]


def leaves_of(time_s: float, moment: AircraftSample) -> Leaves:
    """By paths such as `position_ned_m.0` and `controls.pitch`."""
    leaves: Leaves = {TIME: float(time_s)}
    _gather(msgspec.to_builtins(moment).items(), "", leaves)
    return leaves


def _gather(branches: Any, prefix: str, leaves: Leaves) -> None:
    for key, value in branches:
        if isinstance(value, dict):
            _gather(value.items(), f"{prefix}{key}.", leaves)
        elif isinstance(value, tuple | list):
            _gather(enumerate(value), f"{prefix}{key}.", leaves)
        else:
            leaves[f"{prefix}{key}"] = value


def columns_of(leaves: Leaves) -> tuple[Column, ...]:
    return tuple(_column(path, value) for path, value in leaves.items() if isinstance(value, int | float))


def _column(path: str, value: float) -> Column:
    if not isinstance(value, float):
        return Column(path, "bool" if isinstance(value, bool) else "int", 1)
    usual = 1e3 if path.endswith(("_m", "_m_s")) else 1e5
    return Column(path, "float", _PER_UNIT.get(path.partition(".")[0], usual))


def packed(rows: Sequence[Sequence[float]], layout: Layout) -> bytes:
    """Second differences of smooth motion are small, so all but their lowest bytes deflate to nothing."""
    with np.errstate(all="ignore"):
        scaled = np.rint(np.array(rows, dtype=float) * [column.per_unit for column in layout.columns])
        whole = np.where(np.abs(scaled) < 2**62, scaled, _NOT_FINITE).astype(np.int64)
    whole[1:] = np.diff(whole, axis=0)
    whole[2:] = np.diff(whole[1:], axis=0)
    zigzag = np.ascontiguousarray(((whole << 1) ^ (whole >> 63)).T, dtype="<i8")
    return zlib.compress(zigzag.view(np.uint8).reshape(-1, 8).T.tobytes())


def unpacked(body: bytes, count: int, layout: Layout) -> Floats:
    planes = np.frombuffer(inflated(body), np.uint8).reshape(8, len(layout.columns) * count)
    zigzag = np.ascontiguousarray(planes.T).view("<u8").reshape(-1, count).T
    whole = (zigzag >> 1).astype(np.int64) ^ -(zigzag & 1).astype(np.int64)
    whole[1:] = np.cumsum(whole[1:], axis=0)
    whole = np.cumsum(whole, axis=0)
    return np.where(whole == _NOT_FINITE, np.nan, whole / [column.per_unit for column in layout.columns])


class _Cell(NamedTuple):
    place: int
    kind: str


class MomentMaker:
    """Makes today's moments from the rows of any layout."""

    def __init__(self, layout: Layout) -> None:
        cells = {column.path: _Cell(place, column.kind) for place, column in enumerate(layout.columns)}
        tree: dict[str, Any] = {}
        for path, leaf in (cells | layout.fixed).items():
            *branches, last = path.split(".")
            node = tree
            for branch in branches:
                if not isinstance(node := node.setdefault(branch, {}), dict):
                    raise ValueError(f"{path} lies inside a number")
            node[last] = leaf
        self._tree = completed(_with_lists(tree), AircraftSample)

    def __call__(self, row: Floats) -> AircraftSample:
        return msgspec.convert(_filled(self._tree, np.nan_to_num(row).tolist()), AircraftSample)


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    branches = {key: _with_lists(value) for key, value in node.items()}
    return list(branches.values()) if "0" in branches else branches


def _filled(node: Any, row: list[float]) -> Any:
    if isinstance(node, _Cell):
        value = row[node.place]
        return value if node.kind == "float" else bool(value) if node.kind == "bool" else round(value)
    if isinstance(node, dict):
        return {key: _filled(value, row) for key, value in node.items()}
    return [_filled(value, row) for value in node] if isinstance(node, list) else node
