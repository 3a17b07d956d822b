"""A real shared server, with a guest and an owner flying on it while a third client misbehaves."""

import asyncio
import json
from contextlib import asynccontextmanager, closing, contextmanager
from functools import partial
from itertools import count

import aiohttp
from msgspec import structs

from hingeline.multiplayer.host.session import TICK_S
from hingeline.multiplayer.packing import StateReport, pack_frame, pack_report, unpack_frame
from hingeline.server.access import AccessPolicy, new_token
from hingeline.server.protocol import VERSION
from hingeline.server.serve import serve_session
from tests.support.browser_server import PATIENCE_S, SteppedServer
from tests.support.sky import bare_sky, pattern

JOIN = {"type": "join", "version": VERSION}
_SPEED_M_S = 50.0


@contextmanager
def shared_server(public=None, **options):
    """With the limits of `hingeline serve`, on the test's clock."""
    with closing(sky := bare_sky(**options)):
        access = AccessPolicy(new_token(), public=public, is_shared=True)
        server = SteppedServer(partial(serve_session, sky, access=access), 0)
        server.sky = sky
        try:
            yield server
        finally:
            server.stop()


async def heard(socket, *kinds):
    async for frame in socket:
        if frame.type == aiohttp.WSMsgType.TEXT and (message := json.loads(frame.data))["type"] in kinds:
            return message
    raise AssertionError(f"It was closed with {socket.close_code} before any of {kinds}.")


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


class Company:
    def __init__(self, server, session):
        self.server, self.session, self.link = server, session, server.link
        self.ticks = 0

    async def joined(self, **fields):
        """A socket, and its pilot's id."""
        socket = await self.session.ws_connect(self.link + "socket")
        await socket.send_json(JOIN | fields)
        return socket, (await heard(socket, "welcome"))["pilot_id"]

    async def take_off(self):
        (self._guest, self._guest_id), (self._owner, self._owner_id) = (
            await self.joined(),
            await self.joined(is_owner=True),
        )
        await self._guest.send_json({"type": "choose", "number": 1, "choice": {"source": "trainer", "start": "air"}})
        while (await heard(self._guest, "menu"))["number"] != 1:
            pass
        await self._guest.send_json({"type": "pause", "paused": False})
        await until(lambda: not self.server.sky.seats[self._guest_id].is_waiting)
        self._positions = None
        await self.tick()

    async def tick(self):
        """Each must receive the other's aircraft, further on than before."""
        sky = self.server.sky
        await asyncio.to_thread(self.server.step, TICK_S)
        time_s = sky.now_s()
        moment = structs.replace(
            pattern().pilot.sample(), position_ned_m=(_SPEED_M_S * time_s, 0, -500), velocity_ned_m_s=(_SPEED_M_S, 0, 0)
        )
        seat = sky.seats[self._owner_id]
        await self._owner.send_bytes(pack_frame([pack_report(StateReport(self._owner_id, 1, time_s, moment))]))
        await until(lambda: seat.report and seat.report.time_s >= time_s)
        await asyncio.to_thread(self.server.step, TICK_S)
        positions = await _seen(self._guest, self._owner_id, time_s), await _seen(self._owner, self._guest_id, time_s)
        assert not self._positions or all(now != before for now, before in zip(positions, self._positions, strict=True))
        assert (seat.flown_by, sky.seats[self._guest_id].flown_by) == ("owner", "guest")
        self._positions, self.ticks = positions, self.ticks + 1


async def _seen(socket, pilot_id, time_s):
    async for frame in socket:
        for report in unpack_frame(frame.data) if frame.type == aiohttp.WSMsgType.BINARY else ():
            if report.pilot_id == pilot_id and report.time_s >= time_s:
                return report.sample.position_ned_m
    raise AssertionError("An innocent pilot was disconnected.")


@asynccontextmanager
async def _company(server):
    async with aiohttp.ClientSession() as session, asyncio.timeout(PATIENCE_S):
        await (company := Company(server, session)).take_off()
        yield company


def while_others_fly(misdeed, **options):
    """Gives what `misdeed(company)` gives, having seen the two fly and receive during it and after it."""

    async def run(server):
        async with _company(server) as company:
            task = asyncio.create_task(misdeed(company))
            for ticks in count():
                await asyncio.wait([task], timeout=TICK_S if ticks else 0)
                is_over = task.done()
                await company.tick()
                if is_over:
                    await company.tick()
                    return task.result()

    with shared_server(**options) as server:
        return asyncio.run(run(server))
