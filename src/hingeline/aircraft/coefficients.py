"""An aircraft's aerodynamics as a coefficient build-up: each coefficient is a sum of named terms.

A file's own coefficients, its overrides and the tables that are sampled from panels all take this form.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct, field
from numpy.typing import ArrayLike

from hingeline.aircraft.aerodynamics import Axes
from hingeline.common.arrays import Floats, Triple

BODY_COEFFICIENTS = ("CX", "CY", "CZ", "Cl", "Cm", "Cn")
FAR_FROM_GROUND = 1e3
"""A `height`, in spans."""


class CoefficientTerm(Struct, frozen=True):
    """A table times some variables. The table is linear between its breakpoints, and constant past its ends.

    The variables are the members of `physics.tables.FlowVariables` and the model's `deflections`, in SI and radians.
    """

    coefficient: str
    """One of `BODY_COEFFICIENTS`, or CD or CL."""
    times: tuple[str, ...]
    values: tuple[float, ...]
    """In C order. With no `over`, there is one."""
    over: tuple[str, ...] = ()
    breakpoints: tuple[tuple[float, ...], ...] = ()

    @property
    def table(self) -> Floats:
        return np.reshape(self.values, [len(points) for points in self.breakpoints])


class DeflectionMix(Struct, frozen=True):
    """A variable such as `aileron`: a weighted sum of parts' values, by their names."""

    weights: dict[str, float]
    offset: float = 0.0


class CoefficientModel(Struct, frozen=True, kw_only=True):
    terms: tuple[CoefficientTerm, ...] = ()
    deflections: dict[str, DeflectionMix] = field(default_factory=dict)
    sizes: Triple
    """The reference area, span and chord."""
    axes: Axes = "body"
    """Of the moments and the rates."""
    moment_centre_body: Triple = (0.0, 0.0, 0.0)
    alpha_range: tuple[float, float] = (-math.pi, math.pi)
    max_beta: float = math.pi / 2
    """In a term's `times`, alpha and beta are held within these. In its `over` they are not."""
    min_airspeed: float = 1.0
    """The least that rates and the slipstream are divided by."""
    stall_alphas: tuple[float, float] = (-math.pi, math.pi)
    stall_per_flap: float = 0.0
    """The change in the upper angle. They only set `state.stalled`."""

    @property
    def has_lift_and_drag(self) -> bool:
        """Whether its forces are CL and CD, in stability axes, and not CX and CZ."""
        return any(term.coefficient in ("CL", "CD") for term in self.terms)

    @property
    def variables(self) -> set[str]:
        return {name for term in self.terms for name in (*term.times, *term.over)}


def tabulated(
    coefficient: str, times: Sequence[str], breakpoints: Mapping[str, ArrayLike], table: ArrayLike
) -> CoefficientTerm:
    points = tuple(tuple(np.ravel(axis).tolist()) for axis in breakpoints.values())
    return CoefficientTerm(coefficient, tuple(times), tuple(np.ravel(table).tolist()), tuple(breakpoints), points)


def summed_terms(model: CoefficientModel, given: Mapping[str, ArrayLike]) -> dict[str, Floats]:
    """Each coefficient as the model names it, for arrays of variables. One that is left out is 0, or out of reach."""
    count = math.prod(np.broadcast_shapes(*map(np.shape, given.values())))
    known = dict.fromkeys(model.variables | {"alpha", "beta"}, 0.0) | {"height": FAR_FROM_GROUND} | dict(given)
    axes = {name: np.broadcast_to(np.asarray(values, float), count) for name, values in known.items()}
    alpha, beta = axes["alpha"], axes["beta"]
    held = {"alpha": np.clip(alpha, *model.alpha_range), "beta": np.clip(beta, -model.max_beta, model.max_beta)}
    axes |= {"abs_alpha": np.abs(held["alpha"]), "abs_beta": np.abs(beta), "sign_beta": np.where(beta < 0.0, -1.0, 1.0)}
    sums: dict[str, Floats] = {name: np.zeros(count) for name in (*BODY_COEFFICIENTS, "CL", "CD")}
    weights: dict[tuple[str, tuple[float, ...]], Floats] = {}
    for needs_lift in (False, True):
        axes["CL"] = sums["CL"] + sums["CX"] * np.sin(alpha) - sums["CZ"] * np.cos(alpha)
        factors = axes | held
        for term in (term for term in model.terms if ("CL" in (*term.times, *term.over)) == needs_lift):
            value = np.broadcast_to(term.table, (count, *term.table.shape))
            for axis in zip(term.over, term.breakpoints, strict=True):
                if axis not in weights:
                    weights[axis] = np.array([np.interp(axes[axis[0]], axis[1], row) for row in np.eye(len(axis[1]))])
                value = np.einsum("in,ni...->n...", weights[axis], value)
            sums[term.coefficient] += value * math.prod(factors[name] for name in term.times)
    return sums


def body_coefficients(model: CoefficientModel, given: Mapping[str, ArrayLike]) -> Floats:
    """(count, 6): `BODY_COEFFICIENTS` about the centre of mass."""
    sums, alpha = summed_terms(model, given), np.asarray(given.get("alpha", 0.0))
    cos, sin, (_, span, chord) = np.cos(alpha), np.sin(alpha), model.sizes
    lift, drag, roll, yaw = (sums[name] for name in ("CL", "CD", "Cl", "Cn"))
    force = np.array([sums["CX"] + lift * sin - drag * cos, sums["CY"], sums["CZ"] - lift * cos - drag * sin]).T
    if model.axes == "stability":
        roll, yaw = roll * cos - yaw * sin, roll * sin + yaw * cos
    moment = np.array([roll, sums["Cm"], yaw]).T + np.cross(model.moment_centre_body, force) / [span, chord, span]
    return np.hstack([force, moment])


def lift_and_drag(body: Floats, alpha: ArrayLike) -> tuple[Floats, Floats]:
    """CL and CD, from rows of `BODY_COEFFICIENTS`."""
    cos, sin = np.cos(alpha), np.sin(alpha)
    return body[:, 0] * sin - body[:, 2] * cos, -body[:, 0] * cos - body[:, 2] * sin
