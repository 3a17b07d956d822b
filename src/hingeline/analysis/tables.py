"""A report's figures as rows of words, for a terminal or a page."""

from collections.abc import Callable
from typing import NamedTuple

from hingeline.aircraft.fit import BOUNDS
from hingeline.analysis.report import Report
from hingeline.analysis.stability import Modes, Oscillation, Subsidence
from hingeline.common.text import printable, terminal_line

_KNOT, _FOOT = 1852 / 3600, 0.3048


class Row(NamedTuple):
    label: str
    value: str
    also: str = ""
    origin: str = ""
    remark: str = ""
    """Why the figure is missing, or does not meet the handbook."""


def _knots(speed: float) -> str:
    return f"{speed / _KNOT:.0f} kt"


def _feet(length: float) -> str:
    return f"{length / _FOOT:,.0f} ft"


_PERFORMANCE: dict[str, tuple[str, str, Callable[[float], str]]] = {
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


def _mode(label: str, mode: Oscillation | Subsidence | None) -> Row:
    if isinstance(mode, Oscillation):
        return Row(label, f"{mode.frequency_rad_s:.3g} rad/s", f"damping {mode.damping:.2f}")
    if isinstance(mode, Subsidence):
        return Row(label, f"{abs(mode.time_constant_s):.3g} s", "dies away" if mode.time_constant_s > 0 else "grows")
    return Row(label, "none")


def _modes(modes: Modes) -> list[Row]:
    return [_mode(name.replace("_", " ").capitalize(), getattr(modes, name)) for name in modes.__struct_fields__]


def stability_in_words(report: Report) -> str:
    shape = f"unstable in {' and '.join(report.unstable_axes)}" if report.unstable_axes else "stable in pitch and yaw"
    laws = f"It flies with {', '.join(report.control_laws)}" if report.control_laws else "No control law acts"
    return f"Its shape is {shape}. {' and '.join(laws.rsplit(', ', 1))}."


def _figure(report: Report, key: str) -> Row:
    label, form, also = _PERFORMANCE[key]
    value, published = getattr(report.performance, key), getattr(report.handbook, key, None)
    handbook = "" if published is None else f"the handbook has {form.format(published)}"
    if value is None:
        return Row(label, "none", remark="; ".join(filter(None, [report.missing[key], handbook])))
    origin = "; ".join(filter(None, ["fitted" if key in report.fitted else "predicted", handbook]))
    remark = f"not met: {report.not_fitted[key]}" if key in report.not_fitted else ""
    return Row(label, form.format(value), also(value), origin, remark)


def tables(report: Report) -> dict[str, list[Row]]:
    geometry, condition = report.geometry, report.condition
    where = f"at {condition.altitude_m:,.0f} m and {condition.airspeed_m_s:.1f} m/s"
    margin = "none" if report.static_margin is None else f"{report.static_margin:.1%}"
    sections = {
        "Aircraft": [
            Row("Span", f"{geometry.span_m:.2f} m"),
            Row("Wing area", f"{geometry.wing_area_m2:.4g} m²"),
            Row("Mean chord", f"{geometry.mean_chord_m:.3g} m"),
            Row("Mass", f"{report.mass_kg:,.{0 if report.mass_kg >= 100 else 2}f} kg"),
            Row("Static margin", margin, "of the mean chord"),
        ],
        "Performance at sea level, on a standard day": [_figure(report, key) for key in _PERFORMANCE],
        "Fitted factors": [
            Row(name.replace("_", " ").capitalize(), f"{report.factors[name]:.3f}", f"{low:g} to {high:g}")
            for name, (low, high) in BOUNDS.items()
            if report.fitted
        ],
        f"Trim {where}": [
            Row("Angle of attack", f"{condition.alpha_deg:.1f}°"),
            Row("Throttle", f"{condition.throttle:.0%}"),
            *([Row("Not steady", "", condition.trim_failure)] if condition.trim_failure else []),
        ],
        f"Modes {where}{', augmented' * bool(report.control_laws)}": _modes(report.modes),
        "Modes of the bare airframe": _modes(report.bare_modes) if report.control_laws else [],
        "Derivatives, per radian": [
            Row(name, f"{round(value, 4) + 0.0:.4f}") for name, value in report.derivatives.items()
        ],
    }
    return {title: rows for title, rows in sections.items() if rows}


def as_text(report: Report) -> str:
    lines = [printable(report.name, " ")]
    for title, rows in tables(report).items():
        lines += ["", title]
        for row in rows:
            cells = filter(None, [f"{row.also:<15}{row.origin}".rstrip(), row.remark])
            lines.append(f"  {row.label:<22}{row.value:>14}   {'; '.join(cells)}".rstrip())
    return "\n".join(map(terminal_line, [*lines, "", stability_in_words(report)]))
