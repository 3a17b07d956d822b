"""The propulsion stage: each engine's spool, thrust and loads, by the laws of its own kind."""

from typing import Protocol

from hingeline.dynamics.aero import deflection_angle
from hingeline.dynamics.integrator import add_force
from hingeline.dynamics.state import Craft
from hingeline.physics import propulsion, turbine
from hingeline.physics.maths import blend, first_order_lag, maximum, minimum
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3, dot, unit


class EngineHooks(Protocol):
    """What this stage reads and calls of a flight model."""

    @property
    def spool_time(self) -> float: ...

    def thrust_health_multiplier(self, craft: Craft) -> float: ...


def _is_propeller(craft: Craft, engine: Engine) -> bool:
    has = craft.has
    return engine.has_propeller if has.propellers and has.jets else not has.jets


def _torque_share(model: EngineHooks, craft: Craft, engine: Engine) -> float:
    """The shaft torque over its maximum, after the losses to altitude and damage."""
    available = propulsion.power_lapse(craft.air.density) * model.thrust_health_multiplier(craft)
    return craft.state.spool[engine.number] * available


def update_spool(model: EngineHooks, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
    state, number, running = craft.state, engine.number, craft.command.running[engine.number]
    if _is_propeller(craft, engine):
        state.spool[number] = first_order_lag(state.spool[number], minimum(throttle, 1.0), model.spool_time, dt)
        idle_torque = (engine.idle_rpm / (engine.max_rpm * engine.static_rpm_share)) ** 2
        torque = maximum(_torque_share(model, craft, engine), idle_torque * running)
        rpm = propulsion.propeller_rpm(engine, torque, dot(craft.air.velocity_body, engine.axis), craft.air.density)
        state.rpm[number] = first_order_lag(state.rpm[number], rpm, model.spool_time, dt)
    else:
        state.spool[number] = turbine.turbine_spool(state.spool[number], throttle, model.spool_time, dt)
        rpm = blend(engine.idle_rpm, engine.max_rpm, minimum(state.spool[number], 1.0)) * running
        state.rpm[number] = first_order_lag(state.rpm[number], rpm, 0.3, dt)


def engine_thrust(model: EngineHooks, craft: Craft, engine: Engine) -> float:
    air, spool, running = craft.air, craft.state.spool[engine.number], craft.command.running[engine.number]
    if not _is_propeller(craft, engine):
        thrust = turbine.jet_thrust(engine, spool, air.mach, air.pressure, air.temperature)
        return thrust * running * model.thrust_health_multiplier(craft)
    speed, rpm = dot(air.velocity_body, engine.axis), craft.state.rpm[engine.number]
    thrust = propulsion.propeller_thrust(engine, _torque_share(model, craft, engine), rpm, speed, air.density)
    drag_share = blend(engine.stopped_drag_share, 1.0, running)
    return thrust - drag_share * propulsion.windmill_drag(engine, spool, speed, air.density)


def add_engine_loads(model: EngineHooks, craft: Craft, engine: Engine, thrust: float) -> None:
    if not _is_propeller(craft, engine):
        add_force(craft, _nozzle_axis(craft, engine) * thrust, engine.position)
        return
    add_force(craft, engine.axis * thrust, engine.position)
    torque = propulsion.shaft_torque(engine, _torque_share(model, craft, engine))
    craft.state.moment_body -= engine.axis * (engine.rotation * torque)
    speed = maximum(dot(craft.air.velocity_body, engine.axis), 0.0)
    at_disc = propulsion.speed_through_disc(engine, thrust, speed, craft.air.density)
    craft.state.slipstream[engine.number] = 2.0 * (at_disc - speed)


def _nozzle_axis(craft: Craft, engine: Engine) -> Vec3:
    axis = engine.axis
    if engine.pitch_nozzle >= 0:
        axis -= Vec3(0.0, 0.0, deflection_angle(craft, craft.airframe.deflections[engine.pitch_nozzle]))
    if engine.yaw_nozzle >= 0:
        axis -= Vec3(0.0, deflection_angle(craft, craft.airframe.deflections[engine.yaw_nozzle]), 0.0)
    return unit(axis)
