from dataclasses import replace

import numpy as np

from hingeline.aircraft.aircraft import AircraftMesh
from hingeline.cockpit.cockpit import STEP_S
from hingeline.loading.load import load
from hingeline.server.pilot import Pilot
from hingeline.simulation.core import core_of
from hingeline.simulation.landscape import landscape
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World


def pilot_of(source="trainer", start="runway"):
    return Pilot(Simulation(load(source), dt=STEP_S, world=World(terrain=landscape())), start)


def wait_for_autopilot(pilot):
    if preparation := pilot.switches._preparation:
        preparation.join()


def pilot_drawn_as(glb):
    """The trainer in the air, with this model. The file's axes are aft, right and up."""
    trainer = load("trainer")
    simulation = Simulation(trainer)
    # Only its appearance is read from here.
    core_of(simulation).aircraft = replace(trainer, parts=(), model=AircraftMesh(glb, np.eye(4)))
    return Pilot(simulation, "air")
