"""What a task decides: where an episode starts, what is seen, what is earned, and when it is over."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hingeline.autopilot.autopilot import Autopilot
from hingeline.common.arrays import Bools, Floats
from hingeline.common.errors import HingelineError
from hingeline.dynamics.models.kinematic import KinematicPhysics
from hingeline.learn.draws import Draws
from hingeline.learn.inside import airframe_of
from hingeline.learn.readings import Readings
from hingeline.simulation.simulation import Simulation

_MARKER = 0.4375


class Task:
    """One instance serves all the environments of a batch: every array has an entry for each.

    After each step come `measure`, `reward`, `ended`, `succeeded` and `observe`. Only `reward` may change the memory.
    """

    actions: tuple[str, ...] = ("pitch", "roll", "yaw", "throttle")
    """The controls that the policy works."""
    memory: tuple[str, ...] = ()
    """Names that `start` gives each episode's own values to. Each becomes an array, as `self.name`."""

    def __init__(self, sim: Simulation) -> None:
        self.sim = sim
        is_kinematic = isinstance(model := sim.physics, KinematicPhysics)
        self.cruise_speed: float = max(vars(model)["speed"], 1e-3) if is_kinematic else airframe_of(sim).cruise_speed
        """Indicated: a scale for speeds and distances that suits any aircraft."""

    def start(self, random: Draws) -> dict[str, Any]:
        """Arguments of `sim.reset`, members of `sim.external`, and the `memory`, for `random.count` episodes.

        It may be called up to an episode early, so it should depend only on `random` and the task's settings.
        """
        return {}

    def measure(self, now: Readings) -> None:
        """Work out what the other methods share. It is called again when any episode has started."""

    def reward(self, now: Readings) -> Floats:
        raise HingelineError(f"The task {type(self).__name__} needs a method reward(self, now).")

    def ended(self, now: Readings) -> Bools:
        """Whether the episode is terminated: by default, on meeting the ground."""
        return np.asarray(self.sim.state.on_ground | self.sim.state.crashed | (now.height < 0.0))

    def succeeded(self, now: Readings) -> Bools | None:
        """What `info["is_success"]` holds, if anything."""
        return None

    def observe(self, now: Readings) -> dict[str, Floats]:
        """The observation's columns, by name. Those here say how the aircraft is flying.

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
        """Tell the autopilot what to do, before each of its actions. `starting` marks the episodes new to it."""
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
