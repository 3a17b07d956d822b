"""`sim.differentiable()`: the step as a pure function of states, controls and parameters, with exact slopes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.dynamics.airframe.engines import placed_engines
from hingeline.dynamics.compiled import CompiledModel
from hingeline.dynamics.constants import Launcher
from hingeline.simulation.core import SimulationCore
from hingeline.simulation.gradients.kernels import FunctionKernels
from hingeline.simulation.gradients.libraries import casadi_function, torch_function
from hingeline.simulation.gradients.parameters import chosen_parameters
from hingeline.simulation.gradients.pure_step import pure_step, rows_of
from hingeline.simulation.linear import LinearInput, present_input

_PER_ENGINE = ("spool", "rpm", "thrust", "slipstream")
_MOST_COMPILED, _MOST_IN_CASADI = 60_000, 300_000  # operations


class DifferentiableStep:
    """One step of a simulation, in float64. It never changes the simulation.

    `x`, `u` and `p` have their numbers along the last axis. Other axes broadcast, with each other and with the
    simulation's aircraft. All else that an aircraft has, such as its trims and levers, is read from the simulation.
    """

    def __init__(
        self,
        core: SimulationCore,
        controls: Sequence[LinearInput],
        parameters: Sequence[str],
        ground: bool,
        is_for_casadi: bool = False,
    ) -> None:
        compiled, self._core, self._controls = core.compiled, core, controls
        if not ground:
            in_free_air = compiled.airframe._replace(contacts=(), launcher=Launcher())
            compiled = CompiledModel(in_free_air, compiled.physics, compiled.longest_step)
        fields = {(group, field.name): field for group, own in enumerate(compiled.fields) for field in own}
        control_rows = [[fields[1, x.control].first_row + n for n in x.columns or (0,)] for x in controls]
        self._parameters, compiled, constants = chosen_parameters(
            core.aircraft, compiled, parameters, not is_for_casadi
        )
        self._has_grids = compiled.airframe.composition.table_grids
        self._for_casadi = partial(DifferentiableStep, core, controls, tuple(parameters), ground, is_for_casadi=True)
        self._world = core.world.packed()
        most_operations = _MOST_IN_CASADI if is_for_casadi else _MOST_COMPILED
        step = pure_step(compiled, constants, core.world, core.dt, control_rows, self._parameters, most_operations)
        members = {row: (*key, n) for key, field in fields.items() for n, row in enumerate(rows_of(field))}
        self._members: Mapping[int, tuple[int, str, int]] = members
        self._state_rows, self._setting_rows, self._function = step.state_rows, step.setting_rows, step.function
        self.state_names = tuple(self._name_of(row) for row in step.state_rows)
        """The members of `sim.state` that the motion depends on. A bool is 0 or 1, and has no slope."""
        self.control_names = tuple(control.name for control in controls)
        self.parameter_names = tuple(parameter.name for parameter in self._parameters)
        self._sizes = [len(self.state_names), len(self.control_names), len(self.parameter_names)]
        self._kernels = FunctionKernels(step.function, sum(self._sizes), self._world[1], core.threads)

    def _name_of(self, row: int) -> str:
        _, name, number = self._members[row]
        if name == "part_values":
            return f"{name}[{self._core.aircraft.parts[number].name}]"
        if name in _PER_ENGINE:
            return f"{name}[{placed_engines(self._core.aircraft.description)[number][0]}]"
        return name if self._core.batch.state[name].ndim == 1 else f"{name}[{number}]"

    def _read(self, rows: Sequence[int]) -> Floats:
        batch, found = self._core.batch, np.empty((self._core.batch.count, len(rows)))
        for column, row in enumerate(rows):
            group, name, number = self._members[row]
            found[:, column] = (batch.external, batch.controls, batch.state)[group][name].reshape(batch.count, -1)[
                :, number
            ]
        return found

    @property
    def x(self) -> Floats:
        """(count, states): a copy of the simulation's present state."""
        return self._read(self._state_rows)

    @property
    def u(self) -> Floats:
        """(count, controls)"""
        batch = self._core.batch
        present = [present_input(batch, control).reshape(batch.count, -1)[:, 0] for control in self._controls]
        return np.array(present, float).reshape(-1, batch.count).T

    @property
    def p(self) -> Floats:
        """(count, parameters)"""
        found = np.tile(
            np.array([parameter.value for parameter in self._parameters], float), (self._core.batch.count, 1)
        )
        for column, parameter in enumerate(self._parameters):
            if parameter.place == "data":
                found[:, column] = self._read(list(parameter.slopes))[:, 0]
        return found

    def step(self, x: ArrayLike, u: ArrayLike, p: ArrayLike | None = None) -> Floats:
        """The next state. Left out, `p` is the simulation's."""
        shape, rows = self._stacked(x, u, p)
        return self._kernels.value(rows).T.reshape(*shape, -1)

    def jacobians(self, x: ArrayLike, u: ArrayLike, p: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """The next state's slopes by `x` and by `u`: (..., states, states) and (..., states, controls)."""
        both = self._jacobian(0, self._sizes[0] + self._sizes[1], x, u, p)
        return both[..., : self._sizes[0]], both[..., self._sizes[0] :]

    def parameter_jacobian(self, x: ArrayLike, u: ArrayLike, p: ArrayLike | None = None) -> Floats:
        """(..., states, parameters)"""
        if not self._parameters:
            raise HingelineError('There are no parameters. Name some: sim.differentiable(parameters=["mass_scale"]).')
        return self._jacobian(self._sizes[0] + self._sizes[1], self._sizes[2], x, u, p)

    def vjp(self, gradient: ArrayLike, x: ArrayLike, u: ArrayLike, p: ArrayLike | None = None) -> tuple[Floats, ...]:
        """One reverse pass: from a number's gradient by the next state, to its gradients by `x`, `u` and `p`."""
        return self._reverse(gradient, *self._stacked(x, u, p, gradient))

    def casadi(self, index: int = 0) -> Any:
        """A `casadi.Function` of `x`, `u` and any `p`, with one aircraft's present settings."""
        self._check_world()
        if self._has_grids:  # CasADi cannot index, so it takes every breakpoint
            return self._for_casadi().casadi(index)
        return casadi_function(self._function, self._sizes, self._read(self._setting_rows)[index].tolist())

    def torch(self) -> Callable[..., Any]:
        """`step` on tensors, which autograd follows."""

        def forward(x: Floats, u: Floats, p: Floats | None) -> tuple[Floats, Callable[[Floats], tuple[Floats, ...]]]:
            shape, rows = self._stacked(x, u, p)
            return self._kernels.value(rows).T.reshape(*shape, -1), lambda gradient: self._reverse(
                gradient, shape, rows
            )

        return torch_function(forward)

    def _jacobian(self, first: int, count: int, *given: Any) -> Floats:
        shape, rows = self._stacked(*given)
        return self._kernels.jacobian(rows, first, count).T.reshape(*shape, self._sizes[0], count)

    def _reverse(self, gradient: ArrayLike, shape: tuple[int, ...], rows: Floats) -> tuple[Floats, ...]:
        adjoints = np.broadcast_to(np.asarray(gradient, float), (*shape, self._sizes[0])).reshape(-1, self._sizes[0])
        found = self._kernels.reverse(np.vstack([rows, adjoints.T])).T.reshape(*shape, -1)
        return tuple(np.split(found, np.cumsum(self._sizes[:2]), axis=-1))

    def _check_world(self) -> None:
        packed, heights = self._core.world.packed()
        is_same = packed.tobytes() == self._world[0].tobytes() and np.shares_memory(heights, self._world[1])
        if not is_same:
            raise HingelineError("The world has changed since this step was made. Call sim.differentiable() again.")

    def _stacked(self, x: Any, u: Any, p: Any, gradient: Any = None) -> tuple[tuple[int, ...], Floats]:
        """The shape of the batch, and the function's inputs as rows."""
        self._check_world()
        is_alone = self._core.batch.count == 1
        own = (values[0] if is_alone else values for values in (self.p, self._read(self._setting_rows)))
        present_p, settings = own
        arrays = [np.asarray(each, float) for each in (x, u, present_p if p is None else p)]
        checked = [*arrays, arrays[0] if gradient is None else np.asarray(gradient, float)]
        for name, array, size in zip(("x", "u", "p", "gradient"), checked, (*self._sizes, self._sizes[0]), strict=True):
            if array.shape[-1:] != (size,):
                raise HingelineError(
                    f"{name} needs {size} numbers along its last axis, but its shape is {array.shape}."
                )
        try:
            shape = np.broadcast_shapes(*(array.shape[:-1] for array in (*checked, settings)))
        except ValueError:
            raise HingelineError(
                f"The shapes of x, u and p, {[array.shape for array in arrays]}, must broadcast with each other and "
                f"with the simulation's {self._core.batch.count} aircraft. For any shape, use a simulation of one."
            ) from None
        columns = (np.broadcast_to(array, (*shape, array.shape[-1])) for array in (*arrays, settings))
        return shape, np.vstack([each.reshape(int(np.prod(shape)), each.shape[-1]).T for each in columns])
