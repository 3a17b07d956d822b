"""A rig on show: the pages that look at it, their sliders, and its motion."""

import asyncio
import socket
from collections.abc import Callable
from functools import partial

import msgspec
from aiohttp import web

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.server.hangar.inspection import InspectedModel, encodable, rig_inputs
from hingeline.server.hangar.protocol import (
    MAX_SETTINGS_BYTES,
    LoadFailure,
    PartValues,
    SliderSettings,
    decode_settings,
)
from hingeline.server.hangar.watcher import ModelWatcher
from hingeline.server.protocol import Message, encode
from hingeline.server.session import Clock
from hingeline.server.site import file_route, serving, viewer_app
from hingeline.server.websocket import LOCAL_LIMITS, Connection, Outbox, WebSocketHub


class Hangar:
    """All pages share one set of sliders, which outlasts both a page and a reading of the model."""

    def __init__(self, exhibit: InspectedModel) -> None:
        self.exhibit = self._previous = exhibit
        self.fault = LoadFailure(reason="")
        self.settings = SliderSettings()
        self._pages: set[Outbox] = set()
        self.pose = PartValues(values_si=())
        self._is_moving = False
        self._settle()

    def model(self, url: str) -> bytes | None:
        """A page may still be asking for the one before."""
        return next((each.glb for each in (self.exhibit, self._previous) if each.shown.model.url == url), None)

    def join(self, page: Outbox) -> None:
        self._pages.add(page)
        for message in (self.settings, self.exhibit.shown, self.fault):
            page.send(message)
        page.offer(PartValues, encode(self.pose))

    def leave(self, page: Outbox) -> None:
        self._pages.discard(page)

    def adjust(self, settings: SliderSettings, sender: Outbox) -> None:
        self.settings, self._is_moving = settings, True
        self._hold_parts()
        self._tell(settings, but=sender)

    def show(self, exhibit: InspectedModel) -> None:
        if exhibit.shown != self.exhibit.shown:
            self.exhibit, self._previous = exhibit, self.exhibit
            self._tell(exhibit.shown)
            self._settle()
        self.report("")

    def report(self, reason: str) -> None:
        """Say why the model cannot be read. The last good reading stays on show."""
        self.fault = LoadFailure(reason=encodable(reason))
        self._tell(self.fault)

    def advance(self, dt: float) -> None:
        """Says nothing to the pages once the parts stand still."""
        if self._is_moving and self._pages and dt > 0.0:
            pose = self._moved(dt)
            self._is_moving = pose != self.pose
            if self._is_moving:
                self._offer(pose)

    def _settle(self) -> None:
        self._hold_parts()
        self._offer(self._moved(None))
        self._is_moving = True  # a propeller may be turning

    def _hold_parts(self) -> None:
        """A name that this reading lacks is passed over: the next save may bring it back."""
        rig = self.exhibit.rig
        names = {part.name for part in rig.parts}
        rig.drives.release()
        for name, value in self.settings.held:
            if name in names:
                rig.drives.hold(name, value)

    def _moved(self, dt: float | None) -> PartValues:
        rig = self.exhibit.rig
        values = rig.update(dt, **rig_inputs(rig, self.settings.controls))
        return PartValues(values_si=tuple(float(values[part.name] * part.si_per_unit) for part in rig.parts))

    def _offer(self, pose: PartValues) -> None:
        self.pose, frame = pose, encode(pose)
        for page in self._pages:
            page.offer(PartValues, frame)

    def _tell(self, message: Message, but: Outbox | None = None) -> None:
        for page in self._pages - {but}:
            page.send(message)


POLL_S = 0.2


async def serve_hangar(
    hangar: Hangar, watch: ModelWatcher, listener: socket.socket, clock: Clock, announce: Callable[[str], object]
) -> None:
    """Serve until the clock ends or the task is cancelled. `announce` is given the link once it answers."""
    switchboard = WebSocketHub(partial(_read, hangar), hangar.leave, MAX_SETTINGS_BYTES, LOCAL_LIMITS)
    app = viewer_app("hangar.html", [web.get("/hangar", switchboard.answer), file_route(hangar.model)])
    async with serving(app, listener) as link:
        announce(link)
        reloading = asyncio.create_task(_reload_on_change(hangar, watch))
        try:
            async for dt in clock:
                hangar.advance(dt)
        finally:
            reloading.cancel()


async def _read(hangar: Hangar, connection: Connection) -> str | None:
    hangar.join(connection.outbox)
    async for frame in connection.frames():
        try:
            hangar.adjust(decode_settings(frame), connection.outbox)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return f"The server did not understand a message: {error}. Reload the page."
    return None


async def _reload_on_change(hangar: Hangar, watch: ModelWatcher) -> None:
    while True:
        await asyncio.sleep(POLL_S)
        try:
            if await asyncio.to_thread(watch.is_stale):
                hangar.show(await asyncio.to_thread(watch.read))
        except HingelineError as error:
            hangar.report(UserMessage.of(error))
        except Exception as error:  # whatever one save does, the next must still be read
            hangar.report(f"Hingeline failed on this file, by a fault of its own: {error!r}")
