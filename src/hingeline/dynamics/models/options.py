"""A flight model and changes to its parameters, as a command line gives them, to be fitted to any aircraft."""

import math
import re
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import MISSING, dataclass, field, fields, replace
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError, UserMessage, suggestion
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.choose import (
    AERODYNAMICS,
    MODEL_NAMES,
    MODELS,
    aerodynamics_of,
    chosen_physics,
    fitted_physics,
)
from hingeline.physics.vectors import Vec3

_SWITCHES = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}
_SETTINGS = "_settings"


@dataclass(frozen=True)
class PhysicsOptions:
    typed: str | None = None
    """The text of --physics. It is only shown, and never opened."""
    model: type[Physics] | str | None = None
    """A class or a built-in's name. None is the aircraft's usual model."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """The text of each parameter's value."""
    sources: tuple[Path, ...] = ()
    """The file that the model came from, which no output may replace."""

    @property
    def is_variant(self) -> bool:
        return bool(self.settings) or self.model not in (None, *MODELS.values(), *MODEL_NAMES)

    @property
    def name(self) -> str:
        """Such as "RocketBoost, boost_n=4000"."""
        return ", ".join([model_name(self.model) if self.model else "automatic", *self._assignments])

    @property
    def arguments(self) -> list[str]:
        """The words of a command line that give these options."""
        physics = ["--physics", self.typed] if self.typed else []
        return physics + [word for assignment in self._assignments for word in ("--set", assignment)]

    @property
    def _assignments(self) -> list[str]:
        return [f"{name}={text}" for name, text in self.settings.items()]

    def model_for(self, aircraft: Aircraft) -> type[Physics]:
        chosen = chosen_physics(aircraft, self.model)
        return chosen if isinstance(chosen, type) else type(chosen)

    def parameters_of(self, model: type[Physics]) -> dict[str, Any]:
        """The settings as values of the parameters' types."""
        with errors_as_one_line(f"The parameters of {model.__name__} cannot be read"):
            kinds = get_type_hints(model)
        for name in self.settings:
            if name not in _parameter_names(model):
                raise _no_such_parameter(model, name)
        return {name: _parsed(name, text, kinds[name]) for name, text in self.settings.items()}

    def physics_for(self, aircraft: Aircraft) -> Physics:
        """The model fitted to that aircraft, with the settings laid over the result."""
        model = self.model_for(aircraft)
        parameters = self.parameters_of(model)
        required = [each.name for each in fields(model) if each.default is each.default_factory is MISSING]
        unset = [name for name in required if name not in parameters]
        remedy = f"Give --set {unset[0]}=VALUE." if unset else "Mend it, and try again."
        with errors_as_one_line(f"{model.__name__} cannot be fitted to {aircraft.name}", remedy):
            given = {name: parameters[name] for name in (*required, "aerodynamics") if name in parameters}
            physics, airframe = fitted_physics(aircraft, self.model, **given)
            physics = replace(physics, **parameters)
            physics.as_flown(airframe)
        vars(physics)[_SETTINGS] = self._assignments
        return physics


def model_name(model: type[Physics] | str) -> str:
    if isinstance(model, str):
        return model
    return next((name for name, built_in in MODELS.items() if built_in is model), model.__name__)


def physics_name(physics: Physics) -> str:
    """Its model's name, and any settings from `PhysicsOptions`."""
    name, aerodynamics = model_name(type(physics)), aerodynamics_of(physics)
    name = str(aerodynamics) if name in MODELS and aerodynamics in AERODYNAMICS else name
    return ", ".join([name, *vars(physics).get(_SETTINGS, ())])


def variant_name(physics: Physics) -> str:
    """Empty for a built-in model with no settings."""
    return "" if (name := physics_name(physics)) in MODEL_NAMES else name


@contextmanager
def errors_as_one_line(failure: str, remedy: str = "Mend it, and try again.") -> Iterator[None]:
    """For running a user's code: an exception becomes a HingelineError that names the last of the user's lines."""
    try:
        yield
    except HingelineError:
        raise
    except (Exception, SystemExit) as error:
        places = [
            (frame.f_code.co_filename, line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if _is_users_file(frame.f_code.co_filename)
        ]
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            places.append((error.filename, error.lineno))
        text = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split()).rstrip(".")
        place = "{}, line {}: ".format(*places[-1]) if places else ""
        cause = ": ".join(filter(None, [type(error).__name__, text[:300]]))
        raise HingelineError(f"{failure}: {place}{cause}. {remedy}".replace("?. ", "? ")) from None


def _is_users_file(name: str) -> bool:
    libraries = Path(__file__).parents[2], Path(traceback.__file__).parent
    is_library = "site-packages" in Path(name).parts or any(map(Path(name).is_relative_to, libraries))
    return not (name.startswith("<") or is_library)


def _parameter_names(model: type[Physics]) -> list[str]:
    return [each.name for each in fields(model) if each.init]


def _no_such_parameter(model: type[Physics], name: str) -> HingelineError:
    cause = f"The flight model {model_name(model)} has no parameter '{name}'."
    if name in model.axes:
        return HingelineError(f"{cause} That is a control: move it on the page, or by a column of run's --inputs.")
    if name in model.states:
        return HingelineError(f"{cause} That is a state: change its first value in the class's `states`.")
    if others := [other for other in MODELS if name in _parameter_names(MODELS[other])]:
        return HingelineError(UserMessage(cause, f"It is one of {' and '.join(others)}: choose one with $physics."))
    return HingelineError(f"{cause} {suggestion(name, _parameter_names(model))}")


def _parsed(name: str, text: str, kind: Any) -> Any:
    """Numbers are separated by commas, with or without brackets round them."""
    if get_origin(kind) in (Union, UnionType):
        if NoneType in get_args(kind) and text.lower() == "none":
            return None
        kind = next(member for member in get_args(kind) if member is not NoneType)
    origin, members, numbers = get_origin(kind) or kind, get_args(kind), _numbers(text)
    value: Any
    if kind is str:
        return text
    if origin is Literal:
        words = {str(member).lower(): member for member in members}
        value, wanted = words.get(text.lower()), " or ".join(words)
    elif kind is bool:
        value, wanted = _SWITCHES.get(text.lower()), "true or false"
    elif kind is float:
        value, wanted = numbers[0] if len(numbers) == 1 else None, "a number with no unit, such as 0.5 or 4000"
    elif kind is int:
        value, wanted = int(numbers[0]) if len(numbers) == 1 and numbers[0].is_integer() else None, "a whole number"
    elif kind is Vec3:
        value, wanted = Vec3(*numbers) if len(numbers) == 3 else None, "three numbers, such as 1,0,-0.5"
    elif origin in (tuple, list, Sequence):
        length = len(members) if origin is tuple and ... not in members else 0
        value = tuple(numbers) if numbers and length in (0, len(numbers)) else None
        wanted = f"{length or 'one or more'} numbers, with commas between them"
    else:
        cause = f"cannot give {name}: it is no number, bool, tuple or word."
        raise HingelineError(UserMessage(cause, "Change it in its class.", option="set"))
    if value is None:
        raise HingelineError(UserMessage(f"{name} cannot be {text[:60]!r}. Give {wanted}.", option="set"))
    return value


def _numbers(text: str) -> list[float]:
    """Empty unless they are all finite."""
    inner = bracketed[1] if (bracketed := re.fullmatch(r"(?:Vec3)?[(\[](.*?),?\s*[)\]]", text)) else text
    with suppress(ValueError):
        if all(map(math.isfinite, numbers := [float(word) for word in inner.split(",")])):
            return numbers
    return []
