"""Evaluates forces and accelerations at many states at once, in still air and clear of the ground."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.dynamics.kernel.build import CompiledModel
from hingeline.simulation.batch import Batch
from hingeline.simulation.frames import mat_vecs, ned_from_body, to_body, to_ned
from hingeline.simulation.world import World

_SETUP = ("ignition", "engine_throttle", "part_override", "health", "destroyed")
_LOADING = ("mass_scale", "thrust_scale", "centre_of_mass_shift_body")


class ForceEvaluator:
    def __init__(self, compiled: CompiledModel, world: World) -> None:
        self.compiled = compiled
        self.world = World(gravity=world.gravity, temperature_offset=world.temperature_offset)
        carried = {*_SETUP, *_LOADING, *compiled.physics.axes, *compiled.physics.states}
        self._set_up_rows = [
            rows.start + field.first_row + row
            for rows, fields in compiled.groups
            for field in fields
            for row in range(field.rows * (field.name in carried))
        ]

    def setup_of(self, batch: Batch) -> Floats:
        """A row for each aircraft: what else its trim depends on, such as failures, loading and a variant's states."""
        return np.asarray(batch.data[self._set_up_rows, : batch.count].T)

    def settled(
        self,
        altitude: Floats,
        attitude: Floats,
        velocity_body: Floats,
        rates_body: Floats,
        controls: Mapping[str, Any],
        setup: Floats | None = None,
    ) -> Batch:
        """Aircraft in those states, with their parts and engines where the controls will take them."""
        batch = Batch(self.compiled, len(attitude))
        state = batch.state
        state.position_ned[:, 2], state.attitude[:], state.rates_body[:] = -altitude, attitude, rates_body
        state.velocity_ned[:] = to_ned(attitude, velocity_body)
        batch.external.ground_point_ned[:, 2] = 1e7
        if setup is not None and setup.size:
            batch.data[self._set_up_rows, : batch.count] = setup.T
        for name, value in controls.items():
            getattr(batch.controls, name)[...] = value
        batch.settle(self.world)
        return batch

    def accelerations(self, batch: Batch) -> tuple[Floats, Floats]:
        """The derivatives of (u, v, w) and (p, q, r)."""
        state, airframe = batch.state, self.compiled.airframe
        gravity_body = self.world.gravity * ned_from_body(state.attitude)[:, 2]
        turning = np.cross(state.rates_body, to_body(state.attitude, state.velocity_ned))
        gyroscopic = np.cross(state.rates_body, mat_vecs(np.array(airframe.inertia), state.rates_body))
        mass_scale = batch.external.mass_scale[:, None]
        linear = state.force_body / (airframe.mass * mass_scale) + gravity_body - turning
        return linear, mat_vecs(np.array(airframe.inverse_inertia), state.moment_body / mass_scale - gyroscopic)
