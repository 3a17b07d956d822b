"""One aircraft or a million of the same type, stepped together."""

import math
import operator
import os
import warnings
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from hingeline.aircraft.aircraft import Aircraft
from hingeline.arrays import Floats, Ints
from hingeline.errors import HingelineError
from hingeline.flight.airframe.engines import placed_engines
from hingeline.flight.engine_axes import EngineAxes
from hingeline.flight.instruments import Instruments
from hingeline.flight.kernel.batch import Batch
from hingeline.flight.kernel.live import LiveArrays, checked_numbers
from hingeline.flight.linear import LinearModel, linearise
from hingeline.flight.models.base import Physics
from hingeline.flight.models.choose import design_for
from hingeline.flight.models.kinematic import KinematicPhysics
from hingeline.flight.names import columns_named
from hingeline.flight.panel_loads import PanelLoads, panel_loads
from hingeline.flight.poses import Poses, poses_of
from hingeline.flight.probe import Probe
from hingeline.flight.reset import checked_start, for_chosen, restart
from hingeline.flight.seeds import noise_counters
from hingeline.flight.trim import Trim
from hingeline.flight.watchers import Watchers
from hingeline.flight.world import World
from hingeline.physics.vectors import Quat

MOST_AIRCRAFT = 10_000_000


class TrimWarning(UserWarning):
    """A reset could not find the steady flight that it was asked for."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Every control, state and external value of a simulation. The world is not part of it."""

    data: Floats
    count: int
    unstepped_time: float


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
        self.aircraft, self._dt, self._world, self._unstepped_time = aircraft, float(dt), world or World(), 0.0
        self.threads = threads  # type: ignore[assignment]
        count, seed = _whole("count", count, 1, MOST_AIRCRAFT), _whole("seed", seed, 0, math.inf)
        self._watchers, bits = Watchers(), _bits_of(dtype)
        self._batch = Batch(design_for(aircraft, physics), count, bits)
        self._reset(np.arange(count), seed, False, None, {})

    def __setattr__(self, name: str, value: Any) -> None:
        if "_batch" in vars(self) and name in vars(self.controls):
            raise AttributeError(f"A control is set as sim.controls.{name}.")
        if "_batch" in vars(self) and name in vars(self.external):
            raise AttributeError(f"That is set as sim.external.{name}.")
        if name == "threads":
            value = (os.cpu_count() or 1) if value is None else _whole("threads", value, 1, 256)
        super().__setattr__(name, value)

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
        Steady flight: `airspeed`, `turn_rate`, and either `climb` or `throttle` (0 is a glide).
        Set-up: `flaps`, `gear`, `airbrake`, `brake`, `occupied`, and `ignition` for each engine.
        Any member of `state` may be given too. An attitude, velocity, rate, `pitch` or `bank` turns trimming off.
        `seed` decides the turbulence: one for the simulation, or an array with each aircraft's own.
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
        return Snapshot(self._batch.read(slice(None)), self.count, self._unstepped_time)

    def restore(self, snapshot: Snapshot) -> None:
        if not isinstance(snapshot, Snapshot) or snapshot.data.shape != (len(self._batch.data), self.count):
            raise HingelineError("That is no snapshot of a simulation with this aircraft, flight model and count.")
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
