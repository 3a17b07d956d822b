"""Stability derivatives by central differences, and the classical modes from the linear model's eigenvalues."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from hingeline.common.arrays import Floats
from hingeline.physics.atmosphere import atmosphere
from hingeline.rig.kinds import SURFACES
from hingeline.rig.mixing import Inputs, channels_from, mixed
from hingeline.rig.part import Part
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.linear import STATES, LinearModel

COEFFICIENTS = ("CD", "CY", "CL", "Cl", "Cm", "Cn")
_VARIABLES = {
    "alpha": "CD CL Cm",
    "beta": "CY Cl Cn",
    "p": "CY Cl Cn",
    "q": "CL Cm",
    "r": "CY Cl Cn",
    "alphadot": "CL Cm",
}
_CONTROLS = {
    "de": ("pitch", -1.0, "CD CL Cm"),
    "da": ("roll", 1.0, "CY Cl Cn"),
    "dr": ("yaw", 1.0, "CY Cl Cn"),
    "df": ("flaps", 1.0, "CD CL Cm"),
}
_STEP = 1e-4


class Oscillation(Struct, frozen=True):
    frequency_rad_s: float
    damping: float


class Subsidence(Struct, frozen=True):
    time_constant_s: float
    """Negative where the motion grows."""


class Modes(Struct, frozen=True):
    short_period: Oscillation | None
    phugoid: Oscillation | None
    dutch_roll: Oscillation | None
    roll: Subsidence | None
    spiral: Subsidence | None


def coefficients(
    evaluator: ForceEvaluator,
    trimmed: Batch,
    altitude: float,
    airspeed: float,
    motions: Floats,
    moves: Floats | float = 0.0,
    alpha_rates: Floats | None = None,
) -> Floats:
    """`COEFFICIENTS` for each row of alpha, beta, pb/2V, qc/2V and rb/2V, all in stability axes.

    They are the airframe's own: the parts stay where `trimmed` has them, but for `moves`, and no engine pulls.
    `alpha_rates` are alphadot c / 2V.
    """
    airframe, count = evaluator.compiled.airframe, len(motions)
    alpha, beta = motions[:, :2].T
    cos, sin, zero = np.cos(alpha), np.sin(alpha), np.zeros(count)
    stability_from_body = np.array([[cos, zero, sin], [zero, zero + 1, zero], [-sin, zero, cos]]).transpose(2, 0, 1)
    lengths = np.array([airframe.span, airframe.chord, airframe.span])
    rates_body = np.einsum("nji,nj->ni", stability_from_body, motions[:, 2:] * 2 * airspeed / lengths)
    velocity_body = airspeed * np.array([cos * np.cos(beta), np.sin(beta), sin * np.cos(beta)]).T
    controls = {
        "part_override": trimmed.state.part_values[0] + moves,
        "gear": trimmed.controls.gear[0],
        "ignition": 0.0,
    }
    batch = evaluator.settled(zero + altitude, np.tile([1.0, 0, 0, 0], (count, 1)), velocity_body, rates_body, controls)
    state = batch.state
    if alpha_rates is not None:
        state.alpha_rate = alpha_rates * 2 * airspeed / airframe.chord
        batch.find_forces(evaluator.world)
    axes = np.array([engine.axis for engine in airframe.engines]).reshape(-1, 3)
    arms = np.array([np.cross(engine.position, engine.axis) for engine in airframe.engines]).reshape(-1, 3)
    force = np.einsum("nij,nj->ni", stability_from_body, state.force_body - state.thrust @ axes) * [-1, 1, -1]
    moment = np.einsum("nij,nj->ni", stability_from_body, state.moment_body - state.thrust @ arms) / lengths
    scale = 0.5 * atmosphere(altitude, 0.0).density * airspeed**2 * airframe.wing_area
    return np.asarray(np.hstack([force, moment]) / scale)


def derivatives(
    evaluator: ForceEvaluator, trimmed: Batch, altitude: float, airspeed: float, alpha: float
) -> dict[str, float]:
    """CL, CD and Cm, and their stability derivatives: per radian, in stability axes, about the centre of mass."""
    steps = _STEP * np.vstack([np.zeros(6), np.eye(6), -np.eye(6)])
    motions = steps[:, :5] + np.array([alpha, 0, 0, 0, 0])
    found = coefficients(evaluator, trimmed, altitude, airspeed, motions, alpha_rates=steps[:, 5])
    slopes = (found[1:7] - found[7:]) / (2 * _STEP)
    return {name: float(found[0, COEFFICIENTS.index(name)]) for name in ("CL", "CD", "Cm")} | {
        f"{name}_{variable}": float(slopes[row, COEFFICIENTS.index(name)])
        for row, (variable, names) in enumerate(_VARIABLES.items())
        for name in names.split()
    }


def control_derivatives(
    evaluator: ForceEvaluator, trimmed: Batch, altitude: float, airspeed: float, alpha: float, parts: Sequence[Part]
) -> dict[str, float]:
    """Per radian of the mean deflection of the surfaces that each control moves, in stability axes.

    `de` is stick forward, `da` stick right, `dr` right pedal, and `df` flap down.
    """
    rows, found = [part.mixing for part in evaluator.compiled.airframe.parts], dict[str, float]()
    is_surface = np.array([part.kind in SURFACES and part.motion == "rotation" for part in parts], bool)
    for symbol, (control, sign, names) in _CONTROLS.items():
        channels = [channels_from(Inputs(**{control: sign * stick})) for stick in (0.0, _STEP, -_STEP)]
        values = np.array([[mixed(row, each[row.first], each[row.second]) for row in rows] for each in channels])
        moves = (values[1:] - values[0]) * is_surface
        if travel := sum(np.abs(move[move != 0]).mean() for move in moves if move.any()):
            motions = np.tile([alpha, 0, 0, 0, 0], (2, 1))
            ahead, behind = coefficients(evaluator, trimmed, altitude, airspeed, motions, moves)
            slopes = dict(zip(COEFFICIENTS, (ahead - behind) / travel, strict=True))
            found |= {f"{name}_{symbol}": float(slopes[name]) for name in names.split()}
    return found


def roots(model: LinearModel, *states: str) -> list[complex]:
    """The eigenvalues of the motion in those states alone, slowest first."""
    chosen = [STATES.index(state) for state in states]
    return sorted(map(complex, np.linalg.eigvals(model.A[np.ix_(chosen, chosen)])), key=abs)


def modes(model: LinearModel) -> Modes:
    longitudinal, lateral = roots(model, "u", "w", "q", "pitch"), roots(model, "v", "p", "r", "bank")
    real = [root.real for root in lateral if not root.imag]
    complex_roots = [root for root in lateral if root.imag > 0]
    return Modes(
        short_period=_oscillation(*longitudinal[2:]),
        phugoid=_oscillation(*longitudinal[:2]),
        dutch_roll=_oscillation(complex_roots[-1], complex_roots[-1].conjugate()) if complex_roots else None,
        roll=Subsidence(-1 / real[-1]) if real and real[-1] else None,
        spiral=Subsidence(-1 / real[0]) if real and real[0] else None,
    )


def _oscillation(one: complex, other: complex) -> Oscillation | None:
    """Natural frequency and damping ratio of a pair of roots. Two real roots of one sign are overdamped."""
    squared = one * other
    if abs(squared.imag) > 1e-9 * abs(squared) or squared.real <= 0:
        return None
    return Oscillation(squared.real**0.5, -(one + other).real / (2 * squared.real**0.5))
