"""What a user may state about a model, in place of a guess."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Real

from hingeline.common.errors import HingelineError, suggestion
from hingeline.shape.frame import stated_axes

ENGINES = ("prop", "jet", "none")
SPAN_LIMITS_M = (0.1, 200.0)
MASS_LIMITS_KG = (0.005, 2_000_000.0)

Progress = Callable[[str], None]
"""Is told of each stage as it starts, in words for the user."""


def no_progress(stage: str) -> None:
    """The progress that nobody watches."""


@dataclass(frozen=True)
class ModelOptions:
    forward: str | None = None
    up: str | None = None
    span: float | None = None
    mass: float | None = None
    engine: str | None = None

    @property
    def flags(self) -> list[str]:
        """Those that were given, as the command line spells them."""
        return [f"--{field.name}" for field in fields(self) if getattr(self, field.name) is not None]


def checked_options(
    forward: str | None, up: str | None, span: float | None, mass: float | None, engine: str | None
) -> ModelOptions:
    if engine is not None:
        engine = str(engine).strip().lower()
        if engine not in ENGINES:
            raise HingelineError(f"--engine is {engine!r}, which is no kind of engine. {suggestion(engine, ENGINES)}")
    return ModelOptions(
        *stated_axes(forward, up),
        span=_within("--span", span, SPAN_LIMITS_M, "metres"),
        mass=_within("--mass", mass, MASS_LIMITS_KG, "kilograms"),
        engine=engine,
    )


def _within(flag: str, value: float | None, limits: tuple[float, float], unit: str) -> float | None:
    if value is None:
        return None
    low, high = limits
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not low <= number <= high:
        raise HingelineError(f"{flag} is {value!r}. Give a number of {unit} from {low:g} to {high:,.0f}.")
    return number
