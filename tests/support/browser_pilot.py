from hingeline.flight.landscape import landscape
from hingeline.flight.simulation import Simulation
from hingeline.flight.world import World
from hingeline.loading.load import load
from hingeline.net.pilot import Pilot
from hingeline.net.room import STEP_S


def pilot_of(source="trainer", start="runway"):
    return Pilot(Simulation(load(source), dt=STEP_S, world=World(terrain=landscape())), start)


def wait_for_autopilot(pilot):
    if preparation := pilot.switches._preparation:
        preparation.join()
