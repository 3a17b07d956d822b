"""Fly a simulation by timed controls, with the autopilot on the axes that it is told to hold."""

import math

from hingeline.autopilot.autopilot import Autopilot, steps_between_updates
from hingeline.record.inputs import Inputs
from hingeline.simulation.simulation import Simulation


class Script:
    def __init__(
        self, sim: Simulation, inputs: Inputs, interpolates: bool, altitude: float | None, heading: float | None
    ) -> None:
        self._sim, self._inputs, self._interpolates, self._steps = sim, inputs, interpolates, 0
        self._seconds = 0.0
        self.autopilot: Autopilot | None = None
        self.holds_airspeed = altitude is not None and "throttle" not in inputs.controls
        if altitude is not None or heading is not None:
            altitude_m, heading_rad = (math.nan if target is None else target for target in (altitude, heading))
            self.autopilot = Autopilot(sim, altitude_m, heading_rad, None if self.holds_airspeed else math.nan)
        held = ("pitch",) * (altitude is not None) + ("roll", "yaw") * (heading is not None)
        self.overruled = [name for name in held if name in inputs.controls]
        self._set_controls()

    def fly(self, seconds: float) -> None:
        """Ends with the controls of the next step already set, so that a log of them flies the same flight."""
        sim = self._sim
        steps_an_update = steps_between_updates(sim)
        self._seconds += seconds
        while self._steps < round(self._seconds / sim.dt):
            if self.autopilot and self._steps % steps_an_update == 0:
                self.autopilot.update(steps_an_update * sim.dt)
                self._set_controls()
            sim.step()
            self._steps += 1
            self._set_controls()

    def _set_controls(self) -> None:
        sim = self._sim
        for name, value in self._inputs.at(self._steps * sim.dt, self._interpolates):
            if name not in self.overruled:
                getattr(sim.controls, name)[:] = min(value, sim.max_throttle) if name == "throttle" else value
