"""`Task`, the class that defines a reinforcement-learning problem, and what its methods are given.

The built-in tasks' `measure`, `reward`, `ended`, `succeeded` and `observe` are also traced (see `compiled_task`), with
one environment's number in place of each 1-D array. So they keep to arithmetic, and to NumPy's functions of numbers.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from hingeline.autopilot.autopilot import Autopilot
from hingeline.common.arrays import Bools, Floats
from hingeline.common.errors import HingelineError
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.simulation.core import core_of
from hingeline.simulation.initial_state import true_from_equivalent
from hingeline.simulation.reset import Keys, splitmix64
from hingeline.simulation.simulation import Simulation

HEIGHT_UNIT_S = 2.5
"""The built-in tasks measure heights in the distance that the aircraft cruises in this time."""
_MARKER = 0.4375  # any value that no rescaling leaves unchanged


class Readings(NamedTuple):
    """The true state, in SI and radians, with an entry for each environment. Names mean what `Instruments`' do."""

    north: Floats
    east: Floats
    altitude: Floats
    height: Floats
    climb: Floats
    airspeed: Floats
    ground_speed: Floats
    heading: Floats
    pitch: Floats
    bank: Floats
    alpha: Floats
    beta: Floats
    roll_rate: Floats
    pitch_rate: Floats
    yaw_rate: Floats
    power: Floats
    """The mean of the engines' spools: the throttle, after their lag."""


class BatchRng:
    """A counter-based generator (SplitMix64): each episode's numbers depend on its own key, and not on the batch.

    Each call gives an array with an entry for each of `count` episodes. `size` is the shape of one entry. Without it,
    a tuple such as `(-3, -3, 0)` gives that shape, while an array is taken to have a value for each episode.
    """

    def __init__(self, keys: Keys) -> None:
        self.count, self._keys, self._drawn = len(keys), keys, 0

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, size: int | tuple[int, ...] = ()) -> Floats:
        unit = self._unit_uniform(size or self._entry_shape(low, high))
        return cast(Floats, np.add(low, np.subtract(high, low) * unit))

    def normal(self, loc: ArrayLike = 0.0, scale: ArrayLike = 1.0, size: int | tuple[int, ...] = ()) -> Floats:
        unit = self._unit_uniform(size or self._entry_shape(loc, scale))
        return cast(Floats, np.add(loc, np.multiply(scale, ndtri(unit))))

    def choice(self, options: ArrayLike) -> NDArray[Any]:
        options = np.arange(options) if isinstance(options, int | np.integer) else np.asarray(options)
        return np.asarray(options[(len(options) * self._unit_uniform(())).astype(int)])

    def _entry_shape(self, *parameters: ArrayLike) -> tuple[int, ...]:
        if listed := [np.shape(given) for given in parameters if isinstance(given, tuple | list)]:
            return np.broadcast_shapes(*listed)
        for shape in {np.shape(given) for given in parameters} - {(), (self.count,)}:
            raise HingelineError(f"To draw an array of shape {shape} for each episode, pass size={shape}.")
        return ()

    def _unit_uniform(self, size: int | tuple[int, ...]) -> Floats:
        """The next uniform numbers in the open interval (0, 1)."""
        shape = size if isinstance(size, tuple) else (size,)
        first, self._drawn = self._drawn, self._drawn + math.prod(shape)
        bits = splitmix64(self._keys[:, None], np.arange(first, self._drawn))
        return (((bits >> 12).view(np.int64) + 0.5) * 2.0**-52).reshape(self.count, *shape)


class Task:
    """Defines an episode's start, observations, reward and end.

    One instance serves all the environments of a batch: every array has an entry for each. After each step,
    `measure`, `reward`, `ended`, `succeeded` and `observe` are called in that order. Only `reward` may change `memory`.
    """

    actions: tuple[str, ...] = ("pitch", "roll", "yaw", "throttle")
    """The controls that the policy sets; or parts and engines, by the names that `Simulation.command` takes."""
    memory: tuple[str, ...] = ()
    """Names of per-episode variables, which `start` initialises. Each becomes an array, as `self.name`."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        is_kinematic = isinstance(model := sim.physics, KinematicPhysics)
        self.cruise_speed: float = (
            max(vars(model)["speed"], 1e-3) if is_kinematic else core_of(sim).airframe.cruise_speed
        )
        """Indicated, in m/s: a scale for speeds and distances that suits any aircraft."""

    def start(self, random: BatchRng) -> dict[str, Any]:
        """Arguments of `sim.reset`, members of `sim.external`, and the `memory`, for `random.count` episodes.

        It may be called up to an episode early, so it should depend only on `random` and the task's settings.
        """
        return {}

    def measure(self, now: Readings) -> None:
        """Compute values that the other methods share. It is called after each step and after each reset."""

    def reward(self, now: Readings) -> Floats:
        """The reward for the step just taken. Every task must define it."""
        raise HingelineError(f"The task {type(self).__name__} needs a method reward(self, now).")

    def ended(self, now: Readings) -> Bools:
        """Whether the episode is terminated: by default, on meeting the ground."""
        return self.sim.state.on_ground | self.sim.state.crashed | (now.height < 0.0)

    def succeeded(self, now: Readings) -> Bools | None:
        """What `info["is_success"]` holds, if anything."""
        return None

    def observe(self, now: Readings) -> dict[str, Floats]:
        """The observation's columns, by name. By default: air data, attitude, rates and the controls' positions.

        A built-in column that is passed on unchanged is clipped to ±10. No other is.
        """
        state = self.sim.state
        columns = {
            "airspeed": now.airspeed / self.cruise_speed,
            "climb": now.climb / (0.1 * self.cruise_speed),
            "pitch": now.pitch,
            "bank": now.bank,
            "alpha": now.alpha,
            "beta": now.beta,
            "roll_rate": now.roll_rate,
            "pitch_rate": now.pitch_rate,
            "yaw_rate": now.yaw_rate,
            "stick_pitch": state.stick_pitch,
            "stick_roll": state.stick_roll,
            "stick_yaw": state.stick_yaw,
            "power": now.power,
        }
        return self._built_in(columns)

    def _built_in(self, columns: dict[str, Floats]) -> dict[str, Floats]:
        """Every built-in column passes through here, so that `observed_names` can tell it from a user's."""
        return columns

    def guide(self, autopilot: Autopilot, now: Readings, starting: Bools) -> None:
        """Set the autopilot's targets before each `autopilot_action`. `starting` marks the episodes new to it."""
        raise HingelineError(f"For the autopilot to fly {type(self).__name__}, give that task a guide method.")


def observed_names(task: Task, now: Readings) -> tuple[tuple[str, ...], set[str]]:
    """The task's columns, and those of them that are built in.

    A name cannot tell, since a task may give "airspeed" in its own units, or rescale the built-in array in place. So
    for one call the built-in columns hold a marker, and those that come out as they went in are the built-in ones.
    """
    marked: list[Floats] = []

    def mark(columns: dict[str, Floats]) -> dict[str, Floats]:
        markers = {name: np.full_like(column, _MARKER) for name, column in columns.items()}
        marked.extend(markers.values())
        return markers

    def is_built_in(column: Any) -> bool:
        return any(column is marker for marker in marked) and np.array_equal(column, np.full_like(column, _MARKER))

    vars(task)["_built_in"] = mark
    try:
        with np.errstate(all="ignore"):
            columns = task.observe(now)
    finally:
        del vars(task)["_built_in"]
    if not (isinstance(columns, Mapping) and columns):
        raise HingelineError(f"{type(task).__name__}.observe must return a dict of the columns, by name.")
    return tuple(columns), {name for name, column in columns.items() if is_built_in(column)}


def wrap_angle(angle: Floats) -> Floats:
    """Into -pi to pi."""
    return angle - math.tau * np.rint(angle / math.tau)


def highest_ground(sim: Simulation) -> float:
    """The altitude of the terrain's highest point."""
    return float(sim.world.terrain.heights.max()) if sim.world.terrain else 0.0


def true_airspeed_ratio(sim: Simulation, altitude: float) -> float:
    """True over equivalent airspeed. A kinematic aircraft has one speed at every altitude."""
    return 1.0 if isinstance(sim.physics, KinematicPhysics) else float(true_from_equivalent(1.0, altitude, sim.world))
