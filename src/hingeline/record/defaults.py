"""Fit what an older or newer Hingeline recorded to today's structures."""

from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

T = TypeVar("T")

_ABSENT: Any = object()
_ZEROS = {inspect.FloatType: 0.0, inspect.IntType: 0, inspect.BoolType: False, inspect.StrType: ""}
_type_info = cache(inspect.type_info)


def converted(tree: Any, kind: type[T]) -> T:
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
