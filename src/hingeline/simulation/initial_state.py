"""The states that a reset starts from: parked, in a launcher, turned from a trim, or just as given."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.errors import HingelineError
from hingeline.dynamics.airframe.contacts import resting_plane
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.constants import Airframe
from hingeline.physics.atmosphere import SEA_LEVEL_DENSITY, atmosphere
from hingeline.physics.maths import atan2, cos, maximum, minimum, sqrt
from hingeline.physics.vectors import Quat, dcm_from_quat, euler_from_dcm, quat_from_euler, quat_mul
from hingeline.simulation.batch import Batch
from hingeline.simulation.frames import compose_quats, ned_from_body, quats_from_euler, to_body, to_ned
from hingeline.simulation.world import World

DEFAULT_HEIGHT = 1000.0
_SETTLING_S = 8.0
_SLOWEST_CRUISE = 1.3  # in stall speeds


def true_from_equivalent(indicated: Any, altitude: Any, world: World) -> Floats:
    return np.asarray(indicated * np.sqrt(SEA_LEVEL_DENSITY / atmosphere(altitude, world.temperature_offset).density))


def cruise_airspeed(airframe: Airframe, altitude: Any, world: World) -> Floats:
    return np.asarray(cruise_airspeed_in(airframe, atmosphere(altitude, world.temperature_offset)))


def cruise_airspeed_in(airframe: Airframe, air: Any) -> float:
    """The cruise speed as a true airspeed, kept below the critical Mach number as far as the stall allows."""
    true_ratio, drag_rise = sqrt(SEA_LEVEL_DENSITY / air.density), airframe.fuselage.critical_mach * air.sound_speed
    fastest = maximum(drag_rise, _SLOWEST_CRUISE * airframe.stall_speed * true_ratio)
    return minimum(airframe.cruise_speed * true_ratio, fastest)


def slope_baseline(airframe: Airframe) -> float:
    """The ground's slope is taken across the wheels' own spread, so that none of them starts deep in a bump."""
    return max(0.25 * airframe.contact_radius, 0.1)


def standing_on_slope(
    on_level: Quat, height: float, heading: float, ground: Sequence[float], baseline: float
) -> tuple[Quat, float]:
    """The attitude and altitude. `ground` is the altitude at `baseline` ahead, behind, to the right and to the left."""
    rise_ahead, rise_right = (ground[0] - ground[1]) / (2.0 * baseline), (ground[2] - ground[3]) / (2.0 * baseline)
    pitch = atan2(rise_ahead, 1.0)
    attitude = quat_mul(quat_from_euler(heading, pitch, -atan2(rise_right * cos(pitch), 1.0)), on_level)
    return attitude, 0.25 * sum(ground) + height * sqrt(1.0 + rise_ahead**2 + rise_right**2)


def place_parked(batch: Batch, world: World, heading: Floats) -> None:
    """Stand each aircraft on the ground under it, sunk on its springs and tilted to the slope."""
    state, compiled = batch.state, batch.compiled
    if not compiled.airframe.contacts and compiled.physics.trims:
        raise HingelineError("This aircraft has no wheels, fuselage or wings to stand on. Start it in the air.")
    attitude_on_level, height = _stance(compiled, world)
    step = slope_baseline(compiled.airframe)
    centre, altitudes = state.position_ned.copy(), []
    forward, right = np.array([np.cos(heading), np.sin(heading)]).T, np.array([-np.sin(heading), np.cos(heading)]).T
    for offset in (forward, -forward, right, -right):
        state.position_ned[:, :2] = centre[:, :2] + step * offset
        altitudes.append(ground_altitude(batch, world))
    attitude, altitude = standing_on_slope(Quat(*attitude_on_level[0]), height, heading, altitudes, step)  # type: ignore[arg-type]
    state.attitude[:], state.position_ned[:] = np.array(attitude).T, centre
    state.position_ned[:, 2] = -altitude
    state.position_ned[:] += to_ned(state.attitude, batch.external.centre_of_mass_shift_body)


def place_in_launcher(batch: Batch, world: World, heading: Floats, which: Bools) -> None:
    """Hold those aircraft at rest over the ground, pointing along the launch's path."""
    state, launcher = batch.state, batch.compiled.airframe.launcher
    state.position_ned[which, 2] = -ground_altitude(batch, world)[which] - launcher.height
    state.attitude[which] = quats_from_euler(heading, launcher.pitch, 0.0)[which]


def _stance(compiled: CompiledModel, world: World) -> tuple[Floats, float]:
    """Attitude and height on level ground, found by letting one aircraft settle."""
    if world.gravity not in compiled.stances:
        down, height = resting_plane(compiled.airframe.contacts)
        batch = Batch(compiled, 1)
        batch.state.position_ned[0, 2] = -height
        batch.state.attitude[:] = quats_from_euler(0.0, -np.arcsin(down[0]), np.arctan2(down[1], down[2]))
        if compiled.physics.trims:
            batch.controls.occupied, batch.controls.ignition = False, 0.0
            batch.step(World(gravity=world.gravity), round(_SETTLING_S * 120), 1 / 120)
        down = ned_from_body(batch.state.attitude)[0, 2]
        attitude = quats_from_euler([0.0], -np.arcsin(down[0]), np.arctan2(down[1], down[2]))
        compiled.stances[world.gravity] = attitude, -float(batch.state.position_ned[0, 2])
    return compiled.stances[world.gravity]


def ground_altitude(batch: Batch, world: World) -> Floats:
    return _sensed(batch, world, "ground_altitude")


def wind_ned(batch: Batch, world: World) -> Floats:
    return _sensed(batch, world, "wind_ned")


def _sensed(batch: Batch, world: World, name: str) -> Floats:
    """What a step would find for a member of the state. The batch is left as it was."""
    before = batch.data.copy()
    batch.find_forces(world)
    found = np.array(getattr(batch.state, name))
    batch.data[:] = before
    return found


def point_along(batch: Batch, air_velocity_ned: Floats) -> None:
    """Turn each aircraft on to that path through the air, at the angles of attack and sideslip that it has."""
    state = batch.state
    (old_track, old_path), (track, path) = _track_and_path(state.velocity_ned), _track_and_path(air_velocity_ned)
    turn = compose_quats(quats_from_euler(track, path - old_path, 0.0), quats_from_euler(-old_track, 0.0, 0.0))
    state.attitude[:], state.velocity_ned[:] = compose_quats(turn, state.attitude), air_velocity_ned


def _track_and_path(velocity_ned: Floats) -> tuple[Floats, Floats]:
    north, east, down = velocity_ned.T
    return np.arctan2(east, north), np.arctan2(-down, np.hypot(north, east))


def replace_attitude(batch: Batch, given: Mapping[str, Floats]) -> None:
    """Take the attitude or the Euler angles that are given. The velocity turns with the body."""
    state = batch.state
    velocity_body = to_body(state.attitude, state.velocity_ned)
    own = zip(("heading", "pitch", "bank"), euler_from_dcm(dcm_from_quat(Quat(*state.attitude.T))), strict=True)
    attitude = given.get("attitude", quats_from_euler(*(given.get(name, angle) for name, angle in own)))
    state.attitude[:] = attitude / np.linalg.norm(attitude, axis=1, keepdims=True)
    state.velocity_ned[:] = to_ned(state.attitude, velocity_body)


def place_untrimmed(batch: Batch, given: Mapping[str, Floats], airspeed: Floats) -> None:
    """Point each aircraft as asked, moving along its nose."""
    state = batch.state
    state.velocity_ned[:, 0] = airspeed
    replace_attitude(batch, given)
