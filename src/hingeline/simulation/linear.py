"""The linear model about a flight condition."""

from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.physics.vectors import Quat, dcm_from_quat, euler_from_dcm, quat_from_euler
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.frames import to_body, to_ned

STATES = ("u", "v", "w", "p", "q", "r", "bank", "pitch", "heading", "north", "east", "altitude")
INPUTS = ("pitch", "roll", "yaw", "throttle")


class LinearModel(NamedTuple):
    """dx/dt = A x + B u and y = x, in SI and radians: `control.ss(*model)` takes it as it is.

    Parts and engines follow their controls at once.
    """

    A: Floats
    B: Floats
    C: Floats
    D: Floats

    @property
    def states(self) -> tuple[str, ...]:
        """Velocity through the air and rates in body axes, Euler angles, position."""
        return STATES

    @property
    def inputs(self) -> tuple[str, ...]:
        return INPUTS


def linearise(evaluator: ForceEvaluator, source: Batch, index: int) -> LinearModel:
    """By central differences about one aircraft's present state and controls."""
    batch = Batch(evaluator.compiled, 1)
    batch.write(slice(None), source.read(slice(index, index + 1)))
    state = batch.state
    heading, pitch, bank = euler_from_dcm(dcm_from_quat(Quat(*state.attitude[0])))
    velocity_body = to_body(state.attitude, state.velocity_ned - state.wind_ned)[0]
    controls = {name: values[0] for name, values in vars(batch.controls).items()}
    centre = [*velocity_body, *state.rates_body[0], bank, pitch, heading, 0, 0, -state.position_ned[0, 2]]
    centre += [controls[name] for name in INPUTS]
    steps = np.diag([1e-4] * 3 + [1e-5] * 6 + [0.1] * 3 + [1e-5] * 4)
    ahead, behind = centre + steps, centre - steps
    for points in (ahead, behind):  # a control at its stop is stepped one way only
        points[:, 12:] = np.clip(points[:, 12:], [-1, -1, -1, 0], [1, 1, 1, evaluator.compiled.airframe.max_throttle])

    points = np.vstack([ahead, behind])
    (p, q, r), (banks, pitches, headings) = points[:, 3:6].T, points[:, 6:9].T
    attitude = np.array(quat_from_euler(headings, pitches, banks)).T
    controls |= dict(zip(INPUTS, points[:, 12:].T, strict=True))
    linear, angular = evaluator.accelerations(
        evaluator.settled(points[:, 11], attitude, points[:, :3], points[:, 3:6], controls, evaluator.setup_of(batch))
    )
    heading_rate = (q * np.sin(banks) + r * np.cos(banks)) / np.cos(pitches)
    euler_rates = np.array([p + heading_rate * np.sin(pitches), q * np.cos(banks) - r * np.sin(banks), heading_rate]).T
    rates = np.hstack([linear, angular, euler_rates, to_ned(attitude, points[:, :3]) * [1, 1, -1]])
    slopes = ((rates[:16] - rates[16:]) / np.maximum(np.diag(ahead - behind), 1e-12)[:, None]).T
    return LinearModel(slopes[:, :12], slopes[:, 12:], np.eye(12), np.zeros((12, 4)))
