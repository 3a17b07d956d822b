"""One connection of an owner to a server, from its `Join` until it breaks, and the downloads that it needs."""

import asyncio
import itertools
import time
from collections.abc import Callable
from typing import NoReturn

import aiohttp
import numpy as np
from msgspec import structs

from hingeline.common.errors import HingelineError
from hingeline.estimate.options import Progress
from hingeline.multiplayer.client import validation
from hingeline.multiplayer.client.http import HttpClient, UnreachableError
from hingeline.multiplayer.client.offer import AircraftOffer, check_size, describe_mismatch
from hingeline.multiplayer.client.server_state import ServerState, ServerWorld
from hingeline.multiplayer.client.storage import TicketStore
from hingeline.multiplayer.packing import unpack_frame
from hingeline.scene.world_visual import WorldInfo, WorldVisual
from hingeline.server import protocol
from hingeline.server.choice import AircraftChoice
from hingeline.server.protocol import VERSION, ChoiceRefused, Message, StartMenu, encode
from hingeline.simulation.world import HeightField, World

MAX_UNANSWERED_PINGS = 5
"""A count and not a time, so that a process which was itself held up does not take the server to be gone."""
PING_INTERVAL_S = 1.0
_FIRST_PINGS = 5
_IMPORT_TIMEOUT_S = 600.0
_MAX_TIME_S = 1e9

_RETRY_S = 3.0


class AircraftRefusedError(HingelineError):
    """The server will not have this aircraft."""


class ServerConnection:
    def __init__(
        self, http: HttpClient, socket: aiohttp.ClientWebSocketResponse, server: ServerState, tickets: TicketStore
    ) -> None:
        self._http, self._socket, self._server, self._tickets = http, socket, server, tickets
        self._host = http.link.host
        self.is_welcome, self.has_clock, self.has_menu = False, asyncio.Event(), asyncio.Event()
        self.world_changed, self.roster_changed = asyncio.Event(), asyncio.Event()
        self._has_pong, self._unanswered_pings = asyncio.Event(), 0
        self._numbers = itertools.count(1)
        self._pending: tuple[int, asyncio.Future[StartMenu | ChoiceRefused], Progress] | None = None

    async def send(self, message: Message | bytes) -> None:
        await (
            self._socket.send_bytes(message) if isinstance(message, bytes) else self._socket.send_str(encode(message))
        )

    async def listen(self) -> NoReturn:
        async for frame in self._socket:
            if frame.type == aiohttp.WSMsgType.TEXT:
                self._handle(validation.decode_incoming(frame.data))
            elif frame.type == aiohttp.WSMsgType.BINARY and self.has_clock.is_set():
                lead_s, reports = (
                    self._server.clock.lead_s,
                    itertools.islice(unpack_frame(frame.data), validation.MAX_PILOTS),
                )
                self._server.peers.add_reports(each._replace(time_s=each.time_s + lead_s) for each in reports)
            elif isinstance(frame.data, aiohttp.WebSocketError):
                raise ValueError(str(frame.data))
        raise UnreachableError(f"The connection to {self._host} was lost. Check that 'hingeline serve' is running.")

    async def ping(self) -> NoReturn:
        """Ping once a second. The first few go back to back, to set the clock quickly."""
        for count in itertools.count():
            if (unanswered := self._unanswered_pings) >= MAX_UNANSWERED_PINGS:
                break
            self._unanswered_pings = unanswered + 1
            self._has_pong.clear()
            await self.send(protocol.Ping(sent_s=time.perf_counter(), ping_s=min(self._server.clock.ping_s, 60.0)))
            if count >= _FIRST_PINGS:
                await asyncio.sleep(PING_INTERVAL_S)
                continue
            answer = asyncio.ensure_future(self._has_pong.wait())
            try:
                await asyncio.wait([answer], timeout=PING_INTERVAL_S)
            finally:
                answer.cancel()
        raise UnreachableError(f"{self._host} no longer answers. Check that 'hingeline serve' is running.")

    async def take_seat(self, offer: AircraftOffer, progress: Progress, say: Callable[[str], object]) -> None:
        """Have the server put that aircraft in the seat. Its files go only if the server cannot do without them."""
        name = offer.info.name
        answer = await self._ask(offer.choice, progress)
        if isinstance(answer, ChoiceRefused) and offer.files:
            if menu := self._server.menu:
                check_size(offer, menu.limits, self._host)
            listed = ", ".join(itertools.islice(offer.files, 5)) + (" and more" if len(offer.files) > 5 else "")
            say(
                f"Sending {validation.printable_line(listed)} to {self._host}. Everyone who flies there gets the model."
            )
            progress("Sending the aircraft to the server")
            try:
                source = await self._http.upload(offer.files)
            except (aiohttp.ClientError, OSError):  # as from a proxy with a limit of its own, so no retry would help
                raise AircraftRefusedError(f"{self._host} cut off the upload of {name}. Try a smaller model.") from None
            answer = await self._ask(structs.replace(offer.choice, source=source), progress)
        if isinstance(answer, ChoiceRefused):
            raise AircraftRefusedError(f"{self._host} refused {name}. {validation.printable_line(answer.reason)}")
        peers = self._server.peers
        if peers.own_id not in peers.roster:
            raise ValueError("this pilot is not in the roster")
        if mismatch := describe_mismatch(offer.info, peers.roster[peers.own_id].aircraft):
            raise AircraftRefusedError(
                f"{self._host} imports {name} with {mismatch}. Use the same version of Hingeline as the server."
            )

    async def _ask(self, choice: AircraftChoice, progress: Progress) -> StartMenu | ChoiceRefused:
        answer: asyncio.Future[StartMenu | ChoiceRefused] = asyncio.get_running_loop().create_future()
        self._pending = (number := next(self._numbers)), answer, progress
        await self.send(protocol.ChooseAircraft(number=number, choice=choice))
        return await asyncio.wait_for(answer, _IMPORT_TIMEOUT_S)

    def _handle(self, message: validation.Incoming | None) -> None:
        server = self._server
        match message:
            case protocol.Goodbye(is_outdated=True):
                raise self._outdated()
            case protocol.Goodbye(reason=reason):
                raise HingelineError(f"{self._host} says: {validation.printable_line(reason)}")
            case protocol.Welcome() if not self.is_welcome:
                self._handle_welcome(message)
            case _ if not self.is_welcome:
                raise ValueError("it did not start with a welcome")
            case protocol.Pong():
                self._handle_pong(message)
            case protocol.WorldUpdate(world=world):
                server.world_info = world
                self.world_changed.set()
            case protocol.Roster() | protocol.PilotAdded() | protocol.PilotRemoved():
                server.peers.update_roster(message)
                self.roster_changed.set()
            case protocol.PilotStatusList(pilots=pilots):
                server.peers.statuses = pilots[: validation.MAX_PILOTS]
            case protocol.Handover():
                server.handover = message
            case StartMenu() | ChoiceRefused() | protocol.LoadProgress():
                self._handle_answer(message)

    def _handle_welcome(self, welcome: protocol.Welcome) -> None:
        if welcome.version != VERSION:
            raise self._outdated()
        if not welcome.is_shared:
            raise HingelineError(f"{self._host} is one pilot's own page. Give the link that 'hingeline serve' printed.")
        validation.check_welcome(welcome)
        self._tickets.save(welcome.ticket)
        self._server.reset(welcome.pilot_id or 0)
        self.is_welcome = True

    def _handle_pong(self, pong: protocol.Pong) -> None:
        if not (0 <= time.perf_counter() - pong.sent_s < _MAX_TIME_S and abs(pong.time_s) < _MAX_TIME_S):
            raise ValueError("the time is out of bounds")
        self._server.clock.add_ping(pong.sent_s, pong.time_s)
        self._unanswered_pings = 0
        self._has_pong.set()
        self.has_clock.set()

    def _handle_answer(self, message: StartMenu | ChoiceRefused | protocol.LoadProgress) -> None:
        if isinstance(message, StartMenu):
            validation.check_spawn_point(message.berth_ne_m)
            if self._server.menu and self._server.menu.choice != message.choice and self.has_menu.is_set():
                self._server.handover = None  # it was of the former aircraft
            self._server.menu = message
            self.has_menu.set()
        if self._pending and self._pending[0] == message.number and not self._pending[1].done():
            if isinstance(message, protocol.LoadProgress):
                self._pending[2](f"On the server: {validation.printable_line(message.stage, 100)}")
            else:
                self._pending[1].set_result(message)

    def _outdated(self) -> HingelineError:
        return HingelineError(f"{self._host} runs another version of Hingeline. Install the same one at both ends.")


async def fetch_world(http: HttpClient, server: ServerState) -> None:
    if (info := server.world_info) is None:
        raise ValueError("it names no world")
    known, heights = server.world and server.world.visual, b""
    if known and known.info == info:
        return
    if info.terrain:
        validation.check_terrain(info.terrain)
        size_bytes = 4 * info.terrain.rows * info.terrain.columns
        is_known = known and known.info.terrain == info.terrain
        heights = (
            known.heights if known and is_known else await http.download(info.terrain.url, "terrain", "f32", size_bytes)
        )
    try:
        world = ServerWorld(WorldVisual(info, heights), _terrain(info, heights))
        world.apply_to(World())
    except HingelineError:
        raise ValueError("its wind or its ground is out of bounds") from None
    server.world = world


async def sync_world(http: HttpClient, server: ServerState, changed: asyncio.Event) -> NoReturn:
    while True:
        await changed.wait()
        changed.clear()
        await fetch_world(http, server)


async def sync_models(
    http: HttpClient, server: ServerState, changed: asyncio.Event, say: Callable[[str], object]
) -> NoReturn:
    """Download the others' models. One that is refused only hides its pilot."""
    refused: set[str] = set()
    while True:
        await changed.wait()
        changed.clear()
        peers = server.peers
        wanted = {pilot.aircraft.model.url: pilot for key, pilot in peers.roster.items() if key != peers.own_id}
        refused &= wanted.keys()
        for url in [url for url in wanted if url not in peers.models and url not in refused]:
            kept = _evict_unused(peers.models, wanted.keys() - {url})
            room_bytes = min(
                validation.MAX_CACHED_MODEL_BYTES - sum(map(len, kept.values())), validation.MAX_MODEL_BYTES
            )
            try:
                peers.models = kept | {url: await http.download(url, "models", "glb", room_bytes)}
            except ValueError as error:
                refused.add(url)
                say(f"{wanted[url].name}'s aircraft cannot be shown: {error}.")
            except (aiohttp.ClientError, OSError):  # its pilot may just have chosen another
                asyncio.get_running_loop().call_later(_RETRY_S, changed.set)
                break


def _evict_unused(models: dict[str, bytes], in_use: set[str]) -> dict[str, bytes]:
    """Keep the models in use and the last few others, since a pilot who leaves often comes back."""
    spare = [url for url in models if url not in in_use and len(models[url]) < validation.MAX_MODEL_BYTES / 10][-4:]
    return {url: glb for url, glb in models.items() if url in in_use or url in spare}


def _terrain(info: WorldInfo, heights: bytes) -> HeightField | None:
    if (grid := info.terrain) is None:
        return None
    rows = np.frombuffer(heights, "<f4").reshape(grid.rows, grid.columns)
    origin = grid.origin_north_m, grid.origin_east_m
    return HeightField(rows, grid.spacing_m, origin, repeats=grid.repeats, water=grid.water_m)
