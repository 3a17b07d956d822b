"""The interface of a session: a world, the aircraft in it, a clock, and the clients that are told of them.

`LocalSession`, `ReplaySession`, `WatchSession`, `MultiplayerSession` and `JoinedSession` each implement it directly.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Mapping
from typing import TYPE_CHECKING, ClassVar

from aiohttp import web

from hingeline.record.writer import RecordedPilot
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

if TYPE_CHECKING:  # a replay must not import the compiler
    from hingeline.simulation.panel_loads import PanelLoads

TICK_S = 1 / 60
MAX_TICK_S = 0.25
"""A longer gap, such as a laptop's sleep, counts as this long."""

Clock = AsyncIterator[float]
"""Yields the seconds since its last tick."""


async def wall_clock() -> Clock:
    last_s = time.perf_counter()
    while True:
        await asyncio.sleep(max(0.0, last_s + TICK_S - time.perf_counter()))
        now_s = time.perf_counter()
        yield min(now_s - last_s, MAX_TICK_S)
        last_s = now_s


class Session(ABC):
    """All its methods run on the server's event loop."""

    mode: ClassVar[SessionMode]
    rights: tuple[Permission, ...] = ("pause",)
    viewer_build = ""

    def __init__(self, world_visual: WorldVisual) -> None:
        self.world_visual = world_visual
        self.time_s, self.paused = 0.0, False
        self.clients: set[Outbox] = set()
        self.observers: list[Callable[[], None]] = []
        """Called with each snapshot, whether or not a client is connected."""
        self.force_requests: dict[Outbox, int] = {}
        """The pilot whose panel forces each client draws."""

    @property
    @abstractmethod
    def pilots(self) -> Mapping[int, RecordedPilot]:
        """By pilot id."""

    @abstractmethod
    def advance(self, elapsed_s: float) -> None:
        """Move the aircraft and `time_s` on, and send a snapshot."""

    async def run(self, clock: Clock) -> None:
        async for elapsed_s in clock:
            if not self.paused:
                self.advance(elapsed_s)

    def now_s(self) -> float:
        """The session's time at this instant, between ticks."""
        return self.time_s

    def recorded_pilots(self) -> Mapping[int, RecordedPilot]:
        return self.pilots

    def file(self, url: str) -> bytes | None:
        """The model or the terrain heights that a message named."""
        if (terrain := self.world_visual.info.terrain) and url == terrain.url:
            return self.world_visual.heights
        return next((pilot.visual.glb for pilot in self.pilots.values() if pilot.visual.info.model.url == url), None)

    def routes(self) -> list[web.RouteDef]:
        """HTTP routes to serve beside the viewer."""
        return []

    # Events from a client's connection.

    def join(self, client: Outbox, message: Join | None = None) -> None:
        """Admit a spectator."""
        self.welcome(client, Welcome(mode=self.mode, pilot_id=None, rights=self.rights, viewer_build=self.viewer_build))

    def leave(self, client: Outbox) -> None:
        self.clients.discard(client)
        self.force_requests.pop(client, None)

    def receive(self, client: Outbox, request: Request) -> None:
        """Handle `Pause` and `RequestForces`. The server passes on only the requests of clients in `clients`."""
        if isinstance(request, Pause) and "pause" in self.rights:
            self.paused = request.paused
            self.send_snapshot()
        elif isinstance(request, RequestForces):
            self.force_requests.pop(client, None)
            if request.pilot_id is not None:
                self.force_requests[client] = request.pilot_id
                self._offer_forces({client: request.pilot_id})

    def receive_frame(self, client: Outbox, frame: bytes) -> None:
        """Handle a binary frame, which only an owner in a multiplayer session may send."""
        self.dismiss(client, "This server takes no binary frames.")

    def note_ping(self, client: Outbox, ping_s: float) -> None:  # noqa: B027 (only a multiplayer session lists pings)
        """`ping_s` is the round trip that the client has measured."""

    # Messages to clients.

    def welcome(self, client: Outbox, message: Welcome) -> None:
        self.clients.add(client)
        for each in (message, WorldUpdate(world=self.world_visual.info), self.roster()):
            client.send(each)
        self.send_snapshot()

    def dismiss(self, client: Outbox, reason: str) -> None:
        self.leave(client)
        client.send(Goodbye(reason=reason))

    def broadcast(self, message: Message) -> None:
        for client in self.clients:
            client.send(message)

    def change_world(self, world_visual: WorldVisual) -> None:
        self.world_visual = world_visual
        self.broadcast(WorldUpdate(world=world_visual.info))

    def roster(self) -> Roster:
        return Roster(pilots=tuple(pilot_info(*each) for each in self.pilots.items()))

    def send_snapshot(self) -> None:
        for observe in self.observers:
            observe()
        if self.clients:
            states = tuple(map(self.pilot_state, self.pilots))
            frame = encode(SessionSnapshot(time_s=self.time_s, paused=self.paused, pilots=states))
            for client in self.clients:
                client.offer(SessionSnapshot, frame)
            self._offer_forces(self.force_requests)

    def pilot_state(self, pilot_id: int) -> PilotState:
        pilot = self.pilots[pilot_id]
        return PilotState(pilot_id=pilot_id, flight_number=pilot.flight_number, sample=pilot.sample())

    @abstractmethod
    def panel_loads(self, pilot_id: int) -> "PanelLoads | str | None":
        """The loads, or why there are none, or None for a flight model without panels. Called only on request."""

    def forces(self, pilot_id: int) -> Forces:
        number, loads = self.pilots[pilot_id].flight_number, self.panel_loads(pilot_id)
        if loads is None or isinstance(loads, str):
            reason = loads or "This flight model has no panel forces."
            return Forces(pilot_id=pilot_id, flight_number=number, loads=None, reason=reason)
        rounded = PanelForces(
            points_body_m=loads.position_body.round(4).tolist(),
            forces_body_n=loads.force_body.round(4).tolist(),
            separated=loads.separated.round(3).tolist(),
            centre_of_mass_body_m=tuple(loads.centre_of_mass_body.round(4).tolist()),
        )
        return Forces(pilot_id=pilot_id, flight_number=number, loads=rounded)

    def _offer_forces(self, requests: Mapping[Outbox, int]) -> None:
        frames = {pilot_id: encode(self.forces(pilot_id)) for pilot_id in self.pilots.keys() & requests.values()}
        for client, pilot_id in requests.items():
            if pilot_id in frames:
                client.offer(Forces, frames[pilot_id])


def pilot_info(pilot_id: int, pilot: RecordedPilot) -> PilotInfo:
    return PilotInfo(pilot_id=pilot_id, name=pilot.name, aircraft=pilot.visual.info)
