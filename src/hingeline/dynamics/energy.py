"""The stages for fuel and the battery: the mass, the engines that are starved, the voltage, and what is used."""

from hingeline.dynamics.propulsion import (
    MOST_ITERATIONS,
    TOLERANCE,
    EngineHooks,
    duty_cycle,
    is_electric,
    is_propeller,
    shaft_torque,
)
from hingeline.dynamics.state import Craft
from hingeline.physics import motors, turbine
from hingeline.physics.atmosphere import SEA_LEVEL_PRESSURE
from hingeline.physics.maths import clip, maximum, minimum, to_working_precision
from hingeline.physics.propeller import RADIANS_A_SECOND
from hingeline.physics.propulsion import Engine

_VOLTAGE_RANGE = 0.2, 1.5  # over the open-circuit voltage


def _share_left(store: float) -> float:
    return clip(to_working_precision(store), 0.0, 1.0)


def update_mass(craft: Craft) -> None:
    airframe, ratio = craft.airframe, craft.external.mass_scale
    if airframe.stores.fuel_mass:
        ratio *= 1.0 - airframe.stores.fuel_mass / airframe.mass * (1.0 - _share_left(craft.state.fuel))
    craft.state.mass_ratio = ratio


def stop_starved_engines(craft: Craft) -> None:
    command, stores = craft.command, craft.airframe.stores
    if stores.fuel_mass or craft.has.electric_motors:
        for engine in craft.airframe.engines:
            if is_electric(craft, engine):
                is_fed = _share_left(craft.state.charge) > 0.0
            else:
                is_fed = (_share_left(craft.state.fuel) > 0.0) | (stores.fuel_mass == 0.0)
            command.running[engine.number] *= is_fed
            command.throttle[engine.number] *= is_fed


def use_energy(model: EngineHooks, craft: Craft, dt: float) -> None:
    state, stores = craft.state, craft.airframe.stores
    if stores.fuel_mass:
        flow = 0.0
        for engine in craft.airframe.engines:
            if not is_electric(craft, engine):
                flow += _fuel_flow(model, craft, engine) * craft.command.running[engine.number]
        state.fuel_flow = maximum(flow, 0.0)
        state.fuel = clip(state.fuel - state.fuel_flow * dt / stores.fuel_mass, 0.0, 1.0)
    if craft.has.electric_motors:
        current, conductance = _battery_load(model, craft)
        _move_voltage(craft, current, conductance)
        if stores.capacity:
            state.charge = clip(state.charge - state.current * dt / stores.capacity, 0.0, 1.0)


def _fuel_flow(model: EngineHooks, craft: Craft, engine: Engine) -> float:
    state, air, number = craft.state, craft.air, engine.number
    if is_propeller(craft, engine):
        torque = shaft_torque(model, craft, engine)
        return motors.combustion_fuel_flow(
            engine.combustion, torque, state.rpm[number], air.pressure / SEA_LEVEL_PRESSURE
        )
    return turbine.jet_fuel_flow(
        engine, state.thrust[number], state.spool[number], air.mach, air.pressure, air.temperature
    )


def _battery_load(model: EngineHooks, craft: Craft) -> tuple[float, float]:
    """The current that the motors draw at `state.voltage`, and its slope with the voltage while their rpm is held."""
    current = conductance = 0.0
    for engine in craft.airframe.engines:
        if engine.is_electric:
            motor, rpm, running = engine.electric, craft.state.rpm[engine.number], craft.command.running[engine.number]
            # A controller holds its limit by lowering the duty cycle.
            limit = motor.max_current / motor.conductance + motor.torque_constant * RADIANS_A_SECOND * rpm
            duty = minimum(duty_cycle(model, craft, engine), limit / maximum(craft.state.voltage, 1e-3)) * running
            current += duty * motors.winding_current(motor, duty * craft.state.voltage, rpm)
            conductance += duty * duty * motor.conductance
    return current, conductance


def _move_voltage(craft: Craft, current: float, conductance: float) -> None:
    """To where the battery's internal resistance meets a load with that current and slope."""
    state, stores = craft.state, craft.airframe.stores
    unloaded = motors.open_circuit_voltage(stores, _share_left(state.charge))
    change = (unloaded - stores.resistance * current - state.voltage) / (1.0 + stores.resistance * conductance)
    state.voltage = clip(state.voltage + change, _VOLTAGE_RANGE[0] * unloaded, _VOLTAGE_RANGE[1] * unloaded)
    state.current = clip(current + conductance * change, -1e9, 1e9)


def settle_battery(model: EngineHooks, craft: Craft, lag_dt: float) -> None:
    """Find the steady voltage and rpm by Newton's method. A motor's steady current goes nearly with voltage squared."""
    state, change, iterations = craft.state, 1.0, 0.0
    state.voltage = motors.open_circuit_voltage(craft.airframe.stores, _share_left(state.charge))
    while (change > TOLERANCE) & (iterations < MOST_ITERATIONS):
        for engine in craft.airframe.engines:
            model.update_engine_spool(craft, engine, craft.command.throttle[engine.number], lag_dt)
        before, current = state.voltage, _battery_load(model, craft)[0]
        _move_voltage(craft, current, 2.0 * abs(current) / before)
        change, iterations = abs(state.voltage / before - 1.0), iterations + 1.0
