"""The lift curve and the drag polar."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from hingeline.aircraft.aircraft import Aircraft
from hingeline.analysis.page.chart import Axis, Chart, Line, Mark
from hingeline.analysis.report import Report
from hingeline.analysis.stability import COEFFICIENTS, coefficients
from hingeline.common.arrays import Floats
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.frames import to_body

_ALPHAS_DEG = np.arange(-10.0, 60.1, 0.25)
_FIVE_DEGREES = 20  # of those steps
_PAST_THE_STALL_DEG = 10.0
_LEAST_STALL_LOSS = 0.03  # over five degrees, in which a flat plate's sin 2α loses 1.5%


def aerodynamic_charts(aircraft: Aircraft, report: Report, evaluator: ForceEvaluator, flying: Batch) -> list[Chart]:
    if not aircraft.description.surfaces:
        return []
    setups = [("Clean", "first", 0.0)]
    if any(part.is_flap for part in evaluator.compiled.airframe.parts):
        setups.append(("Full flap", "second", 1.0))
    lifts, polars, stalls, at_trim = [], [], [], report.derivatives
    sweeps = [_sweep(report, evaluator, _set_up(aircraft, evaluator, flying, flaps)) for _, _, flaps in setups]
    peaks, last_deg = lift_peaks([lift for lift, _ in sweeps], report.condition.alpha_deg)
    for (label, style, _), (lift, drag), stall in zip(setups, sweeps, peaks, strict=True):
        lifts.append(Line(label, _ALPHAS_DEG, lift, style))
        polars.append(Line(label, drag[: stall + 1], lift[: stall + 1], style))
        stalls.append(Mark(f"{lift[stall]:.2f} at {_ALPHAS_DEG[stall]:.0f}°", _ALPHAS_DEG[stall], lift[stall], style))
    shown = np.concatenate([line.y[line.x <= last_deg] for line in lifts])
    lift_axis = Axis("Lift coefficient", min(shown.min(), 0.0), 1.12 * max(shown.max(), 0.1))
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
            Axis("Angle of attack (°)", _ALPHAS_DEG[0], last_deg),
            lift_axis,
            lifts,
            [*stalls, *[Mark("Trim", report.condition.alpha_deg, at_trim["CL"], "open")] * is_trimmed],
        ),
        Chart(
            "Drag polar",
            "The same sweep, up to the stall." + engines * evaluator.compiled.airframe.is_powered,
            Axis("Drag coefficient", 0.0, max(line.x.max() for line in polars)),
            lift_axis,
            polars,
            [
                *[Mark("Trim", at_trim["CD"], at_trim["CL"], "open")] * is_trimmed,
                Mark(f"Best L/D, {ratios[best]:.1f}", clean.x[best], clean.y[best]),
            ],
        ),
    ]


def _sweep(report: Report, evaluator: ForceEvaluator, batch: Batch) -> tuple[Floats, Floats]:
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
        if lift[k] >= max(lift[k - 1], after.max()) and after.min() < (1 - _LEAST_STALL_LOSS) * lift[k]:
            yield k


def _set_up(aircraft: Aircraft, evaluator: ForceEvaluator, flying: Batch, flaps: float) -> Batch:
    """The trimmed aircraft with its flaps moved. With them up, slats are left free to follow the angle of attack."""
    state, kinds = flying.state, np.array([part.kind for part in aircraft.parts], str)
    velocity_body = to_body(state.attitude, state.velocity_ned)
    controls = {"flaps": flaps, "gear": flying.controls.gear}
    moved = evaluator.settled(-state.position_ned[:, 2], state.attitude, velocity_body, state.rates_body, controls)
    held = ~np.isin(kinds, ["flap", "le_flap"])
    moved.state.part_values[:, held] = state.part_values[:, held]
    if not flaps:
        moved.state.part_values[:, kinds == "le_flap"] = np.nan
    return moved
