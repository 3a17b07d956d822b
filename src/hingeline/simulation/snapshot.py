"""Saving and restoring all that changes in a simulation."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.aircraft.description import Description
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.models.choose import MODELS
from hingeline.simulation.core import SimulationCore


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Every control, state and external value of a simulation, and its autopilot's state; but not the world."""

    data: Floats
    count: int
    unstepped_time: float
    description: Description = field(repr=False)
    flight_model: str
    """The built-in model that it comes from, and a variant's own axes and states."""
    named_arrays: dict[str, NDArray[Any]] = field(repr=False)


def take_snapshot(core: SimulationCore) -> Snapshot:
    batch, flight_model = core.batch, _flight_model(core.compiled)
    named_arrays = {name: array.copy() for name, array in core.named_arrays.items()}
    return Snapshot(
        batch.read(slice(None)), batch.count, core.unstepped_time, core.aircraft.description, flight_model, named_arrays
    )


def restore_snapshot(core: SimulationCore, snapshot: Snapshot) -> None:
    if not isinstance(snapshot, Snapshot):
        raise HingelineError("That is no snapshot. Pass what sim.snapshot() returned.")
    own, theirs = core.aircraft.description, snapshot.description
    for what, differs in {
        f"aircraft ({theirs.name!r})": theirs is not own and theirs != own,
        f"flight model ({snapshot.flight_model})": snapshot.flight_model != _flight_model(core.compiled),
        f"count ({snapshot.count:,})": snapshot.count != core.batch.count,
        "rig": len(snapshot.data) != len(core.compiled.may_be_single),
    }.items():
        if differs:
            raise HingelineError(f"That snapshot is of another {what}. Restore it into a simulation like its own.")
    with core.watchers.restarting(np.arange(core.batch.count)):
        core.batch.write(slice(None), snapshot.data)
        core.write_named_arrays(snapshot.named_arrays, slice(None))
    core.unstepped_time = snapshot.unstepped_time


def _flight_model(compiled: CompiledModel) -> str:
    physics, names = compiled.physics, {model: name for name, model in MODELS.items()}
    base = next((names[model] for model in type(physics).__mro__ if model in names), type(physics).__name__)
    return " + ".join([base, *["tables"] * (not compiled.airframe.composition.panels), *physics.axes, *physics.states])
