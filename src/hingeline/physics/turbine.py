"""The jet engine: its thrust and its spool."""

from hingeline.physics.atmosphere import SEA_LEVEL_PRESSURE, SEA_LEVEL_TEMPERATURE
from hingeline.physics.maths import blend, clip, exp, first_order_lag, log, maximum, minimum, sqrt, where
from hingeline.physics.propulsion import Engine

REHEAT_TRAVEL = 0.1  # of the throttle, beyond 1
_REHEAT_RATE = 5.0  # 1/s
_SHOCK_LOSS = 0.155


def jet_thrust(engine: Engine, spool: float, mach: float, pressure: float, temperature: float) -> float:
    """Thrust scales with ambient pressure, and lapses with total temperature above Mattingly's theta break.

    Reheat follows the intake's total pressure, less its shocks' loss. The constants are our fit to the
    F100's tables in Stevens and Lewis, and to the F-16's top speed.
    """
    delta, mach_squared = pressure / SEA_LEVEL_PRESSURE, mach * mach
    heating = 1.0 + 0.2 * mach_squared
    log_theta_total = log(temperature / SEA_LEVEL_TEMPERATURE * heating)
    fan_lapse = 1.0 - 0.45 * maximum(engine.bypass_ratio - 0.7, 0.0) / (engine.bypass_ratio + 1.0) * sqrt(mach)
    idle = engine.static_thrust * (0.07 - 0.35 * minimum(mach_squared, 1.0))
    dry = engine.static_thrust * fan_lapse * (1.0 + 0.55 * mach_squared) * minimum(exp(-2.6 * log_theta_total), 1.05)
    ram_recovery = maximum(1.0 - _SHOCK_LOSS * maximum(mach - 1.0, 0.0) ** 2, 0.0)
    ram = heating**3 * sqrt(heating) * ram_recovery
    wet = engine.reheat_thrust * ram * minimum(exp(-1.55 * log_theta_total), 1.2)
    reheat = clip((spool - 1.0) * (1.0 / REHEAT_TRAVEL), 0.0, 1.0)
    return delta * blend(blend(idle, dry, minimum(spool, 1.0)), wet, reheat)


def turbine_spool(spool: float, throttle: float, spool_time: float, dt: float) -> float:
    """The spool after `dt`: a first-order lag that is slower for a large change, and fast within reheat.

    The rates are those of Stevens and Lewis's F100.
    """
    rate_share = clip(1.9 - 1.8 * abs(minimum(throttle, 1.0) - spool), 0.1, 1.0)
    lag = where(spool > 1.0, 1.0 / _REHEAT_RATE, spool_time / rate_share)
    return first_order_lag(spool, throttle, lag, dt)


def dead_jet_thrust(engine: Engine, idle_thrust: float, dynamic_pressure: float) -> float:
    """A windmilling jet drags 0.3 q on its face (Raymer, recalled), and always more than it does at idle."""
    drag = 0.3 * dynamic_pressure * engine.disc_area
    return minimum(-drag, idle_thrust - 0.2 * drag)


def jet_fuel_flow(
    engine: Engine, thrust: float, spool: float, mach: float, pressure: float, temperature: float
) -> float:
    """In kg/s. The consumption rises with Mach number and the root of the temperature (Mattingly, recalled)."""
    dry = (engine.fuel_per_impulse + 0.04 / 3600.0 * mach) * sqrt(temperature / SEA_LEVEL_TEMPERATURE)
    reheat = clip((spool - 1.0) * (1.0 / REHEAT_TRAVEL), 0.0, 1.0)
    idle_equivalent = 0.1 * engine.static_thrust * pressure / SEA_LEVEL_PRESSURE
    return dry * (1.0 + 1.4 * reheat) * maximum(thrust, idle_equivalent)
