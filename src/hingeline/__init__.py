"""Drop in any glTF aircraft and fly it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft as Aircraft
    from hingeline.errors import HingelineError as HingelineError
    from hingeline.flight.autopilot.autopilot import Autopilot as Autopilot
    from hingeline.flight.autopilot.records import FlightPhase as FlightPhase
    from hingeline.flight.autopilot.runway import Runway as Runway
    from hingeline.flight.craft import CrashCause as CrashCause
    from hingeline.flight.engine_axes import EngineAxes as EngineAxes
    from hingeline.flight.landscape import landscape as landscape
    from hingeline.flight.models.arcade import ArcadePhysics as ArcadePhysics
    from hingeline.flight.models.classic import ClassicPhysics as ClassicPhysics
    from hingeline.flight.models.jet import JetPhysics as JetPhysics
    from hingeline.flight.models.kinematic import KinematicPhysics as KinematicPhysics
    from hingeline.flight.models.prop import PropPhysics as PropPhysics
    from hingeline.flight.simulation import Simulation as Simulation
    from hingeline.flight.simulation import TrimWarning as TrimWarning
    from hingeline.flight.world import HeightField as HeightField
    from hingeline.flight.world import World as World
    from hingeline.loading.imported.importing import import_model as import_model
    from hingeline.loading.load import load as load
    from hingeline.loading.rigged import write_rig as write_rig
    from hingeline.net.client.joining import join as join
    from hingeline.net.show import show as show
    from hingeline.record.flights import read_recording as read_recording
    from hingeline.record.recorder import Recorder as Recorder
    from hingeline.rig.drives import Drives as Drives
    from hingeline.rig.rig import Rig as Rig
    from hingeline.sweeps.cases import SweepCases as SweepCases
    from hingeline.sweeps.failure import SweepError as SweepError
    from hingeline.sweeps.sweep import sweep as sweep
    from hingeline.sweeps.table import SweepTable as SweepTable

# Imported on first use, so that reading a model does not wait for the compiler to load.
_HOMES = {
    "Aircraft": "aircraft.aircraft",
    "ArcadePhysics": "flight.models.arcade",
    "Autopilot": "flight.autopilot.autopilot",
    "ClassicPhysics": "flight.models.classic",
    "CrashCause": "flight.craft",
    "Drives": "rig.drives",
    "EngineAxes": "flight.engine_axes",
    "FlightPhase": "flight.autopilot.records",
    "HeightField": "flight.world",
    "HingelineError": "errors",
    "JetPhysics": "flight.models.jet",
    "KinematicPhysics": "flight.models.kinematic",
    "PropPhysics": "flight.models.prop",
    "Recorder": "record.recorder",
    "Rig": "rig.rig",
    "Runway": "flight.autopilot.runway",
    "Simulation": "flight.simulation",
    "SweepCases": "sweeps.cases",
    "SweepError": "sweeps.failure",
    "SweepTable": "sweeps.table",
    "TrimWarning": "flight.simulation",
    "World": "flight.world",
    "import_model": "loading.imported.importing",
    "join": "net.client.joining",
    "landscape": "flight.landscape",
    "load": "loading.load",
    "read_recording": "record.flights",
    "show": "net.show",
    "sweep": "sweeps.sweep",
    "write_rig": "loading.rigged",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'hingeline' has no attribute {name!r}")
    return getattr(import_module(f"hingeline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
