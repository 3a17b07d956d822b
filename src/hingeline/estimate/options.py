"""What a user may give in place of a guess about a model, and the callback that reports progress."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Real
from typing import TypedDict, Unpack

from hingeline.common.errors import HingelineError, UserMessage, suggestion
from hingeline.shape.frame import stated_axes

ENGINES = ("prop", "jet", "none")
SPAN_LIMITS_M = (0.1, 200.0)
MASS_LIMITS_KG = (0.005, 2_000_000.0)

Progress = Callable[[str], None]
"""Called with a few words for the user as each slow stage starts."""


def no_progress(stage: str) -> None:
    """A `Progress` that does nothing."""


class ModelKeywords(TypedDict, total=False):
    """The keywords that every function which takes a model accepts, as the user gave them."""

    forward: str | None
    up: str | None
    span: float | None
    mass: float | None
    engine: str | None


@dataclass(frozen=True)
class ModelOptions:
    """`ModelKeywords`, once they are checked."""

    forward: str | None = None
    up: str | None = None
    span: float | None = None
    mass: float | None = None
    engine: str | None = None

    @property
    def given_terms(self) -> str:
        """Those that were given, for a `UserMessage`'s remedy: "$span and $mass". Empty if none was."""
        return " and ".join(f"${field.name}" for field in fields(self) if getattr(self, field.name) is not None)


def checked_options(**keywords: Unpack[ModelKeywords]) -> ModelOptions:
    """Validate and normalise the options of `load`."""
    for name in keywords.keys() - ModelKeywords.__optional_keys__:
        raise TypeError(f"There is no option {name!r}. {suggestion(name, ModelKeywords.__annotations__)}")
    given = ModelOptions(**keywords)
    if (engine := given.engine) is not None:
        engine = str(engine).strip().lower()
        if engine not in ENGINES:
            cause = f"is {engine!r}, which is no kind of engine."
            raise HingelineError(UserMessage(cause, suggestion(engine, ENGINES), option="engine"))
    return ModelOptions(
        *stated_axes(given.forward, given.up),
        span=_within("span", given.span, SPAN_LIMITS_M, "metres"),
        mass=_within("mass", given.mass, MASS_LIMITS_KG, "kilograms"),
        engine=engine,
    )


def _within(option: str, value: float | None, limits: tuple[float, float], unit: str) -> float | None:
    """The value as a float, or an error if it is no number within the limits."""
    if value is None:
        return None
    low, high = limits
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not low <= number <= high:
        remedy = f"Give a number of {unit} from {low:g} to {high:,.0f}."
        raise HingelineError(UserMessage(f"is {value!r}.", remedy, option=option))
    return number
