"""The ground-contact stage: struts, tyres, brakes and steering, and impact damage."""

from typing import NamedTuple

from hingeline.dynamics.actuators import clip_control
from hingeline.dynamics.air_data import ground_under, working_position
from hingeline.dynamics.state import Craft, CrashCause
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.contact import Contact, impact_damage, strut_force, tyre_friction
from hingeline.physics.maths import any_lane, blend, maximum, minimum, where
from hingeline.physics.vectors import Vec3, cross, dot, length, mat_t_vec, mat_vec, unit

_SLIDE_THAT_WRECKS_S = 15.0  # the time to lose all health, scraping at the stall speed under the whole weight
_PARKED_SPEED = 0.2  # m/s
_LONGEST_BOUNCE_S = 3.0
_UNLOCKING_BRAKE = 0.25  # the difference between the sides that frees a steered wheel to castor
_OVERTURNED, _DITCHED = int(CrashCause.OVERTURNED), int(CrashCause.DITCHED)
_TERRAIN_IMPACT = int(CrashCause.TERRAIN_IMPACT)
# A fatal wheel contact is a terrain impact, and not a hard landing, beyond any of these: 25° of tilt to the ground,
# this multiple of the stall speed, or this multiple of the wheel's `fatal_speed`.
_LANDING_COS_TILT, _LANDING_STALL_SPEEDS, _LANDING_FATAL_SINKS = 0.906, 2.0, 2.0


class Brakes(NamedTuple):
    left: float
    right: float


def _brake_at(contact: Contact, brakes: Brakes) -> float:
    """A wheel on the centreline is braked only by both sides together."""
    right = contact.position.y
    return where(right < -1e-3, brakes.left, where(right > 1e-3, brakes.right, minimum(brakes.left, brakes.right)))


def _add_contact_load(craft: Craft, contact: Contact, brakes: Brakes, steer: float, dt: float) -> float:
    """Add one contact's strut and friction forces. Returns the health that it costs."""
    state, airframe, ned_from_body = craft.state, craft.airframe, craft.air.ned_from_body
    lever = contact.position - craft.external.centre_of_mass_shift_body
    point_ned = working_position(craft) + mat_vec(ned_from_body, lever)
    ground = ground_under(craft, point_ned)
    depth = (ground.altitude + point_ned.z) * -ground.normal_ned.z
    touching = (depth > 0.0) & (state.gear_extension > (0.9 if contact.retracts else -1.0))
    if not any_lane(touching):
        state.tyre_stretch_along[contact.number] = state.tyre_stretch_across[contact.number] = 0.0
        return 0.0

    upward = mat_t_vec(ned_from_body, ground.normal_ned)
    velocity = mat_t_vec(ned_from_body, state.velocity_ned) + cross(state.rates_body, lever)
    across = unit(cross(Vec3(1.0, contact.steering * steer, 1e-9), upward))
    along = cross(upward, across)
    closing, rolling, slipping = -dot(velocity, upward), dot(velocity, along), dot(velocity, across)
    load = where(touching, strut_force(contact, depth, closing), 0.0)
    brake, unlocked = _brake_at(contact, brakes), minimum(abs(brakes.left - brakes.right) / _UNLOCKING_BRAKE, 1.0)
    rolling_limit = load * (contact.rolling_friction + brake * contact.brake_friction)
    drag, state.tyre_stretch_along[contact.number] = tyre_friction(
        contact, state.tyre_stretch_along[contact.number], rolling, 0.0, rolling_limit, dt
    )
    release = contact.relaxation * abs(rolling)
    side_limit = load * blend(contact.side_friction, contact.unlocked_side_friction, unlocked)
    side_force, state.tyre_stretch_across[contact.number] = tyre_friction(
        contact, state.tyre_stretch_across[contact.number], slipping, release, side_limit, dt
    )
    force = upward * load + along * drag + across * side_force
    state.force_body += force
    state.moment_body += cross(contact.position, force)
    state.on_ground |= touching
    if contact.is_wheel:
        state.rolling_speed = where(touching, rolling * (1.0 - brake * (abs(rolling) < 1.0)), state.rolling_speed)

    overturned, ditched = upward.z > 0.0, ground.altitude <= craft.world.grid.water
    buried = depth > 6.0 * contact.sag + 0.1 * airframe.contact_radius  # started inside the ground
    impact = where(overturned | ditched | buried, 1.0, impact_damage(contact, closing))
    damage = where(touching & ((depth <= 1.05 * closing * dt) | (impact >= 1.0)), impact, 0.0)
    if contact.wears:
        wear = length(velocity) * load / (airframe.stall_speed * airframe.mass * STANDARD_GRAVITY)
        damage += minimum(wear, 10.0) * (dt / _SLIDE_THAT_WRECKS_S)
    wrecked = (damage > 0.0) & (damage >= state.health) & (not state.crashed) & (dt > 0.0)
    is_terrain_impact = (
        (upward.z > -_LANDING_COS_TILT)
        | (craft.air.speed > _LANDING_STALL_SPEEDS * airframe.stall_speed)
        | (closing > _LANDING_FATAL_SINKS * contact.fatal_speed)
    )
    struck = where(is_terrain_impact & contact.is_wheel, _TERRAIN_IMPACT, contact.crash_cause)
    cause = where(ditched, _DITCHED, where(overturned, _OVERTURNED, struck))
    state.crash_cause = where(wrecked, cause, state.crash_cause)  # type: ignore[assignment]
    state.crashed |= wrecked
    return damage


def add_ground_loads(craft: Craft, steer: float, brake: float, parking_brake: bool, dt: float) -> None:
    """Add the loads of all contacts, and apply the damage. `steer` is from -1 to 1, and `brake` from 0 to 1."""
    state, airframe = craft.state, craft.airframe
    state.on_ground = False
    state.rolling_speed *= maximum(1.0 - 0.5 * dt, 0.0) * (abs(state.rolling_speed) > 1e-3)
    was_airborne = state.bounce_time_left < _LONGEST_BOUNCE_S
    state.bounce_time_left = maximum(state.bounce_time_left - dt, 0.0)
    # Twice the radius allows for a slope of 60°.
    if not any_lane(craft.air.height < 2.0 * airframe.contact_radius):
        return
    speed = length(state.velocity_ned)
    if parking_brake:
        idling = state.throttle <= 0.0
        for engine in airframe.engines:
            idling &= craft.command.throttle[engine.number] <= 0.0
        brake = where(idling & (speed < _PARKED_SPEED), 1.0, brake)
    left, right = clip_control(craft.controls.brake_left, 0.0, 1.0), clip_control(craft.controls.brake_right, 0.0, 1.0)
    brakes = Brakes(maximum(left, brake), maximum(right, brake))
    # Steering hands over to the rudder as the speed rises.
    steer /= 1.0 + (2.0 * speed / airframe.stall_speed) ** 2
    worst = 0.0
    for contact in airframe.contacts:
        worst = maximum(worst, _add_contact_load(craft, contact, brakes, steer, dt))
    if dt:
        state.health = maximum(state.health - worst, 0.0)
        sink = state.velocity_ned.z
        hardest = where(state.bounce_time_left > 0.0, maximum(sink, state.touchdown_sink), sink)
        state.touchdown_sink = where(state.on_ground & was_airborne, hardest, state.touchdown_sink)
        state.bounce_time_left = where(state.on_ground, _LONGEST_BOUNCE_S, state.bounce_time_left)
