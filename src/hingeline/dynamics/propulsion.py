"""The propulsion stage: each engine's spool, rpm, thrust and loads, by the laws of its own kind."""

from typing import Protocol

from hingeline.dynamics.aero import deflection_angle
from hingeline.dynamics.integrator import add_force
from hingeline.dynamics.state import Craft
from hingeline.physics import motors, propeller, turbine
from hingeline.physics.maths import blend, clip, cos, first_order_lag, maximum, minimum, rate_limit, sin, sqrt, where
from hingeline.physics.propeller import RADIANS_A_SECOND
from hingeline.physics.propulsion import Engine
from hingeline.physics.vectors import Vec3, cross, dot, unit

SETTLING_DT = 1e3
"""A `lag_dt` above this asks for the steady state, as a trim does."""
MOST_ITERATIONS, TOLERANCE = 40, 1e-11

_STOWING_S = 2.0
_WINDMILL_RPM_PER_MACH = 0.4  # a dead jet's, over its `max_rpm`
_SOUND_SPEED_PER_ROOT_KELVIN = 20.047


class EngineHooks(Protocol):
    """What this stage reads and calls of a flight model."""

    @property
    def spool_time(self) -> float: ...

    def thrust_health_multiplier(self, craft: Craft) -> float: ...

    def update_engine_spool(self, craft: Craft, engine: Engine, throttle: float, dt: float) -> None: ...


def is_propeller(craft: Craft, engine: Engine) -> bool:
    has = craft.has
    return engine.has_propeller if has.propellers and has.jets else not has.jets


def is_electric(craft: Craft, engine: Engine) -> bool:
    return craft.has.electric_motors and engine.is_electric


def _thrust_axis(craft: Craft, engine: Engine) -> Vec3:
    if not (craft.has.tilt_servos and engine.tilt.rate):
        return engine.axis
    turn, (x, y, z) = craft.state.thrust_tilt[engine.number] - engine.tilt.rest, engine.axis
    return Vec3(x * cos(turn) + z * sin(turn), y, z * cos(turn) - x * sin(turn))


def _hub_airflow(craft: Craft, engine: Engine) -> tuple[float, Vec3]:
    """The hub's airspeed along the thrust line, and its velocity through the air in the plane of the disc."""
    axis, velocity = (
        _thrust_axis(craft, engine),
        craft.air.velocity_body + cross(craft.state.rates_body, engine.position),
    )
    speed = dot(velocity, axis)
    return speed, velocity - axis * speed


def duty_cycle(model: EngineHooks, craft: Craft, engine: Engine) -> float:
    """The share of the battery's voltage that the controller passes on. Thrust goes with its square."""
    return craft.state.spool[engine.number] * sqrt(maximum(model.thrust_health_multiplier(craft), 0.0))


def _motor_torque(model: EngineHooks, craft: Craft, engine: Engine, rpm: float) -> tuple[float, float]:
    """And its slope, with no limit on the current."""
    spool, running = craft.state.spool[engine.number], craft.command.running[engine.number]
    if is_electric(craft, engine):
        motor = engine.electric
        current = motors.winding_current(motor, duty_cycle(model, craft, engine) * craft.state.voltage, rpm)
        slope = motor.torque_constant**2 * RADIANS_A_SECOND * motor.conductance
        return motors.electric_torque(motor, current * running), slope * running
    opening = spool * running * model.thrust_health_multiplier(craft)
    return motors.combustion_torque(engine.combustion, opening, running, rpm, craft.air.density)


def shaft_torque(model: EngineHooks, craft: Craft, engine: Engine) -> float:
    """What the motor gives the propeller, in N m. Friction gives none to one that has stopped."""
    rpm = craft.state.rpm[engine.number]
    torque = _motor_torque(model, craft, engine, rpm)[0]
    if is_electric(craft, engine):
        torque = minimum(torque, motors.electric_torque(engine.electric, engine.electric.max_current))
    return where(rpm > 0.0, torque, maximum(torque, 0.0))


def _next_rpm(model: EngineHooks, craft: Craft, engine: Engine, rpm: float, dt: float) -> float:
    law = engine.propeller
    load, load_slope = propeller.absorbed_torque(law, rpm, _hub_airflow(craft, engine)[0], craft.air.density)
    torque, slope = _motor_torque(model, craft, engine, rpm)
    found = propeller.next_rpm(law, rpm, torque - load, slope + load_slope, dt)
    if is_electric(craft, engine):
        limited = motors.electric_torque(engine.electric, engine.electric.max_current)
        found = minimum(found, propeller.next_rpm(law, rpm, limited - load, load_slope, dt))
    return found


def _steady_rpm(model: EngineHooks, craft: Craft, engine: Engine, dt: float) -> float:
    """By Newton's method. A stopped propeller starts from above, so that it windmills if it can."""
    rpm, change, iterations = craft.state.rpm[engine.number], engine.max_rpm, 0.0
    rpm = where(rpm > 0.0, rpm, engine.propeller.rpm_limit)
    while (change > TOLERANCE * engine.max_rpm) & (iterations < MOST_ITERATIONS):
        found = _next_rpm(model, craft, engine, rpm, dt)
        rpm, change, iterations = found, abs(found - rpm), iterations + 1.0
    return rpm


def _update_propeller(model: EngineHooks, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
    state, number = craft.state, engine.number
    lag, before = model.spool_time * engine.lag_share, state.rpm[number]
    state.spool[number] = first_order_lag(state.spool[number], minimum(throttle, 1.0), lag, dt)
    if craft.has.tilt_servos:
        servo, asked = engine.tilt, craft.controls.engine_tilt[number]
        target = clip(where(asked == asked, asked, servo.rest), servo.low, servo.high)
        state.thrust_tilt[number] = rate_limit(
            clip(state.thrust_tilt[number], servo.low, servo.high), target, servo.rate * dt
        )
    rpm = _steady_rpm(model, craft, engine, dt) if dt > SETTLING_DT else _next_rpm(model, craft, engine, before, dt)
    if engine.propeller.stows:
        stowing = rate_limit(before, 0.0, engine.max_rpm / _STOWING_S * dt)
        rpm = where(craft.command.running[number] > 0.0, rpm, stowing)
    state.rpm[number] = rpm


def update_spool(model: EngineHooks, craft: Craft, engine: Engine, throttle: float, dt: float) -> None:
    if is_propeller(craft, engine):
        _update_propeller(model, craft, engine, throttle, dt)
        return
    state, number = craft.state, engine.number
    state.spool[number] = turbine.turbine_spool(state.spool[number], throttle, model.spool_time, dt)
    driven = blend(engine.idle_rpm, engine.max_rpm, minimum(state.spool[number], 1.0))
    windmilled = _WINDMILL_RPM_PER_MACH * craft.air.mach * engine.max_rpm
    rpm = blend(minimum(windmilled, engine.idle_rpm), driven, craft.command.running[number])
    state.rpm[number] = first_order_lag(state.rpm[number], rpm, 0.3, dt)


def _propeller_thrust(model: EngineHooks, craft: Craft, engine: Engine) -> float:
    law, rpm, density = engine.propeller, craft.state.rpm[engine.number], craft.air.density
    speed, edgewise = _hub_airflow(craft, engine)
    thrust = propeller.translational_thrust(law, rpm, speed, dot(edgewise, edgewise), density)
    if law.is_governed:
        torque = shaft_torque(model, craft, engine)
        sound_speed = _SOUND_SPEED_PER_ROOT_KELVIN * sqrt(craft.air.temperature)
        thrust += propeller.constant_speed_thrust(law, engine.diameter, rpm, torque, speed, density, sound_speed)
    else:
        thrust += propeller.axial_thrust(law, rpm, speed, density)
    if law.stows:
        stowed = -0.5 * density * law.stowed_drag_area * speed * abs(speed)
        thrust = blend(stowed, maximum(thrust, 0.0) if law.folds else thrust, craft.command.running[engine.number])
    return thrust


def engine_thrust(model: EngineHooks, craft: Craft, engine: Engine) -> float:
    if is_propeller(craft, engine):
        return _propeller_thrust(model, craft, engine)
    air, number = craft.air, engine.number
    thrust = turbine.jet_thrust(engine, craft.state.spool[number], air.mach, air.pressure, air.temperature)
    dead = turbine.dead_jet_thrust(engine, thrust, air.dynamic_pressure)
    return where(craft.command.running[number] > 0.0, thrust * model.thrust_health_multiplier(craft), dead)


def add_engine_loads(model: EngineHooks, craft: Craft, engine: Engine, thrust: float) -> None:
    if not is_propeller(craft, engine):
        add_force(craft, _nozzle_axis(craft, engine) * thrust, engine.position)
        return
    state, law, density = craft.state, engine.propeller, craft.air.density
    axis, rpm, (speed, edgewise) = _thrust_axis(craft, engine), state.rpm[engine.number], _hub_airflow(craft, engine)
    # The blade that advances into the edgewise flow has more thrust and more drag than the one that retreats.
    imbalance = edgewise * (density * rpm)
    add_force(craft, axis * thrust - imbalance * law.normal_force, engine.position)
    gyroscopic = cross(state.rates_body, axis) * (law.inertia * RADIANS_A_SECOND * rpm)
    clockwise = axis * shaft_torque(model, craft, engine) + imbalance * law.p_factor + gyroscopic
    state.moment_body -= clockwise * engine.rotation
    at_disc = propeller.speed_through_disc(engine.disc_area, thrust, speed, density)
    state.slipstream[engine.number] = 2.0 * (at_disc - maximum(speed, 0.0))


def _nozzle_axis(craft: Craft, engine: Engine) -> Vec3:
    axis = engine.axis
    if engine.pitch_nozzle >= 0:
        axis -= Vec3(0.0, 0.0, deflection_angle(craft, craft.airframe.deflections[engine.pitch_nozzle]))
    if engine.yaw_nozzle >= 0:
        axis -= Vec3(0.0, deflection_angle(craft, craft.airframe.deflections[engine.yaw_nozzle]), 0.0)
    return unit(axis)
