"""The package's internal interface to a simulation, for the autopilot, tasks, recorder and server.

It imports the compiled step only for its types, so that a replay can be served without the compiler.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from hingeline.common.arrays import Ints
from hingeline.common.devices import to_cpu
from hingeline.common.errors import HingelineError

if TYPE_CHECKING:
    from hingeline.aircraft.aircraft import Aircraft
    from hingeline.dynamics.compiled import CompiledModel
    from hingeline.dynamics.constants import Airframe
    from hingeline.simulation.batch import Batch
    from hingeline.simulation.world import World

# Python hears Ctrl-C only between calls of the kernel, so a long run is cut into calls of about this length.
_LONGEST_CALL_S = 0.1
_MIN_STEPS_A_CALL = 16  # fewer would fetch a large batch from memory too often, and split an action's 12 steps
_QUICK_AIRCRAFT_STEPS = 4096


class Watcher(Protocol):
    """A viewer or a recorder, which looks at a simulation between steps. It is called on the thread that steps."""

    def before_steps(self, steps: int) -> int:
        """How many of them may be taken before its next look: one or more."""
        ...

    def after_steps(self, steps: int) -> None: ...

    def before_restart(self, which: Ints) -> None: ...


class Watchers:
    def __init__(self) -> None:
        self.members: tuple[Watcher, ...] = ()
        self.writing = threading.Lock()
        """Held while the state is half written."""

    def add(self, watcher: Watcher) -> None:
        self.members = (*self.members, watcher)

    def remove(self, watcher: Watcher) -> None:
        self.members = tuple(member for member in self.members if member is not watcher)

    def step(self, steps: int, take: Callable[[int], None]) -> None:
        while steps:
            members, allowed = self.members, steps
            for watcher in members:
                allowed = watcher.before_steps(allowed)
            with self.writing:
                take(allowed)
            for watcher in members:
                watcher.after_steps(allowed)
            steps -= allowed

    @contextmanager
    def restarting(self, which: Ints) -> Iterator[None]:
        with self.writing:
            for watcher in self.members:
                watcher.before_restart(which)
            yield


class SimulationCore:
    """All that a `Simulation` holds. Its methods trust their arguments, unless they say otherwise."""

    def __init__(self, aircraft: "Aircraft", batch: "Batch", world: "World", dt: float) -> None:
        self.aircraft, self.batch, self.world, self.dt = aircraft, batch, world, dt
        self.threads, self.watchers = 1, Watchers()
        self.unstepped_time = 0.0
        """The seconds that `whole_steps` has carried over."""
        self.named_arrays: dict[str, NDArray[Any]] = {}
        """State that a higher layer keeps, such as the autopilot's, with one entry for each aircraft.

        Snapshots, pickles and `copy_aircraft` carry these arrays. A reset leaves them alone.
        """

    @property
    def compiled(self) -> "CompiledModel":
        return self.batch.compiled

    @property
    def airframe(self) -> "Airframe":
        return self.batch.compiled.airframe

    def named_array(self, name: str, dtype: DTypeLike, shape: tuple[int, ...] = ()) -> NDArray[Any]:
        """That member of `named_arrays`, created or padded with zeros so that each aircraft has at least `shape`."""
        if name not in self.named_arrays:
            self.named_arrays[name] = np.zeros((self.batch.count, *shape), dtype)
        array = self.named_arrays[name]
        padding = [(0, max(wanted - size, 0)) for wanted, size in zip(shape, array.shape[1:], strict=True)]
        if any(after for _, after in padding):
            self.named_arrays[name] = array = np.pad(array, [(0, 0), *padding])
        return array

    def write_named_arrays(self, source: dict[str, NDArray[Any]], which: Ints | slice) -> None:
        """Copy those aircraft's entries in place, so that views stay live. An array that `source` lacks is kept."""
        for name, array in source.items():
            self.named_array(name, array.dtype, array.shape[1:])[which, *map(slice, array.shape[1:])] = array[which]

    def select(self, mask: ArrayLike | None) -> Ints:
        """Checks a user's mask, and returns the indices of its aircraft."""
        count, mask = self.batch.count, to_cpu(mask)
        if mask is None:
            return np.arange(count)
        try:
            which = np.arange(count)[np.atleast_1d(mask) if np.size(mask) else []].reshape(-1)
        except IndexError:
            raise HingelineError(f"mask must be {count} booleans, or indices below {count}.") from None
        if not np.diff(np.sort(which)).all():
            raise HingelineError("mask names an aircraft twice. If it holds zeros and ones, pass mask.astype(bool).")
        return which

    def require_cpu(self, what: str) -> None:
        if self.batch.device != "cpu":
            raise HingelineError(
                f"{what} needs a simulation on the CPU. Make one with no device, and restore this one's snapshot in it."
            )

    def whole_steps(self, seconds: float) -> int:
        """How many steps fit in that time and in what was left over before. The new remainder is kept."""
        steps, self.unstepped_time = whole_steps(self.unstepped_time + seconds, self.dt)
        return steps

    def step(self, steps: int) -> None:
        if (
            steps > _MIN_STEPS_A_CALL
            and steps * self.batch.count > _QUICK_AIRCRAFT_STEPS
            and self.batch.device == "cpu"
        ):
            self._step_interruptibly(steps)
        elif self.watchers.members:
            self._step_at_once(steps)
        else:  # spelt out, since for one aircraft a call is a good part of the step
            self.batch.step(self.world, steps, self.dt, self.threads)

    def _step_interruptibly(self, steps: int) -> None:
        at_once = max(_QUICK_AIRCRAFT_STEPS // self.batch.count, _MIN_STEPS_A_CALL)
        while steps:
            some, started = min(at_once, steps), time.perf_counter()
            self._step_at_once(some)
            steps -= some
            at_once = max(int(some * _LONGEST_CALL_S / (time.perf_counter() - started + 1e-6)), _MIN_STEPS_A_CALL)

    def _step_at_once(self, steps: int) -> None:
        if self.watchers.members:
            self.watchers.step(steps, lambda some: self.batch.step(self.world, some, self.dt, self.threads))
        else:
            self.batch.step(self.world, steps, self.dt, self.threads)

    def find_forces(self) -> None:
        """Bring the forces, the wind and the ground's height up to date with a state that was written."""
        self.batch.find_forces(self.world)

    def copy_aircraft(self, source: "SimulationCore", which: Ints) -> None:
        """From the same places in a simulation of the same aircraft. To a watcher it is a reset."""
        with self.watchers.restarting(which):
            self.batch.write(which, source.batch.read(which))
            self.write_named_arrays(source.named_arrays, which)


def whole_steps(seconds: float, dt: float) -> tuple[int, float]:
    """How many fit in that time, and the time that is left."""
    steps = int(seconds / dt + 1e-9)
    return steps, max(seconds - steps * dt, 0.0)


class _HasCore(Protocol):
    _core: SimulationCore


def core_of(sim: _HasCore) -> SimulationCore:
    return sim._core
