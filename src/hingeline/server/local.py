"""Aircraft that the server simulates in one world. Flying alone is a room with one pilot."""

from collections.abc import Sequence

from msgspec import structs

from hingeline.scene.world_visual import world_visual
from hingeline.server.pilot import Pilot
from hingeline.server.protocol import ControlInput, Join, PilotState, Request, Restart, SetAutopilot
from hingeline.server.session import Session
from hingeline.server.websocket import Outbox
from hingeline.simulation.panel_loads import PanelLoads

STEP_S = 1 / 120


class LocalSession(Session[Pilot]):
    mode = "fly"

    def __init__(self, pilots: Sequence[Pilot]) -> None:
        """The pilots' simulations share one world."""
        self.world = pilots[0].simulation.world
        super().__init__(world_visual(self.world), dict(enumerate(pilots)))
        self._steps = 0
        self._owed_steps = 0.0

    def advance(self, elapsed_s: float) -> None:
        """Take the fixed steps that are due, and carry the remainder."""
        self._owed_steps += elapsed_s / STEP_S
        if steps := int(self._owed_steps + 1e-6):
            self._owed_steps -= steps
            self._steps += steps
            self.time_s = self._steps * STEP_S
            self._step(steps)
            self.send_snapshot()

    def seat(self, pilot_id: int, pilot: Pilot) -> None:
        """Put another aircraft in a seat. It starts afresh, in the wind as it is now."""
        if former := self.pilots.get(pilot_id):
            pilot.name, pilot.flight_number = former.name, former.flight_number
        pilot.restart()
        self.pilots[pilot_id] = pilot
        self.send_roster()

    def join(self, client: Outbox, message: Join | None = None, pilot_id: int = 0) -> None:
        """The newest page takes the seat, so that a reload carries on with the flight."""
        for other in [other for other, seat in self.clients.items() if seat == pilot_id]:
            self.dismiss(other, "This aircraft is now flown from another page. Reload to take it back.")
        self._admit(client, pilot_id)

    def leave(self, client: Outbox) -> None:
        if pilot := self._pilot_of(client):
            pilot.let_go()
        super().leave(client)

    def receive(self, client: Outbox, request: Request) -> None:
        if (pilot := self._pilot_of(client)) is None:
            return
        if isinstance(request, ControlInput):
            pilot.take_input(request)
        elif isinstance(request, SetAutopilot):
            pilot.engage(request)
            self.send_snapshot()
        elif isinstance(request, Restart):
            pilot.restart()
            self.send_snapshot()
        else:
            super().receive(client, request)

    def panel_loads(self, pilot_id: int) -> PanelLoads | None:
        return self.pilots[pilot_id].simulation.panel_loads()

    def _step(self, steps: int) -> None:
        for pilot in self.pilots.values():
            pilot.step(steps)

    def _state_of(self, pilot_id: int, pilot: Pilot) -> PilotState:
        state = super()._state_of(pilot_id, pilot)
        return structs.replace(state, autopilot=pilot.switches.state(), engage_number=pilot.engage_number)

    def _pilot_of(self, client: Outbox) -> Pilot | None:
        pilot_id = self.clients.get(client)
        return None if pilot_id is None else self.pilots[pilot_id]
