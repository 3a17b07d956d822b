"""Asks the kernel for the accelerations at many states at once, in still air and clear of the ground."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hingeline.arrays import Floats
from hingeline.flight.kernel.batch import Batch
from hingeline.flight.kernel.design import Design
from hingeline.flight.world import World
from hingeline.physics.vectors import Quat, matrix_of

_SET_UP = ("ignition", "engine_throttle", "part_override", "health", "destroyed")
_LOADING = ("mass_scale", "thrust_scale", "centre_of_mass_shift_body")


def ned_from_body(attitude: Floats) -> Floats:
    """(count, 3, 3), from (count, 4)."""
    return np.array(matrix_of(Quat(*attitude.T))).transpose(2, 0, 1)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    """Term by term: NumPy's own products add in another order for a lone aircraft, which changes the last bit."""
    terms = matrices * vectors[:, None, :]
    return terms[..., 0] + terms[..., 1] + terms[..., 2]


def in_ned(attitude: Floats, vector_body: Floats) -> Floats:
    return _times(ned_from_body(attitude), vector_body)


def in_body(attitude: Floats, vector_ned: Floats) -> Floats:
    return _times(ned_from_body(attitude).transpose(0, 2, 1), vector_ned)


class Probe:
    def __init__(self, design: Design, world: World) -> None:
        self.design = design
        self.world = World(gravity=world.gravity, temperature_offset=world.temperature_offset)
        carried = {*_SET_UP, *_LOADING, *design.physics.axes, *design.physics.states}
        self._set_up_rows = [
            rows.start + field.first_row + row
            for rows, fields in design.groups
            for field in fields
            for row in range(field.rows * (field.name in carried))
        ]

    def set_up_of(self, batch: Batch) -> Floats:
        """A row for each aircraft: what bears on its steady flight, besides its motion and the pilot's controls."""
        return np.asarray(batch.data[self._set_up_rows, : batch.count].T)

    def settled(
        self,
        altitude: Floats,
        attitude: Floats,
        velocity_body: Floats,
        rates_body: Floats,
        controls: Mapping[str, Any],
        set_up: Floats | None = None,
    ) -> Batch:
        """Aircraft in those states, with their parts and engines where the controls will take them."""
        batch = Batch(self.design, len(attitude))
        state = batch.state
        state.position_ned[:, 2], state.attitude[:], state.rates_body[:] = -altitude, attitude, rates_body
        state.velocity_ned[:] = in_ned(attitude, velocity_body)
        batch.external.ground_point_ned[:, 2] = 1e7
        if set_up is not None and set_up.size:
            batch.data[self._set_up_rows, : batch.count] = set_up.T
        for name, value in controls.items():
            getattr(batch.controls, name)[...] = value
        batch.settle(self.world)
        return batch

    def accelerations(self, batch: Batch) -> tuple[Floats, Floats]:
        """How fast the velocity and the rates change, both as measured along the body's axes."""
        state, airframe = batch.state, self.design.airframe
        gravity_body = self.world.gravity * ned_from_body(state.attitude)[:, 2]
        turning = np.cross(state.rates_body, in_body(state.attitude, state.velocity_ned))
        gyroscopic = np.cross(state.rates_body, _times(np.array(airframe.inertia), state.rates_body))
        mass_scale = batch.external.mass_scale[:, None]
        linear = state.force_body / (airframe.mass * mass_scale) + gravity_body - turning
        return linear, _times(np.array(airframe.inverse_inertia), state.moment_body / mass_scale - gyroscopic)
