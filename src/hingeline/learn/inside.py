"""All that the environments need of a simulation's private members."""

import numpy as np

from hingeline.autopilot.state import AircraftData
from hingeline.autopilot.tuning import nominal_tuning
from hingeline.common.arrays import Floats, Ints
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.ground_contact import _SLIDE_THAT_WRECKS_S
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.simulation.core import core_of
from hingeline.simulation.reset import reset_arguments
from hingeline.simulation.simulation import Simulation


def airframe_of(sim: Simulation) -> Airframe:
    return core_of(sim).airframe


def figures_of(sim: Simulation) -> AircraftData:
    """How it climbs, glides and lands, as the autopilot finds from its trims."""
    return nominal_tuning(core_of(sim).compiled).aircraft_data


def belly_slide_wear(sim: Simulation, ground_speed: Floats) -> Floats:
    """The most health that sliding to rest from this speed can cost, with no thrust and no impact.

    The kernel's wear is in proportion to the work that friction does, and that is at most the kinetic energy.
    """
    airframe = airframe_of(sim)
    friction = min(contact.rolling_friction for contact in airframe.contacts)
    distance = ground_speed**2 / (2.0 * friction * STANDARD_GRAVITY)
    return np.asarray(distance * sim.external.mass_scale / (airframe.stall_speed * _SLIDE_THAT_WRECKS_S))


def start_names(sim: Simulation) -> list[str]:
    """All that a start may set in the simulation."""
    return [
        name for name in dict.fromkeys([*vars(sim.external), *reset_arguments(core_of(sim).batch)]) if name != "mask"
    ]


def block_of(sim: Simulation) -> Floats:
    """All its numbers, to be saved and put back unseen by a viewer or a recorder."""
    return core_of(sim).batch.data


def read_external(sim: Simulation, which: Ints) -> Floats:
    """A column for each aircraft."""
    return core_of(sim).batch.read(which, core_of(sim).batch.external_rows)


def write_external(sim: Simulation, which: Ints, columns: Floats) -> None:
    core_of(sim).batch.write(which, columns, core_of(sim).batch.external_rows)


def copy_aircraft(source: Simulation, sim: Simulation, which: Ints) -> None:
    """To a viewer or a recorder it is a reset."""
    with core_of(sim).watchers.restarting(which):
        core_of(sim).batch.write(which, core_of(source).batch.read(which))
