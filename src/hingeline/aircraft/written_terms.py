"""Reads the derivatives and tables of a file's `[aerodynamics]` as `CoefficientTerm`s, and checks them."""

import math
import re
import reprlib
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from hingeline.aircraft.aerodynamics import Aerodynamics, WrittenTerm
from hingeline.aircraft.aircraft import part_name, sides_of
from hingeline.aircraft.coefficients import CoefficientTerm, tabulated
from hingeline.aircraft.description import Description
from hingeline.common.arrays import Floats
from hingeline.common.errors import suggestion
from hingeline.common.toml import LARGEST_NUMBER, SchemaError, canonical_spelling, item_path

DEFLECTION_KINDS = {
    "elevator": (("elevator", "stabilator", "elevon", "ruddervator"), ("canard",)),
    "aileron": (("aileron",), ("elevon",), ("stabilator",)),
    "rudder": (("rudder",), ("ruddervator",), ("drag_rudder",)),
    "flap": (("flap",),),
    "slat": (("le_flap",),),
}
"""The controls that each of these variables measures: those of the first group that the aircraft has."""
MAX_TABLE_VALUES = 50_000
_LEAST_LIFT_SLOPE = 0.2

_RATES = ("p", "q", "r", "alphadot")
_FLOW_ANGLES = ("alpha", "beta", "abs_alpha", "abs_beta")
_RATIOS = (*_RATES, "sign_beta", "mach", "height", "gear", "airbrake", "CL", "CT")
_SYMBOLS = {"alpha_dot": "alphadot", "adot": "alphadot", "flaps": "flap"} | {
    symbol: name
    for name in ("elevator", "aileron", "rudder", "flap")
    for symbol in (f"d{name[0]}", f"delta_{name[0]}", f"delta{name[0]}")
}
_COEFFICIENTS = {name.lower(): name for name in ("CD", "CX", "CY", "CZ", "Cm", "Cn")}
_LATERAL, _LONGITUDINAL = {"beta", "p", "r", "aileron", "rudder"}, {"alpha", "q", "alphadot", "elevator", "flap"}
_ROLL_OR_LIFT = "Write CL for lift, and Cl for the rolling moment."

Names = Mapping[str, str]
"""Each variable's name, by every canonical spelling of it."""


def written_terms(description: Description) -> list[CoefficientTerm]:
    """Its derivatives and its tables. Raises `SchemaError`."""
    written, names = description.aerodynamics or Aerodynamics(), _variable_names(description)
    terms = list(_derivatives("aerodynamics.derivatives", written.derivatives, names).values())
    for index, term in enumerate(written.terms):
        terms.append(_term(item_path("aerodynamics.terms", index), term, written, names))
    return terms


def written_overrides(description: Description) -> list[CoefficientTerm]:
    written = description.aerodynamics or Aerodynamics()
    terms = _derivatives("aerodynamics.overrides", written.overrides, _variable_names(description))
    for place, term in terms.items():
        is_slope = len(term.times) == 1 and term.times[0] not in {*_RATIOS, "abs_alpha", "abs_beta"} - {*_RATES}
        if term.coefficient in ("CX", "CZ") or not (
            is_slope or (not term.times and term.coefficient in ("CL", "CD", "Cm"))
        ):
            raise SchemaError(
                place,
                "This cannot be overridden. Give CL0, CD0, Cm0, or a slope of CL, CD, CY or a moment with alpha, beta, "
                "a rate or a control.",
            )
    return list(terms.values())


def check_aerodynamics(description: Description) -> None:
    written = description.aerodynamics
    if description.controls and (description.surfaces or not description.has_own_tables):
        raise SchemaError("controls", "These are for coefficients with no geometry. Move each to its surface.")
    if written is None:
        return
    terms = written_terms(description)
    if written_overrides(description) and (terms or not description.surfaces):
        raise SchemaError(
            "aerodynamics.overrides",
            "These change the panels of an aircraft that has no coefficients of its own. Move them to derivatives.",
        )
    if written.stall_deg and written.stall_deg[0] >= written.stall_deg[1]:
        raise SchemaError("aerodynamics.stall_deg", "Give the lower angle first, such as [-12, 15].")
    if not terms:
        if written.stall_deg or written.moment_centre_m:
            raise SchemaError("aerodynamics", "stall_deg and moment_centre_m need derivatives or terms. Remove them.")
        return
    if not any(surface.role == "wing" for surface in description.surfaces):
        for key in ("area_m2", "span_m", "chord_m"):
            if getattr(written, key) is None:
                raise SchemaError("aerodynamics", f"The key '{key}' is missing. With no wing to measure, give it.")
    given = {term.coefficient for term in terms}
    if given & {"CL", "CD"} and given & {"CX", "CZ"}:
        raise SchemaError("aerodynamics", "The forces are in two sets of axes. Give CL and CD, or else CX and CZ.")
    for name in ("CZ", "CX", "Cm") if given & {"CX", "CZ"} else ("CL", "CD", "Cm"):
        if name not in given:
            raise SchemaError(
                "aerodynamics",
                f"There is no {name}, and an aircraft cannot fly on these alone. Add it. To change only some "
                "derivatives of the panels, put them under [aerodynamics.overrides].",
            )
    if (count := sum(len(term.values) for term in terms)) > MAX_TABLE_VALUES:
        raise SchemaError("aerodynamics.terms", f"They hold {count:,} values. Thin them to {MAX_TABLE_VALUES:,}.")


def _variable_names(description: Description) -> Names:
    controls = [(surface, control) for surface in description.surfaces for control in surface.controls]
    kinds = {control.kind for _, control in controls} | {control.kind for control in description.controls or ()}
    is_guessed = not (description.surfaces or description.controls)
    usual = [name for name, groups in DEFLECTION_KINDS.items() if is_guessed or kinds & set().union(*groups)]
    own = [control.name for control in (*(description.controls or ()), *(control for _, control in controls))]
    own += [part_name(surface, control, side) for surface, control in controls for side in sides_of(surface)]
    names = {canonical_spelling(name): name for name in (*own, *usual, *_FLOW_ANGLES, *_RATIOS)}
    return {symbol: name for symbol, name in _SYMBOLS.items() if name in names} | names


def _coefficient(place: str, typed: str) -> str:
    if typed in ("CL", "Cl"):
        return typed
    if typed.lower() == "cl":
        raise SchemaError(place, f"{typed!r} could be either of two coefficients. {_ROLL_OR_LIFT}")
    if typed.lower() not in _COEFFICIENTS:
        raise SchemaError(place, f"{reprlib.repr(typed)} is no coefficient. Give CL, CD, CX, CY, CZ, Cl, Cm or Cn.")
    return _COEFFICIENTS[typed.lower()]


def _variable(place: str, typed: str, names: Names) -> tuple[str, float]:
    """Its name, and its SI value for each unit in which it was typed."""
    spelt = canonical_spelling(typed)
    if spelt in names:
        return names[spelt], 1.0
    if (angle := names.get(spelt.removesuffix("_deg"))) and angle not in _RATIOS:
        return angle, math.radians(1.0)
    if (name := _SYMBOLS.get(bare := spelt.removesuffix("_deg"), bare)) in DEFLECTION_KINDS:
        raise SchemaError(place, f"The aircraft has no {name}. Add that control, or leave this out.")
    raise SchemaError(place, f"There is no variable {reprlib.repr(typed)}. {suggestion(spelt[:100], names.values())}")


def _factors(place: str, typed: str, names: Names) -> Iterator[tuple[str, float]]:
    """The variables in a derivative's name, such as "alpha", "CL2" or "beta_alpha"."""
    words = canonical_spelling(typed).split("_")
    if len(words) > 12:
        raise SchemaError(place, "The name is too long. Write it like Cm_alpha or CD_CL2.")
    while words:
        for end in range(len(words), 0, -1):  # the longest name first
            spelt = "_".join(words[:end])
            name, power = (
                (spelt, 1) if spelt in names or spelt[-1:] not in "234" else (spelt[:-1], int(spelt[-1:] or 1))
            )
            if name.removesuffix("_deg") in names:
                break
        else:
            name, power, end = "_".join(words), 1, len(words)
        yield from [_variable(place, name, names)] * power
        words = words[end:]


def _derivatives(table: str, written: Mapping[str, float], names: Names) -> dict[str, CoefficientTerm]:
    """By their places in the file."""
    terms: dict[str, CoefficientTerm] = {}
    for key, value in written.items():
        place, parts = f"{table}.{key[:60]}", re.fullmatch(r"\s*(C)[\s_-]?([A-Z])[\s_-]?(.+?)\s*", key, re.IGNORECASE)
        if not parts:
            raise SchemaError(
                place, "This is no derivative. Write it like CL0, Cm_alpha or CD_CL2, and put other keys above it."
            )
        coefficient = _coefficient(place, parts[1] + parts[2])
        factors = [] if parts[3] == "0" else list(_factors(place, parts[3], names))
        times = tuple(sorted(name for name, _ in factors))
        if len(times) == 1 and times[0] in {"CL": _LATERAL, "Cl": _LONGITUDINAL}.get(coefficient, ()):
            raise SchemaError(place, f"{coefficient} has no such slope on a symmetric aircraft. {_ROLL_OR_LIFT}")
        if any((term.coefficient, term.times) == (coefficient, times) for term in terms.values()):
            raise SchemaError(place, "This derivative is given twice. Keep one.")
        terms[place] = CoefficientTerm(coefficient, times, (value / math.prod(unit for _, unit in factors),))
        _check_lift(place, terms[place])
        if coefficient in ("CL", "CZ") and times == ("alpha",) and 0 < abs(terms[place].values[0]) < _LEAST_LIFT_SLOPE:
            raise SchemaError(
                place, f"This looks to be per degree. Give slopes per radian, or write {coefficient}_alpha_deg."
            )
    return terms


def _term(place: str, written: WrittenTerm, shared: Aerodynamics, names: Names) -> CoefficientTerm:
    coefficient = _coefficient(f"{place}.coefficient", written.coefficient.strip())
    factors = [_variable(f"{place}.times", typed, names) for typed in written.times]
    listed = {canonical_spelling(key): points for key, points in (shared.breakpoints | written.breakpoints).items()}
    axes: dict[str, Floats] = {}
    for typed in written.over:
        (name, unit), points = _variable(f"{place}.over", typed, names), listed.get(canonical_spelling(typed))
        if name in axes:
            raise SchemaError(f"{place}.over", f"It names {name} twice. Keep one.")
        if points is None:
            raise SchemaError(place, f"{typed} has no breakpoints. List them under [aerodynamics.breakpoints].")
        if any(after - before < 1e-9 for before, after in pairwise(points)):
            raise SchemaError(place, f"The breakpoints of {typed} do not rise. List them from the lowest up.")
        if name not in _RATIOS and max(map(abs, points)) * unit > 3.15:
            raise SchemaError(place, f"The breakpoints of {typed} pass half a turn. For degrees, write {name}_deg.")
        axes[name] = np.multiply(points, unit)
    _check_values(f"{place}.values", written.values, [(name, len(points)) for name, points in axes.items()])
    table = np.array(written.values, float) * written.scale / math.prod(unit for _, unit in factors)
    if shared.extrapolate and axes:
        table = np.pad(table, 1, "reflect", reflect_type="odd")
        axes = {name: np.pad(points, 1, "reflect", reflect_type="odd") for name, points in axes.items()}
    term = tabulated(coefficient, sorted(name for name, _ in factors), axes, table)
    _check_lift(place, term)
    return term


def _check_values(place: str, values: Any, axes: list[tuple[str, int]]) -> None:
    if not axes:
        if isinstance(values, bool) or not (isinstance(values, int | float) and abs(values) <= LARGEST_NUMBER):
            raise SchemaError(
                place, f"Give a finite number, not {reprlib.repr(values)}. A list needs a name in 'over'."
            )
        return
    (name, count), is_list = axes[0], isinstance(values, list | tuple)
    if not is_list or len(values) != count:
        wanted, found = "lists" if axes[1:] else "numbers", len(values) if is_list else reprlib.repr(values)
        raise SchemaError(place, f"Give {count} {wanted}, one for each breakpoint of {name}, not {found}.")
    for index, inner in enumerate(values):
        _check_values(item_path(place, index), inner, axes[1:])


def _check_lift(place: str, term: CoefficientTerm) -> None:
    if term.coefficient in ("CL", "CZ") and "CL" in (*term.times, *term.over):
        raise SchemaError(place, "The lift cannot depend on CL. Give it by alpha.")
