"""One connection of an owner to a server, from its Join until it breaks."""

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
"""Pings that may go unanswered. They are counted, so that a process which was itself held up blames no server."""
PING_INTERVAL_S = 1.0
_FIRST_PINGS = 5
_LONGEST_IMPORT_S = 600.0
_LATEST_S = 1e9


class RefusedError(HingelineError):
    """The server will not have this aircraft."""


class ServerConnection:
    def __init__(
        self, remote: HttpClient, socket: aiohttp.ClientWebSocketResponse, news: ServerState, wallet: TicketStore
    ) -> None:
        self._remote, self._socket, self._news, self._wallet = remote, socket, news, wallet
        self._host = remote.link.host
        self.is_welcome, self.is_timed, self.has_menu = False, asyncio.Event(), asyncio.Event()
        self.world_changed, self.roster_changed = asyncio.Event(), asyncio.Event()
        self._ponged, self._unanswered_pings = asyncio.Event(), 0
        self._numbers = itertools.count(1)
        self._asked: tuple[int, asyncio.Future[StartMenu | ChoiceRefused], Progress] | None = None

    async def send(self, message: Message | bytes) -> None:
        await (
            self._socket.send_bytes(message) if isinstance(message, bytes) else self._socket.send_str(encode(message))
        )

    async def listen(self) -> NoReturn:
        async for frame in self._socket:
            if frame.type == aiohttp.WSMsgType.TEXT:
                self._take(validation.decoded(frame.data))
            elif frame.type == aiohttp.WSMsgType.BINARY and self.is_timed.is_set():
                lead_s, reports = (
                    self._news.timeline.lead_s,
                    itertools.islice(unpack_frame(frame.data), validation.MOST_PILOTS),
                )
                self._news.company.hear(each._replace(time_s=each.time_s + lead_s) for each in reports)
            elif isinstance(frame.data, aiohttp.WebSocketError):
                raise ValueError(str(frame.data))
        raise UnreachableError(f"The connection to {self._host} was lost. Check that 'hingeline serve' is running.")

    async def ping(self) -> NoReturn:
        """The first few each follow the last one's answer."""
        for count in itertools.count():
            if (unanswered := self._unanswered_pings) >= MAX_UNANSWERED_PINGS:
                break
            self._unanswered_pings = unanswered + 1
            self._ponged.clear()
            await self.send(protocol.Ping(sent_s=time.perf_counter(), ping_s=min(self._news.timeline.ping_s, 60.0)))
            if count >= _FIRST_PINGS:
                await asyncio.sleep(PING_INTERVAL_S)
                continue
            answer = asyncio.ensure_future(self._ponged.wait())
            try:
                await asyncio.wait([answer], timeout=PING_INTERVAL_S)
            finally:
                answer.cancel()
        raise UnreachableError(f"{self._host} no longer answers. Check that 'hingeline serve' is running.")

    async def take_seat(self, entry: AircraftOffer, progress: Progress, say: Callable[[str], object]) -> None:
        """Have the server put that aircraft in the seat. Its files go only if the server cannot do without them."""
        name = entry.info.name
        answer = await self._ask(entry.choice, progress)
        if isinstance(answer, ChoiceRefused) and entry.files:
            if menu := self._news.menu:
                check_size(entry, menu.limits, self._host)
            listed = ", ".join(itertools.islice(entry.files, 5)) + (" and more" if len(entry.files) > 5 else "")
            say(f"Sending {validation.plain(listed)} to {self._host}. Everyone who flies there gets the model.")
            progress("Sending the aircraft to the server")
            try:
                source = await self._remote.upload(entry.files)
            except (aiohttp.ClientError, OSError):  # as from a proxy with a limit of its own, so no retry would help
                raise RefusedError(f"{self._host} cut off the upload of {name}. Try a smaller model.") from None
            answer = await self._ask(structs.replace(entry.choice, source=source), progress)
        if isinstance(answer, ChoiceRefused):
            raise RefusedError(f"{self._host} refused {name}. {validation.plain(answer.reason)}")
        company = self._news.company
        if company.own_id not in company.roster:
            raise ValueError("this pilot is not in the roster")
        if fault := describe_mismatch(entry.info, company.roster[company.own_id].aircraft):
            raise RefusedError(
                f"{self._host} imports {name} with {fault}. Use the same version of Hingeline as the server."
            )

    async def _ask(self, choice: AircraftChoice, progress: Progress) -> StartMenu | ChoiceRefused:
        answer: asyncio.Future[StartMenu | ChoiceRefused] = asyncio.get_running_loop().create_future()
        self._asked = (number := next(self._numbers)), answer, progress
        await self.send(protocol.ChooseAircraft(number=number, choice=choice))
        return await asyncio.wait_for(answer, _LONGEST_IMPORT_S)

    def _take(self, message: validation.Incoming | None) -> None:
        news = self._news
        match message:
            case protocol.Goodbye(is_outdated=True):
                raise self._outdated()
            case protocol.Goodbye(reason=reason):
                raise HingelineError(f"{self._host} says: {validation.plain(reason)}")
            case protocol.Welcome() if not self.is_welcome:
                self._welcome(message)
            case _ if not self.is_welcome:
                raise ValueError("it did not start with a welcome")
            case protocol.Pong():
                self._time(message)
            case protocol.WorldUpdate(world=world):
                news.wanted_world = world
                self.world_changed.set()
            case protocol.Roster() | protocol.PilotAdded() | protocol.PilotRemoved():
                news.company.change(message)
                self.roster_changed.set()
            case protocol.PilotStatusList(pilots=pilots):
                news.company.attendance = pilots[: validation.MOST_PILOTS]
            case protocol.Handover():
                news.handover = message
            case StartMenu() | ChoiceRefused() | protocol.LoadProgress():
                self._answer(message)

    def _welcome(self, welcome: protocol.Welcome) -> None:
        if welcome.version != VERSION:
            raise self._outdated()
        if not welcome.is_shared:
            raise HingelineError(f"{self._host} is one pilot's own page. Give the link that 'hingeline serve' printed.")
        validation.check_welcome(welcome)
        self._wallet.keep(welcome.ticket)
        self._news.start_afresh(welcome.pilot_id or 0)
        self.is_welcome = True

    def _time(self, pong: protocol.Pong) -> None:
        if not (0 <= time.perf_counter() - pong.sent_s < _LATEST_S and abs(pong.time_s) < _LATEST_S):
            raise ValueError("the time is out of bounds")
        self._news.timeline.heard(pong.sent_s, pong.time_s)
        self._unanswered_pings = 0
        self._ponged.set()
        self.is_timed.set()

    def _answer(self, message: StartMenu | ChoiceRefused | protocol.LoadProgress) -> None:
        if isinstance(message, StartMenu):
            validation.check_berth(message.berth_ne_m)
            if self._news.menu and self._news.menu.choice != message.choice and self.has_menu.is_set():
                self._news.handover = None  # it was of the former aircraft
            self._news.menu = message
            self.has_menu.set()
        if self._asked and self._asked[0] == message.number and not self._asked[1].done():
            if isinstance(message, protocol.LoadProgress):
                self._asked[2](f"On the server: {validation.plain(message.stage, 100)}")
            else:
                self._asked[1].set_result(message)

    def _outdated(self) -> HingelineError:
        return HingelineError(f"{self._host} runs another version of Hingeline. Install the same one at both ends.")


_RETRY_S = 3.0


async def fetch_setting(remote: HttpClient, news: ServerState) -> None:
    if (info := news.wanted_world) is None:
        raise ValueError("it names no world")
    known, heights = news.setting and news.setting.scenery, b""
    if known and known.info == info:
        return
    if info.terrain:
        validation.check_terrain(info.terrain)
        size_bytes = 4 * info.terrain.rows * info.terrain.columns
        is_known = known and known.info.terrain == info.terrain
        heights = (
            known.heights
            if known and is_known
            else await remote.download(info.terrain.url, "terrain", "f32", size_bytes)
        )
    try:
        setting = ServerWorld(WorldVisual(info, heights), _terrain(info, heights))
        setting.furnish(World())
    except HingelineError:
        raise ValueError("its wind or its ground is out of bounds") from None
    news.setting = setting


async def keep_setting(remote: HttpClient, news: ServerState, changed: asyncio.Event) -> NoReturn:
    while True:
        await changed.wait()
        changed.clear()
        await fetch_setting(remote, news)


async def keep_models(
    remote: HttpClient, news: ServerState, changed: asyncio.Event, say: Callable[[str], object]
) -> NoReturn:
    """A model that cannot be had costs the sight of that pilot, and no more."""
    spoiled: set[str] = set()
    while True:
        await changed.wait()
        changed.clear()
        company = news.company
        wanted = {pilot.aircraft.model.url: pilot for key, pilot in company.roster.items() if key != company.own_id}
        spoiled &= wanted.keys()
        for url in [url for url in wanted if url not in company.models and url not in spoiled]:
            kept = _with_room(company.models, wanted.keys() - {url})
            room_bytes = min(
                validation.MOST_KEPT_MODEL_BYTES - sum(map(len, kept.values())), validation.MOST_MODEL_BYTES
            )
            try:
                company.models = kept | {url: await remote.download(url, "models", "glb", room_bytes)}
            except ValueError as error:
                spoiled.add(url)
                say(f"{wanted[url].name}'s aircraft cannot be shown: {error}.")
            except (aiohttp.ClientError, OSError):  # its pilot may just have chosen another
                asyncio.get_running_loop().call_later(_RETRY_S, changed.set)
                break


def _with_room(models: dict[str, bytes], in_use: set[str]) -> dict[str, bytes]:
    """The last few that have gone out of use stay, since a pilot who goes often comes back."""
    spare = [url for url in models if url not in in_use and len(models[url]) < validation.MOST_MODEL_BYTES / 10][-4:]
    return {url: glb for url, glb in models.items() if url in in_use or url in spare}


def _terrain(info: WorldInfo, heights: bytes) -> HeightField | None:
    if (grid := info.terrain) is None:
        return None
    rows = np.frombuffer(heights, "<f4").reshape(grid.rows, grid.columns)
    origin = grid.origin_north_m, grid.origin_east_m
    return HeightField(rows, grid.spacing_m, origin, repeats=grid.repeats, water=grid.water_m)
