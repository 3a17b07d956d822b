"""Drop in any aircraft and fly it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft as Aircraft
    from hingeline.autopilot.autopilot import Autopilot as Autopilot
    from hingeline.autopilot.state import FlightPhase as FlightPhase
    from hingeline.common.errors import HingelineError as HingelineError
    from hingeline.dynamics.models.arcade import ArcadePhysics as ArcadePhysics
    from hingeline.dynamics.models.classic import ClassicPhysics as ClassicPhysics
    from hingeline.dynamics.models.jet import JetPhysics as JetPhysics
    from hingeline.dynamics.models.kinematic import KinematicPhysics as KinematicPhysics
    from hingeline.dynamics.models.prop import PropPhysics as PropPhysics
    from hingeline.dynamics.state import CrashCause as CrashCause
    from hingeline.loading.import_model import import_model as import_model
    from hingeline.loading.load import load as load
    from hingeline.loading.write_rig import write_rig as write_rig
    from hingeline.multiplayer.client.join import join as join
    from hingeline.record.recorder import Recorder as Recorder
    from hingeline.record.recording import read_recording as read_recording
    from hingeline.rig.drives import Drives as Drives
    from hingeline.rig.rig import Rig as Rig
    from hingeline.server.show import show as show
    from hingeline.simulation.landscape import landscape as landscape
    from hingeline.simulation.poses import EngineAxes as EngineAxes
    from hingeline.simulation.simulation import Simulation as Simulation
    from hingeline.simulation.simulation import TrimWarning as TrimWarning
    from hingeline.simulation.world import HeightField as HeightField
    from hingeline.simulation.world import Runway as Runway
    from hingeline.simulation.world import World as World
    from hingeline.sweeps.runner import SweepCases as SweepCases
    from hingeline.sweeps.sweep import SweepError as SweepError
    from hingeline.sweeps.sweep import sweep as sweep
    from hingeline.sweeps.table import SweepTable as SweepTable

# Imported on first use, so that reading a model does not wait for the compiler to load.
_HOMES = {
    "Aircraft": "aircraft.aircraft",
    "ArcadePhysics": "dynamics.models.arcade",
    "Autopilot": "autopilot.autopilot",
    "ClassicPhysics": "dynamics.models.classic",
    "CrashCause": "dynamics.state",
    "Drives": "rig.drives",
    "EngineAxes": "simulation.poses",
    "FlightPhase": "autopilot.state",
    "HeightField": "simulation.world",
    "HingelineError": "common.errors",
    "JetPhysics": "dynamics.models.jet",
    "KinematicPhysics": "dynamics.models.kinematic",
    "PropPhysics": "dynamics.models.prop",
    "Recorder": "record.recorder",
    "Rig": "rig.rig",
    "Runway": "simulation.world",
    "Simulation": "simulation.simulation",
    "SweepCases": "sweeps.runner",
    "SweepError": "sweeps.sweep",
    "SweepTable": "sweeps.table",
    "TrimWarning": "simulation.simulation",
    "World": "simulation.world",
    "import_model": "loading.import_model",
    "join": "multiplayer.client.join",
    "landscape": "simulation.landscape",
    "load": "loading.load",
    "read_recording": "record.recording",
    "show": "server.show",
    "sweep": "sweeps.sweep",
    "write_rig": "loading.write_rig",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'hingeline' has no attribute {name!r}")
    return getattr(import_module(f"hingeline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
