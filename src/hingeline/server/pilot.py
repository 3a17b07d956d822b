"""One aircraft that the server simulates for someone at a page."""

from msgspec import structs

from hingeline.scene.aircraft_visual import AircraftVisual, aircraft_visual
from hingeline.scene.sample import AircraftSample, sample_aircraft
from hingeline.server.assists import TRIMS, ClimbAutoTrim, FlightPathHold, LateralAutoTrim, SteadyClimb, steady_climb
from hingeline.server.choice import StartPlace
from hingeline.server.protocol import ControlInput, SetAutopilot
from hingeline.server.switches import AutopilotSwitches
from hingeline.simulation.simulation import Simulation

AIR_START_ALTITUDE_M = 500.0
LONGEST_SILENCE_S = 1.0
"""A page answers every snapshot. One that stops, frozen or cut off, lets go of the stick."""


class Pilot:
    stride = 1
    """The most steps that are taken at once. More is cheaper, and coarser for the autopilot and the automatic trims."""

    def __init__(
        self, simulation: Simulation, start: StartPlace = "runway", name: str = "", like: "Pilot | None" = None
    ) -> None:
        """`like` has the same aircraft and start, and lends what is slow to work out."""
        self.simulation = simulation
        self.name = name
        self.likeness: AircraftVisual = like.likeness if like else aircraft_visual(simulation)
        self.start = start
        self.switches = AutopilotSwitches(simulation)
        self.flight_number = self.engage_number = 0
        self.last_input: ControlInput | None = None
        self._silence_s = 0.0
        self._climb: SteadyClimb | None = like._climb if like else steady_climb(simulation, AIR_START_ALTITUDE_M)
        self.restart()

    def restart(self) -> None:
        self.flight_number += 1
        self.switches.reset()
        self._set_out()
        self._lateral, self._climb_out = LateralAutoTrim(self.simulation), ClimbAutoTrim(self.simulation, self._climb)
        self._caretaker: FlightPathHold | None = None
        self._page_trim: float | None = None
        self._autopilot_steered = False

    def take_input(self, message: ControlInput) -> None:
        if message.flight_number != self.flight_number:
            return
        self.last_input, self._caretaker = message, None
        self._silence_s = 0.0
        self.switches.hear(message.controls)
        values = structs.asdict(message.controls)
        values["throttle"] = min(message.controls.throttle, self.simulation.max_throttle)
        before, self._page_trim = self._page_trim, message.controls.trim
        if self._climb_out.is_on:
            del values["trim"]
            if before not in (None, self._page_trim):
                self._climb_out.end()
                self._hand_over_trim()
        self._set_controls(values)

    def engage(self, request: SetAutopilot) -> None:
        self.engage_number = request.number
        self.switches.engage(request)

    def let_go(self) -> None:
        """The stick and pedals centre, and the levers stay."""
        self._page_trim = None  # another page starts from the levers as they are then
        self._set_controls({"pitch": 0.0, "roll": 0.0, "yaw": 0.0})

    def wait_for_page(self) -> None:
        """Keep flying, with the levers and the autopilot as they are, until a page's first input."""
        self.let_go()
        self._caretaker = FlightPathHold(self.simulation)

    def step(self, steps: int) -> None:
        if self._silence_s >= LONGEST_SILENCE_S and not self._caretaker:
            self.let_go()
        left = steps if self._is_flown() else 0
        while left:
            some = min(left, self.stride)
            self._assist(some * self.simulation.dt)
            self.simulation.step(some)
            left -= some
        self._silence_s += steps * self.simulation.dt

    def moment(self) -> AircraftSample:
        return sample_aircraft(self.simulation)

    def _set_out(self) -> None:
        if self.start == "air":
            self.simulation.reset(altitude=AIR_START_ALTITUDE_M)
        else:
            self.simulation.reset(parked=True)
            self._set_controls(self._take_off_trims() | {"brake": 1.0})

    def _take_off_trims(self) -> dict[str, float]:
        return self._climb.trims if self._climb else dict.fromkeys(TRIMS, 0.0)

    def _is_flown(self) -> bool:
        """The first flight waits for its page, so that none of it is missed."""
        return self.last_input is not None

    def _assist(self, dt: float) -> None:
        """The autopilot comes first, and then the caretaker and the automatic trims on the axes that it leaves."""
        self.switches.step(dt)
        held, was_climbing = self.switches.held, self._climb_out.is_on
        if self._caretaker:
            self._caretaker.steer(sample_aircraft(self.simulation), dt, held | {"pitch"} if was_climbing else held)
        if "pitch" in held:
            self._climb_out.end()
        else:
            self._climb_out.step(dt)
        if was_climbing and not self._climb_out.is_on:
            self._hand_over_trim()
        had_steered, self._autopilot_steered = self._autopilot_steered, "yaw" in held
        if self._autopilot_steered:
            return
        if had_steered:
            if self.simulation.state.on_ground[0]:  # it leaves the trims set for a roll-out, and a take-off comes next
                self.switches.hand_over(self._take_off_trims())
            self._lateral = LateralAutoTrim(self.simulation)
        if self.simulation.physics.trims:
            self._lateral.step(dt)

    def _hand_over_trim(self) -> None:
        self.switches.hand_over({"trim": float(self.simulation.controls.trim[0])})

    def _set_controls(self, values: dict[str, float]) -> None:
        for name in values.keys() - self.switches.held:
            getattr(self.simulation.controls, name)[:] = values[name]
