"""The hangar's state, which is a model and its sliders, and the server that shares it with pages."""

import asyncio
import socket
from collections.abc import Callable
from functools import partial

import msgspec
from aiohttp import web

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.server.hangar.inspection import InspectedModel, rig_inputs, word_for_hangar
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

POLL_S = 0.2


class Hangar:
    """All pages share one set of sliders, which is kept when a page closes or the model is read again."""

    def __init__(self, inspection: InspectedModel) -> None:
        self.inspection = self._previous = inspection
        self.failure = LoadFailure(reason="")
        self.settings = SliderSettings()
        self._pages: set[Outbox] = set()
        self.pose = PartValues(values_si=())
        self._is_moving = False
        self._jump_to_targets()

    def model(self, url: str) -> bytes | None:
        """The GLB at this URL. A page may still be asking for the previous one."""
        return next((each.glb for each in (self.inspection, self._previous) if each.shown.model.url == url), None)

    def join(self, page: Outbox) -> None:
        self._pages.add(page)
        for message in (self.settings, self.inspection.shown, self.failure):
            page.send(message)
        page.offer(PartValues, encode(self.pose))

    def leave(self, page: Outbox) -> None:
        self._pages.discard(page)

    def set_sliders(self, settings: SliderSettings, sender: Outbox) -> None:
        self.settings, self._is_moving = settings, True
        self._hold_parts()
        self._broadcast(settings, except_to=sender)

    def show(self, inspection: InspectedModel) -> None:
        if inspection.shown != self.inspection.shown:
            self.inspection, self._previous = inspection, self.inspection
            self._broadcast(inspection.shown)
            self._jump_to_targets()
        self.report_failure("")

    def report_failure(self, reason: str) -> None:
        """Tell the pages why the model cannot be read. They keep showing the last good version."""
        self.failure = LoadFailure(reason=word_for_hangar(reason))
        self._broadcast(self.failure)

    def advance(self, dt: float) -> None:
        """Move the parts. Nothing is sent once they stand still."""
        if self._is_moving and self._pages and dt > 0.0:
            pose = self._update_parts(dt)
            self._is_moving = pose != self.pose
            if self._is_moving:
                self._offer(pose)

    def _jump_to_targets(self) -> None:
        self._hold_parts()
        self._offer(self._update_parts(None))
        self._is_moving = True  # a propeller may be turning

    def _hold_parts(self) -> None:
        """Apply the values set by hand. An unknown part is skipped, since the next save may bring it back."""
        rig = self.inspection.rig
        names = {part.name for part in rig.parts}
        rig.drives.release()
        for name, value in self.settings.held:
            if name in names:
                rig.drives.hold(name, value)

    def _update_parts(self, dt: float | None) -> PartValues:
        rig = self.inspection.rig
        values = rig.update(dt, **rig_inputs(rig, self.settings.controls))
        return PartValues(values_si=tuple(float(values[part.name] * part.si_per_unit) for part in rig.parts))

    def _offer(self, pose: PartValues) -> None:
        self.pose, frame = pose, encode(pose)
        for page in self._pages:
            page.offer(PartValues, frame)

    def _broadcast(self, message: Message, except_to: Outbox | None = None) -> None:
        for page in self._pages - {except_to}:
            page.send(message)


async def serve_hangar(
    hangar: Hangar, watcher: ModelWatcher, listener: socket.socket, clock: Clock, announce: Callable[[str], object]
) -> None:
    """Serve until the clock ends or the task is cancelled. `announce` is given the link once it answers."""
    hub = WebSocketHub(partial(_read_page, hangar), hangar.leave, MAX_SETTINGS_BYTES, LOCAL_LIMITS)
    app = viewer_app("hangar.html", [web.get("/hangar", hub.handle), file_route(hangar.model)])
    async with serving(app, listener) as link:
        announce(link)
        reloading = asyncio.create_task(_reload_on_change(hangar, watcher))
        try:
            async for dt in clock:
                hangar.advance(dt)
        finally:
            reloading.cancel()


async def _read_page(hangar: Hangar, connection: Connection) -> str | None:
    hangar.join(connection.outbox)
    async for frame in connection.frames():
        try:
            hangar.set_sliders(decode_settings(frame), connection.outbox)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return f"The server did not understand a message: {error}. Reload the page."
    return None


async def _reload_on_change(hangar: Hangar, watcher: ModelWatcher) -> None:
    while True:
        await asyncio.sleep(POLL_S)
        try:
            if await asyncio.to_thread(watcher.is_stale):
                hangar.show(await asyncio.to_thread(watcher.read))
        except HingelineError as error:
            hangar.report_failure(UserMessage.of(error))
        except Exception as error:  # whatever one save does, the next must still be read
            hangar.report_failure(f"Hingeline failed on this file, by a fault of its own: {error!r}")
