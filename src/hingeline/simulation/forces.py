"""Evaluates forces and accelerations at many states at once, in still air and clear of the ground."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.dynamics.compiled import CompiledModel
from hingeline.physics.air_data import alpha_rate
from hingeline.physics.rigid_body import angular_acceleration, body_acceleration
from hingeline.physics.vectors import Quat, Vec3, dcm_from_quat
from hingeline.simulation.batch import Batch
from hingeline.simulation.frames import to_body, to_ned
from hingeline.simulation.world import World

_ALPHA_RATE_STEP = 1.0  # rad/s: forces are linear in it
_SETUP = ("ignition", "engine_throttle", "engine_tilt", "part_override", "health", "destroyed", "fuel", "charge")
_FRESH = np.zeros((0, 0))
_LOADING = (
    "mass_scale", "inertia_scale", "thrust_scale", "lift_scale", "drag_scale", "control_scale",
    "centre_of_mass_shift_body",
)  # fmt: skip


class ForceEvaluator:
    def __init__(self, compiled: CompiledModel, world: World) -> None:
        self.compiled = compiled
        self.world = World(gravity=world.gravity, temperature_offset=world.temperature_offset)
        carried = {*_SETUP, *_LOADING, *compiled.physics.axes, *compiled.physics.states}
        fields = [field for group in compiled.fields for field in group if field.name in carried]
        self.set_up_rows = np.array([field.first_row + row for field in fields for row in range(field.rows)])

    def setup_of(self, batch: Batch) -> Floats:
        """A row for each aircraft: what else its trim depends on, such as failures, loading and a variant's states."""
        return np.asarray(batch.data[self.set_up_rows, : batch.count].T)

    def clear_of_ground(self, altitude: Floats, controls: Mapping[str, Any], setup: Floats) -> Batch:
        batch = Batch(self.compiled, len(altitude))
        self.set_up(batch, altitude, controls, setup)
        return batch

    def set_up(self, batch: Batch, altitude: Floats, controls: Mapping[str, Any], setup: Floats) -> None:
        """Take a batch's first aircraft, one for each altitude, clear of the ground."""
        first = slice(len(altitude))
        batch.state.position_ned[first, 2], batch.external.ground_point_ned[first, 2] = -altitude, 1e7
        if setup.size:
            batch.data[self.set_up_rows, first] = setup.T
        for name, value in controls.items():
            batch.controls[name][first] = value

    def settled(
        self,
        altitude: Floats,
        attitude: Floats,
        velocity_body: Floats,
        rates_body: Floats,
        controls: Mapping[str, Any],
        setup: Floats = _FRESH,
    ) -> Batch:
        """Aircraft in those states, with their parts and engines where the controls will take them."""
        batch = self.clear_of_ground(altitude, controls, setup)
        batch.state.attitude[:], batch.state.rates_body[:] = attitude, rates_body
        batch.state.velocity_ned[:] = to_ned(attitude, velocity_body)
        batch.settle(self.world)
        return batch

    def accelerations(self, batch: Batch) -> tuple[Floats, Floats]:
        """The derivatives of (u, v, w) and (p, q, r)."""
        state, airframe, per_mass_scale = batch.state, self.compiled.airframe, 1.0 / batch.state.mass_ratio[:, None]
        velocity_ned, rates = Vec3(*state.velocity_ned.T), Vec3(*state.rates_body.T)
        specific_force = Vec3(*(state.force_body * per_mass_scale / airframe.mass).T)
        moment = Vec3(*(state.moment_body * per_mass_scale / batch.external.inertia_scale[:, None]).T)
        ned_from_body = dcm_from_quat(Quat(*state.attitude.T))
        linear = body_acceleration(ned_from_body, velocity_ned, rates, specific_force, self.world.gravity)
        return np.array(linear).T, np.array(
            angular_acceleration(airframe.inertia, airframe.inverse_inertia, rates, moment)
        ).T

    def unsteady_accelerations(self, batch: Batch) -> tuple[Floats, Floats]:
        """Those of a settled batch, with the effect of the rate of alpha that they themselves cause."""
        velocity = Vec3(*to_body(batch.state.attitude, batch.state.velocity_ned).T)
        steady = np.hstack(self.accelerations(batch))
        rising, falling = (self._at_alpha_rate(batch, rate) for rate in (_ALPHA_RATE_STEP, -_ALPHA_RATE_STEP))
        per_rate = (rising - falling) / (2 * _ALPHA_RATE_STEP)
        unlagged, feedback = (np.asarray(alpha_rate(velocity, Vec3(*each.T[:3]))) for each in (steady, per_rate))
        found = steady + per_rate * (unlagged / (1 - feedback))[:, None]
        return found[:, :3], found[:, 3:]

    def _at_alpha_rate(self, batch: Batch, rate: float) -> Floats:
        batch.state.alpha_rate = rate
        batch.find_forces(self.world)
        return np.hstack(self.accelerations(batch))
