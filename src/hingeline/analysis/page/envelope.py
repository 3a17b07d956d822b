"""Climb and glide against airspeed."""

import math

import numpy as np

from hingeline.analysis.page.chart import Axis, Chart, Line, Mark
from hingeline.analysis.performance import Performance, speed_range, steady_climb
from hingeline.common.arrays import Floats
from hingeline.simulation.forces import ForceEvaluator

_SPEED = "True airspeed (m/s)"
_HEIGHT_STYLES = ("first", "higher", "higher-still", "highest")
_POINTS = 70
_NEARLY_VERTICAL = 0.9


def climb_chart(figures: Performance, evaluator: ForceEvaluator) -> Chart | None:
    best, best_speed = figures.best_climb_m_s, figures.best_climb_speed_m_s
    if best is None or best_speed is None:
        return None
    floor, throttle = 0.0 if best > 0 else 3 * best - 1, evaluator.compiled.airframe.max_throttle
    lines = []
    for altitude, style in zip(_altitudes(figures.ceiling_m), _HEIGHT_STYLES, strict=False):
        coarse = speed_range(evaluator, altitude)
        if (shown := np.flatnonzero(steady_climb(evaluator, coarse, throttle, altitude) >= floor)).size:
            speeds = np.linspace(coarse[max(shown[0] - 1, 0)], coarse[min(shown[-1] + 1, len(coarse) - 1)], _POINTS)
            speeds = speeds if altitude else _with(speeds, best_speed, figures.top_speed_m_s)
            label = f"{altitude:,.0f} m" if altitude else "Sea level"
            lines.append(Line(label, speeds, steady_climb(evaluator, speeds, throttle, altitude), style))
    marks = [Mark(f"{best:.3g} m/s at {best_speed:.1f} m/s", best_speed, best)]
    if top := figures.top_speed_m_s:
        marks.append(Mark(f"{top:.1f} m/s", top, 0.0))
    speeds = np.concatenate([[best_speed], *(line.x[line.y >= floor] for line in lines)])
    highest = max([best, *(line.y[line.y >= floor].max(initial=floor) for line in lines)])
    caption = f"Steady flight at full throttle{' and reheat' if throttle > 1 else ''}, with flaps and gear up."
    if any((line.y > _NEARLY_VERTICAL * line.x).any() for line in lines):
        lines.append(Line("Straight up", np.array([0.0, highest]), np.array([0.0, highest]), "guide"))
        caption += " Where a curve is missing, the aircraft still gains speed going straight up."
    return Chart(
        "Climb",
        caption,
        Axis(_SPEED, 0.9 * speeds.min(), 1.15 * speeds.max()),
        Axis("Rate of climb (m/s)", floor, 1.12 * highest if highest > 0 else 0.0),
        lines,
        marks,
    )


def glide_chart(figures: Performance, evaluator: ForceEvaluator) -> Chart | None:
    ratio, best_speed, stall = figures.best_glide_ratio, figures.best_glide_speed_m_s, figures.stall_speed_m_s
    if ratio is None or best_speed is None or stall is None:
        return None
    sink = best_speed / math.hypot(ratio, 1.0)
    speed_axis = Axis(_SPEED, 0.0, 1.7 * best_speed)
    fastest, lines = speed_axis.ticks()[-1], []
    for label, style, flaps, slowest in (
        ("Clean", "first", 0.0, stall),
        ("Full flap", "second", 1.0, figures.stall_speed_flaps_m_s),
    ):
        if slowest:
            speeds = _with(np.geomspace(slowest, fastest, _POINTS), best_speed)
            lines.append(Line(label, speeds, steady_climb(evaluator, speeds, 0.0, flaps=flaps), style))
    stall_sink = -float(np.nan_to_num(lines[0].y[0]))
    tangent = Line("", np.array([0.0, fastest]), np.array([0.0, -sink * fastest / best_speed]), "guide")
    closed = " with the engines stopped" if evaluator.compiled.airframe.is_powered else ""
    return Chart(
        "Glide polar",
        f"Steady flight at sea level{closed}. The tangent from the origin marks the best glide.",
        speed_axis,
        Axis("Rate of climb (m/s)", -max(3.2 * sink, 1.2 * stall_sink), 0.0),
        [*lines, tangent],
        [
            Mark(f"{ratio:.1f} to 1 at {best_speed:.1f} m/s", best_speed, -sink),
            Mark(f"Stall, {stall:.1f} m/s", stall, -stall_sink),
        ],
    )


def _altitudes(ceiling: float | None) -> list[float]:
    """Sea level, and round heights that lead toward the ceiling."""
    if not ceiling:
        return [0.0]
    power = 10.0 ** math.floor(math.log10(ceiling / 3.2))
    step = power * max(factor for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8) if factor * power <= ceiling / 3.2)
    return [step * number for number in range(len(_HEIGHT_STYLES))]


def _with(speeds: Floats, *others: float | None) -> Floats:
    """So that a curve passes through its marks."""
    return np.union1d(speeds, [speed for speed in others if speed])
