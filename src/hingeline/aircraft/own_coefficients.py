"""A file's own coefficients as a `CoefficientModel`, continued through the stall to every angle of attack."""

import math

import numpy as np
from msgspec import structs

from hingeline.aircraft.aerodynamics import Aerodynamics
from hingeline.aircraft.aircraft import body_point
from hingeline.aircraft.coefficients import (
    CoefficientModel,
    body_coefficients,
    lift_and_drag,
    summed_terms,
    tabulated,
)
from hingeline.aircraft.description import Description
from hingeline.aircraft.planform import reference
from hingeline.aircraft.written_terms import written_terms
from hingeline.common.arrays import Floats
from hingeline.physics.maths import smoothstep
from hingeline.physics.panels import PLATE_CD

_ALPHAS = np.radians(np.arange(-45.0, 60.1, 0.25))
_USUAL_LIFT_LIMITS, _WIDEST_STALL = (-0.8, 1.4), (math.radians(-15.0), math.radians(20.0))
_STALL_WIDTH = math.radians(10.0)
_PLATE_ARM = 0.35  # in chords: its force acts behind the centre of mass, so the nose drops


def own_coefficients(description: Description) -> CoefficientModel:
    """Its `deflections` are left to the caller, which knows the parts."""
    written = description.aerodynamics or Aerodynamics()
    x, y, z = body_point(description, written.moment_centre_m or description.mass.centre_m).tolist()
    area, span, chord = reference(description)
    terms = tuple(written_terms(description))
    model = CoefficientModel(terms=terms, sizes=(area, span, chord), axes=written.axes, moment_centre_body=(x, y, z))
    tabled = [
        term.breakpoints[term.over.index("alpha")]
        for term in terms
        if term.coefficient in ("CL", "CZ") and "alpha" in term.over
    ]
    known = (min(points[0] for points in tabled), max(points[-1] for points in tabled)) if tabled else None
    low, high = np.radians(written.stall_deg).tolist() if written.stall_deg else _stall_alphas(model, known)
    return _with_flat_plate(structs.replace(model, alpha_range=known or (low, high), stall_alphas=(low, high)))


def clean_polar(model: CoefficientModel) -> tuple[Floats, Floats, Floats]:
    """Alpha, CL and CD from one stall to the other, with the controls central and the gear up."""
    alphas = np.linspace(*model.stall_alphas, 61)
    return alphas, *lift_and_drag(body_coefficients(model, {"alpha": alphas}), alphas)


def static_margin(model: CoefficientModel) -> float:
    """In chords, over the middle third of the lift curve."""
    alphas = np.linspace(*model.stall_alphas, 4)[1:3]
    body = body_coefficients(model, {"alpha": alphas})
    return float(-np.diff(body[:, 4])[0] / np.diff(lift_and_drag(body, alphas)[0])[0])


def _stall_alphas(model: CoefficientModel, known: tuple[float, float] | None) -> tuple[float, float]:
    """The peaks of a table of lift. A lift that only has a slope stalls where a usual wing's would."""
    alphas = np.clip(_ALPHAS, *known or _WIDEST_STALL)
    lift = lift_and_drag(body_coefficients(model, {"alpha": alphas}), alphas)[0]
    limited = lift if known else np.clip(lift, *_USUAL_LIFT_LIMITS)
    upward, downward = np.flatnonzero(_ALPHAS > 0), np.flatnonzero(_ALPHAS < 0)[::-1]
    return float(alphas[downward[_first_peak(-limited[downward])]]), float(alphas[upward[_first_peak(limited[upward])]])


def _first_peak(lift: Floats) -> int:
    has_fallen = np.logical_or.accumulate(lift < np.maximum.accumulate(lift) - 0.05)
    return int(lift[~has_fallen].argmax())


def _with_flat_plate(model: CoefficientModel) -> CoefficientModel:
    """Adds tables that take the lift, drag and pitching moment past `alpha_range` to those of a flat plate."""
    low, high = model.alpha_range
    below, above = _beyond(-low), _beyond(high)
    alphas = np.concatenate([-below[::-1], above])
    widths = _STALL_WIDTH + 0.5 * np.abs(np.where(alphas > low, high, low))
    separated = smoothstep(np.maximum(alphas - high, low - alphas) / widths)  # type: ignore[arg-type]
    cos, sin = np.cos(alphas), np.sin(alphas)
    normal, axial = PLATE_CD * sin / (0.3 + 0.7 * np.abs(sin)), max(clean_polar(model)[2].min(), 0.0) * cos
    plate = {"CZ": -normal, "CX": -axial}
    if model.has_lift_and_drag:
        plate = {"CL": normal * cos - axial * sin, "CD": normal * sin + axial * cos}
    given = {"alpha": alphas}
    attached = summed_terms(model, given)
    for name, stalled in (plate | {"Cm": -_PLATE_ARM * normal}).items():  # lift first, since the others may read it
        wanted = attached[name] + separated * (stalled - attached[name])
        change = np.where(separated, wanted - summed_terms(model, given)[name], 0.0)
        model = structs.replace(model, terms=(*model.terms, tabulated(name, (), given, change)))
    return model


def _beyond(edge: float) -> Floats:
    """Breakpoints from that angle to half a turn."""
    offsets = np.radians([0, 3, 6, 9, 12, 16, 20, 25, 32, 40, *range(50, 360, 15)])
    return np.append((edge + offsets)[edge + offsets < math.pi - 1e-3], max(math.pi, edge))
