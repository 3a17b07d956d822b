"""One aircraft or a million of the same type, stepped together."""

import math
import operator
import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from hingeline.aircraft.aircraft import Aircraft, part_name, sides_of
from hingeline.common.arrays import Ints
from hingeline.common.devices import require_gpu, to_cpu, to_device_of
from hingeline.common.errors import HingelineError, suggestion
from hingeline.dynamics.airframe.engines import placed_engines
from hingeline.dynamics.models.base import Physics
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.physics.vectors import Quat
from hingeline.simulation.batch import Batch
from hingeline.simulation.compiling import compile_model
from hingeline.simulation.core import SimulationCore
from hingeline.simulation.forces import ForceEvaluator
from hingeline.simulation.instruments import Instruments
from hingeline.simulation.linear import INPUTS, LEVERS, LinearInput, LinearModel, linearise, linearise_with_actuators
from hingeline.simulation.live_arrays import ControlArrays, ExternalArrays, StateArrays, checked_numbers, per_aircraft
from hingeline.simulation.panel_loads import PanelLoads, panel_loads
from hingeline.simulation.poses import EngineAxes, Poses, poses_of
from hingeline.simulation.reset import ResetValues, apply_reset, check_reset, noise_counters, reset_arguments
from hingeline.simulation.snapshot import Snapshot, restore_snapshot, take_snapshot
from hingeline.simulation.trim import Trim
from hingeline.simulation.world import World

if TYPE_CHECKING:
    from hingeline.simulation.gradients.differentiable import DifferentiableStep

MOST_AIRCRAFT = 10_000_000


class TrimWarning(UserWarning):
    """A reset could not find the steady flight that it was asked for."""


class Simulation:
    """A batch of `count` aircraft of one type. They start in trimmed, level flight, 1,000 m up and heading north.

    `threads` is the most that a step may use; by default, one for each core. Results do not depend on it.
    `dtype="float32"` halves the precision and the time of a step; `position_ned` and `time` stay float64.
    `device="cuda"` flies them on an NVIDIA GPU, and makes its arrays CuPy's.
    """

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
        device: str = "cpu",
    ) -> None:
        if not isinstance(aircraft, Aircraft):
            raise HingelineError(f"A simulation needs an aircraft: pass hingeline.load({aircraft!r}).")
        if not (isinstance(dt, int | float | np.floating) and 0 < dt <= 10):
            raise HingelineError(f"dt is the step in seconds, above 0 and up to 10, not {dt!r}.")
        if not isinstance(world, World | None):
            raise HingelineError(f"world must be a hingeline.World, not {world!r}.")
        count, seed, bits = _whole("count", count, 1, MOST_AIRCRAFT), _whole("seed", seed, 0, math.inf), _bits_of(dtype)
        threads, batch = _thread_count(threads), _batch_class(device)(compile_model(aircraft, physics), count, bits)
        self._core = SimulationCore(aircraft, batch, world or World(), float(dt))
        self._core.threads = threads
        self._reset(np.arange(count), seed, False, None, {})

    if not TYPE_CHECKING:  # a type checker would take this to allow any member

        def __setattr__(self, name, value):
            if not (name.startswith("_") or hasattr(type(self), name)):
                remedy = self._where_to_set(name)
                if remedy or type(self) is Simulation:  # a subclass may have members of its own
                    raise AttributeError(
                        remedy or f"A simulation has no '{name}'. Set one of sim.controls or sim.state."
                    )
            super().__setattr__(name, value)

    def _where_to_set(self, name: str) -> str:
        if "_core" not in vars(self):
            return ""
        if name in vars(self.controls):
            return f"A control is set as sim.controls.{name}."
        for holder in ("external", "state", "world"):
            if name in vars(getattr(self, holder)):
                return f"That is set as sim.{holder}.{name}."
        if name in reset_arguments(self._core.batch):
            return f"That is set by a reset: sim.reset({name}=...)."
        return f"sim.instruments.{name} can only be read. Set sim.state, or reset." if name in vars(Instruments) else ""

    @property
    def aircraft(self) -> Aircraft:
        return self._core.aircraft

    @property
    def threads(self) -> int:
        """The most threads that a step may use. Set it to None for one per core."""
        return self._core.threads

    @threads.setter
    def threads(self, threads: int | None) -> None:
        self._core.threads = _thread_count(threads)

    @property
    def count(self) -> int:
        return self._core.batch.count

    @property
    def dt(self) -> float:
        return self._core.dt

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"float{self._core.batch.bits}")

    @property
    def device(self) -> str:
        return self._core.batch.device

    @property
    def physics(self) -> Physics:
        return self._core.compiled.physics

    @property
    def world(self) -> World:
        return self._core.world

    @property
    def controls(self) -> ControlArrays:
        """The pilot's inputs, as live arrays."""
        return self._core.batch.controls

    @property
    def state(self) -> StateArrays:
        """Each aircraft's state, as live arrays."""
        return self._core.batch.state

    @property
    def external(self) -> ExternalArrays:
        """Outside forces, wind, ground and loading, as live arrays. They outlast resets."""
        return self._core.batch.external

    @property
    def instruments(self) -> Instruments:
        """Air data, attitude and loads. Each reading is a new array."""
        return Instruments(self._core.batch, self._core.world)

    @property
    def max_throttle(self) -> float:
        """1.1 with reheat, and otherwise 1."""
        return self._core.airframe.max_throttle

    @property
    def stall_speed(self) -> float:
        """The approximate indicated stall speed, flaps up: a scale for choosing speeds that suit any aircraft."""
        return self._core.airframe.stall_speed

    @property
    def engine_names(self) -> list[str]:
        """In the order of the columns of per-engine arrays, such as `state.rpm`."""
        return [name for name, _, _ in placed_engines(self.aircraft.description)]

    def step(self, steps: int = 1) -> None:
        """Advance every active aircraft by that many steps of `dt`."""
        if type(steps) is not int or not 0 <= steps < 2**40:
            steps = _whole("steps", steps, 0, 2**40)
        self._core.step(steps)

    def advance(self, seconds: float) -> int:
        """Take the whole steps that fit in a frame of any length, and keep the rest for later. Returns how many."""
        if not (isinstance(seconds, Real) and 0 <= float(seconds) < math.inf):
            raise HingelineError(f"advance takes a finite number of seconds, 0 or more, not {seconds!r}.")
        steps = self._core.whole_steps(float(seconds))
        self.step(steps)
        return steps

    def poses(
        self, up: str = "y", handedness: str = "right", *, mask: ArrayLike | None = None, units_per_metre: float = 1.0
    ) -> Poses:
        """Where to draw each aircraft and its parts, in an engine's axes, at the time that `advance` has reached."""
        self._core.require_cpu("poses")
        axes = EngineAxes(up, handedness, units_per_metre)
        return poses_of(self.aircraft, self._core.batch, self._core.select(mask), self._core.unstepped_time, axes)

    def press(self, pitch: ArrayLike = 0, roll: ArrayLike = 0, yaw: ArrayLike = 0) -> None:
        """Under `KinematicPhysics`, turn the aircraft at once by these multiples of `press_angle`."""
        if not isinstance(self.physics, KinematicPhysics):
            raise HingelineError("Only the kinematic flight model takes presses. Set sim.controls instead.")
        self._core.require_cpu("press")
        presses: Any = [
            checked_numbers(*named, (self.count,)) for named in (("pitch", pitch), ("roll", roll), ("yaw", yaw))
        ]
        free = self.state.active & ~self.state.crashed
        self.state.attitude[free] = np.array(self.physics.pressed(Quat(*self.state.attitude.T), *presses)).T[free]
        self._core.find_forces()

    def command(self, name: str, value: ArrayLike, mask: ArrayLike | None = None) -> None:
        """Take a part or an engine away from the pilot, and send it to a value: an angle in radians, or a throttle."""
        which, (are_engines, numbers) = self._core.select(mask), columns_named(self.aircraft, name)
        values = per_aircraft(name, value, (), which, self.count, allow_nan=True)
        overrides = self.controls.engine_throttle if are_engines else self.controls.part_override
        overrides[which[:, None], numbers] = to_device_of(overrides, values[:, None])

    def jam(self, name: str, mask: ArrayLike | None = None) -> None:
        """Hold a part or an engine where it is now."""
        are_engines, numbers = columns_named(self.aircraft, name)
        chosen = self._core.select(mask)[:, None], numbers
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
        variant_values: Mapping[str, ArrayLike] | None = None,
        **values: Unpack[ResetValues],
    ) -> Trim | None:
        """Start the aircraft in `mask` afresh: by default all of them, in steady level flight. Returns their trim.

        Where: `north`, `east`, `altitude`, `heading`.
        Steady flight: `airspeed` (true), `indicated_airspeed` or `mach`; `turn_rate`; and `climb` or `throttle`.
        Set-up: `flaps`, `gear`, `airbrake`, `brake`, `occupied`, and `ignition` for each engine.
        `parked` stands it on the ground, or holds it in its launcher unless `launch_remaining=0`.
        `pitch`, `bank` and any member of `state` are laid over the trim. `trim=False` gives the bare state instead.
        `seed` decides the gusts and turbulence: one for the simulation, or an array with each aircraft's own.
        A variant's own axes and states may be keywords too; in typed code, pass them in `variant_values`.
        """
        found = self._reset(self._core.select(mask), seed, parked, trim, {**values, **(variant_values or {})})
        if found and found.failed.any():
            reason = found.reasons[int(found.failed.argmax())]
            warnings.warn(f"No steady flight: it starts as near to it as it can ({reason}).", TrimWarning, stacklevel=2)
        return found

    def _reset(self, which: Ints, seed: ArrayLike | None, parked: bool, trim: bool | None, values: Any) -> Trim | None:
        if not len(which):
            return None
        counters = self.state.noise_counter[which] if seed is None else noise_counters(to_cpu(seed), which, self.count)
        start = check_reset(self._core.batch, which, values, parked, trim)
        with self._core.watchers.restarting(which):
            found = apply_reset(self._core.batch, self._core.world, which, start, to_cpu(counters))
        if len(which) == self.count:
            self._core.unstepped_time = 0.0
        return found

    def snapshot(self) -> Snapshot:
        """A copy of all that changes, for `restore`."""
        return take_snapshot(self._core)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this simulation, or of one with the same aircraft, flight model and count."""
        restore_snapshot(self._core, snapshot)

    def linearise(
        self, index: int = 0, *, inputs: Sequence[str] = INPUTS, servos: bool = False, slew: float = 0.0
    ) -> LinearModel:
        """The linear model about one aircraft's present state and controls, in free air.

        `inputs` are controls, or parts and engines as `command` takes them.
        `servos` adds states for the servos' lags and delays.
        `slew` adds the rate limits of the stick and the servos, as lags that suit a step of that share of full travel.
        """
        _check_names("inputs", inputs, "['pitch', 'throttle']", least=1)
        if not (isinstance(slew, Real) and 0 <= float(slew) <= 2):
            raise HingelineError(f"slew is the size of a step, as a share of full travel such as 0.2, not {slew!r}.")
        evaluator, batch = ForceEvaluator(self._core.compiled, self._core.world), self._core.batch
        index, chosen = _whole("index", index, 0, self.count - 1), [self._linear_input(name) for name in inputs]
        if not (servos or slew):
            return linearise(evaluator, batch, index, chosen)
        names = [part.name for part in self.aircraft.parts]
        return linearise_with_actuators(evaluator, batch, index, chosen, names, bool(servos), float(slew))

    def differentiable(
        self, *, controls: Sequence[str] | None = None, parameters: Sequence[str] = (), ground: bool = True
    ) -> "DifferentiableStep":
        """The step as a pure function, with exact slopes.

        `controls` are as `linearise` takes its inputs: by default the stick, the throttle and a variant's axes.
        `parameters` are members of `external`, the flight model's parameters, and table coefficients such as "Cm_q".
        `ground=False` leaves out the wheels and all other contact, for fewer states and a shorter step.
        """
        from hingeline.simulation.gradients.differentiable import DifferentiableStep

        self._core.require_cpu("differentiable")
        controls = (*INPUTS, *self.physics.axes) if controls is None else controls
        _check_names("controls", controls, "['pitch', 'throttle']")
        _check_names("parameters", parameters, "['mass_scale', 'wind_ned']")
        return DifferentiableStep(self._core, [self._linear_input(name) for name in controls], parameters, bool(ground))

    def _linear_input(self, name: str) -> LinearInput:
        if name in (controls := (*INPUTS, *LEVERS, *self.physics.axes)):
            return LinearInput(name, name)
        are_engines, numbers = columns_named(self.aircraft, name, controls)
        return LinearInput(name, "engine_throttle" if are_engines else "part_override", numbers)

    def panel_loads(self, index: int = 0) -> PanelLoads | None:
        """The force and flow separation on each of one aircraft's panels. None if the flight model has no panels."""
        column = to_cpu(self._core.batch.read(np.array([_whole("index", index, 0, self.count - 1)])))[:, 0]
        return panel_loads(self._core.compiled, column, self._core.world)

    def __getstate__(self) -> dict[str, Any]:
        core = self._core
        parts = core.aircraft, core.compiled, core.batch.bits, core.world, core.dt, core.threads, self.snapshot()
        return vars(self) | {"_core": (self.device, *parts)}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        device, aircraft, compiled, bits, world, dt, threads, snapshot = saved["_core"]
        batch = _batch_class(device)(compiled, snapshot.count, bits)
        vars(self).update(saved, _core=SimulationCore(aircraft, batch, world, dt))
        self.threads = threads
        self.restore(snapshot)


def _check_names(what: str, names: Sequence[str], example: str, least: int = 0) -> None:
    if isinstance(names, str) or len(set(names)) < max(len(names), least):
        raise HingelineError(f"{what} is a list of different names, such as {example}, not {names!r}.")


def _thread_count(threads: int | None) -> int:
    return (os.cpu_count() or 1) if threads is None else _whole("threads", threads, 1, 256)


def _batch_class(device: str) -> type[Batch]:
    if str(device) == "cpu":
        return Batch
    if str(device) != "cuda":
        raise HingelineError(f"device is 'cpu' or 'cuda', not {device!r}. CUDA_VISIBLE_DEVICES chooses among GPUs.")
    from hingeline.simulation.cuda_batch import CudaBatch

    require_gpu()
    return CudaBatch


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


class NamedColumns(NamedTuple):
    are_engines: bool
    numbers: list[int]


def columns_named(aircraft: Aircraft, name: str, controls: Sequence[str] = ()) -> NamedColumns:
    """An engine or a part; or both sides of an engine or a control, by the name that its file gives it.

    `controls` are the other names that the caller would have taken.
    """
    part_numbers = {part.name: number for number, part in enumerate(aircraft.parts)}
    known = {part: NamedColumns(False, [number]) for part, number in part_numbers.items()}
    for surface in aircraft.description.surfaces:
        for control in surface.controls:
            both_sides = set()
            for side in sides_of(surface):
                own = part_name(surface, control, side)
                leaves = (own, f"{own}_lower") if control.kind == "drag_rudder" else (own,)
                known[own] = NamedColumns(False, [part_numbers[leaf] for leaf in leaves if leaf in part_numbers])
                both_sides.update(known[own].numbers)
            known.setdefault(control.name, NamedColumns(False, sorted(both_sides)))
    engines = placed_engines(aircraft.description)
    for number, (own_name, engine, _) in enumerate(engines):
        known[engine.name] = NamedColumns(True, [n for n, (_, other, _) in enumerate(engines) if other is engine])
        known[own_name] = NamedColumns(True, [number])
    if name not in known:
        what, remedy = f"{'control, ' * bool(controls)}part or engine", suggestion(str(name), [*controls, *known])
        raise HingelineError(f"{aircraft.name} has no {what} {name!r}. {remedy}")
    return known[name]
