"""A user's subclass of a flight model: `self` as its traced hooks see it, and the checks on those hooks."""

from collections.abc import Iterator
from dataclasses import fields
from difflib import get_close_matches
from functools import cached_property, partial
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.compiler.builder import TraceError
from hingeline.compiler.library import Native
from hingeline.compiler.memory import Place, Record
from hingeline.compiler.schemas import SCALARS, placed_fields
from hingeline.compiler.source import is_ours
from hingeline.compiler.tracer import call, outside_value, place_of
from hingeline.compiler.values import NUMBERS, plain
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.forces import ForcePhysics
from hingeline.physics.vectors import Vec3


def _methods(model: type, only_ours: bool = False) -> dict[str, FunctionType]:
    return {
        name: member
        for owner in reversed(model.__mro__)
        for name, member in vars(owner).items()
        if isinstance(member, FunctionType) and name[:2] != "__" and (is_ours(member) or not only_ours)
    }


def is_built_in(model: type) -> bool:
    return model.__module__.startswith("hingeline.") and all(map(is_ours, _methods(model).values()))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def refuse_uncalled_hooks(model: type[Physics]) -> None:
    """Raise an error for a misspelt hook, or one that this flight model never calls."""
    methods, known = _methods(model), _methods(model, only_ours=True)
    called = {name for method in methods.values() for name in _names(method.__code__)}
    for name in methods.keys() - known.keys() - called:
        place = place_of(methods[name])
        if hasattr(ForcePhysics, name):
            raise HingelineError(f"{place} would never run: only classic, prop and jet call it. Subclass one of them.")
        if close := get_close_matches(name, known, n=1, cutoff=0.8):
            raise HingelineError(f"{place} is no hook, and nothing calls it. Did you mean '{close[0]}'?")


def refuse_misread_values(physics: Physics, parameters: type) -> None:
    """Those that a hook would read as something other than what the instance holds."""
    model = type(physics)
    for name, (kind, _) in placed_fields(parameters).items():
        value = getattr(physics, name)
        if kind is int and isinstance(value, float) and not value.is_integer():
            raise HingelineError(f"{model.__name__}'s {name} is declared as an int, so it cannot be {value}.")
        if kind not in SCALARS and not (np.iterable(value) and all(isinstance(x, NUMBERS) for x in value)):
            raise HingelineError(
                f"{model.__name__}'s {name} must be a tuple of numbers. Keep a table of rows in a constant NumPy array."
            )
    for name in vars(physics).keys() - {field.name for field in fields(model)}:
        is_read = any(name in _names(method.__code__) for method in _methods(model).values())
        if is_read and hasattr(model, name) and not isinstance(getattr(model, name), cached_property):
            raise HingelineError(f"A hook cannot read {name}, which is set on a {model.__name__}. Make it a parameter.")


def traced_model(model: type[Physics], parameters: type, packed: Place) -> Any:
    """Its parameters are read from memory, and its other attributes from the class."""
    methods, declared = _methods(model), _methods(model, only_ours=True)
    is_ours_alone = is_built_in(model)
    only_for_python = {field.name for field in fields(model)} - placed_fields(parameters).keys()

    def checked(hook: FunctionType, wanted: Any, *arguments: Any, **named: Any) -> Any:
        result = plain(call(hook, traced, *arguments, **named))
        is_vector = isinstance(result, Vec3) and all(isinstance(member, NUMBERS) for member in result)
        if (wanted is float and not isinstance(result, NUMBERS)) or (wanted is Vec3 and not is_vector):
            raise HingelineError(f"{place_of(hook)} must return a {wanted.__name__}, on every path through it.")
        return result

    class TracedModel(Record):
        def __getattr__(self, name: str) -> Any:
            if name == "is_variant":
                return not is_ours_alone
            if name in only_for_python:
                raise TraceError(f"the parameter '{name}' is not a number, a bool, a Vec3 or a tuple of numbers")
            if name in placed_fields(parameters) or not hasattr(model, name):
                return super().__getattr__(name)
            found: Any = getattr(model, name) if is_ours_alone else outside_value(partial(getattr, model, name))
            if name not in methods or found is not methods[name]:
                return found
            if is_ours(found) or name not in declared:
                return MethodType(found, self)
            wanted = declared[name].__annotations__.get("return")
            return Native(lambda *arguments, **named: checked(found, wanted, *arguments, **named))

    members = {name: (kind, packed.plus(slot)) for name, (kind, slot) in placed_fields(parameters).items()}
    traced = TracedModel(members, model)
    return traced
