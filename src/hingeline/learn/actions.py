"""Between actions, which run from -1 to 1, and the controls."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError, suggestion
from hingeline.learn.compiling import compiled
from hingeline.simulation.simulation import Simulation

_STICKS = ("pitch", "roll", "yaw", "trim", "roll_trim", "yaw_trim")
_LEVERS = ("throttle", "flaps", "airbrake", "gear", "brake")


class Actions:
    """A stick's action is the stick. A lever's spans its travel, so that 0 is half way."""

    def __init__(self, sim: Simulation, names: tuple[str, ...]) -> None:
        known = (*_STICKS, *_LEVERS, *sim.physics.axes)
        if isinstance(names, str) or not names:
            raise HingelineError(f"A task's actions are a tuple of controls, such as ('pitch',), not {names!r}.")
        for name in names:
            if name not in known:
                raise HingelineError(f"There is no control '{name}' for an action. {suggestion(name, known)}")
        self._sim, self.names = sim, tuple(names)
        travels = {**dict.fromkeys(_LEVERS, 1.0), "throttle": sim.max_throttle}
        self._middles = np.array([travels.get(name, 0.0) / 2 for name in names])
        self._reaches = np.array([travels.get(name, 2.0) / 2 for name in names])

    def apply(self, actions: Any, shape: tuple[int, ...]) -> None:
        """`shape` is the action space's."""
        try:
            numbers = np.array(actions, float, order="C")
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if numbers.shape != shape:
            given = f"of shape {numbers.shape}" if numbers.size > 1 else repr(actions)
            raise HingelineError(f"step takes numbers of shape {shape} for {', '.join(self.names)}, not {given}.")
        numbers = numbers.reshape(-1, len(self.names))
        settings = np.empty(numbers.shape[::-1])
        if not compiled(_scale, "(f8[:, ::1], f8[::1], f8[::1], f8[:, ::1])")(
            numbers, self._middles, self._reaches, settings
        ):
            index, column = np.argwhere(np.isnan(numbers))[0]
            raise HingelineError(f"The {self.names[column]} action is NaN in environment {index}.")
        controls = vars(self._sim.controls)
        for row, name in enumerate(self.names):
            controls[name][:] = settings[row]

    def of_controls(self) -> NDArray[np.float32]:
        """The actions that would put the controls where they are."""
        controls = np.column_stack([getattr(self._sim.controls, name) for name in self.names])
        return np.array(np.clip((controls - self._middles) / self._reaches, -1.0, 1.0), np.float32)


def _scale(actions: Floats, middles: Floats, reaches: Floats, settings: Floats) -> bool:
    """False if any is NaN."""
    for index in range(len(actions)):
        for column in range(len(settings)):
            action = actions[index, column]
            if math.isnan(action):
                return False
            settings[column, index] = middles[column] + reaches[column] * min(max(action, -1.0), 1.0)
    return True
