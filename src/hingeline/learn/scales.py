"""Sizes and sums that the built-in tasks share."""

import math

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.simulation.initial_state import true_from_equivalent
from hingeline.simulation.simulation import Simulation

HEIGHT_UNIT_S = 2.5
"""Heights are measured in the distance that the aircraft cruises in this time."""


def wrapped(angle: Floats) -> Floats:
    return np.asarray(angle - math.tau * np.rint(angle / math.tau))


def highest_ground(sim: Simulation) -> float:
    return float(sim.world.terrain.heights.max()) if sim.world.terrain else 0.0


def true_over_indicated(sim: Simulation, altitude: float) -> float:
    """A kinematic aircraft has one speed at every altitude."""
    return 1.0 if isinstance(sim.physics, KinematicPhysics) else float(true_from_equivalent(1.0, altitude, sim.world))
