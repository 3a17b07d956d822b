from hingeline.loading.load import load
from hingeline.server.pilot import STEP_S, Pilot
from hingeline.simulation.landscape import landscape
from hingeline.simulation.simulation import Simulation
from hingeline.simulation.world import World


def pilot_of(source="trainer", start="runway"):
    return Pilot(Simulation(load(source), dt=STEP_S, world=World(terrain=landscape())), start)


def wait_for_autopilot(pilot):
    if preparation := pilot.switches._preparation:
        preparation.join()
