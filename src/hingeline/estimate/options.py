"""What a user may give in place of a guess about a model, and the callback that reports progress."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Real
from typing import TypedDict, Unpack

from hingeline.common.errors import HingelineError, UserMessage, suggestion
from hingeline.estimate.real_types.names import types_named
from hingeline.shape.frame import stated_axes

ENGINES = ("prop", "jet", "none")
SPAN_LIMITS_M = (0.1, 200.0)
MASS_LIMITS_KG = (0.005, 2_000_000.0)
MAX_ENGINES = 12
NO_TYPE = "none"
_MAX_LIKE_LENGTH = 64
_POWER_LIMITS_KW = (0.001, 20_000.0)
_THRUST_LIMITS_N = (0.1, 1_000_000.0)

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
    like: str | None
    engines: int | None
    power: float | None
    thrust: float | None


@dataclass(frozen=True)
class ModelOptions:
    """`ModelKeywords`, once they are checked."""

    forward: str | None = None
    up: str | None = None
    span: float | None = None
    mass: float | None = None
    engine: str | None = None
    like: str | None = None
    engines: int | None = None
    power: float | None = None
    thrust: float | None = None

    @property
    def implied_engines(self) -> dict[str, str]:
        """The kind of engine that each option implies, by the option's name."""
        kinds = {
            "engine": self.engine,
            "engines": self.engines == 0 and "none",
            "power": self.power and "prop",
            "thrust": self.thrust and "jet",
        }
        return {option: kind for option, kind in kinds.items() if isinstance(kind, str)}

    @property
    def stated_engine(self) -> str | None:
        return next(iter(self.implied_engines.values()), None)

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
    if given.engines is not None and (isinstance(given.engines, bool) or given.engines not in range(MAX_ENGINES + 1)):
        remedy = f"Give a whole number from 0 to {MAX_ENGINES}."
        raise HingelineError(UserMessage(f"is {given.engines!r}.", remedy, option="engines"))
    options = ModelOptions(
        *stated_axes(given.forward, given.up),
        span=_within("span", given.span, SPAN_LIMITS_M, "metres"),
        mass=_within("mass", given.mass, MASS_LIMITS_KG, "kilograms"),
        engine=engine,
        like=checked_like(given.like),
        engines=None if given.engines is None else int(given.engines),
        power=_within("power", given.power, _POWER_LIMITS_KW, "kilowatts"),
        thrust=_within("thrust", given.thrust, _THRUST_LIMITS_N, "newtons"),
    )
    _require_one_kind_of_engine(options)
    return options


def checked_like(typed: str | None) -> str | None:
    """Raises an error, with suggestions, unless it names a type or none."""
    if typed is None:
        return None
    if (like := str(typed).strip()[:_MAX_LIKE_LENGTH]).lower() == NO_TYPE:
        return NO_TYPE
    types = types_named(like)
    return types[0].name if len(types) == 1 else like


def _require_one_kind_of_engine(options: ModelOptions) -> None:
    kinds = options.implied_engines | ({"engines": "some"} if options.engines and options.engine == "none" else {})
    if clash := [option for option, kind in kinds.items() if kind != options.stated_engine]:
        remedy = f"Leave out ${next(iter(kinds))} or ${clash[0]}: power is a propeller's, and thrust is a jet's."
        raise HingelineError(UserMessage("The options ask for different kinds of engine.", remedy))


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
