"""One aircraft or a million of the same type, stepped together."""

import math
import operator
import os
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.description import Description
from hingeline.arrays import Floats, Ints
from hingeline.errors import HingelineError
from hingeline.flight.airframe.engines import placed_engines
from hingeline.flight.engine_axes import EngineAxes
from hingeline.flight.instruments import Instruments
from hingeline.flight.kernel.batch import Batch
from hingeline.flight.kernel.live import LiveArrays, checked_numbers
from hingeline.flight.linear import LinearModel, linearise
from hingeline.flight.models.base import Physics
from hingeline.flight.models.choose import MODELS, design_for
from hingeline.flight.models.kinematic import KinematicPhysics
from hingeline.flight.names import columns_named
from hingeline.flight.panel_loads import PanelLoads, panel_loads
from hingeline.flight.poses import Poses, poses_of
from hingeline.flight.probe import Probe
from hingeline.flight.reset import checked_start, for_chosen, reset_arguments, restart
from hingeline.flight.seeds import noise_counters
from hingeline.flight.trim import Trim
from hingeline.flight.watchers import Watchers
from hingeline.flight.world import World
from hingeline.physics.vectors import Quat

MOST_AIRCRAFT = 10_000_000
# Python hears Ctrl-C only between calls of the kernel, so a long run is cut into calls of about this length.
_LONGEST_CALL_S = 0.1
_LEAST_STEPS_A_CALL = 8  # fewer would fetch a large batch from memory too often
_QUICK_AIRCRAFT_STEPS = 4096


class TrimWarning(UserWarning):
    """A reset could not find the steady flight that it was asked for."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Every control, state and external value of a simulation. The world is not part of it."""

    data: Floats
    count: int
    unstepped_time: float
    description: Description = field(repr=False)
    flight_model: str
    """The built-in model that it comes from, and a variant's own axes and states."""


class Simulation:
    """Starts in trimmed, level flight, 1,000 m up and heading north.

    `threads` is the most that a step may use; by default, one for each core. Results do not depend on it.
    `dtype="float32"` halves the precision and the time of a step; `position_ned` and `time` stay float64.
    """

    threads: int

    def __init__(
        self,
        aircraft: Aircraft,
        count: int = 1,
        physics: Physics | type[Physics] | str | None = None,
        dt: float = 1 / 120,
        seed: int = 0,
        threads: int | None = None,
        *,
        world: World | None = None,
        dtype: DTypeLike = "float64",
    ) -> None:
        if not isinstance(aircraft, Aircraft):
            raise HingelineError(f"A simulation needs an aircraft: pass hingeline.load({aircraft!r}).")
        if not (isinstance(dt, int | float | np.floating) and 0 < dt <= 10):
            raise HingelineError(f"dt is the step in seconds, above 0 and up to 10, not {dt!r}.")
        if not isinstance(world, World | None):
            raise HingelineError(f"world must be a hingeline.World, not {world!r}.")
        self._aircraft, self._dt, self._world, self._unstepped_time = aircraft, float(dt), world or World(), 0.0
        self.threads = threads  # type: ignore[assignment]
        count, seed = _whole("count", count, 1, MOST_AIRCRAFT), _whole("seed", seed, 0, math.inf)
        self._watchers, bits = Watchers(), _bits_of(dtype)
        self._batch = Batch(design_for(aircraft, physics), count, bits)
        self._reset(np.arange(count), seed, False, None, {})

    def __setattr__(self, name: str, value: Any) -> None:
        if not (name.startswith("_") or name == "threads" or hasattr(type(self), name)):
            mend = self._where_to_set(name)
            if mend or type(self) is Simulation:  # a subclass may have members of its own
                raise AttributeError(
                    mend or f"A simulation has no '{name}'. Set a member of sim.controls or sim.state."
                )
        if name == "threads":
            value = (os.cpu_count() or 1) if value is None else _whole("threads", value, 1, 256)
        super().__setattr__(name, value)

    def _where_to_set(self, name: str) -> str:
        if "_batch" not in vars(self):
            return ""
        if name in vars(self.controls):
            return f"A control is set as sim.controls.{name}."
        for holder in ("external", "state", "world"):
            if name in vars(getattr(self, holder)):
                return f"That is set as sim.{holder}.{name}."
        if name in reset_arguments(self._batch):
            return f"That is set by a reset: sim.reset({name}=...)."
        return f"sim.instruments.{name} can only be read. Set sim.state, or reset." if name in vars(Instruments) else ""

    @property
    def aircraft(self) -> Aircraft:
        return self._aircraft

    @property
    def count(self) -> int:
        return self._batch.count

    @property
    def dt(self) -> float:
        return self._dt

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"float{self._batch.bits}")

    @property
    def physics(self) -> Physics:
        return self._batch.design.physics

    @property
    def world(self) -> World:
        return self._world

    @property
    def controls(self) -> LiveArrays:
        return self._batch.controls

    @property
    def state(self) -> LiveArrays:
        return self._batch.state

    @property
    def external(self) -> LiveArrays:
        return self._batch.external

    @property
    def instruments(self) -> Instruments:
        return Instruments(self._batch, self._world)

    @property
    def max_throttle(self) -> float:
        """1.1 with reheat, and otherwise 1."""
        return self._batch.design.airframe.max_throttle

    @property
    def stall_speed(self) -> float:
        """Roughly, flaps up and indicated: a scale for choosing speeds that suit any aircraft."""
        return self._batch.design.airframe.stall_speed

    @property
    def engine_names(self) -> list[str]:
        """The columns of the arrays that have one for each engine."""
        return [name for name, _, _ in placed_engines(self.aircraft.description)]

    def step(self, steps: int = 1) -> None:
        if type(steps) is not int or not 0 <= steps < 2**40:
            steps = _whole("steps", steps, 0, 2**40)
        if steps <= _LEAST_STEPS_A_CALL or steps * self._batch.count <= _QUICK_AIRCRAFT_STEPS:
            self._step(steps)
            return
        at_once = max(_QUICK_AIRCRAFT_STEPS // self._batch.count, _LEAST_STEPS_A_CALL)
        while steps:
            some, started = min(at_once, steps), time.perf_counter()
            self._step(some)
            steps -= some
            at_once = max(int(some * _LONGEST_CALL_S / (time.perf_counter() - started + 1e-6)), _LEAST_STEPS_A_CALL)

    def _step(self, steps: int) -> None:
        if self._watchers.members:
            self._watchers.step(steps, lambda some: self._batch.step(self._world, some, self._dt, self.threads))
        else:
            self._batch.step(self._world, steps, self._dt, self.threads)

    def advance(self, seconds: float) -> int:
        """Take the whole steps that fit in a frame of any length, and keep the rest for later. Returns how many."""
        if not (isinstance(seconds, Real) and 0 <= float(seconds) < math.inf):
            raise HingelineError(f"advance takes a finite number of seconds, 0 or more, not {seconds!r}.")
        steps = int((self._unstepped_time + seconds) / self._dt + 1e-9)
        self._unstepped_time = max(self._unstepped_time + seconds - steps * self._dt, 0.0)
        self.step(steps)
        return steps

    def poses(
        self, up: str = "y", handedness: str = "right", *, mask: ArrayLike | None = None, units_per_metre: float = 1.0
    ) -> Poses:
        """Where to draw each aircraft and its parts, in an engine's axes, at the time that `advance` has reached."""
        axes = EngineAxes(up, handedness, units_per_metre)
        return poses_of(self.aircraft, self._batch, self._chosen(mask), self._unstepped_time, axes)

    def press(self, pitch: ArrayLike = 0, roll: ArrayLike = 0, yaw: ArrayLike = 0) -> None:
        """Turn kinematic aircraft at once, by that many of their fixed steps."""
        if not isinstance(self.physics, KinematicPhysics):
            raise HingelineError("Only the kinematic flight model takes presses. Set sim.controls instead.")
        presses: Any = [
            checked_numbers(*named, (self.count,)) for named in (("pitch", pitch), ("roll", roll), ("yaw", yaw))
        ]
        free = self.state.active & ~self.state.crashed
        self.state.attitude[free] = np.array(self.physics.pressed(Quat(*self.state.attitude.T), *presses)).T[free]
        self._batch.find_forces(self._world)

    def command(self, name: str, value: ArrayLike, mask: ArrayLike | None = None) -> None:
        """Take a part or an engine away from the pilot, and send it to a value: an angle in radians, or a throttle."""
        which, (are_engines, numbers) = self._chosen(mask), columns_named(self.aircraft, name)
        values = for_chosen(name, value, (), which, self.count, allow_nan=True)
        overrides = self.controls.engine_throttle if are_engines else self.controls.part_override
        overrides[which[:, None], numbers] = values[:, None]

    def jam(self, name: str, mask: ArrayLike | None = None) -> None:
        """Hold a part or an engine where it is now."""
        are_engines, numbers = columns_named(self.aircraft, name)
        chosen = self._chosen(mask)[:, None], numbers
        if are_engines:
            self.controls.engine_throttle[chosen] = self.state.spool[chosen]
        else:
            self.controls.part_override[chosen] = self.state.part_values[chosen]

    def release(self, name: str, mask: ArrayLike | None = None) -> None:
        """Give a commanded or jammed part or engine back to the pilot. A reset gives them all back."""
        self.command(name, math.nan, mask)

    def reset(
        self,
        *,
        mask: ArrayLike | None = None,
        parked: bool = False,
        trim: bool | None = None,
        seed: ArrayLike | None = None,
        **values: ArrayLike | None,
    ) -> Trim | None:
        """Start the aircraft in `mask` afresh: by default all of them, in steady level flight. Returns their trim.

        Where: `north`, `east`, `altitude`, `heading`.
        Steady flight: `airspeed` (true), `indicated_airspeed` or `mach`; `turn_rate`; and `climb` or `throttle`.
        Set-up: `flaps`, `gear`, `airbrake`, `brake`, `occupied`, and `ignition` for each engine.
        `pitch`, `bank` and any member of `state` are laid over the trim. `trim=False` gives the bare state instead.
        `seed` decides the gusts and turbulence: one for the simulation, or an array with each aircraft's own.
        """
        found = self._reset(self._chosen(mask), seed, parked, trim, values)
        if found and found.failed.any():
            reason = found.reasons[int(found.failed.argmax())]
            warnings.warn(f"No steady flight: it starts as near to it as it can ({reason}).", TrimWarning, stacklevel=2)
        return found

    def _reset(self, which: Ints, seed: ArrayLike | None, parked: bool, trim: bool | None, values: Any) -> Trim | None:
        if not len(which):
            return None
        counters = self.state.noise_counter[which] if seed is None else noise_counters(seed, which, self.count)
        start = checked_start(self._batch, which, values, parked, trim)
        with self._watchers.restarting(which):
            found = restart(self._batch, self._world, which, start, counters)
        if len(which) == self.count:
            self._unstepped_time = 0.0
        return found

    def _chosen(self, mask: ArrayLike | None) -> Ints:
        if mask is None:
            return np.arange(self.count)
        try:
            which = np.arange(self.count)[np.atleast_1d(mask) if np.size(mask) else []].reshape(-1)
        except IndexError:
            raise HingelineError(f"mask must be {self.count} booleans, or indices below {self.count}.") from None
        if len(np.unique(which)) < len(which):
            raise HingelineError("mask names an aircraft twice. If it holds zeros and ones, pass mask.astype(bool).")
        return which

    def snapshot(self) -> Snapshot:
        data, description = self._batch.read(slice(None)), self.aircraft.description
        return Snapshot(data, self.count, self._unstepped_time, description, _flight_model(self.physics))

    def restore(self, snapshot: Snapshot) -> None:
        if not isinstance(snapshot, Snapshot):
            raise HingelineError("That is no snapshot. Pass what sim.snapshot() returned.")
        own, theirs = self.aircraft.description, snapshot.description
        for what, differs in {
            f"aircraft ({theirs.name!r})": theirs is not own and theirs != own,
            f"flight model ({snapshot.flight_model})": snapshot.flight_model != _flight_model(self.physics),
            f"count ({snapshot.count:,})": snapshot.count != self.count,
            "rig": len(snapshot.data) != len(self._batch.data),
        }.items():
            if differs:
                raise HingelineError(f"That snapshot is of another {what}. Restore it into a simulation like its own.")
        with self._watchers.restarting(np.arange(self.count)):
            self._batch.write(slice(None), snapshot.data)
        self._unstepped_time = snapshot.unstepped_time

    def linearise(self, index: int = 0) -> LinearModel:
        """The linear model about one aircraft's present state and controls, in free air."""
        return linearise(Probe(self._batch.design, self._world), self._batch, _whole("index", index, 0, self.count - 1))

    def panel_loads(self, index: int = 0) -> PanelLoads | None:
        """The force on each of one aircraft's panels now, and its stall. None if the flight model has no panels."""
        column = self._batch.read(np.array([_whole("index", index, 0, self.count - 1)]))[:, 0]
        return panel_loads(self._batch.design, column, self._world)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_batch": (self._batch.design, self._batch.bits, self.snapshot()), "_watchers": None}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        design, bits, snapshot = saved["_batch"]
        vars(self).update(saved, _batch=Batch(design, snapshot.count, bits), _watchers=Watchers())
        self.restore(snapshot)


def _flight_model(physics: Physics) -> str:
    names = {model: name for name, model in MODELS.items()}
    base = next((names[model] for model in type(physics).__mro__ if model in names), type(physics).__name__)
    return " + ".join([base, *physics.axes, *physics.states])


def _bits_of(dtype: DTypeLike) -> int:
    with suppress(TypeError, ValueError):
        if (kind := np.dtype(dtype)) in (np.float32, np.float64):
            return 8 * kind.itemsize
    raise HingelineError(f"dtype must be 'float64' or 'float32', not {dtype!r}.")


def _whole(name: str, value: Any, low: int, high: float) -> int:
    if not (isinstance(value, int | np.integer) and low <= value <= high):
        upper = f" to {high:,}" if high < 1e9 else " up"
        raise HingelineError(f"{name} must be a whole number from {low}{upper}, not {value!r}.")
    return operator.index(value)
