"""Measures the coefficients of an aircraft's panels, by running the step's own aerodynamics stages and no others."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.coefficients import FAR_FROM_GROUND, DeflectionMix
from hingeline.common.arrays import Bools, Floats
from hingeline.dynamics.airframe.deflections import deflections_at, mixed_values, weights_of
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.integrator import start_loads
from hingeline.dynamics.models.composed import ComposedPhysics
from hingeline.dynamics.state import Craft
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, SEA_LEVEL_SOUND_SPEED
from hingeline.rig.mixing import Inputs
from hingeline.simulation.batch import Batch
from hingeline.simulation.world import World

_FLOW = ("alpha", "beta", "p", "q", "r", "alphadot", "slipstream", "flaps", "airbrake", "gear")


class _AerodynamicsAlone(ComposedPhysics):
    def reads_alpha_or_mach(self, airframe: Airframe) -> bool:
        return True

    def advance(self, craft: Craft, dt: float, lag_dt: float) -> None:
        start_loads(craft)
        self.add_panel_loads(craft)
        self.add_fuselage_loads(craft)


class Measurements(NamedTuple):
    variables: dict[str, Floats]
    """As a `CoefficientModel` would read them."""
    coefficients: Floats
    """(count, 6): the `BODY_COEFFICIENTS`."""
    stalled: Bools


class WindTunnel:
    def __init__(self, aircraft: Aircraft, airframe: Airframe, deflections: Mapping[str, DeflectionMix]) -> None:
        self._aircraft, self._airframe, self._deflections = aircraft, airframe, deflections
        self._compiled = CompiledModel(airframe, _AerodynamicsAlone(max_speed=1e6, max_rate=1e9), 1.0)

    def measure(self, asked: Mapping[str, ArrayLike], part_values: Floats | None = None) -> Measurements:
        """At sea level. `asked` has arrays of `airspeed`, the lever `flaps`, and a model's variables in body axes.

        A deflection is added to `part_values`, which are by default where the levers and alpha put the parts.
        """
        airframe, count = self._airframe, max(np.size(values) for values in asked.values())
        given = dict.fromkeys(_FLOW, 0.0) | {"height": FAR_FROM_GROUND} | dict(asked)
        x = {name: np.broadcast_to(np.asarray(values, float), count) for name, values in given.items()}
        alpha, beta, speed = x["alpha"], x["beta"], x["airspeed"]
        if part_values is None:
            levers = Inputs(flaps=x["flaps"], airbrake=x["airbrake"], gear=x["gear"], alpha=alpha)  # type: ignore[arg-type]
            part_values = mixed_values(airframe.parts, levers)
        for name in [name for name in self._deflections if name in asked]:
            weights = weights_of(self._aircraft, self._deflections[name])
            part_values = part_values + np.outer(x[name], weights / (weights @ weights + 1e-300))

        batch, lengths = Batch(self._compiled, count), np.array([airframe.span, airframe.chord, airframe.span])
        state, direction = batch.state, [np.cos(alpha) * np.cos(beta), np.sin(beta), np.sin(alpha) * np.cos(beta)]
        state.velocity_ned[:] = (speed * direction).T
        state.rates_body[:] = (2 * speed * [x["p"], x["q"], x["r"]]).T / lengths
        state["alpha_rate"][:] = 2 * speed * x["alphadot"] / airframe.chord
        state["slipstream"][:] = (speed * x["slipstream"])[:, None]
        state.part_values[:], state.gear_extension[:], state.airbrake_extension[:] = (
            part_values,
            x["gear"],
            x["airbrake"],
        )
        batch.external.ground_point_ned[:, 2] = x["height"] * airframe.span
        batch.find_forces(World())

        scale = 0.5 * SEA_LEVEL_DENSITY * speed[:, None] ** 2 * airframe.wing_area
        x |= {
            "abs_alpha": np.abs(alpha),
            "abs_beta": np.abs(beta),
            "per_airspeed": 1.0 / speed,
            "mach": speed / SEA_LEVEL_SOUND_SPEED,
        }
        variables = x | deflections_at(self._aircraft, self._deflections, state.part_values)
        return Measurements(
            variables, np.hstack([state.force_body, state.moment_body / lengths]) / scale, state.stalled
        )
