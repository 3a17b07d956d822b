"""What a task decides: where an episode starts, what is seen, what is earned, and when it is over."""

from typing import Any

import numpy as np

from hingeline.arrays import Bools, Floats
from hingeline.errors import HingelineError
from hingeline.flight.autopilot.autopilot import Autopilot
from hingeline.flight.models.kinematic import KinematicPhysics
from hingeline.flight.simulation import Simulation
from hingeline.learn.draws import Draws
from hingeline.learn.inside import airframe_of
from hingeline.learn.readings import Readings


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
        """The observation's columns, by name. Those here say how the aircraft is flying."""
        state = self.sim.state
        return {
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

    def guide(self, autopilot: Autopilot, now: Readings, starting: Bools) -> None:
        """Tell the autopilot what to do, before each of its actions. `starting` marks the episodes new to it."""
        raise HingelineError(f"For the autopilot to fly {type(self).__name__}, give that task a guide method.")
