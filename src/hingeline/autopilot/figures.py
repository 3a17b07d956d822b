"""Finds how an aircraft responds, how it should land and how it stands, from its trims and linear models."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import numpy as np

from hingeline.autopilot.navigation import STEEPEST_BANK, STEEPEST_CLIMB
from hingeline.autopilot.pattern import PATTERN_SPEED
from hingeline.autopilot.records import Figures, GainScales, Response
from hingeline.autopilot.sensing import CLIMB_SPEED
from hingeline.common.arrays import Floats
from hingeline.dynamics.airframe.contacts import resting_plane
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.kernel.build import CompiledModel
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
_FIRMEST_BRAKE, _DEEPEST_DIVE = 0.8, math.radians(4.0)
_MOST_AILERON = 0.25  # at the climbing speed; twice as much is needed as it leaves the ground
_LEAST_POWER = 0.02
_MOST_CACHED = 64
_USUAL_CONTROL_MOVE = 0.16  # of full travel: the time that it takes at the rate limit stands for the controls' lag
UPPER_ALTITUDE = 4000.0
"""The second altitude at which the climb and the stability margins are found."""
FIRST_SCALE_COLUMN = 1 + len(Response.__annotations__)


class Tuning(NamedTuple):
    figures: Figures
    schedule: Floats
    """A row for each speed: the speed, and then the fields of `Response` and of `GainScales`."""


def cached_by_design(tune: Callable[[CompiledModel], Tuning]) -> Callable[[CompiledModel], Tuning]:
    """Equal aircraft with equal flight models share one result."""
    cache: dict[tuple[Any, ...], Tuning] = {}

    @wraps(tune)
    def cached(design: CompiledModel) -> Tuning:
        stepper = design.kernel_arguments(64)
        key = (stepper.step_tiles, stepper.parameters.tobytes(), stepper.airframe.tobytes())
        if key not in cache:
            if len(cache) >= _MOST_CACHED:
                cache.clear()
            cache[key] = tune(design)
        return cache[key]

    return cached


@cached_by_design
def tuning_for(design: CompiledModel) -> Tuning:
    airframe, model = design.airframe, design.physics
    flaps = airframe.takeoff_flaps
    figures = Figures(
        airframe.mass, airframe.span, airframe.stall_speed, airframe.cruise_speed, airframe.is_powered, flaps
    )
    if isinstance(model, KinematicPhysics):
        speed = max(float(model.speed), 1e-3)
        figures = figures._replace(stall_speed=speed / 2, is_powered=True, pointing_rate=max(model.turn_rate, 1e-9))
        return Tuning(figures._replace(climb_rate=STEEPEST_CLIMB * speed), np.ones((1, 1)))
    evaluator = ForceEvaluator(design, World())
    responses = _schedule(evaluator)
    figures = figures._replace(
        control_lag=max(figures.control_lag, _USUAL_CONTROL_MOVE / _slowest_control_rate(evaluator)),
        has_rudder=bool(responses[:, 5].max() > _LEAST_POWER),
        pitch_gyration_squared=float(airframe.inertia.y.y / airframe.mass),
    )
    schedule = np.hstack([responses, np.ones((len(responses), len(GainScales.__annotations__)))])
    return Tuning(_set_up_to_land(evaluator, _on_its_wheels(airframe, figures)), schedule)


def _slowest_control_rate(evaluator: ForceEvaluator) -> float:
    """In full travels a second: the stick's own limit, or that of the surfaces on the slowest axis."""
    airframe, move = evaluator.compiled.airframe, 0.1
    controls = dict(zip(("pitch", "roll", "yaw"), move * np.eye(4), strict=False))
    velocity = np.tile([CLIMB_SPEED * airframe.stall_speed, 0.0, 0.0], (4, 1))
    moved = evaluator.settled(np.zeros(4), np.tile([1.0, 0, 0, 0], (4, 1)), velocity, np.zeros((4, 3)), controls)
    throws = np.abs(moved.state.part_values[:3] - moved.state.part_values[3]) / move
    limits = np.array([part.mixing.rate for part in airframe.parts])
    rates = [np.median(limits[moves] / throw[moves]) for throw in throws if (moves := throw > 1e-3).any()]
    return float(min([evaluator.compiled.physics.stick_rate or math.inf, *rates]))


def _schedule(evaluator: ForceEvaluator) -> Floats:
    airframe = evaluator.compiled.airframe
    speeds = airframe.stall_speed * _SCHEDULE
    solved, flying = trim.solve(evaluator, trim.TrimCondition.clean(0.0, speeds, 0.5 * airframe.is_powered))
    # Past the stall or on a limiter, the slopes say nothing of how it flies.
    unsound = flying.state.stalled | (solved.failed & (_SCHEDULE < 1.5))
    rows = []
    for index in np.flatnonzero(~unsound | unsound.all()):
        a, b, _, _ = linearise(evaluator, flying, int(index))
        pitch = max(b[4, 0], _LEAST_POWER), -speeds[index] * a[4, 2]
        roll = max(b[3, 1], _LEAST_POWER), speeds[index] * a[3, 1]
        yaw = max(b[5, 2], _LEAST_POWER), speeds[index] * a[5, 1]
        damping = max(-a[4, 4], 0.0), max(-a[2, 2], 0.2), max(-a[3, 3], 0.0)
        rows.append([speeds[index], *pitch, *roll, *yaw, *damping, max(b[0, 3], 0.3), solved.pitch[index]])
    # A nudge that straddles a step in the forces gives a slope that is far out of line with the others.
    sizes = np.abs(rows).max(axis=1) / np.array(rows)[:, 0]
    return np.asarray(np.array(rows)[sizes <= 20.0 * np.median(sizes)])


def _on_its_wheels(airframe: Airframe, figures: Figures) -> Figures:
    if not airframe.contacts:
        return figures._replace(tail_strike_pitch=0.3, wing_strike_bank=0.1)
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
    levers = np.array([wheel.position.x for wheel in wheels])
    return figures._replace(
        main_wheel_ahead=float(ahead),
        main_wheel_below=float(below),
        standing_pitch=-math.asin(down[0]),
        tail_strike_pitch=float(tail_strike),
        wing_strike_bank=float(np.arctan2(lifted, outboard)[is_tip].min(initial=0.3)),
        sits_on_tail=bool(ahead > 0),
        firmest_brake=_firmest_brake(airframe, main, max(wheels, key=lambda wheel: wheel.position.x)),
        steering_curvature=float(abs(steered.steering) / wheelbase),
        tyre_damping=float(cornering @ levers**2 / airframe.inertia.z.z),
        swerve=float(cornering @ np.maximum(levers, 0.0) / airframe.inertia.z.z),
    )


def _firmest_brake(airframe: Airframe, main: Contact, front: Contact) -> float:
    """Braking throws weight on the nose wheel, and a soft one would let the nose down to the ground."""
    wheelbase = front.position.x - main.position.x
    if wheelbase <= 0 or not main.brake_friction:
        return _FIRMEST_BRAKE
    moment = _DEEPEST_DIVE * front.stiffness * wheelbase**2
    friction = moment / (airframe.mass * STANDARD_GRAVITY * main.position.z)
    return float(np.clip(friction / main.brake_friction, 0.2, _FIRMEST_BRAKE))


def _set_up_to_land(evaluator: ForceEvaluator, figures: Figures) -> Figures:
    """The most flap that leaves stick to flare with, power to level off with, and the nose wheel clear."""
    speeds = figures.stall_speed * _SLOW_FLIGHT
    for flaps in _FLAP_SETTINGS:
        glides, flying = trim.solve(evaluator, _landing_condition(speeds, 0.0, flaps, 0.0))
        flies = ~flying.state.stalled & [not reason.startswith(("lift", "pitch")) for reason in glides.reasons]
        slowest = speeds[flies].min(initial=speeds[-1] / _APPROACH)
        highest_nose = figures.tail_strike_pitch - _TAIL_MARGIN * (0.3 if figures.sits_on_tail else 1.0)
        tail_clear = speeds[flies & (glides.alpha < highest_nose)].min(initial=speeds[-1])
        speed = max(_APPROACH * slowest, min(tail_clear, 1.6 * slowest))
        airbrake = _most_airbrake(evaluator, speed, flaps)
        found, _ = trim.solve(
            evaluator, _landing_condition(np.full(3, speed), [0.0, 0.0, 1.0], flaps, [0.0, airbrake, 0.0])
        )
        glide, braked, powered = -found.climb / speed
        nose_clear = figures.sits_on_tail or found.alpha[0] > figures.standing_pitch + math.radians(1.0)
        if nose_clear and np.abs(found.pitch).max() < 0.7 and (powered < -0.03 or not figures.is_powered):
            break
    altitudes = np.array([0.0, UPPER_ALTITUDE])
    climbing = true_from_equivalent(CLIMB_SPEED * figures.stall_speed, altitudes, evaluator.world)
    climb, _ = trim.solve(evaluator, trim.TrimCondition.clean(altitudes, climbing, 1.0))
    clean, _ = trim.solve(evaluator, _landing_condition(speeds, 0.0, 0.0, 0.0))
    too_slow = clean.failed & (speeds < 1.2 * figures.stall_speed) | (clean.alpha > figures.standing_pitch)
    return figures._replace(
        three_point_speed=float(speeds[too_slow].max(initial=speeds[0])),
        takeoff_power=max(_MOST_AILERON / max(abs(float(climb.roll[0])), _MOST_AILERON), 0.45),
        landing_flaps=flaps,
        approach_speed=float(speed),
        climb_slope=float(np.clip(climb.climb[0] / climbing[0], 0.01, STEEPEST_CLIMB)),
        climb_rate=float(climb.climb[0]),
        climb_rate_lapse=max(float(climb.climb[0] - climb.climb[1]) / UPPER_ALTITUDE, 0.0),
        glide_slope=float(np.clip(glide, 0.01, 0.5)),
        braked_slope=float(np.clip(max(braked, glide), 0.01, 0.5)),
        most_airbrake=airbrake,
        airbrake_alpha=float(np.clip(found.alpha[1] - found.alpha[0], 0.0, 0.2)) / airbrake,
    )


def _most_airbrake(evaluator: ForceEvaluator, approach_speed: float, flaps: float) -> float:
    """The most that leaves the wing unstalled in the steepest turn: on the final, and in the pattern with no flap."""
    pattern_speed = max(approach_speed, PATTERN_SPEED * evaluator.compiled.airframe.stall_speed)
    speeds = np.repeat([approach_speed, pattern_speed], len(_AIRBRAKE_SETTINGS)) * math.sqrt(math.cos(STEEPEST_BANK))
    condition = _landing_condition(
        speeds, 0.0, np.repeat([flaps, 0.0], len(_AIRBRAKE_SETTINGS)), np.tile(_AIRBRAKE_SETTINGS, 2)
    )
    stalled = trim.solve(evaluator, condition)[1].state.stalled.reshape(2, -1)
    stalls = (stalled & ~stalled[:, :1]).any(axis=0)
    return float(_AIRBRAKE_SETTINGS[np.cumsum(stalls) == 0].max(initial=_AIRBRAKE_SETTINGS[1]))


def _landing_condition(speeds: Floats, throttle: Any, flaps: Any, airbrake: Any) -> trim.TrimCondition:
    ones = np.ones_like(speeds)
    return trim.TrimCondition.clean(0.0, speeds, throttle, flaps)._replace(gear=ones, airbrake=ones * airbrake)
