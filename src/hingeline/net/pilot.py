"""One aircraft that the server simulates for someone at a page."""

import warnings

from msgspec import structs

from hingeline.flight.simulation import Simulation, TrimWarning
from hingeline.net.lobby.choice import Start
from hingeline.net.protocol import Input
from hingeline.net.switches import Switches
from hingeline.record.likeness import Likeness, likeness_of
from hingeline.record.moment import Moment, moment_of

AIR_START_ALTITUDE_M = 500.0
CLIMB_OVER_STALL_SPEED = 1.4
_PEDAL_PER_SWING = 3.0
_TRIMS = ("trim", "roll_trim", "yaw_trim")
LONGEST_SILENCE_S = 1.0
"""A page answers every snapshot. One that stops, frozen or cut off, lets go of the stick."""


class Pilot:
    stride = 1
    """The most steps that are taken at once. More is cheaper, and coarser for the autopilot and the rudder's help."""

    def __init__(
        self, simulation: Simulation, start: Start = "runway", name: str = "", like: "Pilot | None" = None
    ) -> None:
        """`like` has the same aircraft and start, and lends what is slow to work out."""
        self.simulation = simulation
        self.name = name
        self.likeness: Likeness = like.likeness if like else likeness_of(simulation)
        self.start = start
        self.switches = Switches(simulation)
        self.flight_number = 0
        self.last_input: Input | None = None
        self._silence_s = 0.0
        self._take_off_trims: dict[str, float] = {}
        if start == "runway":
            self._take_off_trims = like._take_off_trims if like else _climb_trims(simulation)
        self.restart()

    def restart(self) -> None:
        self.flight_number += 1
        self.switches.reset()
        self._set_out()
        self._yaw_trim, self._swing_rad = float(self.simulation.controls.yaw_trim[0]), 0.0
        self._autopilot_steered = False

    def take_input(self, message: Input) -> None:
        if message.flight_number != self.flight_number:
            return
        self.last_input = message
        self._silence_s = 0.0
        self.switches.hear(message.controls)
        throttle = min(message.controls.throttle, self.simulation.max_throttle)
        self._set_controls(structs.asdict(message.controls) | {"throttle": throttle})

    def let_go(self) -> None:
        """The stick and pedals centre, and the levers stay."""
        self._set_controls({"pitch": 0.0, "roll": 0.0, "yaw": 0.0})

    def step(self, steps: int) -> None:
        if self._silence_s >= LONGEST_SILENCE_S:
            self.let_go()
        left = steps if self._is_flown() else 0
        while left:
            some = min(left, self.stride)
            self.switches.step(some * self.simulation.dt)
            self._keep_straight(some * self.simulation.dt)
            self.simulation.step(some)
            left -= some
        self._silence_s += steps * self.simulation.dt

    def moment(self) -> Moment:
        return moment_of(self.simulation)

    def _set_out(self) -> None:
        if self.start == "air":
            self.simulation.reset(altitude=AIR_START_ALTITUDE_M)
        else:
            self.simulation.reset(parked=True)
            self._set_controls(self._take_off_trims | {"brake": 1.0})

    def _is_flown(self) -> bool:
        """The first flight waits for its page, so that none of it is missed."""
        return self.last_input is not None

    def _keep_straight(self, dt: float) -> None:
        """A key cannot hold a little rudder, so on the ground the rudder's trim takes out a propeller's swing."""
        controls, state = self.simulation.controls, self.simulation.state
        had_steered, self._autopilot_steered = self._autopilot_steered, "yaw" in self.switches.held
        if self._autopilot_steered:
            return
        if had_steered:
            if state.on_ground[0]:  # it leaves the trims set for a roll-out, and a take-off comes next
                self.switches.hand_over(dict.fromkeys(_TRIMS, 0.0) | self._take_off_trims)
            self._yaw_trim, self._swing_rad = float(controls.yaw_trim[0]), 0.0
        if not state.on_ground[0] or controls.yaw[0] or controls.roll[0]:
            self._swing_rad = 0.0
        else:
            self._swing_rad += float(state.rates_body[0, 2]) * dt
        correction = min(max(_PEDAL_PER_SWING * self._swing_rad, -0.3), 0.3)
        controls.yaw_trim[:] = self._yaw_trim - correction

    def _set_controls(self, values: dict[str, float]) -> None:
        for name in values.keys() - self.switches.held:
            getattr(self.simulation.controls, name)[:] = values[name]


def _climb_trims(simulation: Simulation) -> dict[str, float]:
    """Trims for a straight climb at full power, so that a keyboard need not hold the stick against it. May be none."""
    airspeed = CLIMB_OVER_STALL_SPEED * simulation.stall_speed
    with warnings.catch_warnings(action="ignore", category=TrimWarning):
        found = simulation.reset(altitude=AIR_START_ALTITUDE_M, airspeed=airspeed, throttle=1.0)
    if found is None or found.failed.any():
        return {}
    return {name: float(getattr(simulation.controls, name)[0]) for name in _TRIMS}
