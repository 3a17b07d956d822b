"""The columns of a log that system identification needs: accelerations, dynamic pressure and thrust."""

import numpy as np

from hingeline.physics.atmosphere import atmosphere
from hingeline.simulation.batch import Batch
from hingeline.simulation.core import core_of
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.instruments import Instruments
from hingeline.simulation.simulation import Simulation


class AccelerationProbe:
    """Finds the loads at one aircraft's present state and surface angles.

    Those in `sim.state` are from the start of the last step, and so a step older than the rest of a log's row.
    It works on a copy, so that the flight does not depend on how often it is logged.
    """

    def __init__(self, sim: Simulation) -> None:
        self._core = core_of(sim)
        self._copy, self._evaluator = Batch(self._core.compiled, 1), ForceEvaluator(self._core.compiled, sim.world)

    def read(self) -> list[float]:
        """In the order and units of `flight_log.IDENTIFICATION_COLUMNS`."""
        copy, world = self._copy, self._core.world
        copy.write(slice(None), self._core.batch.read(slice(1)))
        copy.find_forces(world)
        now, (_, angular) = Instruments(copy, world), self._evaluator.accelerations(copy)
        pressure = 0.5 * atmosphere(now.altitude[0], world.temperature_offset).density * now.airspeed[0] ** 2
        return [*now.specific_force[0], *np.degrees(angular[0]), pressure, copy.state.thrust[0].sum()]
