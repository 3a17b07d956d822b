"""The engines' tables in an aircraft's file."""

import math
from typing import Annotated, Literal

from msgspec import Meta

from hingeline.aircraft.keys import Degrees, NotNegative, Positive, Table
from hingeline.common.arrays import Triple

_Angle = Annotated[float, Meta(ge=-180, le=180)]
Rows = Annotated[tuple[Triple, ...], Meta(min_length=3, max_length=2000)]


class BaseEngine(Table, frozen=True, kw_only=True, tag_field="kind"):
    name: str
    position_m: Triple
    """The propeller's hub or the nozzle's exit."""
    diameter_m: Positive
    mirrored: bool = False
    tilt_deg: Degrees = 0.0
    """The thrust line, nose up."""
    yaw_deg: Degrees | None = None
    """The thrust line, to the right. A mirrored engine's twin points the other way."""


class Propeller(BaseEngine, frozen=True, kw_only=True, tag="prop"):
    """What is None is estimated, or does not apply."""

    motor: Literal["piston", "turboprop", "electric"] = "piston"
    power_kw: Positive | None = None
    """At the shaft. Only an electric motor with a `kv_rpm_v` does without it."""
    max_rpm: Positive | None = None
    idle_rpm: NotNegative | None = None
    """Both are the propeller's, after any gearbox."""
    critical_altitude_m: Annotated[float, Meta(ge=0, le=20_000)] | None = None
    """Up to here a turbocharger, or a turboprop's flat rating, keeps full power."""
    fuel_kg_kwh: Annotated[float, Meta(gt=0, le=5)] | None = None
    kv_rpm_v: Positive | None = None
    resistance_ohm: Positive | None = None
    no_load_current_a: NotNegative | None = None
    max_current_a: Positive | None = None
    follows_throttle: bool | None = None
    """False for a lift rotor, which only its own `engine_throttle` drives."""
    tilt_limits_deg: tuple[_Angle, _Angle] | None = None
    tilt_rate_deg_s: Positive | None = None
    """Of a servo that changes `tilt_deg` in flight."""

    constant_speed: bool = False
    feathers: bool | None = None
    folds: bool | None = None
    """What the blades do when the motor stops."""
    rotation: Literal["clockwise", "anticlockwise"] = "clockwise"
    """As seen from behind."""
    counter_rotating: bool | None = None
    """A mirrored engine's twin on the left turns the other way."""
    blades: Annotated[int, Meta(ge=2, le=8)] = 2
    pitch_m: Positive | None = None
    """The geometric pitch, at three quarters of the radius."""
    activity_factor: Annotated[float, Meta(ge=30, le=300)] | None = None
    """Each blade's."""
    blade: Rows | None = None
    """Rows of radius over R, chord over R, and the chord's angle to the disc in degrees."""
    blade_file: str | None = None
    coefficients: Rows | None = None
    """Measured rows of J, CT and CP."""
    coefficients_file: Annotated[tuple[str, ...], Meta(min_length=1, max_length=16)] | None = None
    """Both files become rows as the aircraft's is read, and are then None."""
    efficiency: Annotated[float, Meta(gt=0, le=1)] | None = None
    """The share of the shaft's power that reaches the slipstream, at best. It scales the thrust."""
    inertia_kg_m2: Positive | None = None
    """Of all that turns with the propeller."""


class Jet(BaseEngine, frozen=True, kw_only=True, tag="jet"):
    thrust_n: Positive
    """At rest at sea level, without reheat."""
    reheat_thrust_n: Positive | None = None
    bypass_ratio: NotNegative = 0.7
    vectoring_deg: Annotated[float, Meta(ge=0, le=30)] = 0.0
    """How far the nozzle swings the thrust in any direction, with the stick and the pedals."""
    fuel_kg_n_h: Annotated[float, Meta(gt=0, le=1)] | None = None
    """The fuel for each newton and hour, at `thrust_n`."""


class Battery(Table, frozen=True, kw_only=True):
    """The pack that feeds all the electric motors."""

    cells: Annotated[int, Meta(ge=1, le=400)]
    """Lithium cells in series."""
    capacity_ah: Positive | None = None
    """Left out, it never runs down."""
    resistance_ohm: NotNegative | None = None


def thrust_line(engine: BaseEngine, side: float = 1.0) -> Triple:
    """The unit vector of the thrust, as [aft, right, up]. `side` is -1 for a mirrored engine's twin."""
    tilt, yaw = math.radians(engine.tilt_deg), side * math.radians(engine.yaw_deg or 0.0)
    return -math.cos(yaw) * math.cos(tilt), math.sin(yaw), math.cos(yaw) * math.sin(tilt)


def rotation_sense(engine: Propeller, side: float) -> float:
    """1 for clockwise as seen from behind, and -1 for anticlockwise."""
    return (1.0 if engine.rotation == "clockwise" else -1.0) * (side if engine.counter_rotating else 1.0)
