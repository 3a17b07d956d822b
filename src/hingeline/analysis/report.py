"""All that is known of how an aircraft flies, as one record."""

import math

from msgspec import Struct

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Handbook
from hingeline.aircraft.fit import BOUNDS
from hingeline.aircraft.lattice import unstable_axes
from hingeline.analysis import stability
from hingeline.analysis.performance import Performance, missing_figures, performance
from hingeline.common.errors import HingelineError
from hingeline.dynamics.kernel.build import compile_model
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.simulation import initial_state, trim
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.linear import linearise
from hingeline.simulation.world import World


class Geometry(Struct, frozen=True):
    span_m: float
    wing_area_m2: float
    mean_chord_m: float


class Condition(Struct, frozen=True):
    altitude_m: float
    airspeed_m_s: float
    alpha_deg: float
    climb_m_s: float
    throttle: float
    trim_failure: str | None


class Report(Struct, frozen=True):
    name: str
    geometry: Geometry
    mass_kg: float
    static_margin: float | None
    performance: Performance
    missing: dict[str, str]
    """Why each figure of `performance` that is None is so."""
    fitted: tuple[str, ...]
    not_fitted: dict[str, str]
    """Why each figure of the handbook that should be met is not."""
    factors: dict[str, float]
    handbook: Handbook
    condition: Condition
    derivatives: dict[str, float]
    modes: stability.Modes
    control_laws: tuple[str, ...]
    """Those that act in `modes`, `performance` and the trim."""
    bare_modes: stability.Modes
    """With every surface held where the trim has it."""
    unstable_axes: tuple[str, ...]
    notes: tuple[str, ...]


def evaluator_for(aircraft: Aircraft, physics: str | None = None) -> ForceEvaluator:
    return ForceEvaluator(compile_model(aircraft, physics), World())


def cruising(evaluator: ForceEvaluator, altitude: float, airspeed: float | None) -> tuple[Condition, Batch]:
    """Level flight; for a glider, a glide."""
    if not -500 <= altitude <= 32_000:
        raise HingelineError(f"The altitude must be from -500 to 32,000 m, not {altitude:g}.")
    airframe, fastest = evaluator.compiled.airframe, evaluator.compiled.physics.max_speed
    solve = trim.solve_near_airspeed if airspeed is None else trim.solve
    if airspeed is None:
        airspeed = min(float(initial_state.cruise_airspeed(airframe, altitude, evaluator.world)), 0.9 * fastest)
    if not 0 < airspeed < fastest:
        raise HingelineError(f"The airspeed must be above 0 and below {fastest:g} m/s, not {airspeed:g}.")
    found, flying = solve(
        evaluator, trim.TrimCondition.clean(altitude, airspeed, math.nan if airframe.is_powered else 0.0)
    )
    alpha_deg, climb, throttle = math.degrees(found.alpha[0]), round(float(found.climb[0]), 9) + 0.0, found.throttle[0]
    return Condition(
        altitude, float(found.airspeed[0]), alpha_deg, climb, float(throttle), found.reasons[0] or None
    ), flying


def _control_laws(evaluator: ForceEvaluator) -> tuple[str, ...]:
    airframe = evaluator.compiled.airframe
    if isinstance(evaluator.compiled.physics, JetPhysics):
        return ("stability augmentation", "dampers", "limiter", "gearing")
    return ("stability augmentation", "dampers", "limiter")[: 2 * airframe.is_unstable + airframe.is_departure_prone]


def report(aircraft: Aircraft, altitude: float = 0.0, airspeed: float | None = None) -> Report:
    """Derivatives and modes are at the altitude and true airspeed given: by default, cruising at sea level."""
    evaluator = evaluator_for(aircraft)
    airframe, (condition, flying) = evaluator.compiled.airframe, cruising(evaluator, altitude, airspeed)
    slopes = stability.derivatives(
        evaluator, flying, altitude, condition.airspeed_m_s, math.radians(condition.alpha_deg)
    )
    flown = stability.modes(linearise(evaluator, flying, 0))
    flying.controls.part_override[:] = flying.state.part_values
    figures = performance(evaluator)
    return Report(
        name=aircraft.name,
        geometry=Geometry(airframe.span, airframe.wing_area, airframe.chord),
        mass_kg=airframe.mass,
        static_margin=-slopes["Cm_alpha"] / slopes["CL_alpha"] if slopes["CL_alpha"] > 0 else None,
        performance=figures,
        missing=missing_figures(evaluator, figures),
        fitted=aircraft.fit.figures,
        not_fitted=dict(aircraft.fit.not_fitted),
        factors={name: getattr(aircraft.fit, name) for name in BOUNDS},
        handbook=aircraft.description.handbook,
        condition=condition,
        derivatives=slopes,
        modes=flown,
        control_laws=_control_laws(evaluator),
        bare_modes=stability.modes(linearise(evaluator, flying, 0)),
        unstable_axes=unstable_axes(aircraft.description),
        notes=aircraft.notes,
    )
