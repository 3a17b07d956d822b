"""Flight instruments: air data, attitude and loads, each worked out when it is read."""

from typing import Any, cast

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.physics.air_data import air_velocity_body, angle_of_attack, calibrated_airspeed, sideslip
from hingeline.physics.atmosphere import STANDARD_GRAVITY, atmosphere
from hingeline.physics.vectors import Quat, Vec3, compass_heading, dcm_from_quat, euler_from_dcm
from hingeline.simulation.batch import Batch
from hingeline.simulation.world import World


def heading_rounding(attitude: Floats) -> float:
    """How far left of north still reads as 0, so that rounding does not make it a whole turn."""
    return 1e-9 if attitude.itemsize == 8 else 1e-5


class Instruments:
    """Each reading is a new array, aircraft first, in SI and radians."""

    def __init__(self, batch: Batch, world: World) -> None:
        self._batch, self._state, self._world = batch, batch.state, world

    def _mass(self) -> Floats:
        return self._batch.compiled.airframe.mass * self._state.mass_ratio

    def _air(self) -> Any:
        return atmosphere(self.altitude, self._world.temperature_offset)  # type: ignore[arg-type]

    def _euler_angles(self) -> Any:
        return euler_from_dcm(dcm_from_quat(Quat(*self._state.attitude.T)))

    def _flow(self) -> Any:
        """The body-axis velocity through the air, and its size."""
        state = self._state
        ned_from_body = dcm_from_quat(Quat(*state.attitude.T))
        return air_velocity_body(ned_from_body, Vec3(*state.velocity_ned.T), Vec3(*state.wind_ned.T)), self.airspeed

    @property
    def air_velocity_body(self) -> Floats:
        """(count, 3): u, v and w."""
        return np.stack(self._flow()[0], axis=1)

    @property
    def airspeed(self) -> Floats:
        """True airspeed."""
        return cast(Floats, np.linalg.norm(self._state.velocity_ned - self._state.wind_ned, axis=1))

    @property
    def indicated_airspeed(self) -> Floats:
        """Calibrated airspeed."""
        air = self._air()
        return cast(Floats, calibrated_airspeed(self.airspeed / air.sound_speed, air.pressure))

    @property
    def ground_speed(self) -> Floats:
        return cast(Floats, np.hypot(self._state.velocity_ned[:, 0], self._state.velocity_ned[:, 1]))

    @property
    def mach(self) -> Floats:
        return cast(Floats, self.airspeed / self._air().sound_speed)

    @property
    def air_density(self) -> Floats:
        return cast(Floats, self._air().density)

    @property
    def altitude(self) -> Floats:
        """Of the centre of mass, above sea level."""
        return 0.0 - self._state.position_ned[:, 2]

    @property
    def height(self) -> Floats:
        """Of the centre of mass, above the ground."""
        return self.altitude - self._state.ground_altitude

    @property
    def climb(self) -> Floats:
        """The rate of climb, in m/s."""
        return 0.0 - self._state.velocity_ned[:, 2]

    @property
    def heading(self) -> Floats:
        """From 0 to 2 pi."""
        return cast(Floats, compass_heading(self._euler_angles()[0], heading_rounding(self._state.attitude)))

    @property
    def pitch(self) -> Floats:
        return cast(Floats, self._euler_angles()[1])

    @property
    def bank(self) -> Floats:
        return cast(Floats, self._euler_angles()[2])

    @property
    def triad_ned(self) -> Floats:
        """(count, 3, 3): the unit vectors forward, up and left."""
        rows: Any = dcm_from_quat(Quat(*self._state.attitude.T))
        forward, right, down = np.stack([np.stack(row, axis=1) for row in rows], axis=1).transpose(2, 0, 1)
        return np.stack([forward, -down, -right], axis=1)

    @property
    def alpha(self) -> Floats:
        """The angle of attack."""
        return cast(Floats, angle_of_attack(*self._flow()))

    @property
    def beta(self) -> Floats:
        """The sideslip angle."""
        return cast(Floats, sideslip(*self._flow()))

    @property
    def specific_force(self) -> Floats:
        """What an accelerometer at the centre of mass reads, in body axes and m/s²."""
        return self._state.force_body / self._mass()[:, None]

    @property
    def load_factor(self) -> Floats:
        """The normal load factor n_z, in g."""
        return self._state.force_body[:, 2] / (-self._mass() * STANDARD_GRAVITY)

    @property
    def throttle(self) -> Floats:
        """After its rate limit."""
        return self._state.throttle.copy()

    @property
    def rpm(self) -> Floats:
        """(count, engines)"""
        return self._state.rpm.copy()

    @property
    def surface_angles(self) -> Floats:
        """(count, parts), in the order of `aircraft.parts`."""
        return self._state.part_values.copy()

    @property
    def stalled(self) -> Bools:
        return self._state.stalled.copy()

    @property
    def on_ground(self) -> Bools:
        return self._state.on_ground.copy()
