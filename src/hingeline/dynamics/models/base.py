"""The base class of the flight models. A hook is one of its methods that a subclass may override."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import isfinite
from numbers import Real
from typing import Any, ClassVar, Self, dataclass_transform

from hingeline.common.errors import HingelineError
from hingeline.dynamics.actuators import clip_control
from hingeline.dynamics.constants import Airframe, MovingPart
from hingeline.dynamics.state import Craft


@dataclass_transform(kw_only_default=True, frozen_default=True)
@dataclass(frozen=True, kw_only=True)
class Physics:
    """A subclass's annotated fields are its parameters, and its methods are compiled into the step.

    A method is written for one aircraft, in plain Python and floats, and reads its parameters from `self`.
    """

    axes: ClassVar[tuple[str, ...]] = ()
    """New controls. Each appears in `controls`, and drives the parts that name it if `surface_deflection` says how."""
    states: ClassVar[Mapping[str, float]] = {}
    """New state, with its value after a reset. Each appears in `state`."""
    trims: ClassVar[bool] = True
    """Whether a reset must solve for a trim."""
    sizes_servos: ClassVar[bool] = True
    """Whether a small aircraft's controls move faster than a full-size one's, where its file gives no rate."""
    is_variant: ClassVar[bool]
    """Whether it is a variant, which is a user's subclass. It is defined only inside the compiled step."""

    stick_rate: float = 3.5
    throttle_rate: float = 0.5
    """In full scales a second; 0 is instant."""
    parking_brake: bool = True
    """Hold an aircraft that has stopped with its throttle closed."""
    max_speed: float = 600.0
    max_rate: float = 40.0
    """The speed in m/s and the body rate in rad/s are clamped to these, which counts in `state.guard_trips`."""

    def __init_subclass__(cls) -> None:
        inherited = {field.name: field.type for field in fields(cls)}
        annotations = dict(cls.__annotations__)
        for name, value in vars(cls).items():
            if name in inherited:  # a new default, with or without its annotation
                annotations.setdefault(name, inherited[name])
            elif isinstance(value, Real) and not hasattr(Physics, name) and not name.startswith("__"):
                annotations.setdefault(name, bool if isinstance(value, bool) else float)
            elif isinstance(value, tuple) and value and all(isinstance(member, Real) for member in value):
                annotations.setdefault(name, type(value))
        cls.__annotations__ = annotations
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Real) and not isfinite(value):
                raise HingelineError(f"{type(self).__name__}'s {field.name} must be a finite number, not {value}.")
            if isinstance(value, Real) and value < 0 and _must_not_be_negative(type(self), field.name):
                raise HingelineError(f"{type(self).__name__}'s {field.name} cannot be negative.")

    @classmethod
    def fitted_to(cls, airframe: Airframe, **parameters: Any) -> Self:
        """The model with parameters that suit an aircraft."""
        return cls(**parameters)

    def as_flown(self, airframe: Airframe) -> Airframe:
        """The airframe, with any speeds that this model sets itself. Resets and the autopilot read them."""
        return airframe

    def reads_alpha_or_mach(self, airframe: Airframe) -> bool:
        """Whether the step must compute `air.alpha` and `air.mach`, which are slow. For a variant it always does."""
        return airframe.is_unstable or airframe.has_unusual_channels

    def control_law(self, craft: Craft, dt: float) -> None:
        """Change `craft.command` on its way from the stick to the mixing."""

    def flap_target_angle(self, craft: Craft) -> float:
        return clip_control(craft.controls.flaps, 0.0, 1.0) * craft.airframe.full_flap_angle

    def surface_deflection(self, craft: Craft, part: MovingPart, mixed: float) -> float:
        """A part's target. `mixed` is the mixing's target, which for a part on a new axis is its rest position."""
        return mixed

    def advance(self, craft: Craft, dt: float, lag_dt: float) -> None:
        """Move the aircraft. While a trim is sought `dt` is 0, and `lag_dt`, for things that lag, is very long."""
        raise NotImplementedError


def _must_not_be_negative(model: type, name: str) -> bool:
    """True of a built-in model's parameters, except for the signed ones."""
    ours = next(owner for owner in model.__mro__ if owner.__module__.startswith("hingeline."))
    return hasattr(ours, name) and name not in ("incidence", "min_load", "min_alpha")
