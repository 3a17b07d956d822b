"""The terms that take single derivatives of an aircraft's panels to the values that its file gives."""

import math

import numpy as np
from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.coefficients import CoefficientModel, CoefficientTerm, lift_and_drag, summed_terms
from hingeline.aircraft.written_terms import written_overrides
from hingeline.common.arrays import Floats
from hingeline.dynamics.airframe.deflections import deflections_at, mixed_values, with_named_deflections
from hingeline.dynamics.airframe.table_figures import with_increments
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.constants import Airframe
from hingeline.rig.mixing import Inputs
from hingeline.simulation import initial_state, trim
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.wind_tunnel import WindTunnel
from hingeline.simulation.world import World

_STEPS = np.array([-1e-4, 1e-4])


def with_overrides(aircraft: Aircraft, airframe: Airframe, plain: CompiledModel) -> Airframe:
    """The panels' own derivatives are measured in the cruise at sea level, as the report's are.

    `plain` finds that trim. A slope is changed about it, and so leaves it as it was.
    """
    world, written = World(), aircraft.description.aerodynamics
    wanted = CoefficientModel(
        terms=tuple(written_overrides(aircraft.description)),
        sizes=(airframe.wing_area, airframe.span, airframe.chord),
        axes=written.axes if written else "stability",
        alpha_range=(airframe.derivatives.alpha_stall_min, airframe.derivatives.alpha_stall_max),
    )
    wanted = with_named_deflections(wanted, aircraft, airframe.parts)
    speed = float(initial_state.cruise_airspeed(airframe, 0.0, world))
    condition = trim.TrimCondition.clean(0.0, speed, math.nan if airframe.is_powered else 0.0)
    found, flying = trim.solve_near_airspeed(ForceEvaluator(plain, world), condition)
    alpha, trimmed = float(found.alpha[0]), flying.state.part_values[:1]
    tunnel, usual = WindTunnel(aircraft, airframe, wanted.deflections), {"gear": float(not airframe.gear_retracts)}
    centre = {"alpha": alpha} | {
        name: float(x[0]) for name, x in deflections_at(aircraft, wanted.deflections, trimmed).items()
    }

    def measure(part_values: Floats, **asked: Floats) -> dict[str, Floats]:
        """The coefficients in the file's axes."""
        alphas = asked.get("alpha", np.full(2, alpha))
        cos, sin = (np.cos(alphas), np.sin(alphas)) if wanted.axes == "stability" else (1.0, 0.0)
        p, r = asked.get("p", 0.0), asked.get("r", 0.0)
        motion = {"airspeed": found.airspeed[0], "alpha": alphas, "p": p * cos - r * sin, "r": p * sin + r * cos}
        body = tunnel.measure(usual | asked | motion, part_values).coefficients
        (lift, drag), (_, side, _, roll, pitch, yaw) = lift_and_drag(body, alphas), body.T
        return {
            "CL": lift,
            "CD": drag,
            "CY": side,
            "Cl": roll * cos + yaw * sin,
            "Cm": pitch,
            "Cn": yaw * cos - roll * sin,
        }

    terms = []
    for term in (term for term in wanted.terms if term.times):
        (name,), (slope,) = term.times, term.values
        before, after = measure(trimmed, **{name: _STEPS + alpha * (name == "alpha")})[term.coefficient]
        change = slope - float(after - before) / float(np.ptp(_STEPS))
        terms.append(CoefficientTerm(term.coefficient, term.times, (change,)))
        terms.append(CoefficientTerm(term.coefficient, (), (-change * centre.get(name, 0.0),)))

    alphas = np.linspace(*wanted.alpha_range, 200)
    panels = measure(mixed_values(airframe.parts, Inputs()), alpha=alphas)
    for term in sorted((term for term in wanted.terms if not term.times), key=lambda term: term.coefficient != "CL"):
        added = summed_terms(structs.replace(wanted, terms=tuple(terms)), {"alpha": alphas})
        zero_at = np.maximum.accumulate(panels["CL"] + added["CL"]) if term.coefficient == "CD" else alphas
        own = float(np.interp(0.0, zero_at, panels[term.coefficient] + added[term.coefficient]))
        terms.append(CoefficientTerm(term.coefficient, (), (term.values[0] - own,)))
    return with_increments(airframe, aircraft, structs.replace(wanted, terms=tuple(terms)), alpha)
