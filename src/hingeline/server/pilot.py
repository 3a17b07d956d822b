"""An aircraft that the server simulates for a pilot at a page, with the autopilot and the flying assists."""

import math

from msgspec import structs

from hingeline.cockpit import routines
from hingeline.cockpit.aircraft_data import AIR_START_ALTITUDE_M, cockpit_data
from hingeline.cockpit.cockpit import STEP_S, Cockpit
from hingeline.scene.aircraft_visual import AircraftVisual, aircraft_visual
from hingeline.scene.sample import AircraftSample
from hingeline.scene.sampler import sample_aircraft
from hingeline.server.choice import StartPlace
from hingeline.server.protocol import ControlInput, PilotState, SetAutopilot
from hingeline.server.switches import AutopilotSwitches
from hingeline.simulation.simulation import Simulation


class FixedStepClock:
    """Turns elapsed time into whole steps of `STEP_S`, and carries the remainder."""

    def __init__(self) -> None:
        self._steps_taken, self._steps_due = 0, 0.0

    @property
    def time_s(self) -> float:
        return self._steps_taken * STEP_S

    @property
    def remainder_s(self) -> float:
        return self._steps_due * STEP_S

    def take(self, elapsed_s: float) -> int:
        self._steps_due += elapsed_s / STEP_S
        steps = int(self._steps_due + 1e-6)
        self._steps_due -= steps
        self._steps_taken += steps
        return steps


class Pilot:
    stride = 1
    """Steps between updates of the autopilot and the assists. More is cheaper and coarser."""
    waits_for_input = True
    """The first flight stands still until a page sends input, so that none of it is missed."""

    def __init__(
        self, simulation: Simulation, start: StartPlace = "runway", name: str = "", template: "Pilot | None" = None
    ) -> None:
        """`template` has the same aircraft and start. Its model and climb trim, slow to find, are reused."""
        self.simulation, self.start, self.name = simulation, start, name
        self.visual: AircraftVisual = template.visual if template else aircraft_visual(simulation)
        data = template.cockpit.arrays.aircraft if template else cockpit_data(simulation)
        self.cockpit: Cockpit = Cockpit(simulation, data)
        self.switches = AutopilotSwitches(self.cockpit)
        self.last_input: ControlInput | None = None
        self.restart()

    @property
    def flight_number(self) -> int:
        return int(self.cockpit.memory.flight_number)

    @flight_number.setter
    def flight_number(self, number: int) -> None:
        self.cockpit.memory.flight_number = number

    def restart(self) -> None:
        self._reset_simulation()
        self.cockpit.memory.starts_in_air = self.start == "air"
        self.cockpit.run("start_flight")

    def take_input(self, message: ControlInput) -> None:
        if message.flight_number != self.flight_number:
            return
        cockpit, axes, self.last_input = self.cockpit, self.cockpit.arrays.input_axes, message
        cockpit.arrays.input[0] = message.flight_number, structs.astuple(message.controls)
        axes[:] = (*message.variant_axes, *[math.nan] * len(axes))[: len(axes)]
        routines.take_input(cockpit.run, cockpit.switches)

    def set_autopilot(self, request: SetAutopilot) -> None:
        self.switches.engage(request)

    def hold_until_input(self) -> None:
        """Hold the flight path, with the levers and the autopilot as they are, until a page's next input."""
        self.cockpit.run("hold_until_input")

    def step(self, steps: int) -> None:
        cockpit = self.cockpit
        cockpit.memory.steps = steps
        routines.fly(cockpit.run, cockpit.memory, cockpit.switches, self.stride, self.waits_for_input)

    def sample(self) -> AircraftSample:
        return sample_aircraft(self.simulation)

    def state(self, pilot_id: int) -> PilotState:
        return PilotState(
            pilot_id=pilot_id,
            flight_number=self.flight_number,
            sample=self.sample(),
            autopilot=self.switches.state(),
            engage_number=int(self.cockpit.switches.engage_number),
        )

    def _reset_simulation(self) -> None:
        if self.start == "air":
            self.simulation.reset(altitude=AIR_START_ALTITUDE_M)
        else:
            self.simulation.reset(parked=True)
