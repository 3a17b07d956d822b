"""All that is known of how an aircraft flies, as one record."""

import math

from msgspec import Struct

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Handbook
from hingeline.aircraft.fit import BOUNDS
from hingeline.aircraft.stability import unstable_axes
from hingeline.analysis import stability
from hingeline.analysis.performance import Performance, missing_figures, performance
from hingeline.errors import HingelineError
from hingeline.flight import starts, trim
from hingeline.flight.kernel.batch import Batch
from hingeline.flight.linear import linearise
from hingeline.flight.models.choose import design_for
from hingeline.flight.models.jet import JetPhysics
from hingeline.flight.probe import Probe
from hingeline.flight.world import World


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


def probe_for(aircraft: Aircraft, physics: str | None = None) -> Probe:
    return Probe(design_for(aircraft, physics), World())


def cruising(probe: Probe, altitude: float, airspeed: float | None) -> tuple[Condition, Batch]:
    """Level flight; for a glider, a glide."""
    if not -500 <= altitude <= 32_000:
        raise HingelineError(f"The altitude must be from -500 to 32,000 m, not {altitude:g}.")
    airframe, fastest = probe.design.airframe, probe.design.physics.max_speed
    solve = trim.solve_near_airspeed if airspeed is None else trim.solve
    if airspeed is None:
        airspeed = min(float(starts.cruise_airspeed(airframe, altitude, probe.world)), 0.9 * fastest)
    if not 0 < airspeed < fastest:
        raise HingelineError(f"The airspeed must be above 0 and below {fastest:g} m/s, not {airspeed:g}.")
    found, flying = solve(probe, trim.Condition.clean(altitude, airspeed, math.nan if airframe.is_powered else 0.0))
    alpha_deg, climb, throttle = math.degrees(found.alpha[0]), round(float(found.climb[0]), 9) + 0.0, found.throttle[0]
    return Condition(
        altitude, float(found.airspeed[0]), alpha_deg, climb, float(throttle), found.reasons[0] or None
    ), flying


def _control_laws(probe: Probe) -> tuple[str, ...]:
    airframe = probe.design.airframe
    if isinstance(probe.design.physics, JetPhysics):
        return ("stability augmentation", "dampers", "limiter", "gearing")
    return ("stability augmentation", "dampers", "limiter")[: 2 * airframe.is_unstable + airframe.departs]


def report(aircraft: Aircraft, altitude: float = 0.0, airspeed: float | None = None) -> Report:
    """Derivatives and modes are at the altitude and true airspeed given: by default, cruising at sea level."""
    probe = probe_for(aircraft)
    airframe, (condition, flying) = probe.design.airframe, cruising(probe, altitude, airspeed)
    slopes = stability.derivatives(probe, flying, altitude, condition.airspeed_m_s, math.radians(condition.alpha_deg))
    flown = stability.modes(linearise(probe, flying, 0))
    flying.controls.part_override[:] = flying.state.part_values
    figures = performance(probe)
    return Report(
        name=aircraft.name,
        geometry=Geometry(airframe.span, airframe.wing_area, airframe.chord),
        mass_kg=airframe.mass,
        static_margin=-slopes["Cm_alpha"] / slopes["CL_alpha"] if slopes["CL_alpha"] > 0 else None,
        performance=figures,
        missing=missing_figures(probe, figures),
        fitted=aircraft.fit.figures,
        not_fitted=dict(aircraft.fit.not_fitted),
        factors={name: getattr(aircraft.fit, name) for name in BOUNDS},
        handbook=aircraft.description.handbook,
        condition=condition,
        derivatives=slopes,
        modes=flown,
        control_laws=_control_laws(probe),
        bare_modes=stability.modes(linearise(probe, flying, 0)),
        unstable_axes=unstable_axes(aircraft.description),
        notes=aircraft.notes,
    )
