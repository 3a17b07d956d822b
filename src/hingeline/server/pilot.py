"""An aircraft that the server simulates for a pilot at a page, with the autopilot and the flying assists."""

from functools import cache

from msgspec import structs

from hingeline.scene.aircraft_visual import AircraftVisual, aircraft_visual
from hingeline.scene.sample import AircraftSample, sample_aircraft
from hingeline.server.assists import TRIMS, ClimbAutoTrim, FlightPathHold, LateralAutoTrim, SteadyClimb, steady_climb
from hingeline.server.choice import StartPlace
from hingeline.server.protocol import ControlInput, PilotState, SetAutopilot
from hingeline.server.switches import AutopilotSwitches
from hingeline.simulation.simulation import Simulation

STEP_S = 1 / 120
AIR_START_ALTITUDE_M = 500.0
INPUT_TIMEOUT_S = 1.0
"""A page answers every snapshot. The sticks centre when it has been silent for this long."""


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
        self.switches = AutopilotSwitches(simulation)
        self.flight_number = self._engage_number = 0
        self.last_input: ControlInput | None = None
        self._silence_s = 0.0
        self._climb: SteadyClimb | None = (
            template._climb if template else steady_climb(simulation, AIR_START_ALTITUDE_M)
        )
        self.restart()

    def restart(self) -> None:
        self.flight_number += 1
        self.switches.reset()
        self._reset_simulation()
        self._lateral_trim = LateralAutoTrim(self.simulation)
        self._climb_trim = ClimbAutoTrim(self.simulation, self._climb)
        self._hold: FlightPathHold | None = None
        self._last_input_trim: float | None = None
        self._autopilot_steered = False

    def take_input(self, message: ControlInput) -> None:
        if message.flight_number != self.flight_number:
            return
        self.last_input, self._hold, self._silence_s = message, None, 0.0
        self.switches.note_input(message.controls)
        values = structs.asdict(message.controls)
        values |= zip(self.simulation.physics.axes, message.variant_axes, strict=False)
        values["throttle"] = min(message.controls.throttle, self.simulation.max_throttle)
        before, self._last_input_trim = self._last_input_trim, message.controls.trim
        if self._climb_trim.is_on:
            del values["trim"]
            if before not in (None, self._last_input_trim):  # the pilot has moved the trim
                self._climb_trim.disengage()
                self._hand_over_trim()
        self._set_controls(values)

    def set_autopilot(self, request: SetAutopilot) -> None:
        self._engage_number = request.number
        self.switches.engage(request)

    def hold_until_input(self) -> None:
        """Hold the flight path, with the levers and the autopilot as they are, until a page's next input."""
        self._centre_sticks()
        self._hold = FlightPathHold(self.simulation)

    def step(self, steps: int) -> None:
        if self._silence_s >= INPUT_TIMEOUT_S and not self._hold:
            self._centre_sticks()
        self._silence_s += steps * self.simulation.dt
        if self.waits_for_input and self.last_input is None:
            return
        for taken in range(0, steps, self.stride):
            self._take_steps(min(self.stride, steps - taken))

    def sample(self) -> AircraftSample:
        return sample_aircraft(self.simulation)

    def state(self, pilot_id: int) -> PilotState:
        return PilotState(
            pilot_id=pilot_id,
            flight_number=self.flight_number,
            moment=self.sample(),
            autopilot=self.switches.state(),
            engage_number=self._engage_number,
        )

    def _reset_simulation(self) -> None:
        if self.start == "air":
            self.simulation.reset(altitude=AIR_START_ALTITUDE_M)
        else:
            self.simulation.reset(parked=True)
            if not self.simulation.state.launch_remaining[0]:  # a launch has its own trims
                self._set_controls(self._take_off_trims() | {"brake": 1.0})

    def _take_off_trims(self) -> dict[str, float]:
        return self._climb.trims if self._climb else dict.fromkeys(TRIMS, 0.0)

    def _take_steps(self, steps: int) -> None:
        self._update_assists(steps * self.simulation.dt)
        self.simulation.step(steps)

    def _update_assists(self, dt: float) -> None:
        """The autopilot has priority. The flight path hold and the auto-trims work the axes that it leaves."""
        self.switches.step(dt)
        held, was_climbing = self.switches.held, self._climb_trim.is_on
        now = cache(self.sample)  # not needed while the autopilot holds every axis
        if self._hold:
            self._hold.update(now(), dt, held | {"pitch"} if was_climbing else held)
        if "pitch" in held:
            self._climb_trim.disengage()
        else:
            self._climb_trim.update(now(), dt)
        if was_climbing and not self._climb_trim.is_on:
            self._hand_over_trim()
        had_steered, self._autopilot_steered = self._autopilot_steered, "yaw" in held
        if self._autopilot_steered:
            return
        if had_steered:
            state = self.simulation.state
            # Autoland leaves roll-out trims, and a take-off comes next.
            if state.on_ground[0] and not state.launch_remaining[0]:
                self.switches.hand_over(self._take_off_trims())
            self._lateral_trim = LateralAutoTrim(self.simulation)
        if self.simulation.physics.trims:
            self._lateral_trim.update(now(), dt)

    def _centre_sticks(self) -> None:
        """The levers stay where they are."""
        self._last_input_trim = None  # the next page starts from the levers as they are then
        self._set_controls(dict.fromkeys(("pitch", "roll", "yaw", "brake_left", "brake_right"), 0.0))

    def _hand_over_trim(self) -> None:
        self.switches.hand_over({"trim": float(self.simulation.controls.trim[0])})

    def _set_controls(self, values: dict[str, float]) -> None:
        for name in values.keys() - self.switches.held:
            getattr(self.simulation.controls, name)[:] = values[name]
