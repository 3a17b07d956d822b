from dataclasses import replace

import numpy as np

from hingeline.aircraft.aircraft import AircraftMesh
from hingeline.loading.load import load
from hingeline.server.pilot import Pilot
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation


def pilot_drawn_as(glb):
    """The trainer in the air, with this model. The file's axes are aft, right and up."""
    trainer = load("trainer")
    simulation = Simulation(trainer)
    core_of(simulation).aircraft = replace(
        trainer, parts=(), model=AircraftMesh(glb, np.eye(4))
    )  # only its looks are read from here
    return Pilot(simulation, "air")
