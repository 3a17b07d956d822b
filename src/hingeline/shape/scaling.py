"""A measured shape at another size, which is far quicker than measuring it again."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from hingeline.shape.measure import Shape

_NO_LENGTHS = frozenset({"span_axis", "incidences_deg", "thickness", "camber", "bank_deg"})


def scaled(shape: Shape, factor: float) -> Shape:
    def grown(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(grown(each) for each in value)
        if is_dataclass(value) and not isinstance(value, type):
            names = (field.name for field in fields(value) if field.name not in _NO_LENGTHS)
            return replace(value, **{name: grown(getattr(value, name)) for name in names})
        return None if value is None else factor * value

    resized: Shape = grown(shape)
    return resized
