"""A jet's thrust and spool, and the air's effects at high speed and high angles."""

from hingeline.physics.air import SEA_LEVEL_PRESSURE, SEA_LEVEL_TEMPERATURE
from hingeline.physics.engines import Engine
from hingeline.physics.fuselage import Body
from hingeline.physics.law import law
from hingeline.physics.maths import at_least, at_most, blend, clip, exp, lagged, log, sin, smoothstep, sqrt, where
from hingeline.physics.panels import Flow, Panel

_REHEAT_TRAVEL = 0.1
_REHEAT_RATE = 5.0


@law
def jet_thrust(engine: Engine, spool: float, mach: float, pressure: float, temperature: float) -> float:
    """Thrust follows the intake's pressure until its heat makes the engine throttle back (Mattingly's theta break).

    The constants are our fit to the F100's tables in Stevens and Lewis.
    """
    delta, mach_squared = pressure / SEA_LEVEL_PRESSURE, mach * mach
    heat = log(temperature / SEA_LEVEL_TEMPERATURE * (1.0 + 0.2 * mach_squared))
    fan_lapse = 1.0 - 0.45 * at_least(engine.bypass_ratio - 0.7, 0.0) / (engine.bypass_ratio + 1.0) * sqrt(mach)
    idle = engine.static_thrust * (0.07 - 0.35 * at_most(mach_squared, 1.0))
    dry = engine.static_thrust * fan_lapse * (1.0 + 0.55 * mach_squared) * at_most(exp(-2.6 * heat), 1.05)
    wet = engine.reheat_thrust * (1.0 + mach_squared) * at_most(exp(-1.7 * heat), 1.17)
    reheat = clip((spool - 1.0) * (1.0 / _REHEAT_TRAVEL), 0.0, 1.0)
    return delta * blend(blend(idle, dry, at_most(spool, 1.0)), wet, reheat)


@law
def spooled(spool: float, throttle: float, spool_time: float, dt: float) -> float:
    """A lag that is slower over a wide gap, as fuel must be fed in gently. Reheat is quick, once the core is up.

    The rates are those of Stevens and Lewis's F100.
    """
    gentleness = clip(1.9 - 1.8 * abs(at_most(throttle, 1.0) - spool), 0.1, 1.0)
    lag = where(spool > 1.0, 1.0 / _REHEAT_RATE, spool_time / gentleness)
    return lagged(spool, throttle, lag, dt)


@law
def wave_drag_area(body: Body, mach: float) -> float:
    """Rises from the critical Mach number to its peak just past Mach 1, and then falls slowly (Raymer, eq. 12.45)."""
    rise = smoothstep((mach - body.critical_mach) / (1.08 - body.critical_mach))
    return body.wave_drag_area * rise * rise / (1.0 + 0.4 * at_least(mach - 1.2, 0.0))


@law
def vortex_normal_force(panel: Panel, flow: Flow) -> float:
    """As in a `Load`, by Polhamus's suction analogy. The vortex bursts between 30° and 55°."""
    per_speed = 1.0 / flow.speed
    unburst = 1.0 - smoothstep((abs(flow.attack) * per_speed - 0.5) * (1.0 / 0.32))
    return panel.vortex_lift * flow.attack * abs(flow.attack) * unburst * clip(4.0 * flow.along * per_speed, 0.0, 1.0)


@law
def buffet_strength(body: Body, alpha: float, mach: float) -> float:
    """From 0 to 1: separated flow past 14°, and shock waves that wander over the wing near Mach 1."""
    shocks = smoothstep((mach - body.critical_mach) * 12.0) * (1.0 - smoothstep((mach - 0.98) * 14.0))
    return at_least(smoothstep((abs(alpha) - 0.25) * 6.0), 0.4 * shocks)


@law
def shake(time: float) -> float:
    """From -1 to 1, at two frequencies that never fall into step."""
    return 0.6 * sin(53.0 * time) + 0.4 * sin(83.7 * time)
