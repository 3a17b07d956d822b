"""A servo's transport delay and first-order lag. Its rate limit is in the mixing table."""

from typing import NamedTuple

from hingeline.physics.maths import blend, clip, first_order_lag, minimum


class ServoResponse(NamedTuple):
    lag: float = 0.0
    delay: float = 0.0
    """The time constant, and the delay, in seconds."""
    first_cell: int = 0
    cells: int = 0
    """Its part of `state.servo_commands`, which holds past commands, the newest first."""


def delayed_command(
    servo: ServoResponse, past: list[float], command: float, low: float, high: float, dt: float
) -> float:
    """The command of `delay` ago, interpolated between steps. This one joins the past commands.

    Each moves on by one cell a step. If the delay is more steps than there are cells, it moves by part of a cell
    (upwind advection), which keeps the mean delay and rounds sharp edges.
    """
    cells_back = minimum(servo.delay / dt, float(servo.cells))
    courant_number = cells_back * dt / servo.delay
    delayed = newer = command
    age = 0
    while age < cells_back:
        older = clip(past[servo.first_cell + age], low, high)  # which also clears a NaN
        delayed += (older - newer) * minimum(cells_back - age, 1.0)
        past[servo.first_cell + age] = blend(older, newer, courant_number)
        newer = older
        age += 1
    return delayed


def lagged_position(servo: ServoResponse, position: float, command: float, dt: float) -> float:
    """Where the lag alone would take it. The step is stretched so that backward Euler matches exp(-dt / lag)."""
    ratio = minimum(dt / servo.lag, 10.0)
    return first_order_lag(position, command, servo.lag, dt * (1.0 + ratio * (0.5 + ratio * (1.0 / 6.0))))
