"""All that the environments need of a simulation's private members."""

import numpy as np

from hingeline.arrays import Floats, Ints
from hingeline.flight.airframe.tables import Airframe
from hingeline.flight.autopilot.figures import tuning_for
from hingeline.flight.autopilot.records import Figures
from hingeline.flight.simulation import Simulation


def airframe_of(sim: Simulation) -> Airframe:
    return sim._batch.design.airframe


def figures_of(sim: Simulation) -> Figures:
    """How it climbs, glides and lands, as the autopilot finds from its trims."""
    return tuning_for(sim._batch.design).figures


def block_of(sim: Simulation) -> Floats:
    """A row for each number, and a column for each aircraft."""
    return sim._batch.data


def external_rows(sim: Simulation) -> Floats:
    return sim._batch.data[sim._batch.own_rows.stop :]


def control_rows(sim: Simulation, names: tuple[str, ...]) -> Ints:
    block = block_of(sim)
    offsets = [getattr(sim.controls, name).ctypes.data - block.ctypes.data for name in names]
    return np.array([offset // block.strides[0] for offset in offsets], np.int64)


def copy_aircraft(source: Simulation, sim: Simulation, which: Ints) -> None:
    """To a viewer or a recorder it is a reset."""
    with sim._watchers.restarting(which):
        block_of(sim)[:, which] = block_of(source)[:, which]
