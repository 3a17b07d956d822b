"""Prepares each environment's next initial state ahead of time, in a second simulation.

Starts are far cheaper in bulk: a reset has a fixed cost, and equal starts share a trim. So when one environment needs
an initial state and has none ready, all that have none get theirs. Each depends only on its episode's key, so when it
was made changes nothing. For a GPU they are drawn and trimmed on the CPU, and then wait on the GPU.
"""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.devices import array_module, to_cpu, to_device_of
from hingeline.common.errors import HingelineError, suggestion
from hingeline.learn.task import BatchRng, Task
from hingeline.simulation.core import core_of
from hingeline.simulation.live_arrays import POSITIVE_SCALES, per_aircraft
from hingeline.simulation.reset import Keys, merge_reset_arguments, reset_arguments, splitmix64
from hingeline.simulation.simulation import Simulation

_TASK, _TURBULENCE, _SENSORS, _FIRST_EXTERNAL = range(4)  # the independent random streams split from an episode's key


class ResetPool:
    """Holds one trimmed initial state for each environment, with its task memory and domain randomisation."""

    def __init__(self, task: Task, randomise: Mapping[str, Any] | None) -> None:
        self._task, self._pool = task, copy.copy(sim := task.sim)
        core_of(self._pool).named_arrays = {}  # so that a reset leaves an autopilot's state alone, as `sim.reset` does
        self._ranges = _checked_ranges({} if randomise is None else randomise, vars(sim.external))
        xp = array_module(sim.state.time)
        self._seeds, self._episodes = xp.zeros(sim.count, np.uint64), xp.zeros(sim.count, np.uint64)
        self._sensor_keys: Keys = xp.zeros(sim.count, np.uint64)
        self._is_ready, self._world_settings = xp.zeros(sim.count, bool), sim.world.packed()[0]
        self._prepared_externals = _read_external(sim, xp.arange(sim.count))
        self._user_externals, self._started_externals = self._prepared_externals.copy(), self._prepared_externals.copy()
        self._names = _start_names(task)
        drawn = self._draw(np.zeros(sim.count, np.uint64))
        self._memory = {name: xp.asarray(_memory_array(name, drawn[name], sim.count)) for name in task.memory}
        vars(task).update(copy.deepcopy(self._memory))

    def seed(self, which: Ints, seeds: Keys) -> None:
        self._seeds[which] = to_device_of(self._seeds, splitmix64(seeds, 0))
        self._episodes[which], self._is_ready[which] = 0, False

    def discard(self) -> None:
        """Drop every prepared state."""
        self._is_ready[:] = False

    def take(self, which: Ints, options: Mapping[str, Any]) -> Keys:
        """Start these environments' next episodes. `options` replace what is drawn. Returns the sensors' keys."""
        sim = self._task.sim
        if (world_settings := sim.world.packed()[0]) is not self._world_settings:
            self._world_settings, self._is_ready[:] = world_settings, False
        user_externals = self._lasting_externals(which)
        self._is_ready[which] &= (user_externals == self._prepared_externals[:, which]).all(axis=0)
        if options:
            self._prepare(which, options)
        elif not self._is_ready[which].all():
            self._prepare(np.flatnonzero(~self._is_ready), {})
        core_of(sim).copy_aircraft(core_of(self._pool), which)
        self._user_externals[:, which], self._started_externals[:, which] = user_externals, _read_external(sim, which)
        for name, values in self._memory.items():
            kept = np.empty_like(values)  # the task may have put a lone number there, or one of the simulation's arrays
            kept[:] = to_device_of(kept, getattr(self._task, name))
            kept[which] = values[which]
            setattr(self._task, name, kept)
        self._is_ready[which] = False
        self._episodes[which] += 1
        return self._sensor_keys[which]

    def _lasting_externals(self, which: Ints) -> Floats:
        """`sim.external` as the user assigned it, which lasts, without the values drawn for one episode."""
        present = _read_external(self._task.sim, which)
        return np.where(present == self._started_externals[:, which], self._user_externals[:, which], present)

    def _draw(self, keys: Keys) -> dict[str, Any]:
        task = self._task
        values = task.start(BatchRng(splitmix64(keys, _TASK)))
        if not isinstance(values, Mapping) or not all(name in values for name in task.memory):
            wanted = f", with {', '.join(task.memory)} in it" * bool(task.memory)
            raise HingelineError(f"{type(task).__name__}.start must return a dict{wanted}.")
        values = {"seed": (splitmix64(keys, _TURBULENCE) >> 1).astype(np.int64), **values}
        for name, (low, high) in self._ranges.items():
            branch = _FIRST_EXTERNAL + int.from_bytes(name.encode()) % 2**61
            values[name] = BatchRng(splitmix64(keys, branch)).uniform(low, high, low.shape)
        return values

    def _prepare(self, which: Ints, options: Mapping[str, Any]) -> None:
        sim, pool = self._task.sim, self._pool
        keys, chosen = splitmix64(self._seeds[which], self._episodes[which]), to_cpu(which)
        values = merge_reset_arguments(self._draw(to_cpu(keys)), options) if options else self._draw(to_cpu(keys))
        for name in values.keys() - self._names:
            raise HingelineError(f"A start has no '{name}'. {suggestion(str(name), self._names)}")
        self._is_ready[which] = False
        self._prepared_externals[:, which] = self._lasting_externals(which)
        batch = core_of(pool).batch
        batch.write(which, self._prepared_externals[:, which], batch.external_rows)
        for name, array in (vars(pool.external) | self._memory).items():
            if name in values:
                drawn = per_aircraft(name, values.pop(name), array.shape[1:], chosen, sim.count, name in self._memory)
                array[which] = to_device_of(array, drawn)
        pool.reset(mask=chosen, **values)
        self._sensor_keys[which], self._is_ready[which] = splitmix64(keys, _SENSORS), True


def _read_external(sim: Simulation, which: Ints) -> Floats:
    """A copy of `sim.external` as one table, with a column for each of those aircraft."""
    batch = core_of(sim).batch
    return batch.read(which, batch.external_rows)


def _start_names(task: Task) -> list[str]:
    """The keys that `Task.start` may return. Refuses a name in the task's memory that clashes with one."""
    arguments = dict.fromkeys([*vars(task.sim.external), *reset_arguments(core_of(task.sim).batch)])
    names = [name for name in arguments if name != "mask"]
    if isinstance(task.memory, str):
        raise HingelineError(f"A task's memory is a tuple of names, such as ({task.memory!r},), with its comma.")
    for name in task.memory:
        if name in names or name == "sim" or hasattr(Task, name):
            raise HingelineError(f"'{name}' has a meaning already. In the task's memory, call it 'own_{name}', say.")
    return [*task.memory, *names]


def _memory_array(name: str, value: Any, count: int) -> NDArray[Any]:
    """Whole numbers become floats, or a sum that starts at 0 would lose its fractions."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or array.shape[:1] not in ((), (count,)):
        raise HingelineError(f"start must give {name} one number, or an array with an entry for each episode.")
    return np.broadcast_to(array, (count, *array.shape[1:])).astype(bool if array.dtype == bool else float)


def _checked_ranges(given: Any, external: Mapping[str, Floats]) -> dict[str, tuple[Floats, Floats]]:
    if not isinstance(given, Mapping):
        raise HingelineError(f"randomise is a dict of ranges, such as {{'mass_scale': (0.9, 1.1)}}, not {given!r}.")
    ranges = {}
    for name, ends in given.items():
        if name not in external:
            raise HingelineError(f"randomise takes no '{name}'. {suggestion(str(name), external)}")
        shape = external[name].shape[1:]
        try:
            low, high = np.array(ends, float).reshape(2, *shape)
        except (TypeError, ValueError):
            low = high = np.array(np.nan)
        if not (np.isfinite([low, high]).all() and (low <= high).all()):
            each = "three numbers" if shape else "a number"
            raise HingelineError(f"randomise's {name} must be (low, high), where each is {each}, not {ends!r}.")
        if name in POSITIVE_SCALES and low <= 0:
            what = name.removesuffix("_scale")
            raise HingelineError(f"randomise's {name} multiplies the {what}, as (0.9, 1.1) does, not {ends!r}.")
        ranges[name] = low, high
    return ranges
