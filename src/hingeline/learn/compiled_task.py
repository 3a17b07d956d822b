"""A built-in task as one compiled loop, traced from the same methods that NumPy runs for a subclass."""

import operator
from functools import cache, cached_property
from types import FunctionType
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.compiler.source import is_ours
from hingeline.learn.compiled_loops import BindsOnFirstUse, EnvironmentLoop, Members, leaves, readings, state_members
from hingeline.learn.heading import Heading
from hingeline.learn.landing import Landing
from hingeline.learn.task import Task
from hingeline.learn.waypoints import Waypoints
from hingeline.simulation.world import Runway

_BUILT_IN = (Heading, Waypoints, Landing)
_METHODS = ("measure", "reward", "ended", "succeeded", "observe")
_methods_of = operator.attrgetter(*_METHODS)
_STORED = ("b1", "i8", "f4", "f8")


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

    It stands aside for a task that is not built in, that overrides anything which the five methods use, or that has
    been given a value of another type or shape than it started with. NumPy then runs the methods.
    """

    def __init__(self, task: Task, table: Floats) -> None:
        """`task.measure` must have been called, so that all its attributes exist. Observations go to `table`."""
        self._task, count = task, task.sim.count
        self._kind = next((kind for kind in _BUILT_IN if isinstance(task, kind)), None)
        self.rewards, self.ended, self.succeeded = np.zeros(count), np.zeros(count, bool), np.zeros(count, bool)
        self.has_fault = np.zeros((1, 1), bool)
        """Set when a reward is not finite."""
        self.table = table
        self._forms = {path: _form(x, count) for path, x in leaves(self._attributes())} if self._kind else {}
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
        return (len(present) == len(self._seen) and all(map(operator.is_, present, self._seen))) or self._follow()

    def run(self, which: Ints, has_stepped: bool) -> None:
        """Measure and observe those environments, and after a step, find their rewards and outcomes."""
        if has_stepped is not self._has_stepped:
            self._loop.set("has_stepped", has_stepped)
            self._has_stepped = has_stepped
        self._loop.run(which, self._task.sim.threads)

    def _follow(self) -> bool:
        """Bind the attributes that have been replaced, if the loop can take them."""
        task, self._seen = self._task, ()
        if self._is_overridden():
            return False
        values, count = dict(leaves(self._attributes())), len(self.rewards)
        changed = {path: x for path, x in values.items() if x is not self._bound.get(path)}
        if values.keys() != self._forms.keys() or any(
            _form(x, count) != (self._forms[path] or ()) for path, x in changed.items()
        ):
            return False
        for path, x in changed.items():
            if path.startswith("_") and isinstance(x, np.ndarray):  # NumPy may have left one of the simulation's there
                vars(task)[path] = values[path] = x.copy()
            self._loop.set(f"task.{path}", values[path])
        self._bound = values
        self._seen = (*vars(task).values(), *_methods_of(type(task)))
        return True

    def _is_overridden(self) -> bool:
        assert self._kind
        own_classes, used = self._kind.__mro__, _names_used(self._kind)
        if any(not used.isdisjoint(vars(kind)) for kind in type(self._task).__mro__ if kind not in own_classes):
            return True
        methods = [vars(kind)[name] for kind in own_classes for name in used.intersection(vars(kind))]
        return not all(isinstance(method, FunctionType) and is_ours(method) for method in methods)

    def _attributes(self) -> Members:
        """Those of the task that the five methods use."""
        used = _names_used(self._kind)
        return {name: _as_member(x) for name, x in vars(self._task).items() if name in used and name != "sim"}

    @cached_property
    def _loop(self) -> EnvironmentLoop:
        sim, used = self._task.sim, _names_used(self._kind)
        arrays = {
            group: {name: x for name, x in vars(getattr(sim, group)).items() if name in used}
            for group in ("state", "external")
        }
        task = dict(sorted(self._attributes().items())) | {"__class__": self._kind, "sim": arrays}
        outputs = {name: getattr(self, name) for name in ("rewards", "ended", "succeeded", "has_fault", "table")}
        return EnvironmentLoop(
            _evaluate, {"task": task, "state": state_members(sim), "has_stepped": self._has_stepped, **outputs}
        )


@cache
def _names_used(kind: type) -> frozenset[str]:
    """Every attribute name in the code of the five methods, and of the methods that they call."""
    names = list(_METHODS)
    for name in names:
        for method in (vars(owner).get(name) for owner in kind.__mro__):
            names += set(method.__code__.co_names if isinstance(method, FunctionType) else ()).difference(names)
    return frozenset(names)


def _as_member(x: Any) -> Any:
    if isinstance(x, Runway):
        return {name: float(number) for name, number in vars(x).items() if name != "altitude"}
    return float(x) if isinstance(x, int | float | np.integer | np.floating) else x


def _form(x: Any, count: int) -> Any:
    """All about a member that the loop depends on, or None if it can take no such thing."""
    if type(x) is np.ndarray and x.shape[:1] == (count,) and x.flags.writeable and x.dtype.str[1:] in _STORED:
        return x.dtype, x.shape
    return float if type(x) is float else None
