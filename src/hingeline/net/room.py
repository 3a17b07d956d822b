"""A shared sky. Flying alone is a room with one pilot."""

from collections.abc import Sequence

from hingeline.net.clock import Clock
from hingeline.net.outbox import Outbox
from hingeline.net.pilot import Pilot
from hingeline.net.protocol import Goodbye, Input, Restart, Snapshot, Welcome, encode

STEP_S = 1 / 120


class Room:
    def __init__(self, pilots: Sequence[Pilot]) -> None:
        self.pilots = dict(enumerate(pilots))
        self._seats: dict[Outbox, int] = {}
        self._steps = 0
        self._owed_steps = 0.0

    @property
    def time_s(self) -> float:
        return self._steps * STEP_S

    async def run(self, clock: Clock) -> None:
        async for elapsed_s in clock:
            self.advance(elapsed_s)

    def advance(self, elapsed_s: float) -> None:
        """Take the fixed steps that are due, and carry the remainder."""
        self._owed_steps += elapsed_s / STEP_S
        if steps := int(self._owed_steps + 1e-6):
            self._owed_steps -= steps
            self._steps += steps
            for pilot in self.pilots.values():
                pilot.step(steps)
            self._broadcast()

    def join(self, client: Outbox, pilot_id: int = 0) -> None:
        """The newest page takes the seat, so that a reload carries on with the flight."""
        for other in [other for other, seat in self._seats.items() if seat == pilot_id]:
            self.leave(other)
            other.send(Goodbye(reason="This aircraft is now flown from another page. Reload to take it back."))
        self._seats[client] = pilot_id
        client.send(Welcome(pilot_id=pilot_id, aircraft=self.pilots[pilot_id].info))
        self._broadcast()

    def leave(self, client: Outbox) -> None:
        if client in self._seats:
            self.pilots[self._seats.pop(client)].let_go()

    def receive(self, client: Outbox, message: Input | Restart) -> None:
        if client not in self._seats:
            return
        pilot = self.pilots[self._seats[client]]
        if isinstance(message, Input):
            pilot.take_input(message)
        else:
            pilot.restart()
            self._broadcast()

    def model(self, url: str) -> bytes | None:
        return next((pilot.glb for pilot in self.pilots.values() if pilot.info.model.url == url), None)

    def _broadcast(self) -> None:
        if self._seats:
            states = tuple(pilot.state(pilot_id) for pilot_id, pilot in self.pilots.items())
            frame = encode(Snapshot(time_s=self.time_s, pilots=states))
            for client in self._seats:
                client.offer_snapshot(frame)
