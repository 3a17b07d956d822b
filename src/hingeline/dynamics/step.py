"""One step of the equations of motion, and the loop that runs it over a batch, tile by tile."""

from typing import Any

from hingeline.dynamics.actuators import move_parts, slew_controls
from hingeline.dynamics.air_data import update_air_data
from hingeline.dynamics.integrator import guard
from hingeline.dynamics.kernel.tiles import TileRows, copy_rows, next_tile, prefetch_next_tile, report_done
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.state import Craft
from hingeline.physics.law import law
from hingeline.physics.maths import any_lane

WIDTH = 0
"""The aircraft in a tile. Each kernel has its own."""


@law
def step(model: Physics, craft: Craft, dt: float, lag_dt: float) -> None:
    """`lag_dt` is the time that actuators and engines are given: `dt` in flight, and very long in a trim."""
    guard(craft, model.max_speed, model.max_rate)
    slew_controls(model, craft, lag_dt)
    update_air_data(craft, dt)
    model.control_law(craft, dt)
    move_parts(model, craft, dt, lag_dt)
    model.advance(craft, dt, lag_dt)
    craft.state.time += dt


def view_of_tile(data: Any, column: int, *others: Any) -> tuple[Physics, Craft, TileRows, TileRows]:
    """Each model's kernel has its own, which knows the model's parameters, axes and states."""
    raise NotImplementedError


def step_tiles(
    data: Any,
    scratch: Any,
    rows: Any,
    parameters: Any,
    airframe: Any,
    world: Any,
    heights: Any,
    queues: Any,
    thread: int,
    steps: int,
    dt: float,
    lag_dt: float,
) -> bool:
    """A tile takes all its steps while it is in the cache. Its inactive aircraft are stepped too, and then put back.

    `rows` is the table that `view_of_tile` reads, and after it whether each row of `data` holds float32.
    """
    is_single, tiles_done = rows[-len(data) :], 0
    while True:
        column = WIDTH * next_tile(queues, thread)
        if column < 0:
            return report_done(queues, thread, tiles_done)
        tiles_done += 1
        model, craft, tile, spare = view_of_tile(data, column, scratch, rows, parameters, airframe, world, heights)
        inactive = not craft.state.active
        if not any_lane(not inactive):
            continue
        if any_lane(inactive):
            copy_rows(tile, spare, is_single, inactive)
        for done in range(steps):
            if column + 2 * WIDTH <= data.shape[1]:
                prefetch_next_tile(data, is_single, column + WIDTH, WIDTH, done, steps)
            step(model, craft, dt, lag_dt)
        if any_lane(inactive):
            copy_rows(spare, tile, is_single, inactive)
