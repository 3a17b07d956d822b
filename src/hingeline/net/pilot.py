"""One aircraft that the server simulates for someone at a page."""

from typing import TYPE_CHECKING

from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.net.describe import describe_aircraft, model_of
from hingeline.net.protocol import Controls, Input, Instruments, PilotState, Start

if TYPE_CHECKING:
    from hingeline.flight.simulation import Simulation

AIR_START_ALTITUDE_M = 500.0
LONGEST_SILENCE_S = 1.0
"""A page answers every snapshot. One that stops, frozen or cut off, lets go of the stick."""


class Pilot:
    def __init__(self, aircraft: Aircraft, simulation: "Simulation", start: Start = "runway") -> None:
        self.simulation = simulation
        self.info = describe_aircraft(aircraft, simulation.max_throttle)
        self.glb = model_of(aircraft).glb
        self.start = start
        self.flight_number = 0
        self.last_input: Input | None = None
        self._silence_s = 0.0
        self.restart()

    def restart(self) -> None:
        self.flight_number += 1
        if self.start == "air":
            self.simulation.reset(altitude=AIR_START_ALTITUDE_M)
        else:
            self.simulation.reset(parked=True)
            self.simulation.controls.brake[:] = 1.0

    def take_input(self, message: Input) -> None:
        if message.flight_number != self.flight_number:
            return
        self.last_input = message
        self._silence_s = 0.0
        throttle = min(message.controls.throttle, self.info.max_throttle)
        for name, value in (structs.asdict(message.controls) | {"throttle": throttle}).items():
            getattr(self.simulation.controls, name)[:] = value

    def let_go(self) -> None:
        """The stick and pedals centre, and the levers stay."""
        controls = self.simulation.controls
        controls.pitch[:] = controls.roll[:] = controls.yaw[:] = 0.0

    def step(self, steps: int) -> None:
        if self._silence_s >= LONGEST_SILENCE_S:
            self.let_go()
        if self.last_input:  # the first flight waits for its page, so that none of it is missed
            self.simulation.step(steps)
        self._silence_s += steps * self.simulation.dt

    def state(self, pilot_id: int) -> PilotState:
        state, controls, gauges = self.simulation.state, self.simulation.controls, self.simulation.instruments
        return PilotState(
            pilot_id=pilot_id,
            flight_number=self.flight_number,
            position_ned_m=tuple(state.position_ned[0].tolist()),
            attitude_wxyz=tuple(state.attitude[0].tolist()),
            part_values_si=tuple(state.part_values[0].tolist()),
            controls=Controls(**{name: float(getattr(controls, name)[0]) for name in Controls.__struct_fields__}),
            instruments=Instruments(
                indicated_airspeed_m_s=float(gauges.indicated_airspeed[0]),
                altitude_m=float(gauges.altitude[0]),
                climb_m_s=float(gauges.climb[0]),
                heading_rad=float(gauges.heading[0]),
                pitch_rad=float(gauges.pitch[0]),
                bank_rad=float(gauges.bank[0]),
                stalled=bool(gauges.stalled[0]),
                on_ground=bool(gauges.on_ground[0]),
                crashed=bool(state.crashed[0]),
            ),
        )
