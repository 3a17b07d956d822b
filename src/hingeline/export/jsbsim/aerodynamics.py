"""A `CoefficientModel` as JSBSim's <aerodynamics>: its variables, a sum for each coefficient, and the six axes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from hingeline.aircraft.coefficients import CoefficientModel, CoefficientTerm
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.table_aero import MAX_ALPHADOT, MAX_SLIPSTREAM
from hingeline.export.jsbsim.markup import (
    FOOT,
    Operand,
    Tag,
    clipped,
    comment,
    difference,
    function,
    operand,
    operation,
    product,
    quotient,
    table,
    tag,
    total,
)
from hingeline.physics.propulsion import Engine

_BUILT_IN = {
    "mach": "velocities/mach",
    "height": "aero/h_b-cg-ft",
    "gear": "gear/gear-pos-norm",
    "airbrake": "fcs/speedbrake-pos-norm",
}
_SIDESLIP = "aero/variable/beta_deg"
_IN_DEGREES = {"alpha": "aero/alpha-deg", "beta": _SIDESLIP}
_TRIM_SIDESLIP_DEG = 8.0
_SPAN, _CHORD = "metrics/bw-ft", "metrics/cbarw-ft"
_COS_ALPHA, _SIN_ALPHA = (operation(name, "aero/alpha-rad") for name in ("cos", "sin"))
_WIDEST_TRIM_ALPHAS = -0.35, 0.7


def aerodynamics(model: CoefficientModel, airframe: Airframe, deflections: dict[str, str]) -> Tag:
    """`deflections` has the property of each of the model's."""
    variables = _variables(model, airframe)
    properties = deflections | {name: _variable(name) for name in (*variables, "CL")} | _BUILT_IN
    forces = ("CD", "CY", "CL") if model.has_lift_and_drag else ("CX", "CY", "CZ")
    coefficients = (*forces, "Cl", "Cm", "Cn")
    terms = [term for term in model.terms if any(term.values)]
    of_lift = [term for term in terms if "CL" in (*term.times, *term.over)]
    plain = [term for term in terms if "CL" not in (*term.times, *term.over)]
    sums = [_sum(name, _coefficient(name), plain, properties) for name in coefficients]
    if of_lift:
        lift = _coefficient("CL") if model.has_lift_and_drag else _lift_in_body_axes()
        sums.append(function(_variable("CL"), "CL, without the terms that depend on it", lift))
        sums += [_sum(name, _coefficient(f"{name}_of_CL"), of_lift, properties) for name in coefficients]

    axes = []
    force_frame = "STABILITY" if model.has_lift_and_drag else "BODY"
    arms: tuple[Operand, ...] = (1.0, 1.0, 1.0, _SPAN, _CHORD, _SPAN)
    for axis, name, arm in zip(("X", "Y", "Z", "ROLL", "PITCH", "YAW"), coefficients, arms, strict=True):
        kind, frame = ("force", force_frame) if name in forces else ("moment", model.axes.upper())
        load = product(
            "aero/qbar-area", arm, total(_coefficient(name), _coefficient(f"{name}_of_CL") if of_lift else 0)
        )
        axes.append(tag("axis", function(f"aero/{kind}/{name}", f"The {kind} of {name}", load), name=axis, frame=frame))

    low, high = np.clip(model.stall_alphas, *_WIDEST_TRIM_ALPHAS)
    used = model.variables | {"per_airspeed", "alpha", "beta_deg"}
    return tag(
        "aerodynamics",
        comment("The stall. JSBSim's trim searches between these angles."),
        tag("alphalimits", tag("min", low), tag("max", high), unit="RAD"),
        *(function(_variable(name), *definition) for name, definition in variables.items() if name in used),
        comment("Each coefficient is a sum of terms, per radian. Change, add or remove any of them."),
        *sums,
        *axes,
    )


def _variable(name: str) -> str:
    return f"aero/variable/{name}"


def _coefficient(name: str) -> str:
    return f"aero/coefficient/{name}"


def _lift_in_body_axes() -> Tag:
    return difference(product(_coefficient("CX"), _SIN_ALPHA), product(_coefficient("CZ"), _COS_ALPHA))


def _sideslip(airframe: Airframe) -> tuple[str, Operand]:
    """JSBSim's full trim balances yaw with the rudder, and fails with none."""
    if airframe.derivatives.control_power.z:
        return "Sideslip", "aero/beta-deg"
    in_trim = product("fcs/rudder-cmd-norm", _TRIM_SIDESLIP_DEG, operation("eq", "simulation/dt", 0.0))
    return "Sideslip. There is no rudder, so JSBSim's trim moves this in its place", total("aero/beta-deg", in_trim)


def _variables(model: CoefficientModel, airframe: Airframe) -> dict[str, tuple[str, Operand]]:
    """The description and the value of each of `FlowVariables` that JSBSim lacks."""
    p: Operand
    r: Operand
    p, q, r = (f"velocities/{axis}-aero-rad_sec" for axis in "pqr")
    if model.axes == "stability":
        p, r = (
            total(product(p, _COS_ALPHA), product(r, _SIN_ALPHA)),
            difference(product(r, _COS_ALPHA), product(p, _SIN_ALPHA)),
        )
    engines, beta = airframe.engines, operation("toradians", _SIDESLIP)
    per_speed, held = _variable("per_airspeed"), "held within the range of the terms that it multiplies"
    speed = operation("max", "velocities/vt-fps", model.min_airspeed / FOOT)
    per_span, per_chord = ((length, FOOT / 2, per_speed) for length in (_SPAN, _CHORD))
    induced = [f"propulsion/engine[{e.number}]/prop-induced-velocity_fps" for e in engines if e.has_propeller]
    slipstream = product(total(*induced), 2 * FOOT / max(len(induced), 1), per_speed)
    thrust = product(total(*(_thrust_coefficient(e, len(engines)) for e in engines)), 1 / max(len(engines), 1))
    return {
        "per_airspeed": ("1/V, in s/m", quotient(1 / FOOT, speed)),
        "alpha": (f"Alpha, {held}", clipped("aero/alpha-rad", *model.alpha_range)),
        "beta_deg": _sideslip(airframe),
        "beta": (f"Beta, {held}", clipped(beta, -model.max_beta, model.max_beta)),
        "abs_alpha": ("The size of alpha", operation("abs", _variable("alpha"))),
        "sign_beta": ("The sign of beta", operation("sign", beta)),
        "abs_beta": ("The size of beta", operation("abs", beta)),
        "p": (f"pb/2V, in {model.axes} axes", product(p, *per_span)),
        "q": ("qc/2V", product(q, *per_chord)),
        "r": (f"rb/2V, in {model.axes} axes", product(r, *per_span)),
        "alphadot": (
            "alphadot c/2V",
            clipped(product("aero/alphadot-rad_sec", *per_chord), -MAX_ALPHADOT, MAX_ALPHADOT),
        ),
        "slipstream": (
            "The speed that the propellers add to their wakes, over V",
            clipped(slipstream, 0, MAX_SLIPSTREAM),
        ),
        "CT": ("The engines' mean thrust coefficient", thrust),
    }


def _thrust_coefficient(engine: Engine, count: int) -> Operand:
    own = f"propulsion/engine[{engine.number}]"
    if engine.has_propeller:
        return product(f"{own}/thrust-coefficient", operation("lt", f"{own}/advance-ratio", 1 / 0.3))
    area_pressure = operation("max", product("aero/qbar-psf", "metrics/Sw-sqft"), 1e-9)
    return clipped(quotient(product(f"{own}/thrust-lbs", count), area_pressure), -1.0, 1.0)


def _sum(coefficient: str, name: str, terms: Sequence[CoefficientTerm], properties: Mapping[str, str]) -> Tag:
    own = [term for term in terms if term.coefficient == coefficient]
    lines = list(_terms(own, properties))
    value = [tag("sum", *lines)] if own[1:] else lines or [operand(0.0)]
    return tag("function", *value, name=name)


def _terms(terms: Sequence[CoefficientTerm], properties: Mapping[str, str]) -> Iterator[Tag]:
    for term in terms:
        powers = ((name, len(list(run))) for name, run in groupby(term.times))
        factors = "".join(f" {name}^{power}" if power > 1 else f" {name}" for name, power in powers)
        yield comment(term.coefficient + (f"({', '.join(term.over)})" if term.over else "") + factors)
        value: Operand = term.values[0]
        if term.over:
            axes = zip(term.over, term.breakpoints, strict=True)
            points = [np.degrees(each) if name in _IN_DEGREES else each for name, each in axes]
            value = table([_IN_DEGREES.get(name) or properties[name] for name in term.over], points, term.table)
        yield operand(product(value, *(properties[name] for name in term.times)))
