"""The engines' tables in an aircraft's file."""

from typing import Annotated, Literal

from msgspec import Meta

from hingeline.aircraft.keys import Degrees, NotNegative, Positive, Table
from hingeline.common.arrays import Triple


class BaseEngine(Table, frozen=True, kw_only=True, tag_field="kind"):
    name: str
    position_m: Triple
    """The propeller's hub or the nozzle's exit."""
    diameter_m: Positive
    mirrored: bool = False
    tilt_deg: Degrees = 0.0
    """The thrust line, nose up."""


class Propeller(BaseEngine, frozen=True, kw_only=True, tag="prop"):
    power_kw: Positive
    max_rpm: Positive = 2700.0
    idle_rpm: NotNegative = 800.0
    constant_speed: bool = False
    efficiency: Annotated[float, Meta(gt=0, le=1)] = 0.82
    """The share of the shaft's power that reaches the slipstream."""
    rotation: Literal["clockwise", "anticlockwise"] = "clockwise"
    """As seen from behind."""
    blades: Annotated[int, Meta(ge=2, le=8)] = 2
    """Only drawn."""


class Jet(BaseEngine, frozen=True, kw_only=True, tag="jet"):
    thrust_n: Positive
    """At rest at sea level, without reheat."""
    reheat_thrust_n: Positive | None = None
    bypass_ratio: NotNegative = 0.7
    vectoring_deg: Annotated[float, Meta(ge=0, le=30)] = 0.0
    """How far the nozzle swings the thrust in any direction, with the stick and the pedals."""
