"""One aircraft's simulation as a flat program: its variables, with their names, and its routines."""

import math
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from hingeline.aircraft.aircraft import Aircraft
from hingeline.compiler.kernel import traced
from hingeline.compiler.schemas import pack, placed_fields
from hingeline.compiler.specialise import FlatProgram, numbers_in
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.state import WorldConstants
from hingeline.export import routines
from hingeline.export.game_model import GameModel
from hingeline.export.posing import DRAWN_STATE, TRANSFORM, find_poses, pose_data
from hingeline.export.routines import MixingOnly, StartData, Views
from hingeline.physics.vectors import Quat
from hingeline.simulation import trim
from hingeline.simulation.batch import Batch
from hingeline.simulation.core import core_of
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.initial_state import DEFAULT_HEIGHT, cruise_airspeed
from hingeline.simulation.readings import READING_SIZES, world_members, write_readings
from hingeline.simulation.simulation import Simulation, TrimWarning
from hingeline.simulation.trim_iteration import FLIGHT, SEARCH, TRIALS, WORK, start_flight
from hingeline.simulation.world import World, world_constants

Arrays = dict[str, NDArray[Any]]

START_DEFAULTS = {
    **dict.fromkeys(("parked", "north", "east", "heading", "turn_rate", "flaps", "gear"), 0.0),
    **dict.fromkeys(("altitude", "airspeed", "climb", "throttle", "seed"), math.nan),
}
"""The arguments of a reset. NaN is the same as leaving one out."""
_CLOCK = ("dt", "unstepped_time", "steps", "seconds", "step_dt", "lag_dt")


class FlightProgram(FlatProgram):
    """It starts as a new `Simulation` does. The first `lasting_size` variables are all that lasts between calls."""

    def __init__(
        self,
        aircraft: Aircraft,
        physics: Physics | None = None,
        world: World | None = None,
        game: GameModel | None = None,
    ) -> None:
        """Its poses are for the `game` model, or else for the aircraft's own."""
        super().__init__()
        self.aircraft, self.world = aircraft, world or World()
        with warnings.catch_warnings(action="ignore", category=TrimWarning):
            self.simulation = Simulation(aircraft, physics=physics, world=self.world)
        self._batch = core_of(self.simulation).batch
        self._column = self.variables.add(self._batch.data.reshape(-1))
        self.packed_world = self.variables.add(self.world.packed()[0].copy())
        clock = self.group(dict.fromkeys(_CLOCK, 0))
        clock["dt"][0], self.lasting_size = self.simulation.dt, self.variables.size
        self.heights = self.world.packed()[1]
        controls, state, external = (
            vars(arrays) for arrays in (self._batch.controls, self._batch.state, self._batch.external)
        )
        start = self.group(dict.fromkeys(START_DEFAULTS, 0))
        self.views = Views(controls, state, external, world_members(self.packed_world), clock, start)
        self.instruments, self.axes = self.group(READING_SIZES), self.group({"convention": 0, "units_per_metre": 0})
        self._add_steps()
        self._add_reset()
        self._add_outputs(game)

    def group(self, sizes: Mapping[str, int]) -> Arrays:
        """New variables, one after another. A size of 0 is one number."""
        return {name: self._zeros((1, size) if size else 1) for name, size in sizes.items()}

    def trace(self, name: str, function: Any, *arguments: Any) -> None:
        kernel, values = traced(function, *arguments)
        self.add(name, kernel.program, values)

    def _zeros(self, shape: Any, dtype: Any = float) -> NDArray[Any]:
        return self.variables.add(np.zeros(shape, dtype))

    def _add_steps(self) -> None:
        compiled, clock = self._batch.compiled, self.views.clock
        physics = compiled.physics
        mixing = type("MixingOnly", (MixingOnly,), {"axes": physics.axes, "states": physics.states})(
            stick_rate=physics.stick_rate, throttle_rate=physics.throttle_rate, max_speed=physics.max_speed
        )
        scratch = self._zeros(compiled.scratch_rows)
        if self.world.terrain:
            self.heights = self._zeros(self.heights.size)
        for name, model in (("one_step", compiled), ("one_mix", CompiledModel(compiled.airframe, mixing, math.inf))):
            kernel, constants = model.kernel(64)
            values = constants.for_one_lane()._replace(steps=1)
            values = values._replace(
                world=self.packed_world, heights=self.heights, data=self._batch.data, scratch=scratch
            )
            values = values._replace(spare=scratch, dt=clock["step_dt"].reshape(()), lag_dt=clock["lag_dt"].reshape(()))
            self.add(name, kernel.program, values)
        self.trace("step", partial(routines.step, compiled.longest_step), self.views)
        for routine in (routines.advance, routines.mix, routines.find_forces, routines.settle):
            self.trace(routine.__name__, routine, self.views)

    def _add_reset(self) -> None:
        compiled, own = self._batch.compiled, self._batch.own_rows
        blank, level = Batch(compiled, 1).data.reshape(-1), Simulation(self.aircraft, physics=compiled.physics)
        cruise = level.instruments.airspeed[0] / cruise_airspeed(compiled.airframe, DEFAULT_HEIGHT, level.world)
        if compiled.airframe.contacts or not compiled.physics.trims:
            level.reset(parked=True)
        stance = Quat(*level.state.attitude[0].tolist()), float(level.instruments.altitude[0])
        data = StartData(compiled.airframe, compiled.physics.trims, float(cruise), *stance)
        for name, column in (("recall_blank", blank), ("recall_parked", core_of(level).batch.data.reshape(-1))):
            self.trace(name, routines.copy_numbers, ((self._column[own], numbers_in(column[own])),))
        kept = self._add_keeping("start")
        search = self._zeros(1, FLIGHT), self._zeros(1, SEARCH), self._zeros(1, np.int64), self._zeros(1, WORK)
        if data.trims:
            self._add_trim(numbers_in(blank), kept, search)
        self.trace("reset", partial(routines.reset, data), self.views, search)

    def _add_keeping(self, what: str) -> NDArray[Any]:
        """Routines that keep and recall the aircraft and the world. Returns where the aircraft is kept."""
        pairs = tuple((self._zeros(len(live)), live) for live in (self._column, self.packed_world))
        self.trace(f"keep_{what}", routines.copy_numbers, pairs)
        self.trace(f"recall_{what}", routines.copy_numbers, tuple(pair[::-1] for pair in pairs))
        return pairs[0][0]

    def _add_trim(self, blank: NDArray[Any], kept: NDArray[Any], search: tuple[NDArray[Any], ...]) -> None:
        evaluator, weather = ForceEvaluator(self._batch.compiled, self.world), placed_fields(WorldConstants)["wind"][1]
        calm = numbers_in(pack(WorldConstants, world_constants(evaluator.world)))
        self.trace(
            "recall_calm", routines.copy_numbers, ((self._column, blank), (self.packed_world[weather:], calm[weather:]))
        )
        self.trace("carry_set_up", routines.copy_rows, self._column, kept, evaluator.set_up_rows)
        self._add_keeping("trial")
        flown, limits = trim.flown_arrays(self._batch), trim.limits_of(evaluator.compiled)
        repeated = {name: as_strided(x, (TRIALS, *x.shape[1:]), (0, *x.strides[1:])) for name, x in flown.items()}
        trials = {name: self._zeros(x.shape) for name, x in repeated.items() if x.dtype == float}
        copies = tuple((x.reshape(TRIALS, -1), flown[name].reshape(-1)) for name, x in trials.items())
        given = trim.trim_constants(evaluator)._replace(gravity=self.views.world["gravity"].reshape(()))
        self.trace("trim", routines.trim, given, limits[1], search, repeated, trials, copies)
        self.trace("fly_trim", start_flight, 1, *limits, search[0], flown)

    def _add_outputs(self, game: GameModel | None) -> None:
        views, members = self.views, self.views.external | self.views.state
        readings = self._batch.compiled.airframe.mass, members, views.world, self.instruments
        self.trace("read_instruments", write_readings, *readings)
        posed = pose_data(game.aircraft, game.legs) if game else pose_data(self.aircraft)
        data, self.node_names, self.shape_keys = posed
        self.poses = self._zeros((2 + len(self.node_names), sum(TRANSFORM.values())))
        self.weights, nodes = self._zeros(len(self.shape_keys)), self._zeros((len(data.tables.loaded), 1, 4, 4))
        work = self._zeros((1, 4, 4)), self._zeros((1, 4, 4)), nodes, self._zeros(2)
        states = {name: members[name] for name in DRAWN_STATE}
        self.trace("find_poses", find_poses, data, states, views.clock, self.axes, work, self.poses, self.weights)
