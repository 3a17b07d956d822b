"""An aircraft's performance and stability as one record, and as tables of text."""

import math
from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

from msgspec import Struct

from hingeline.aircraft.aircraft import BOUNDS, Aircraft
from hingeline.aircraft.description import Handbook
from hingeline.analysis import stability
from hingeline.analysis.endurance import RangeAndEndurance, range_and_endurance, why_no_range
from hingeline.analysis.performance import Performance, missing_figures, performance
from hingeline.analysis.stability import Modes, Oscillation, Subsidence
from hingeline.common.errors import COMMAND_LINE, HingelineError, UserMessage
from hingeline.common.text import printable
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.choose import usual_model
from hingeline.dynamics.models.jet import JetPhysics
from hingeline.dynamics.models.options import physics_name
from hingeline.dynamics.models.prop import PropPhysics
from hingeline.simulation import initial_state, trim
from hingeline.simulation.batch import Batch
from hingeline.simulation.compiling import compile_model
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.linear import linearise
from hingeline.simulation.world import World

_KNOT, _FOOT = 1852 / 3600, 0.3048


class WingDimensions(Struct, frozen=True):
    span_m: float
    wing_area_m2: float
    mean_chord_m: float


class FlightCondition(Struct, frozen=True):
    altitude_m: float
    airspeed_m_s: float
    alpha_deg: float
    climb_m_s: float
    throttle: float
    trim_failure: str | None


class Report(Struct, frozen=True):
    name: str
    flight_model: str
    """Its name, and any settings."""
    usual_flight_model: str
    """The one for its engines, with which `factors` were fitted."""
    geometry: WingDimensions
    mass_kg: float
    static_margin: float | None
    performance: Performance
    missing: dict[str, str]
    """Why each figure of `performance` that is None is so."""
    range: RangeAndEndurance | None
    """At the altitude of `condition`."""
    why_no_range: str | None
    fitted: tuple[str, ...]
    not_fitted: dict[str, str]
    """Why each figure of the handbook that should be met is not."""
    factors: dict[str, float]
    handbook: Handbook
    condition: FlightCondition
    derivatives: dict[str, float]
    modes: stability.Modes
    control_laws: tuple[str, ...]
    """The control laws that act in `modes`, `performance` and the trim."""
    bare_modes: stability.Modes
    """The bare airframe's modes, with every control surface held at its trimmed position."""
    unstable_axes: tuple[str, ...]
    notes: tuple[str, ...]


def evaluator_for(aircraft: Aircraft, physics: Physics | str | None = None) -> ForceEvaluator:
    """The compiled aircraft in a calm, flat world, ready for trimming."""
    return ForceEvaluator(compile_model(aircraft, physics), World())


def trim_cruise(evaluator: ForceEvaluator, altitude: float, airspeed: float | None) -> tuple[FlightCondition, Batch]:
    """Trim in level flight, or a glider in a glide. With no airspeed, choose a cruise speed."""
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
    return FlightCondition(
        altitude, float(found.airspeed[0]), alpha_deg, climb, float(throttle), found.reasons[0] or None
    ), flying


def _control_laws(evaluator: ForceEvaluator) -> tuple[str, ...]:
    airframe, physics = evaluator.compiled.airframe, evaluator.compiled.physics
    if not type(physics).control_law.__module__.startswith("hingeline."):
        return (f"the control law of {type(physics).__name__}",)
    laws = "stability augmentation", "dampers", "limiter", "gearing"
    if isinstance(physics, JetPhysics):
        return tuple(compress(laws, (physics.augmentation, physics.dampers, physics.limiter, physics.stiffening)))
    if isinstance(physics, PropPhysics) and physics.augmentation:
        return laws[: 2 * airframe.is_unstable + airframe.is_departure_prone]
    return ()


def report(
    aircraft: Aircraft, altitude: float = 0.0, airspeed: float | None = None, physics: Physics | None = None
) -> Report:
    """Derivatives and modes are at the given altitude and true airspeed: by default, a cruise at sea level."""
    evaluator = evaluator_for(aircraft, physics)
    name = physics_name(evaluator.compiled.physics)
    if not evaluator.compiled.physics.trims:
        raise HingelineError(UserMessage(f"The flight model {name} has no forces to report.", "Give another $physics."))
    airframe, (condition, flying) = evaluator.compiled.airframe, trim_cruise(evaluator, altitude, airspeed)
    trimmed = evaluator, flying, altitude, condition.airspeed_m_s, math.radians(condition.alpha_deg)
    slopes = stability.derivatives(*trimmed) | stability.control_derivatives(*trimmed, aircraft.parts)
    flown = stability.modes(linearise(evaluator, flying, 0))
    flying.controls.part_override[:] = flying.state.part_values
    figures, reach = performance(evaluator), range_and_endurance(evaluator, altitude)
    return Report(
        name=aircraft.name,
        flight_model=name,
        usual_flight_model=usual_model(aircraft),
        geometry=WingDimensions(airframe.span, airframe.wing_area, airframe.chord),
        mass_kg=airframe.mass,
        static_margin=-slopes["Cm_alpha"] / slopes["CL_alpha"] if slopes["CL_alpha"] > 0 else None,
        performance=figures,
        missing=missing_figures(evaluator, figures),
        range=reach,
        why_no_range=None if reach else why_no_range(evaluator),
        fitted=aircraft.fit.figures,
        not_fitted=dict(aircraft.fit.not_fitted),
        factors={name: getattr(aircraft.fit, name) for name in BOUNDS},
        handbook=aircraft.description.handbook,
        condition=condition,
        derivatives=slopes,
        modes=flown,
        control_laws=_control_laws(evaluator),
        bare_modes=stability.modes(linearise(evaluator, flying, 0)),
        unstable_axes=tuple(compress(("pitch", "yaw"), (airframe.is_unstable_in_pitch, airframe.is_unstable_in_yaw))),
        notes=tuple(map(COMMAND_LINE.render, aircraft.notes)),
    )


class ReportRow(NamedTuple):
    label: str
    value: str
    detail: str = ""
    """Such as the value in knots or feet."""
    origin: str = ""
    """Whether it is fitted or predicted, and the handbook's figure."""
    remark: str = ""
    """Why the figure is missing, or does not meet the handbook."""


def _knots(speed: float) -> str:
    return f"{speed / _KNOT:.0f} kt"


def _feet(length: float) -> str:
    return f"{length / _FOOT:,.0f} ft"


_PERFORMANCE_ROWS: dict[str, tuple[str, str, Callable[[float], str]]] = {
    "stall_speed_m_s": ("Stall, clean", "{:.1f} m/s", _knots),
    "stall_speed_flaps_m_s": ("Stall, full flap", "{:.1f} m/s", _knots),
    "top_speed_m_s": ("Top speed", "{:.1f} m/s", _knots),
    "best_climb_m_s": ("Best climb", "{:.2f} m/s", lambda climb: f"{_feet(60 * climb)}/min"),
    "best_climb_speed_m_s": ("Speed for best climb", "{:.1f} m/s", _knots),
    "best_glide_ratio": ("Best glide", "{:.1f} to 1", lambda _: ""),
    "best_glide_speed_m_s": ("Speed for best glide", "{:.1f} m/s", _knots),
    "takeoff_roll_m": ("Take-off roll", "{:,.0f} m", _feet),
    "ceiling_m": ("Ceiling", "{:,.0f} m", _feet),
}


def _mode_row(label: str, mode: Oscillation | Subsidence | None) -> ReportRow:
    if isinstance(mode, Oscillation):
        return ReportRow(label, f"{mode.frequency_rad_s:.3g} rad/s", f"damping {mode.damping:.2f}")
    if isinstance(mode, Subsidence):
        return ReportRow(
            label, f"{abs(mode.time_constant_s):.3g} s", "dies away" if mode.time_constant_s > 0 else "grows"
        )
    return ReportRow(label, "none")


def _mode_rows(modes: Modes) -> list[ReportRow]:
    return [_mode_row(name.replace("_", " ").capitalize(), getattr(modes, name)) for name in modes.__struct_fields__]


def flight_model_note(report: Report) -> str:
    """Empty for the aircraft's usual flight model."""
    if report.flight_model == report.usual_flight_model:
        return ""
    fitted = f" The factors were fitted with plain {report.usual_flight_model}, so it may not meet the handbook."
    return f"Flight model: {report.flight_model}.{fitted * bool(report.fitted)}"


def stability_summary(report: Report) -> str:
    shape = f"unstable in {' and '.join(report.unstable_axes)}" if report.unstable_axes else "stable in pitch and yaw"
    laws = f"It flies with {', '.join(report.control_laws)}" if report.control_laws else "No control law acts"
    return f"Its shape is {shape}. {' and '.join(laws.rsplit(', ', 1))}."


def _performance_row(report: Report, key: str) -> ReportRow:
    label, form, detail = _PERFORMANCE_ROWS[key]
    value, published = getattr(report.performance, key), getattr(report.handbook, key, None)
    handbook = "" if published is None else f"the handbook has {form.format(published)}"
    if handbook and key == "top_speed_m_s" and report.handbook.top_speed_altitude_m:
        handbook += f" at {report.handbook.top_speed_altitude_m:,.0f} m"
    if value is None:
        return ReportRow(label, "none", remark="; ".join(filter(None, [report.missing[key], handbook])))
    origin = "; ".join(filter(None, ["fitted" if key in report.fitted else "predicted", handbook]))
    remark = f"not met: {report.not_fitted[key]}" if key in report.not_fitted else ""
    return ReportRow(label, form.format(value), detail(value), origin, remark)


def _range_rows(report: Report) -> list[ReportRow]:
    if not (found := report.range):
        return [ReportRow("Range", "none", remark=report.why_no_range or "")]
    hours, minutes = divmod(round(found.endurance_s / 60), 60)
    return [
        ReportRow(
            "Range", f"{found.range_m / 1e3:,.{int(found.range_m < 1e5)}f} km", f"{found.range_m / 1852:,.0f} nmi"
        ),
        ReportRow("Speed for range", f"{found.range_speed_m_s:.1f} m/s", _knots(found.range_speed_m_s)),
        ReportRow("Endurance", f"{hours} h {minutes} min".removeprefix("0 h ")),
        ReportRow("Speed for endurance", f"{found.endurance_speed_m_s:.1f} m/s", _knots(found.endurance_speed_m_s)),
    ]


DERIVATIVES_TITLE = "Derivatives, per radian"


def report_tables(report: Report) -> dict[str, list[ReportRow]]:
    """The rows of each table, by its title."""
    geometry, condition = report.geometry, report.condition
    where = f"at {condition.altitude_m:,.0f} m and {condition.airspeed_m_s:.1f} m/s"
    margin = "none" if report.static_margin is None else f"{report.static_margin:.1%}"
    sections = {
        "Aircraft": [
            ReportRow("Span", f"{geometry.span_m:.2f} m"),
            ReportRow("Wing area", f"{geometry.wing_area_m2:.4g} m²"),
            ReportRow("Mean chord", f"{geometry.mean_chord_m:.3g} m"),
            ReportRow("Mass", f"{report.mass_kg:,.{0 if report.mass_kg >= 100 else 2}f} kg"),
            ReportRow("Static margin", margin, f"of the mean chord, at alpha {condition.alpha_deg:.1f}°"),
        ],
        "Performance at sea level, on a standard day": [_performance_row(report, key) for key in _PERFORMANCE_ROWS],
        f"Range at {condition.altitude_m:,.0f} m, with no reserve": _range_rows(report),
        "Fitted factors": [
            ReportRow(name.replace("_", " ").capitalize(), f"{report.factors[name]:.3f}", f"{low:g} to {high:g}")
            for name, (low, high) in BOUNDS.items()
            if report.fitted
        ],
        f"Trim {where}": [
            ReportRow("Angle of attack", f"{condition.alpha_deg:.1f}°"),
            ReportRow("Throttle", f"{condition.throttle:.0%}"),
            *([ReportRow("Not steady", "", condition.trim_failure)] if condition.trim_failure else []),
        ],
        f"Modes {where}{', augmented' * bool(report.control_laws)}": _mode_rows(report.modes),
        "Modes of the bare airframe": _mode_rows(report.bare_modes) if report.control_laws else [],
        DERIVATIVES_TITLE: [
            ReportRow(name, f"{round(value, 4) + 0.0:.4f}") for name, value in report.derivatives.items()
        ],
    }
    return {title: rows for title, rows in sections.items() if rows}


def report_text(report: Report) -> str:
    lines = [printable(report.name, " "), *filter(None, [flight_model_note(report)])]
    for title, rows in report_tables(report).items():
        lines += ["", title]
        if title == DERIVATIVES_TITLE:  # side by side, so that the performance stays on the screen
            pairs = [f"  {row.label:<13}{row.value:>9}" for row in rows]
            lines += ["  ".join(pairs[start : start + 3]) for start in range(0, len(pairs), 3)]
            continue
        for row in rows:
            cells = filter(None, [f"{row.detail:<15}{row.origin}".rstrip(), row.remark])
            lines.append(f"  {row.label:<22}{row.value:>14}   {'; '.join(cells)}".rstrip())
    return "\n".join(map(printable, [*lines, "", stability_summary(report)]))
