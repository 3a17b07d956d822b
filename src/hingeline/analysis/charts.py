"""The report's charts: climb, glide polar, lift curve, drag polar, and the roots of the modes."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from hingeline.aircraft.aircraft import Aircraft
from hingeline.analysis.performance import Performance, has_flaps, speed_range, steady_climb
from hingeline.analysis.report import Report
from hingeline.analysis.stability import COEFFICIENTS, Modes, coefficients, roots
from hingeline.analysis.svg import Chart, ChartAxis, Curve, Marker
from hingeline.common.arrays import Floats
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.frames import to_body
from hingeline.simulation.linear import LinearModel

_SPEED_LABEL = "True airspeed (m/s)"
_HEIGHT_STYLES = ("first", "higher", "higher-still", "highest")
_POINTS = 70
_NEARLY_VERTICAL = 0.9

_ALPHAS_DEG = np.arange(-10.0, 60.1, 0.25)
_FIVE_DEGREES = 20  # of those steps
_PAST_THE_STALL_DEG = 10.0
_MIN_STALL_LOSS = 0.03  # over five degrees, in which a flat plate's sin 2α loses 1.5%

_REAL, _IMAGINARY = "Real part (1/s)", "Imaginary part (rad/s)"
_SLOW_SHARE = 0.1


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
            speeds = speeds if altitude else _including(speeds, best_speed, figures.top_speed_m_s)
            label = f"{altitude:,.0f} m" if altitude else "Sea level"
            lines.append(Curve(label, speeds, steady_climb(evaluator, speeds, throttle, altitude), style))
    marks = [Marker(f"{best:.3g} m/s at {best_speed:.1f} m/s", best_speed, best)]
    if top := figures.top_speed_m_s:
        marks.append(Marker(f"{top:.1f} m/s", top, 0.0))
    speeds = np.concatenate([[best_speed], *(line.x[line.y >= floor] for line in lines)])
    highest = max([best, *(line.y[line.y >= floor].max(initial=floor) for line in lines)])
    caption = f"Steady flight at full throttle{' and reheat' if throttle > 1 else ''}, with flaps and gear up."
    if any((line.y > _NEARLY_VERTICAL * line.x).any() for line in lines):
        lines.append(Curve("Straight up", np.array([0.0, highest]), np.array([0.0, highest]), "guide"))
        caption += " Where a curve is missing, the aircraft still gains speed going straight up."
    return Chart(
        "Climb",
        caption,
        ChartAxis(_SPEED_LABEL, 0.9 * speeds.min(), 1.15 * speeds.max()),
        ChartAxis("Rate of climb (m/s)", floor, 1.12 * highest if highest > 0 else 0.0),
        lines,
        marks,
    )


def glide_chart(figures: Performance, evaluator: ForceEvaluator) -> Chart | None:
    ratio, best_speed, stall = figures.best_glide_ratio, figures.best_glide_speed_m_s, figures.stall_speed_m_s
    if ratio is None or best_speed is None or stall is None:
        return None
    sink = best_speed / math.hypot(ratio, 1.0)
    speed_axis = ChartAxis(_SPEED_LABEL, 0.0, 1.7 * best_speed)
    fastest, lines = speed_axis.ticks()[-1], []
    for label, style, flaps, slowest in (
        ("Clean", "first", 0.0, stall),
        ("Full flap", "second", 1.0, figures.stall_speed_flaps_m_s),
    ):
        if slowest:
            speeds = _including(np.geomspace(slowest, fastest, _POINTS), best_speed)
            lines.append(Curve(label, speeds, steady_climb(evaluator, speeds, 0.0, flaps=flaps), style))
    stall_sink = -float(np.nan_to_num(lines[0].y[0]))
    tangent = Curve("", np.array([0.0, fastest]), np.array([0.0, -sink * fastest / best_speed]), "guide")
    closed = " with the engines stopped" if evaluator.compiled.airframe.is_powered else ""
    return Chart(
        "Glide polar",
        f"Steady flight at sea level{closed}. The tangent from the origin marks the best glide.",
        speed_axis,
        ChartAxis("Rate of climb (m/s)", -max(3.2 * sink, 1.2 * stall_sink), 0.0),
        [*lines, tangent],
        [
            Marker(f"{ratio:.1f} to 1 at {best_speed:.1f} m/s", best_speed, -sink),
            Marker(f"Stall, {stall:.1f} m/s", stall, -stall_sink),
        ],
    )


def _altitudes(ceiling: float | None) -> list[float]:
    """Sea level, and round heights that lead toward the ceiling."""
    if not ceiling:
        return [0.0]
    power = 10.0 ** math.floor(math.log10(ceiling / 3.2))
    step = power * max(factor for factor in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8) if factor * power <= ceiling / 3.2)
    return [step * number for number in range(len(_HEIGHT_STYLES))]


def _including(speeds: Floats, *others: float | None) -> Floats:
    """The speeds with some others added, so that a curve passes through its markers."""
    return np.union1d(speeds, [speed for speed in others if speed])


def aerodynamic_charts(aircraft: Aircraft, report: Report, evaluator: ForceEvaluator, trimmed: Batch) -> list[Chart]:
    if not aircraft.description.surfaces:
        return []
    setups = [("Clean", "first", 0.0)]
    if has_flaps(evaluator):
        setups.append(("Full flap", "second", 1.0))
    lifts, polars, stalls, at_trim = [], [], [], report.derivatives
    sweeps = [
        _alpha_sweep(report, evaluator, _with_flaps(aircraft, evaluator, trimmed, flaps)) for _, _, flaps in setups
    ]
    peaks, last_deg = lift_peaks([lift for lift, _ in sweeps], report.condition.alpha_deg)
    for (label, style, _), (lift, drag), stall in zip(setups, sweeps, peaks, strict=True):
        lifts.append(Curve(label, _ALPHAS_DEG, lift, style))
        polars.append(Curve(label, drag[: stall + 1], lift[: stall + 1], style))
        stalls.append(Marker(f"{lift[stall]:.2f} at {_ALPHAS_DEG[stall]:.0f}°", _ALPHAS_DEG[stall], lift[stall], style))
    shown = np.concatenate([line.y[line.x <= last_deg] for line in lifts])
    lift_axis = ChartAxis("Lift coefficient", min(shown.min(), 0.0), 1.12 * max(shown.max(), 0.1))
    is_trimmed, clean = report.condition.trim_failure is None, polars[0]
    ratios = clean.y / np.maximum(clean.x, 1e-9)
    best = int(ratios.argmax())
    where = f"{report.condition.altitude_m:,.0f} m and {report.condition.airspeed_m_s:.1f} m/s"
    slats = " Slats follow the angle of attack." * any(part.kind == "le_flap" for part in aircraft.parts)
    slats *= aircraft.description.automatic_slats
    engines = " The engines are left out, so a windmilling propeller makes the best glide steeper."
    return [
        Chart(
            "Lift curve",
            f"The whole aircraft at {where}, with its controls held where the trim has them.{slats}",
            ChartAxis("Angle of attack (°)", _ALPHAS_DEG[0], last_deg),
            lift_axis,
            lifts,
            [*stalls, *[Marker("Trim", report.condition.alpha_deg, at_trim["CL"], "open")] * is_trimmed],
        ),
        Chart(
            "Drag polar",
            "The same sweep, up to the stall." + engines * evaluator.compiled.airframe.is_powered,
            ChartAxis("Drag coefficient", 0.0, max(line.x.max() for line in polars)),
            lift_axis,
            polars,
            [
                *[Marker("Trim", at_trim["CD"], at_trim["CL"], "open")] * is_trimmed,
                Marker(f"Best L/D, {ratios[best]:.1f}", clean.x[best], clean.y[best]),
            ],
        ),
    ]


def _alpha_sweep(report: Report, evaluator: ForceEvaluator, batch: Batch) -> tuple[Floats, Floats]:
    """CL and CD at each of `_ALPHAS_DEG`."""
    motions = np.zeros((len(_ALPHAS_DEG), 5))
    motions[:, 0] = _ALPHAS_DEG * math.pi / 180
    found = coefficients(evaluator, batch, report.condition.altitude_m, report.condition.airspeed_m_s, motions)
    return found[:, COEFFICIENTS.index("CL")], found[:, COEFFICIENTS.index("CD")]


def lift_peaks(lifts: Sequence[Floats], trim_alpha_deg: float) -> tuple[list[int], float]:
    """The index of each curve's maximum lift, and the angle of attack at which the chart ends.

    Panels stall in turn, so a curve can have several peaks. The chart runs on past the highest of them, but not to
    the broad maximum that a flat plate has near 45°, which is no stall.
    """
    peaks = [_first_peak(lift) for lift in lifts]
    while True:
        last_deg = float(min(max(trim_alpha_deg, *_ALPHAS_DEG[peaks]) + _PAST_THE_STALL_DEG, 60.0))
        highest = [
            max([peak, *(k for k in _stalls(lift) if _ALPHAS_DEG[k] <= last_deg)], key=lift.item)
            for lift, peak in zip(lifts, peaks, strict=True)
        ]
        if highest == peaks:
            return peaks, last_deg
        peaks = highest


def _first_peak(lift: Floats) -> int:
    peaks = (k for k in range(len(lift)) if _ALPHAS_DEG[k] > 0 and lift[k] >= lift[k : k + _FIVE_DEGREES].max())
    return next(peaks, len(lift) - 1)


def _stalls(lift: Floats) -> Iterator[int]:
    """The peaks after which the lift falls away."""
    for k in range(1, len(lift) - 1):
        after = lift[k : k + _FIVE_DEGREES]
        if lift[k] >= max(lift[k - 1], after.max()) and after.min() < (1 - _MIN_STALL_LOSS) * lift[k]:
            yield k


def _with_flaps(aircraft: Aircraft, evaluator: ForceEvaluator, trimmed: Batch, flaps: float) -> Batch:
    """The trimmed aircraft with its flaps moved. With them up, slats are left free to follow the angle of attack."""
    state, kinds = trimmed.state, np.array([part.kind for part in aircraft.parts], str)
    velocity_body = to_body(state.attitude, state.velocity_ned)
    controls = {"flaps": flaps, "gear": trimmed.controls.gear}
    moved = evaluator.settled(-state.position_ned[:, 2], state.attitude, velocity_body, state.rates_body, controls)
    held = ~np.isin(kinds, ["flap", "le_flap"])
    moved.state.part_values[:, held] = state.part_values[:, held]
    if not flaps:
        moved.state.part_values[:, kinds == "le_flap"] = np.nan
    return moved


def root_charts(model: LinearModel, modes: Modes) -> list[Chart]:
    """The roots on the complex plane, and an enlargement of those near the origin."""
    marks = _root_markers(model, modes)
    fastest = max(abs(complex(mark.x, mark.y)) for mark in marks)
    slow = [mark for mark in marks if abs(complex(mark.x, mark.y)) < _SLOW_SHARE * fastest]
    caption = (
        "Blue roots are of the motion in pitch, and orange of that in roll and yaw. One in the tinted half grows."
        " Any dampers and augmentation are on."
    )
    charts = [_root_chart("Roots", caption, marks)]
    return [*charts, _root_chart("Slow roots", "The same plane, enlarged about the origin.", slow)] if slow else charts


def _root_markers(model: LinearModel, modes: Modes) -> list[Marker]:
    longitudinal, lateral = roots(model, "u", "w", "q", "pitch"), roots(model, "v", "p", "r", "bank")
    pairs = ["Phugoid" if modes.phugoid else ""] * 2 + ["Short period" if modes.short_period else ""] * 2
    named = [
        (name or _generic_mode_name("Pitch", root), root, "first")
        for name, root in zip(pairs, longitudinal, strict=True)
    ]
    real, complex_roots = [root for root in lateral if not root.imag], [root for root in lateral if root.imag]
    names = dict.fromkeys(complex_roots[-2:], "Dutch roll") | ({real[0]: "Spiral", real[-1]: "Roll"} if real else {})
    named += [(names.get(root) or _generic_mode_name("Lateral", root), root, "second") for root in lateral]
    return [Marker(name if root.imag >= 0 else "", root.real, root.imag, style) for name, root, style in named]


def _generic_mode_name(motion: str, root: complex) -> str:
    """A name for a root that belongs to none of the five classical modes."""
    return f"{motion} {'oscillation' if root.imag else 'divergence' if root.real > 0 else 'subsidence'}"


def _root_chart(title: str, caption: str, marks: list[Marker]) -> Chart:
    left, right = min(0.0, *(mark.x for mark in marks)), max(0.0, *(mark.x for mark in marks))
    margin = 0.1 * (right - left) or 0.01
    top = 1.25 * max(mark.y for mark in marks) or 3 * margin
    across, up = ChartAxis(_REAL, left - margin, right + margin), ChartAxis(_IMAGINARY, -top, top)
    return Chart(title, caption, across, up, marks=marks, shades_growth=True)
