"""What pages look at: a world, the aircraft in it, and a clock. A room, a replay and `show` are each one."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from typing import TYPE_CHECKING, ClassVar, Generic, Protocol, TypeVar

from hingeline.scene.aircraft_visual import AircraftVisual
from hingeline.scene.sample import AircraftSample
from hingeline.scene.world_visual import WorldVisual
from hingeline.server.protocol import (
    Forces,
    Goodbye,
    Join,
    Message,
    PanelForces,
    Pause,
    Permission,
    PilotInfo,
    PilotState,
    Request,
    RequestForces,
    Roster,
    SessionMode,
    SessionSnapshot,
    Welcome,
    WorldUpdate,
    encode,
)
from hingeline.server.websocket import Outbox

if TYPE_CHECKING:  # a replay needs no compiler
    from hingeline.simulation.panel_loads import PanelLoads


TICK_S = 1 / 60
LONGEST_TICK_S = 0.25
"""After a longer gap, such as a laptop's sleep, the flight carries on where it was."""

Clock = AsyncIterator[float]
"""Yields the seconds since its last tick."""


async def wall_clock() -> Clock:
    last_s = time.perf_counter()
    while True:
        await asyncio.sleep(max(0.0, last_s + TICK_S - time.perf_counter()))
        now_s = time.perf_counter()
        yield min(now_s - last_s, LONGEST_TICK_S)
        last_s = now_s


class SessionAircraft(Protocol):
    """An aircraft on a stage."""

    name: str
    likeness: AircraftVisual
    flight_number: int

    def moment(self) -> AircraftSample: ...


AircraftT = TypeVar("FlyerT", bound=SessionAircraft)


class Session(ABC, Generic[AircraftT]):
    mode: ClassVar[SessionMode]
    rights: tuple[Permission, ...] = ("pause",)
    viewer_build = ""

    def __init__(self, scenery: WorldVisual, pilots: dict[int, AircraftT]) -> None:
        self.scenery, self.pilots = scenery, pilots
        self.time_s, self.paused = 0.0, False
        self.clients: dict[Outbox, int | None] = {}
        """With the pilot that each one flies."""
        self.observers: list[Callable[[], None]] = []
        """Called with each snapshot, whether or not a page is open."""
        self._probes: dict[Outbox, int | None] = {}

    async def run(self, clock: Clock) -> None:
        async for elapsed_s in clock:
            if not self.paused:
                self.advance(elapsed_s)

    @abstractmethod
    def advance(self, elapsed_s: float) -> None:
        """Move the aircraft and `time_s` on, and send a snapshot."""

    def now_s(self) -> float:
        """The time at this instant, between steps."""
        return self.time_s

    def join(self, client: Outbox, message: Join | None = None) -> None:
        self._admit(client, None)

    def leave(self, client: Outbox) -> None:
        self.clients.pop(client, None)
        self._probes.pop(client, None)

    def receive(self, client: Outbox, request: Request) -> None:
        if client in self.clients and isinstance(request, Pause) and "pause" in self.rights:
            self.paused = request.paused
            self.send_snapshot()
        elif client in self.clients and isinstance(request, RequestForces):
            self._probes[client] = request.pilot_id
            self._offer_forces({client: request.pilot_id})

    def receive_frame(self, client: Outbox, frame: bytes) -> None:
        """A binary frame, which only an owner in a shared sky may send."""
        self.dismiss(client, "This server takes no binary frames.")

    def pinged(self, client: Outbox, ping_s: float) -> None:
        """`ping_s` is the round trip that the client has measured."""

    def dismiss(self, client: Outbox, reason: str) -> None:
        self.leave(client)
        client.send(Goodbye(reason=reason))

    def in_view(self) -> Mapping[int, SessionAircraft]:
        """What a recording holds."""
        return self.pilots

    def panel_loads(self, pilot_id: int) -> "PanelLoads | None":
        """A stage whose aircraft are being simulated gives them. It is asked only while a page draws them."""
        return None

    def file(self, url: str) -> bytes | None:
        """The model or the heights that a message named."""
        if self.scenery.info.terrain and url == self.scenery.info.terrain.url:
            return self.scenery.heights
        likenesses = (pilot.likeness for pilot in self.pilots.values())
        return next((likeness.glb for likeness in likenesses if likeness.info.model.url == url), None)

    def change_scenery(self, scenery: WorldVisual) -> None:
        self.scenery = scenery
        self.send_to_all(WorldUpdate(world=scenery.info))

    def send_to_all(self, message: Message) -> None:
        for client in self.clients:
            client.send(message)

    def send_roster(self) -> None:
        self.send_to_all(self._roster())
        self.send_snapshot()

    def send_snapshot(self) -> None:
        for observe in self.observers:
            observe()
        if self.clients:
            states = tuple(self._state_of(pilot_id, pilot) for pilot_id, pilot in self.pilots.items())
            frame = encode(SessionSnapshot(time_s=self.time_s, paused=self.paused, pilots=states))
            for client in self.clients:
                client.offer(SessionSnapshot, frame)
            self._offer_forces(self._probes)

    def _offer_forces(self, probes: dict[Outbox, int | None]) -> None:
        frames = {pilot_id: encode(self._forces(pilot_id)) for pilot_id in self.pilots if pilot_id in probes.values()}
        for client, pilot_id in probes.items():
            if pilot_id is not None and pilot_id in frames:
                client.offer(Forces, frames[pilot_id])

    def _forces(self, pilot_id: int) -> Forces:
        loads, lack = None, ""
        if found := self.panel_loads(pilot_id):
            loads = PanelForces(
                points_body_m=found.position_body.round(4).tolist(),
                forces_body_n=found.force_body.round(4).tolist(),
                separated=found.separated.round(3).tolist(),
            )
        elif self.mode == "replay":
            lack = "A recording holds no panel forces."
        else:
            lack = "This flight model has no panel forces."
        return Forces(pilot_id=pilot_id, flight_number=self.pilots[pilot_id].flight_number, loads=loads, lack=lack)

    def _state_of(self, pilot_id: int, pilot: AircraftT) -> PilotState:
        return PilotState(pilot_id=pilot_id, flight_number=pilot.flight_number, moment=pilot.moment())

    def _admit(self, client: Outbox, pilot_id: int | None) -> None:
        self.clients[client] = pilot_id
        client.send(Welcome(mode=self.mode, pilot_id=pilot_id, rights=self.rights, viewer_build=self.viewer_build))
        client.send(WorldUpdate(world=self.scenery.info))
        client.send(self._roster())
        self.send_snapshot()

    def _roster(self) -> Roster:
        return Roster(
            pilots=tuple(
                PilotInfo(pilot_id=pilot_id, name=pilot.name, aircraft=pilot.likeness.info)
                for pilot_id, pilot in self.pilots.items()
            )
        )
