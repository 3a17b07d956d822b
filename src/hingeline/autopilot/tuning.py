"""Tunes the autopilot from an aircraft's trims and linear models: its performance, gear geometry and gain schedule."""

import math
from typing import Any, NamedTuple

import numpy as np

from hingeline.autopilot.guidance import CLIMB_SPEED, MAX_BANK, MAX_CLIMB_SLOPE
from hingeline.autopilot.landing import PATTERN_SPEED
from hingeline.autopilot.state import (
    AircraftData,
    GainScales,
)
from hingeline.common.arrays import Floats
from hingeline.dynamics.airframe.contacts import resting_plane
from hingeline.dynamics.compiled import CompiledModel, cached_by_model
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.contact import Contact
from hingeline.simulation import trim
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.initial_state import true_from_equivalent
from hingeline.simulation.linear import linearise
from hingeline.simulation.world import World

# Speeds, in stall speeds.
_SCHEDULE = np.array([1.15, 1.4, 1.8, 2.4, 3.2, 4.5])
_SLOW_FLIGHT = np.arange(0.75, 1.9, 0.06)
_APPROACH = 1.3

_FLAP_SETTINGS = (1.0, 0.6, 0.3, 0.0)
_AIRBRAKE_SETTINGS = np.linspace(0.0, 1.0, 9)
_TAIL_MARGIN = math.radians(3.0)
_MAX_BRAKE, _MAX_BRAKING_DIVE = 0.8, math.radians(4.0)
_MAX_BRAKE_WHILE_STEERING = 0.4  # the rest is kept for one side to steer with
_MAX_TORQUE_AILERON = 0.25  # at the climbing speed; twice as much is needed as it leaves the ground
_MIN_CONTROL_POWER = 0.02
_USUAL_CONTROL_MOVE = 0.16  # of full travel: the time that it takes at the rate limit stands for the controls' lag
UPPER_ALTITUDE = 4000.0  # the second altitude at which the climb and the margins are found


class Tuning(NamedTuple):
    aircraft_data: AircraftData
    schedule: Floats
    """A row for each EAS: that speed, and then the fields of `DimensionalDerivatives` and of `GainScales`."""


@cached_by_model
def nominal_tuning(model: CompiledModel) -> Tuning:
    """The aircraft's data and its gain schedule, before the margins are checked."""
    airframe, physics = model.airframe, model.physics
    flaps = airframe.takeoff_flaps
    aircraft = AircraftData(
        airframe.mass, airframe.span, airframe.stall_speed, airframe.cruise_speed, airframe.is_powered, flaps
    )
    if isinstance(physics, KinematicPhysics):
        speed = max(float(physics.speed), 1e-3)
        aircraft = aircraft._replace(
            stall_speed=speed / 2, is_powered=True, kinematic_rate=max(physics.turn_rate, 1e-9)
        )
        return Tuning(aircraft._replace(climb_rate=MAX_CLIMB_SLOPE * speed), np.ones((1, 1)))
    evaluator = ForceEvaluator(model, World())
    derivatives, (rate_lag, servo_lag) = _derivative_schedule(evaluator), _control_lags(evaluator)
    aircraft = aircraft._replace(
        control_lag=max(aircraft.control_lag, rate_lag) + servo_lag,
        has_rudder=bool(derivatives[:, 5].max() > _MIN_CONTROL_POWER),
        pitch_gyration_squared=float(airframe.inertia.y.y / airframe.mass),
    )
    schedule = np.hstack([derivatives, np.ones((len(derivatives), len(GainScales.__annotations__)))])
    return Tuning(_with_performance(evaluator, _with_gear_data(airframe, aircraft)), schedule)


def _control_lags(evaluator: ForceEvaluator) -> tuple[float, float]:
    """On the slowest axis: the time of a usual move at the stick's or the surfaces' rate; the servos' lag and delay."""
    airframe, move = evaluator.compiled.airframe, 0.1
    controls = dict(zip(("pitch", "roll", "yaw"), move * np.eye(4), strict=False))
    velocity = np.tile([CLIMB_SPEED * airframe.stall_speed, 0.0, 0.0], (4, 1))
    moved = evaluator.settled(np.zeros(4), np.tile([1.0, 0, 0, 0], (4, 1)), velocity, np.zeros((4, 3)), controls)
    throws = np.abs(moved.state.part_values[:3] - moved.state.part_values[3]) / move
    limits = np.array([part.mixing.rate for part in airframe.parts])
    rates = [np.median(limits[moves] / throw[moves]) for throw in throws if (moves := throw > 1e-3).any()]
    lags = np.array([part.servo.lag + part.servo.delay for part in airframe.parts])
    rate = min([evaluator.compiled.physics.stick_rate or math.inf, *rates])
    return float(_USUAL_CONTROL_MOVE / rate), float(lags[(throws > 1e-3).any(axis=0)].max(initial=0.0))


def _derivative_schedule(evaluator: ForceEvaluator) -> Floats:
    """A row for each speed: the EAS and the `DimensionalDerivatives`, from the linear model at sea level."""
    airframe = evaluator.compiled.airframe
    speeds = airframe.stall_speed * _SCHEDULE
    solved, flying = trim.solve(evaluator, trim.TrimCondition.clean(0.0, speeds, 0.5 * airframe.is_powered))
    # Past the stall or on a limiter, the derivatives say nothing of how it flies.
    unsound = flying.state.stalled | (solved.failed & (_SCHEDULE < 1.5))
    rows = []
    for index in np.flatnonzero(~unsound | unsound.all()):
        a, b, _, _ = linearise(evaluator, flying, int(index))
        pitch = max(b[4, 0], _MIN_CONTROL_POWER), -speeds[index] * a[4, 2]
        roll = max(b[3, 1], _MIN_CONTROL_POWER), speeds[index] * a[3, 1]
        yaw = max(b[5, 2], _MIN_CONTROL_POWER), speeds[index] * a[5, 1]
        damping = max(-a[4, 4], 0.0), max(-a[2, 2], 0.2), max(-a[3, 3], 0.0)
        rows.append([speeds[index], *pitch, *roll, *yaw, *damping, max(b[0, 3], 0.3), solved.pitch[index]])
    # A finite difference across a jump in the forces gives a derivative far out of line with the other rows'.
    sizes = np.abs(rows).max(axis=1) / np.array(rows)[:, 0]
    return np.asarray(np.array(rows)[sizes <= 20.0 * np.median(sizes)])


def _with_gear_data(airframe: Airframe, aircraft: AircraftData) -> AircraftData:
    """Adds the landing gear's geometry, the strike angles and the tyres' effect on yaw."""
    if not airframe.contacts:
        return aircraft._replace(tail_strike_pitch=0.3, wing_strike_bank=0.1)
    down, _ = resting_plane(airframe.contacts)
    wheels = [contact for contact in airframe.contacts if contact.is_wheel] or list(airframe.contacts)
    main = max(wheels, key=lambda wheel: (round(wheel.stiffness * wheel.sag, 6), wheel.position.z))
    ahead, right, below = main.position
    # Seen from the main wheel, each point meets the ground at its own angle.
    places = np.array([contact.position for contact in airframe.contacts])
    behind, outboard, above = ahead - places[:, 0], np.abs(places[:, 1]) - abs(right), below - places[:, 2]
    is_tail, is_tip = behind > 0.15 * airframe.contact_radius, outboard > 0.1 * airframe.span
    tail_strike = np.arctan2(above, behind)[is_tail].min(initial=0.35)
    lifted = above - behind * math.tan(0.7 * tail_strike)
    steered = max(wheels, key=lambda wheel: abs(wheel.steering))
    wheelbase = max(abs(steered.position.x - ahead), 1e-3)
    cornering = np.array([wheel.grip_stiffness / (wheel.relaxation or math.inf) for wheel in wheels])
    arms = np.array([wheel.position.x for wheel in wheels])
    castors = np.array([wheel.is_wheel and wheel.side_friction <= wheel.rolling_friction for wheel in wheels])
    cornering[castors] = 0.0
    braking = sum(max(wheel.position.y, 0.0) * wheel.brake_friction * wheel.stiffness * wheel.sag for wheel in wheels)
    steers_by_brakes = bool(castors.any() and braking and not steered.steering)
    max_brake = _max_brake(airframe, main, max(wheels, key=lambda wheel: wheel.position.x))
    return aircraft._replace(
        main_wheel_ahead=float(ahead),
        main_wheel_below=float(below),
        standing_pitch=-math.asin(down[0]),
        tail_strike_pitch=float(tail_strike),
        wing_strike_bank=float(np.arctan2(lifted, outboard)[is_tip].min(initial=0.3)),
        is_taildragger=bool(ahead > 0),
        max_brake=min(max_brake, _MAX_BRAKE_WHILE_STEERING) if steers_by_brakes else max_brake,
        brake_yaw_power=float(braking / airframe.inertia.z.z) * steers_by_brakes,
        steering_curvature=float(abs(steered.steering) / wheelbase),
        tyre_damping=float(cornering @ arms**2 / airframe.inertia.z.z),
        skid_divergence=float(cornering @ np.maximum(arms, 0.0) / airframe.inertia.z.z),
    )


def _max_brake(airframe: Airframe, main: Contact, front: Contact) -> float:
    """Braking throws weight on the nose wheel, and a soft one would let the nose down to the ground."""
    wheelbase = front.position.x - main.position.x
    if wheelbase <= 0 or not main.brake_friction:
        return _MAX_BRAKE
    moment = _MAX_BRAKING_DIVE * front.stiffness * wheelbase**2
    friction = moment / (airframe.mass * STANDARD_GRAVITY * main.position.z)
    return float(np.clip(friction / main.brake_friction, 0.2, _MAX_BRAKE))


def _with_performance(evaluator: ForceEvaluator, aircraft: AircraftData) -> AircraftData:
    """Adds the climb and approach performance.

    The landing flap is the most that leaves stick to flare with, power to level off with, and the nose wheel clear.
    """
    speeds = aircraft.stall_speed * _SLOW_FLIGHT
    for flaps in _FLAP_SETTINGS:
        glides, flying = trim.solve(evaluator, _landing_condition(speeds, 0.0, flaps, 0.0))
        flies = ~flying.state.stalled & [not reason.startswith(("lift", "pitch")) for reason in glides.reasons]
        slowest = speeds[flies].min(initial=speeds[-1] / _APPROACH)
        highest_nose = aircraft.tail_strike_pitch - _TAIL_MARGIN * (0.3 if aircraft.is_taildragger else 1.0)
        tail_clear = speeds[flies & (glides.alpha < highest_nose)].min(initial=speeds[-1])
        speed = max(_APPROACH * slowest, min(tail_clear, 1.6 * slowest))
        airbrake = _max_airbrake(evaluator, speed, flaps)
        found, _ = trim.solve(
            evaluator, _landing_condition(np.full(3, speed), [0.0, 0.0, 1.0], flaps, [0.0, airbrake, 0.0])
        )
        glide, braked, powered = -found.climb / speed
        nose_clear = aircraft.is_taildragger or found.alpha[0] > aircraft.standing_pitch + math.radians(1.0)
        if nose_clear and np.abs(found.pitch).max() < 0.7 and (powered < -0.03 or not aircraft.is_powered):
            break
    altitudes = np.array([0.0, UPPER_ALTITUDE])
    climbing = true_from_equivalent(CLIMB_SPEED * aircraft.stall_speed, altitudes, evaluator.world)
    climb, _ = trim.solve(evaluator, trim.TrimCondition.clean(altitudes, climbing, 1.0))
    clean, _ = trim.solve(evaluator, _landing_condition(speeds, 0.0, 0.0, 0.0))
    too_slow = clean.failed & (speeds < 1.2 * aircraft.stall_speed) | (clean.alpha > aircraft.standing_pitch)
    # A launch leaves it at flying speed, near the ground, where it needs all the power that it has.
    spare_aileron = 1.0 if evaluator.compiled.airframe.launcher.speed else _MAX_TORQUE_AILERON
    torque_share = max(spare_aileron / max(abs(float(climb.roll[0])), spare_aileron), 0.45)
    # An electric motor's throttle sets its speed, and a propeller's torque goes with the square of that.
    is_electric = any(engine.is_electric for engine in evaluator.compiled.airframe.engines)
    return aircraft._replace(
        three_point_speed=float(speeds[too_slow].max(initial=speeds[0])),
        takeoff_power=math.sqrt(torque_share) if is_electric else torque_share,
        landing_flaps=flaps,
        approach_speed=float(speed),
        climb_slope=float(np.clip(climb.climb[0] / climbing[0], 0.01, MAX_CLIMB_SLOPE)),
        climb_rate=float(climb.climb[0]),
        climb_rate_lapse=max(float(climb.climb[0] - climb.climb[1]) / UPPER_ALTITUDE, 0.0),
        glide_slope=float(np.clip(glide, 0.01, 0.5)),
        braked_slope=float(np.clip(max(braked, glide), 0.01, 0.5)),
        max_airbrake=airbrake,
        airbrake_alpha=float(np.clip(found.alpha[1] - found.alpha[0], 0.0, 0.2)) / airbrake,
    )


def _max_airbrake(evaluator: ForceEvaluator, approach_speed: float, flaps: float) -> float:
    """The most that leaves the wing unstalled in the steepest turn: on the final, and in the pattern with no flap."""
    pattern_speed = max(approach_speed, PATTERN_SPEED * evaluator.compiled.airframe.stall_speed)
    speeds = np.repeat([approach_speed, pattern_speed], len(_AIRBRAKE_SETTINGS)) * math.sqrt(math.cos(MAX_BANK))
    condition = _landing_condition(
        speeds, 0.0, np.repeat([flaps, 0.0], len(_AIRBRAKE_SETTINGS)), np.tile(_AIRBRAKE_SETTINGS, 2)
    )
    stalled = trim.solve(evaluator, condition)[1].state.stalled.reshape(2, -1)
    stalls = (stalled & ~stalled[:, :1]).any(axis=0)
    return float(_AIRBRAKE_SETTINGS[np.cumsum(stalls) == 0].max(initial=_AIRBRAKE_SETTINGS[1]))


def _landing_condition(speeds: Floats, throttle: Any, flaps: Any, airbrake: Any) -> trim.TrimCondition:
    ones = np.ones_like(speeds)
    return trim.TrimCondition.clean(0.0, speeds, throttle, flaps)._replace(gear=ones, airbrake=ones * airbrake)
