"""Samples as compressed rows of numbers, and back.

Each column is named by its path in the sample, and a field that a file lacks takes its default. So samples can gain
fields, and older and newer files still read.
"""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec import inspect

from hingeline.common.arrays import Floats
from hingeline.record.chunks import LayoutLabel, StoredColumn, inflate
from hingeline.scene.sample import AircraftSample

TIME = "time_s"
_PER_UNIT = {  # the fixed-point scale, by a path's first name
    TIME: 1e6,
    "attitude_wxyz": 1e6,
    "controls": 1e6,
    "position_ned_m": 1e3,
    "velocity_ned_m_s": 1e3,
    "acceleration_ned_m_s2": 1e3,
    "wind_ned_m_s": 1e3,
}
_NOT_FINITE = np.iinfo(np.int64).min

FlatSample = dict[str, Any]
"""A sample's values by their paths, such as `position_ned_m.0` and `controls.pitch`."""
T = TypeVar("T")

_ABSENT: Any = object()
_ZEROS = {inspect.FloatType: 0.0, inspect.IntType: 0, inspect.BoolType: False, inspect.StrType: ""}
_type_info: Callable[[type], inspect.Type] = cache(inspect.type_info)


def flatten_sample(time_s: float, sample: AircraftSample) -> FlatSample:
    flat: FlatSample = {TIME: float(time_s)}
    _flatten(msgspec.to_builtins(sample).items(), "", flat)
    return flat


def _flatten(branches: Any, prefix: str, flat: FlatSample) -> None:
    for key, value in branches:
        if isinstance(value, dict):
            _flatten(value.items(), f"{prefix}{key}.", flat)
        elif isinstance(value, tuple | list):
            _flatten(enumerate(value), f"{prefix}{key}.", flat)
        else:
            flat[f"{prefix}{key}"] = value


def columns_of(flat: FlatSample) -> tuple[StoredColumn, ...]:
    return tuple(_column(path, value) for path, value in flat.items() if isinstance(value, int | float))


def _column(path: str, value: float) -> StoredColumn:
    if not isinstance(value, float):
        return StoredColumn(path, "bool" if isinstance(value, bool) else "int", 1)
    usual = 1e3 if path.endswith(("_m", "_m_s")) else 1e5
    return StoredColumn(path, "float", _PER_UNIT.get(path.partition(".")[0], usual))


def pack_rows(rows: Sequence[Sequence[float]], layout: LayoutLabel) -> bytes:
    """Fixed point, delta-of-delta and zigzag coding, a byte shuffle, and zlib.

    Second differences of smooth motion are small, so all but their lowest bytes compress to almost nothing.
    """
    with np.errstate(all="ignore"):
        scaled = np.rint(np.array(rows, dtype=float) * [column.per_unit for column in layout.columns])
        integers = np.where(np.abs(scaled) < 2**62, scaled, _NOT_FINITE).astype(np.int64)
    integers[1:] = np.diff(integers, axis=0)
    integers[2:] = np.diff(integers[1:], axis=0)
    zigzag = np.ascontiguousarray(((integers << 1) ^ (integers >> 63)).T, dtype="<i8")
    return zlib.compress(zigzag.view(np.uint8).reshape(-1, 8).T.tobytes())


def unpack_rows(body: bytes, count: int, layout: LayoutLabel) -> Floats:
    planes = np.frombuffer(inflate(body), np.uint8).reshape(8, len(layout.columns) * count)
    zigzag = np.ascontiguousarray(planes.T).view("<u8").reshape(-1, count).T
    integers = (zigzag >> 1).astype(np.int64) ^ -(zigzag & 1).astype(np.int64)
    integers[1:] = np.cumsum(integers[1:], axis=0)
    integers = np.cumsum(integers, axis=0)
    return np.where(integers == _NOT_FINITE, np.nan, integers / [column.per_unit for column in layout.columns])


class _ColumnRef(NamedTuple):
    """Stands in a sample's tree for the value in this column of a row."""

    column: int
    kind: str


class SampleDecoder:
    """Turns a row of one layout into an `AircraftSample`."""

    def __init__(self, layout: LayoutLabel) -> None:
        cells = {column.path: _ColumnRef(index, column.kind) for index, column in enumerate(layout.columns)}
        tree: dict[str, Any] = {}
        for path, leaf in (cells | layout.fixed).items():
            *branches, last = path.split(".")
            node = tree
            for branch in branches:
                if not isinstance(node := node.setdefault(branch, {}), dict):
                    raise ValueError(f"{path} lies inside a number")
            node[last] = leaf
        self._tree = _fill_defaults(_with_lists(tree), _type_info(AircraftSample))

    def __call__(self, row: Floats) -> AircraftSample:
        return msgspec.convert(_fill_cells(self._tree, np.nan_to_num(row).tolist()), AircraftSample)


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    branches = {key: _with_lists(value) for key, value in node.items()}
    return list(branches.values()) if "0" in branches else branches


def _fill_cells(node: Any, row: list[float]) -> Any:
    if isinstance(node, _ColumnRef):
        value = row[node.column]
        return value if node.kind == "float" else bool(value) if node.kind == "bool" else round(value)
    if isinstance(node, dict):
        return {key: _fill_cells(value, row) for key, value in node.items()}
    return [_fill_cells(value, row) for value in node] if isinstance(node, list) else node


def convert_with_defaults(tree: Any, kind: type[T]) -> T:
    """Like `msgspec.convert`, but drops unknown fields, and gives a missing one its default, or None, 0 or empty."""
    return msgspec.convert(_fill_defaults(tree, _type_info(kind)), kind)


def _fill_defaults(node: Any, kind: inspect.Type) -> Any:
    match kind:
        case inspect.Metadata():
            return _fill_defaults(node, kind.type)
        case inspect.UnionType():
            if node is None or (node is _ABSENT and kind.includes_none):
                return None
            return _fill_defaults(node, next(one for one in kind.types if not isinstance(one, inspect.NoneType)))
        case inspect.StructType() if node is _ABSENT or isinstance(node, dict):
            given = {} if node is _ABSENT else node
            fields = (field for field in kind.fields if field.required or field.encode_name in given)
            return {f.encode_name: _fill_defaults(given.get(f.encode_name, _ABSENT), f.type) for f in fields}
        case inspect.VarTupleType() | inspect.ListType() if node is _ABSENT or isinstance(node, list):
            return [] if node is _ABSENT else [_fill_defaults(item, kind.item_type) for item in node]
        case inspect.TupleType() if node is _ABSENT:
            return [_fill_defaults(_ABSENT, item) for item in kind.item_types]
        case inspect.LiteralType() if node is _ABSENT:
            return kind.values[0]
    return _ZEROS.get(type(kind)) if node is _ABSENT else node
