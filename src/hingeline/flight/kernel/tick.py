"""The whole of one step, and the loop that runs it over a batch, tile by tile."""

from typing import Any

from hingeline.flight.craft import Craft
from hingeline.flight.kernel.moving import guard
from hingeline.flight.kernel.piloting import follow_pilot, move_parts
from hingeline.flight.kernel.sensing import sense_air
from hingeline.flight.kernel.threads import finish, next_tile
from hingeline.flight.kernel.tile import Rows, copy_rows, fetch_ahead
from hingeline.flight.models.base import Physics
from hingeline.physics.law import law
from hingeline.physics.maths import any_of

WIDTH = 0
"""The aircraft in a tile. Each kernel has its own."""


@law
def tick(model: Physics, craft: Craft, dt: float, lag_dt: float) -> None:
    guard(craft, model.max_speed, model.max_rate)
    follow_pilot(model, craft, lag_dt)
    sense_air(craft, dt)
    model.control_law(craft, dt)
    move_parts(model, craft, dt, lag_dt)
    model.advance(craft, dt, lag_dt)
    craft.state.time += dt


def view_of_tile(data: Any, column: int, *others: Any) -> tuple[Physics, Craft, Rows, Rows]:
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
    shares: Any,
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
        column = WIDTH * next_tile(shares, thread)
        if column < 0:
            return finish(shares, thread, tiles_done)
        tiles_done += 1
        model, craft, tile, spare = view_of_tile(data, column, scratch, rows, parameters, airframe, world, heights)
        resting = not craft.state.active
        if not any_of(not resting):
            continue
        if any_of(resting):
            copy_rows(tile, spare, is_single, resting)
        for step in range(steps):
            if column + 2 * WIDTH <= data.shape[1]:
                fetch_ahead(data, is_single, column + WIDTH, WIDTH, step, steps)
            tick(model, craft, dt, lag_dt)
        if any_of(resting):
            copy_rows(spare, tile, is_single, resting)
