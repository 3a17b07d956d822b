"""A built-in task as one compiled loop, traced from the same methods that NumPy runs for a subclass."""

import operator
from functools import cached_property
from numbers import Real
from types import FunctionType
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.common.devices import array_module, is_array
from hingeline.learn.compiled_loops import BindsOnFirstUse, EnvironmentLoop, leaves, readings, state_members
from hingeline.learn.heading import Heading
from hingeline.learn.landing import Landing
from hingeline.learn.task import Task
from hingeline.learn.waypoints import Waypoints
from hingeline.simulation.world import Runway

_METHODS = ("measure", "reward", "ended", "succeeded", "observe")
_methods_of = operator.attrgetter(*_METHODS)
_DTYPES = tuple(map(np.dtype, (np.float64, np.float32, np.int64, bool)))


class _TaskCode:
    """The five methods of a built-in task, the methods that they call, and every attribute name in them all."""

    def __init__(self, kind: type[Task]) -> None:
        self._lineage, self._methods, names = kind.__mro__, [], list(_METHODS)
        for name in names:
            for owner in self._lineage:
                if isinstance(method := vars(owner).get(name), FunctionType):
                    self._methods.append((owner, name, method))
                    names += set(method.__code__.co_names).difference(names)
        self._names = frozenset(names) - {"sim"}

    def is_overridden(self, subclass: type) -> bool:
        """By a class of the user's, or by an assignment to one of ours."""
        if any(owner not in self._lineage and self._names.intersection(vars(owner)) for owner in subclass.__mro__):
            return True
        return any(getattr(owner, name) is not method for owner, name, method in self._methods)

    def attributes_of(self, instance: object) -> dict[str, Any]:
        """Those that the code may use."""
        return {name: x for name, x in vars(instance).items() if name in self._names}


_CODE: dict[type, _TaskCode] = {kind: _TaskCode(kind) for kind in (Heading, Waypoints, Landing)}


def _evaluate(i: int, given: Any) -> None:
    task, now = given.task, readings(i, given.state)
    task.measure(now)
    if given.has_stepped:
        given.rewards = task.reward(now)
        given.ended = task.ended(now)
        given.succeeded = task.succeeded(now)
        if not np.isfinite(given.rewards):
            given.has_fault[0, 0] = True
    for number, column in enumerate(task.observe(now).values()):
        given.table[i, number] = column


class CompiledTask(BindsOnFirstUse):
    """Works on the task's own arrays, in place, and follows whatever is assigned to its attributes.

    It does not apply to a task that is not built in, that overrides anything which the five methods use, or that has
    been given a value of another type or shape than it started with. NumPy then runs the methods.
    """

    def __init__(self, task: Task, table: Floats) -> None:
        """`task.measure` must have been called, so that all its attributes exist. Observations go to `table`."""
        self._task, self.table, count = task, table, task.sim.count
        xp = array_module(table)
        self.rewards, self.ended, self.succeeded = xp.zeros(count), xp.zeros(count, bool), xp.zeros(count, bool)
        self.has_fault = xp.zeros((1, 1), bool)
        """Set when a reward is not finite. It is 2-D so that the loop is given all of it."""
        self._kind: type | None = None
        for kind, code in _CODE.items():
            if isinstance(task, kind) and not code.is_overridden(type(task)):
                self._forms = {name: self._form(x) for name, x in code.attributes_of(task).items()}
                self._kind = None if None in self._forms.values() else kind
        self._seen: tuple[Any, ...] = ()
        self._bound: dict[str, Any] = {}
        self._has_stepped = False

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_seen": (), "_bound": {}}

    def applies(self) -> bool:
        """Whether `run` would do what the task's methods do, as the task is now."""
        if self._kind is None:
            return False
        present = (*vars(self._task).values(), *_methods_of(type(self._task)))
        is_unchanged = len(present) == len(self._seen) and all(map(operator.is_, present, self._seen))
        return is_unchanged or self._bind_replaced(_CODE[self._kind])

    def run(self, which: Ints, has_stepped: bool) -> None:
        """Measure and observe those environments, and after a step, find their rewards and outcomes."""
        if has_stepped is not self._has_stepped:
            self._loop.set("has_stepped", has_stepped)
            self._has_stepped = has_stepped
        self._loop.run(which, self._task.sim.threads)

    def _bind_replaced(self, code: _TaskCode) -> bool:
        """Bind the attributes that have been replaced. False if the loop cannot take them."""
        task, self._seen = self._task, ()
        attributes = code.attributes_of(task)
        replaced = {name: x for name, x in attributes.items() if x is not self._bound.get(name)}
        if code.is_overridden(type(task)) or attributes.keys() != self._forms.keys():
            return False
        if any(self._form(x) != self._forms[name] for name, x in replaced.items()):
            return False
        for name, x in replaced.items():
            if name.startswith("_") and is_array(x):  # NumPy may have left one of the simulation's there
                vars(task)[name] = attributes[name] = x.copy()
        for path, x in leaves({name: _as_member(attributes[name]) for name in replaced}, "task."):
            self._loop.set(path, x)
        self._bound, self._seen = attributes, (*vars(task).values(), *_methods_of(type(task)))
        return True

    def _form(self, x: Any) -> Any:
        """All about an attribute that the loop depends on, or None if it can take no such thing."""
        if type(x) is not type(self.table):
            return Runway if isinstance(x, Runway) else float if isinstance(x, Real) else None
        is_usable = x.shape[:1] == self.rewards.shape and getattr(x.flags, "writeable", True) and x.dtype in _DTYPES
        return (x.dtype, x.shape) if is_usable else None

    @cached_property
    def _loop(self) -> EnvironmentLoop:
        assert self._kind
        sim, code = self._task.sim, _CODE[self._kind]
        task = {name: _as_member(x) for name, x in sorted(code.attributes_of(self._task).items())}
        arrays = {"state": code.attributes_of(sim.state), "external": code.attributes_of(sim.external)}
        task |= {"__class__": self._kind, "sim": arrays}
        outputs = {name: getattr(self, name) for name in ("rewards", "ended", "succeeded", "has_fault", "table")}
        members = {"task": task, "state": state_members(sim), "has_stepped": self._has_stepped, **outputs}
        return EnvironmentLoop(_evaluate, members, sim.count)


def _as_member(x: Any) -> Any:
    if isinstance(x, Runway):
        return {name: float(number) for name, number in vars(x).items() if name != "altitude"}
    return x if is_array(x) else float(x)
