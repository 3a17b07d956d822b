"""ArduPlane's speeds, limits and first gains for wing-borne flight, from trims and the linear model at sea level."""

import math

import numpy as np

from hingeline.autopilot.state import AircraftData
from hingeline.autopilot.tuning import nominal_tuning
from hingeline.common.arrays import Floats
from hingeline.dynamics.compiled import CompiledModel
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.simulation import trim
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.linear import INPUTS, STATES, linearise
from hingeline.simulation.world import World

Parameters = dict[str, float]

_FULL_OUTPUT = math.radians(45.0)
"""ArduPlane's rate loops put out a notional angle, of which this much is full stick."""

_MAX_BANK, _MAX_SLOPE, _MAX_DIVE = math.radians(40.0), math.radians(18.0), math.radians(15.0)
_LOOP_LAG_S = 0.02  # ArduPlane's 50 Hz loop and its gyro filter
_CROSSOVER_PHASE = 0.35  # the radians that the lags take at a rate loop's crossover
_INTEGRAL_FREQUENCY = 0.75  # rad/s: how fast a change of trim is taken up
_LEAST_POWER = 0.02  # rad/s² for full stick
_APPROACH_SLOPE = 0.06
_PITCH_LIMIT_DEG = 20
_L1_PERIOD_ROLL_LAGS = 30.0  # with a shorter period, the roll loop's lag makes it weave
_W, _P, _Q, _R = map(STATES.index, "wpqr")
_PITCH, _ROLL, _YAW = map(INPUTS.index, ("pitch", "roll", "yaw"))


def wing_borne_parameters(model: CompiledModel) -> tuple[dict[str, Parameters], dict[str, float]]:
    """The parameters under their headings; and the stick's roll, pitch and yaw in the cruise."""
    airframe, aircraft, evaluator = model.airframe, nominal_tuning(model).aircraft_data, ForceEvaluator(model, World())
    throttles = np.linspace(0.0, 1.0, 11)
    level = math.nan if airframe.is_powered else 0.0
    cruise, flying = trim.solve(evaluator, trim.TrimCondition.clean(0.0, airframe.cruise_speed, level))
    climbs = trim.solve(evaluator, trim.TrimCondition.clean(0.0, airframe.cruise_speed, throttles))[0].climb
    a, b, _, _ = linearise(evaluator, flying, 0)

    speed, alpha = airframe.cruise_speed, float(cruise.alpha[0])
    climb, sink = min(climbs.max(), speed * math.sin(_MAX_SLOPE)), max(-climbs[0], 0.1)
    attitude = _attitude_gains(a, b, aircraft.control_lag + _LOOP_LAG_S)
    radius = speed**2 / (STANDARD_GRAVITY * math.tan(_MAX_BANK))
    most_throttle = np.interp(climb, np.maximum.accumulate(climbs), throttles) if climb < climbs.max() else 1.0
    envelope = {
        "AIRSPEED_STALL": airframe.stall_speed,
        "AIRSPEED_MIN": math.ceil(1.2 * airframe.stall_speed),
        "AIRSPEED_CRUISE": speed,
        "AIRSPEED_MAX": math.ceil(max(0.95 * _top_speed(evaluator), 1.25 * speed)),
        "SCALING_SPEED": speed,
        "TRIM_THROTTLE": round(100 * float(cruise.throttle[0]) / airframe.max_throttle),
        "THR_MAX": round(100 * most_throttle / airframe.max_throttle),
        "PTCH_TRIM_DEG": math.degrees(alpha),
        "ROLL_LIMIT_DEG": math.degrees(_MAX_BANK),
        "PTCH_LIM_MAX_DEG": _PITCH_LIMIT_DEG,
        "PTCH_LIM_MIN_DEG": -_PITCH_LIMIT_DEG,
        "TECS_PITCH_MAX": _PITCH_LIMIT_DEG,
        "TECS_CLMB_MAX": max(climb, 0.1),
        "TECS_SINK_MIN": sink,
        "TECS_SINK_MAX": max(min(2.0 * sink, speed * math.sin(_MAX_DIVE)), sink),
        "NAVL1_PERIOD": max(0.75 * math.tau * radius / speed, _L1_PERIOD_ROLL_LAGS * attitude["RLL2SRV_TCONST"]),
        "WP_RADIUS": round(1.5 * radius),
        "WP_LOITER_RAD": round(2.0 * radius),
    }
    groups = {
        "Speeds and limits": envelope,
        "Roll, pitch and yaw": attitude,
        "Take-off and landing": _runway_parameters(aircraft, alpha, bool(airframe.launcher.speed)),
    }
    return groups, {"roll": float(cruise.roll[0]), "pitch": float(cruise.pitch[0]), "yaw": float(cruise.yaw[0])}


def _top_speed(evaluator: ForceEvaluator) -> float:
    """The airframe's rough figure, or less where full throttle cannot hold it, as with a propeller of fine pitch."""
    airframe = evaluator.compiled.airframe
    if not airframe.is_powered:
        return airframe.top_speed
    speeds = np.linspace(airframe.cruise_speed, airframe.top_speed, 32)
    found = trim.solve(evaluator, trim.TrimCondition.clean(0.0, speeds, airframe.max_throttle))[0]
    return float(speeds[(found.climb >= 0.0) & ~found.failed].max(initial=airframe.cruise_speed))


def _attitude_gains(a: Floats, b: Floats, lag: float) -> Parameters:
    """Feed-forward inverts the steady rate of the roll mode, and of the short period's two-state approximation."""
    short_period_squared = a[_W, _W] * a[_Q, _Q] - a[_W, _Q] * a[_Q, _W]
    pitch_resistance = short_period_squared / max(-a[_W, _W], 0.2)
    rudder = b[_R, _YAW]
    return {
        **_rate_loop("RLL", b[_P, _ROLL], -a[_P, _P], lag),
        **_rate_loop("PTCH", b[_Q, _PITCH], pitch_resistance, lag),
        "KFF_RDDRMIX": float(np.clip(-b[_R, _ROLL] / rudder, 0.0, 1.0)) if rudder > _LEAST_POWER else 0.0,
    }


def _rate_loop(axis: str, power: float, resistance: float, lag: float) -> Parameters:
    """`power` is the angular acceleration for full stick, and `resistance` the part that a unit of rate takes away."""
    per_output, resistance = max(power, _LEAST_POWER) / _FULL_OUTPUT, max(resistance, 0.0)
    crossover = _CROSSOVER_PHASE / lag
    time_constant = max(0.5, 5.0 * lag, 3.0 / (resistance + crossover))
    return {
        f"{axis}2SRV_TCONST": time_constant,
        f"{axis}_RATE_FF": resistance / per_output,
        f"{axis}_RATE_P": crossover / per_output,
        f"{axis}_RATE_I": _INTEGRAL_FREQUENCY * (resistance + crossover) / per_output,
        f"{axis}_RATE_D": 0.0,
    }


def _runway_parameters(aircraft: AircraftData, cruise_alpha: float, is_launched: bool) -> Parameters:
    """ArduPlane's pitch demands are measured from the cruise's attitude."""
    sink = _APPROACH_SLOPE * aircraft.approach_speed
    parameters = {
        "TKOFF_THR_MAX": 100 if is_launched else round(100 * aircraft.takeoff_power),
        "TKOFF_ROTATE_SPD": 0.0 if is_launched else 1.1 * aircraft.stall_speed,
        "TKOFF_FLAP_PCNT": round(100 * aircraft.takeoff_flaps),
        "TECS_LAND_ARSPD": aircraft.approach_speed,
        "LAND_FLAP_PERCNT": round(100 * aircraft.landing_flaps),
        "LAND_FLARE_ALT": aircraft.main_wheel_below + 1.5 * sink,
        "LAND_FLARE_SEC": 2.0,
        "LAND_PITCH_DEG": math.degrees(aircraft.standing_pitch - cruise_alpha) + 1.0,
    }
    if aircraft.is_taildragger:
        # In the flare, TECS raises its least pitch from the lower limit to LAND_PITCH_DEG as the height goes to zero.
        # On its wheels some height is left. Stopping short would lift the tail wheel, and end in a ground loop.
        tail_down_deg = parameters["LAND_PITCH_DEG"]
        height_left = aircraft.main_wheel_below / parameters["LAND_FLARE_ALT"]
        parameters["LAND_PITCH_DEG"] = (tail_down_deg + height_left * _PITCH_LIMIT_DEG) / (1.0 - height_left)
        parameters["TECS_LAND_PMAX"] = max(math.ceil(tail_down_deg) + 2, 10)
    if curvature := aircraft.steering_curvature:
        # Its feed-forward is (P - I TCONST) TCONST - D, which should be the turning radius at full pedal.
        time_constant, integral, damping = 0.75, 0.1 / curvature, 0.06 / curvature
        parameters |= {
            "GROUND_STEER_ALT": 2.0,
            "STEER2SRV_TCONST": time_constant,
            "STEER2SRV_P": (1.0 / curvature + damping) / time_constant + integral * time_constant,
            "STEER2SRV_I": integral,
            "STEER2SRV_D": damping,
        }
    return parameters
