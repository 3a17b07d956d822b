"""The cockpit's records for one aircraft, and its routines compiled and bound to them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hingeline.autopilot.autopilot import environment_of
from hingeline.autopilot.modes import UpdateCall
from hingeline.autopilot.state import AutopilotState, PilotControls, records
from hingeline.autopilot.tuning import Tuning
from hingeline.cockpit.routines import ROUTINES, run_routine
from hingeline.cockpit.state import (
    AIRSPEED,
    ALTITUDE,
    LAND,
    SWITCH_BIT,
    CockpitContext,
    CockpitState,
    PageInput,
    SwitchRequest,
    SwitchState,
)
from hingeline.common.arrays import Records
from hingeline.common.records import Register, blank_record
from hingeline.compiler.kernel import bind
from hingeline.scene.sampler import SampleArrays, SampleCall
from hingeline.simulation.simulation import Simulation

STEP_S = 1 / 120
NO_ROUTE = np.zeros((1, 4))


def cockpit_arrays(sim: Simulation, data: Records, sampled: SampleArrays, register: Register = np.asarray) -> Any:
    """A `CockpitContext` of arrays. `data` is from `cockpit_data`."""
    memory, switches, page_input, request = map(blank_record, (CockpitState, SwitchState, PageInput, SwitchRequest))
    if not sim.physics.trims:
        switches["unfitted"] = SWITCH_BIT[AIRSPEED] | SWITCH_BIT[LAND]
    elif data["is_glider"][0]:
        switches["unfitted"] = SWITCH_BIT[ALTITUDE]
    sensors = {name: sim.state[name] for name in ("velocity_ned", "on_ground", "crashed", "launch_remaining")}
    controls = {name: sim.controls[name] for name in PilotControls.__annotations__}
    own = memory, switches, records(AutopilotState, 1), page_input, request, np.zeros(len(sim.physics.axes))
    axes = tuple(sim.controls[name] for name in sim.physics.axes)
    return CockpitContext._make((data, sensors, controls, sampled.world, sampled.sample, *map(register, own), axes))


class Cockpit:
    """`run` is the `Run` that the functions of `routines.py` take, and `memory` and `switches` are their records."""

    def __init__(self, sim: Simulation, data: Records) -> None:
        self.simulation, sample = sim, SampleCall(sim)
        self.arrays = cockpit_arrays(sim, data, sample.arrays)
        memory: Any = self.arrays.memory.view(np.recarray)[0]
        self.memory: CockpitState = memory
        self.switches: SwitchState = self.arrays.switches.view(np.recarray)[0]
        self._routines: dict[str, Callable[[], None]] = {
            routine.__name__: bind(run_routine, 1, number, self.arrays).run for number, routine in enumerate(ROUTINES)
        }
        self._routines["sample"] = partial(sample.run, sim)
        self._routines["step_tick"] = lambda: sim.step(int(memory.tick_steps))

    def run(self, name: str) -> None:
        self._routines[name]()

    def fit_autopilot(self, tuning: Tuning) -> None:
        """It may have to be compiled, so this may be called on another thread. Until then, its switches wait."""
        sim, switches = self.simulation, self.switches
        update = UpdateCall(*tuning, vars(sim.external) | vars(sim.state), vars(sim.controls), self.arrays.autopilot)
        update.bound(sim.world.terrain is not None)
        highest_ground = float(sim.world.packed()[1].max())

        def update_autopilot() -> None:
            update.environment[0] = environment_of(sim.world, highest_ground)
            update.run(switches.update_s, sim.world.packed()[1], NO_ROUTE)

        self._routines["update_autopilot"] = update_autopilot
        switches.is_ready = True
