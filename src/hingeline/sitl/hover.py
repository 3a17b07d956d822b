"""A quadplane's parameters: its frame, its motors' order, and first gains from its rotors' thrust and lag."""

import math

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.constants import Airframe
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.simulation import trim
from hingeline.simulation.batch import Batch
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.world import World
from hingeline.sitl.channels import HIGH_US, LOW_US
from hingeline.sitl.gains import Parameters

_CORNERS = ((1, 1), (-1, -1), (1, -1), (-1, 1))  # forward and right, of ArduPilot's motors 1 to 4
# X and H, by the motors' senses as seen from below.
_FRAME_TYPES: dict[tuple[int, ...], int] = {(1, 1, -1, -1): 1, (-1, -1, 1, 1): 3}
_LEAST_SPIN, _MOST_SPIN = 0.15, 0.95
_CROSSOVERS = {"RLL": 10.0, "PIT": 10.0, "YAW": 3.0}  # rad/s
_LAG_STEP, _LAG_WINDOW_S = 0.02, 0.1
_BRAKING_STALL_SPEEDS = 1.3


def quad_motors(airframe: Airframe) -> list[int]:
    """The engines that are ArduPilot's motors 1 to 4. Empty unless the lift rotors make an X or an H frame."""
    rotors = [engine for engine in airframe.engines if not engine.throttle_share]
    at = {(np.sign(rotor.position.x), np.sign(rotor.position.y)): rotor.number for rotor in rotors}
    if len(rotors) != len(_CORNERS) or set(at) != set(_CORNERS):
        return []
    motors = [at[corner] for corner in _CORNERS]
    return motors if _senses(airframe, motors) in _FRAME_TYPES else []


def _senses(airframe: Airframe, motors: list[int]) -> tuple[int, ...]:
    return tuple(round(airframe.engines[number].rotation) for number in motors)


def hover_parameters(model: CompiledModel, motors: list[int], rate_hz: int) -> Parameters:
    airframe = model.airframe
    # The rotors together at three throttles, and then each alone at the highest.
    throttles = np.full((3 + len(motors), len(motors)), _LEAST_SPIN)
    throttles[:3] = np.linspace(_LEAST_SPIN, _MOST_SPIN, 3)[:, None]
    np.fill_diagonal(throttles[3:], _MOST_SPIN)
    batch, lag = _settled(model, motors, throttles), _rotor_lag(model, motors)
    least, middle, most = -batch.state.force_body[:3, 2]
    # A full command on one axis moves each motor by half its range of thrust.
    moments = 0.5 * np.abs(batch.state.moment_body[3:] - batch.state.moment_body[0]).sum(axis=0)
    accelerations = moments / np.diag(airframe.inertia)
    parameters = {
        "Q_ENABLE": 1,
        "Q_FRAME_CLASS": 1,
        "Q_FRAME_TYPE": _FRAME_TYPES[_senses(airframe, motors)],
        "SCHED_LOOP_RATE": min(rate_hz // 2, 400),  # it will not arm unless the gyros are 1.8 times as fast
        "Q_M_PWM_MIN": LOW_US,
        "Q_M_PWM_MAX": HIGH_US,
        "Q_M_SPIN_MIN": _LEAST_SPIN,
        "Q_M_SPIN_MAX": _MOST_SPIN,
        "Q_M_THST_EXPO": 2.0 - 4.0 * (middle - least) / (most - least),  # thrust is (1 - expo) x + expo x²
        "Q_M_THST_HOVER": (airframe.mass * STANDARD_GRAVITY - least) / (most - least),
        "Q_ASSIST_SPEED": 1.1 * airframe.stall_speed,
        "Q_TRANS_DECEL": _coasting_deceleration(model),
        "Q_A_ACCEL_Y_MAX": round(100 * math.degrees(0.25 * accelerations[2])),
    }
    for (axis, crossover), acceleration in zip(_CROSSOVERS.items(), accelerations, strict=True):
        gain, is_yaw = crossover / acceleration, axis == "YAW"
        parameters[f"Q_A_RAT_{axis}_P"] = gain
        parameters[f"Q_A_RAT_{axis}_I"] = 0.1 * gain if is_yaw else gain
        parameters[f"Q_A_RAT_{axis}_D"] = 0.0 if is_yaw else gain * lag  # which cancels the lag
    return parameters


def _coasting_deceleration(model: CompiledModel) -> float:
    """Drag over mass in slow flight, in m/s². To plan on more overruns the landing point: pitching up only climbs."""
    speed = _BRAKING_STALL_SPEEDS * model.airframe.stall_speed
    glide, _ = trim.solve(ForceEvaluator(model, World()), trim.TrimCondition.clean(0.0, speed, 0.0))
    return float(np.clip(-STANDARD_GRAVITY * glide.climb[0] / speed, 0.5, 2.0))


def _settled(model: CompiledModel, motors: list[int], throttles: Floats) -> Batch:
    """At rest in the air, with a row of the rotors' throttles for each aircraft."""
    batch = Batch(model, len(throttles))
    batch.state.position_ned[:, 2], batch.controls.engine_throttle[:, motors] = -100.0, throttles
    batch.settle(World())
    return batch


def _rotor_lag(model: CompiledModel, motors: list[int]) -> float:
    """The time constant of a rotor's speed, after a small step from half throttle."""
    batch = _settled(model, motors, np.array([[0.5], [0.5 + _LAG_STEP]]))
    before = np.ptp(batch.state.rpm[:, motors[0]])
    batch.controls.engine_throttle[:, motors] = 0.5
    batch.step(World(), 40, _LAG_WINDOW_S / 40)
    return _LAG_WINDOW_S / math.log(before / np.ptp(batch.state.rpm[:, motors[0]]))
