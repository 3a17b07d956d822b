"""The whole of one step, and the loop that runs it over a batch, tile by tile."""

from typing import Any

from hingeline.flight.craft import Craft
from hingeline.flight.kernel.moving import guard
from hingeline.flight.kernel.piloting import follow_pilot, move_parts
from hingeline.flight.kernel.sensing import sense_air
from hingeline.flight.models.base import Physics
from hingeline.physics.compiled.lanes import WIDTH, lane_is_set
from hingeline.physics.law import law
from hingeline.physics.maths import any_of


@law
def tick(model: Physics, craft: Craft, dt: float, lag_dt: float) -> None:
    guard(craft, model.max_speed, model.max_rate)
    follow_pilot(model, craft, lag_dt)
    sense_air(craft, dt)
    model.control_law(craft, dt)
    move_parts(model, craft, dt, lag_dt)
    model.advance(craft, dt, lag_dt)
    craft.state.time += dt


def view_of_tile(data: Any, column: int, scratch: Any, rows: Any, *constants: Any) -> tuple[Physics, Craft]:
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
    first: int,
    last: int,
    steps: int,
    dt: float,
    lag_dt: float,
) -> None:
    """A tile takes all its steps while it is in the cache. Its inactive aircraft are stepped too, and then put back."""
    for column in range(first, last, WIDTH):
        model, craft = view_of_tile(data, column, scratch, rows, parameters, airframe, world, heights)
        active = craft.state.active
        if not any_of(active):
            continue
        some_rest = any_of(not active)
        if some_rest:
            for row in range(len(data)):
                for lane in range(WIDTH):
                    scratch[-1 - row, lane] = data[row, column + lane]
        for _ in range(steps):
            tick(model, craft, dt, lag_dt)
        if some_rest:
            for lane in range(WIDTH):
                if not lane_is_set(active, lane):
                    for row in range(len(data)):
                        data[row, column + lane] = scratch[-1 - row, lane]
