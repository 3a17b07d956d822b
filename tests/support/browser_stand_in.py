from dataclasses import replace

import numpy as np

from hingeline.aircraft.aircraft import Model
from hingeline.flight.simulation import Simulation
from hingeline.loading.load import load
from hingeline.net.pilot import Pilot


def pilot_drawn_as(glb):
    """The trainer in the air, with this model. The file's axes are aft, right and up."""
    trainer = load("trainer")
    simulation = Simulation(trainer)
    simulation._aircraft = replace(trainer, parts=(), model=Model(glb, np.eye(4)))  # only its looks are read from here
    return Pilot(simulation, "air")
