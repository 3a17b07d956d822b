"""The launch stage: a hand or a catapult holds the aircraft, and then accelerates it evenly along its nose."""

from hingeline.dynamics.state import Craft
from hingeline.physics.maths import any_lane, maximum, where
from hingeline.physics.vectors import Vec3, mat_vec, where_vec

LAUNCH_THROTTLE = 0.9


def hold_in_launcher(craft: Craft, mass: float, dt: float) -> None:
    """Until its release, replace the loads with those that give the launcher's motion, and count it as on the ground.

    The stroke starts once a throttle is open and the brake is off.
    """
    state, launcher, ned_from_body = craft.state, craft.airframe.launcher, craft.air.ned_from_body
    remaining = state.launch_remaining
    is_held = remaining > 0.0
    if not any_lane(is_held):
        return
    throttle = state.throttle
    for engine in craft.airframe.engines:
        throttle = maximum(craft.command.throttle[engine.number], throttle)
    is_moving = (remaining < 1.0) | ((throttle >= LAUNCH_THROTTLE) & (not craft.controls.brake > 0.5))
    state.launch_remaining = where(is_moving & is_held, maximum(remaining - dt / launcher.duration, 0.0), remaining)
    acceleration = launcher.speed * (remaining - state.launch_remaining) / maximum(dt, 1e-9)
    velocity_ned = mat_vec(ned_from_body, Vec3(launcher.speed * maximum(1.0 - remaining, 0.0), 0.0, 0.0))
    force_body = (Vec3(acceleration, 0.0, 0.0) - ned_from_body.z * craft.world.gravity) * mass
    state.velocity_ned = where_vec(is_held, velocity_ned, state.velocity_ned)
    state.force_body = where_vec(is_held, force_body, state.force_body)
    state.rates_body = where_vec(is_held, Vec3(0.0, 0.0, 0.0), state.rates_body)
    state.moment_body = where_vec(is_held, Vec3(0.0, 0.0, 0.0), state.moment_body)
    state.on_ground |= is_held
