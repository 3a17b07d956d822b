"""The step's graph as a pure function, of only the rows that the motion depends on."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.compiler.graph import GraphNode, MemoryBuffer
from hingeline.compiler.pure_function import (
    PureFunction,
    TooLargeError,
    address_of,
    needed_by,
    pure_function,
    run_every_side,
)
from hingeline.compiler.schemas import RowField
from hingeline.compiler.values import Value
from hingeline.dynamics.compiled import CompiledModel, KernelArguments
from hingeline.simulation.gradients.parameters import StepParameter
from hingeline.simulation.world import World

HEIGHTS = MemoryBuffer(1, 1, is_constant=True)
"""A kernel that calls the function must take the terrain's heights as its first argument."""
_RIGID_BODY = ("position_ned", "velocity_ned", "attitude", "rates_body")


class PureStep(NamedTuple):
    function: PureFunction
    """From the states, the controls, the parameters and the settings, to the next states."""
    state_rows: list[int]
    setting_rows: list[int]
    """The batch's other rows that it reads."""


def rows_of(field: RowField) -> range:
    return range(field.first_row, field.first_row + field.rows)


def pure_step(
    compiled: CompiledModel,
    constants: KernelArguments,
    world: World,
    dt: float,
    control_rows: Sequence[Sequence[int]],
    parameters: Sequence[StepParameter],
    most_operations: int,
) -> PureStep:
    """A state is a row that the step changes, and that the rigid body's next state depends on, however remotely."""
    row_count, own_fields = len(compiled.may_be_single), compiled.fields[2]
    try:
        whole = _of_every_row(compiled, constants, world, dt, parameters, 2 * most_operations)
        needed, changed = set[GraphNode](), [row for field in own_fields for row in rows_of(field)]
        changed = [row for row in changed if not _is_copy(whole.outputs[row], whole.inputs[row])]
        kept = (*_RIGID_BODY, *compiled.physics.states)
        states = added = [row for field in own_fields if field.name in kept for row in rows_of(field)]
        while added:
            needed_by([whole.outputs[row] for row in added], needed)
            added = [row for row in changed if whole.inputs[row] in needed and row not in states]
            states = sorted(states + added)
        if len(needed) > most_operations:
            raise TooLargeError
    except TooLargeError:
        raise HingelineError(
            f"This aircraft's step has over {most_operations:,} operations, which is too many to differentiate. "
            "Pass ground=False, or give it a shorter dt, fewer sections or fewer breakpoints."
        ) from None
    taken = {*states, *(row for rows in control_rows for row in rows)}
    taken |= {row for parameter in parameters if parameter.place == "data" for row in parameter.slopes}
    settings = [row for row in range(row_count) if whole.inputs[row] in needed and row not in taken]
    places = [[row] for row in states] + list(control_rows)
    places += [list(x.slopes) if x.place == "data" else [row_count + n] for n, x in enumerate(parameters)]
    places += [[row] for row in settings]

    def of_chosen(xs: list[Value]) -> list[Any]:
        given = {place: x for own, x in zip(places, xs, strict=True) for place in own}
        chosen = whole._replace(
            nodes=[x for x in whole.nodes if x in needed], outputs=[whole.outputs[n] for n in states]
        )
        return chosen([given.get(place) for place in range(len(whole.inputs))])

    return PureStep(pure_function(of_chosen, len(places)), states, settings)


def _is_copy(output: GraphNode, given: GraphNode) -> bool:
    """A row of ints or bools is converted on its way in and out."""
    while output.op in ("cast", "ne"):
        output = output.operands[0]
    return output is given


def _of_every_row(
    compiled: CompiledModel,
    constants: KernelArguments,
    world: World,
    dt: float,
    parameters: Sequence[StepParameter],
    limit: int,
) -> PureFunction:
    """From a batch's rows and then the parameters, to its rows."""
    column, scratch = np.zeros((len(compiled.may_be_single), 1)), np.zeros(compiled.scratch_rows)
    parts, (packed_world, heights) = max(math.ceil(dt / compiled.longest_step), 1), world.packed()
    values = constants.for_one_lane()._replace(data=column)
    values = values._replace(world=packed_world, heights=heights, scratch=scratch, spare=scratch)
    values = values._replace(steps=parts, dt=dt / parts, lag_dt=dt / parts)
    active = next(field.first_row for field in compiled.fields[2] if field.name == "active")

    def step(xs: list[Value]) -> list[Any]:
        memory: dict[int, Any] = {address_of(column, row): xs[row] for row in range(len(column))}
        memory[address_of(column, active)] = 1
        for x, (_, value, place, slopes) in zip(xs[len(column) :], parameters, strict=True):
            for slot, slope in slopes.items() if place != "data" else ():
                key = address_of(packed := getattr(values, place), slot)
                memory[key] = memory.get(key, float(packed[slot])) + (x - value) * slope
        # A coefficient that is a parameter is never in a grid, so the grids are read as they are.
        grids = MemoryBuffer(None, is_constant=True, contents=values.airframe.tobytes())
        tables = {address_of(heights, 0): HEIGHTS, address_of(values.airframe, 0): grids}
        after = run_every_side(compiled.kernel(64)[0].program, values, memory, tables, limit)
        return [xs[row] if row == active else after[address_of(column, row)] for row in range(len(column))]

    return pure_function(step, len(column) + len(parameters))
