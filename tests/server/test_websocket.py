"""Whatever one client does on its socket, the other pilots fly on."""

import asyncio
import json
import socket
import sys
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import aiohttp
import pytest

from hingeline.server import site, websocket
from hingeline.server.protocol import MAX_MESSAGE_BYTES, ChoiceRefused
from tests.support.company import JOIN, heard, until, while_others_fly

PING = json.dumps({"type": "ping"})


def tighten(monkeypatch, **limits):
    monkeypatch.setattr("hingeline.server.serve.SHARED_LIMITS", replace(websocket.SHARED_LIMITS, **limits))


async def opened(company, request=""):
    """A bare connection that reads only when it is asked to."""
    bare = socket.socket()
    bare.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    bare.connect(("127.0.0.1", urlsplit(company.link).port))
    bare.sendall(request.encode())
    bare.setblocking(False)
    return bare


def asking(company, path, *headers):
    return "\r\n".join([f"GET {urlsplit(company.link).path}{path} HTTP/1.1", "Host: localhost", *headers, "", ""])


async def deaf_pilot(company):
    """Its connection, and its seat."""
    upgrade = (
        "Upgrade: websocket",
        "Connection: Upgrade",
        "Sec-WebSocket-Version: 13",
        f"Sec-WebSocket-Key: {'A' * 22}==",
    )
    bare = await opened(company, asking(company, "socket", *upgrade))
    await asyncio.get_running_loop().sock_recv(bare, 4096)
    join = json.dumps(JOIN).encode()
    bare.send(bytes([0x81, 0x80 | len(join), 0, 0, 0, 0]) + join)
    await until(lambda: 2 in company.server.sky.seats)
    return bare, company.server.sky.seats[2]


async def bytes_until_closed(bare):
    total = 0
    with bare, suppress(ConnectionError):
        while block := await asyncio.get_running_loop().sock_recv(bare, 1 << 16):
            total += len(block)
    return total


@pytest.mark.parametrize(
    ("frame", "is_owner", "reason"),
    [
        ("{", False, "did not understand"),
        ("[" * 4000, False, "did not understand"),
        ('{"type": "ping", "sent_s": NaN}', False, "did not understand"),
        ('{"type": "rename", "name": "' + "a" * 33 + '"}', False, "length"),
        ('{"type": "welcome"}', False, "did not understand"),
        (b"\x80\x04N.", False, "takes no state"),
        (b"\x01" + b"\xff" * 50, True, "could not read"),
        (b"", True, "could not read"),
    ],
    ids=range(8),
)
def test_a_malformed_message(frame, is_owner, reason):
    async def send(company):
        client, _ = await company.joined(is_owner=is_owner)
        await (client.send_str(frame) if isinstance(frame, str) else client.send_bytes(frame))
        return await heard(client, "goodbye")

    assert reason in while_others_fly(send)["reason"]


def test_an_oversized_message():
    async def send(company):
        client, _ = await company.joined()
        await client.send_bytes(bytes(MAX_MESSAGE_BYTES + 1))
        async for _ in client:
            pass
        return client.close_code

    assert while_others_fly(send) == aiohttp.WSCloseCode.MESSAGE_TOO_BIG


@pytest.mark.parametrize(
    ("frame", "times"),
    [('{"type": "follow", "pilot_id": 0}', 2500), (PING.ljust(4000), 200), ('{"type": "restart"}', 70), (None, 2500)],
    ids=["many", "large", "costly", "control frames"],
)
def test_a_flood(frame, times, monkeypatch):
    tighten(
        monkeypatch, messages_per_s=0.2, bytes_per_s=64, burst_s=10_000
    )  # the same burst, on however slow a machine

    async def flood(company):
        client, _ = await company.joined()
        with suppress(ConnectionError):
            for _ in range(times):
                await (client.send_str(frame) if frame else client.pong())
        return await heard(client, "goodbye")

    assert "too much, too fast" in while_others_fly(flood)["reason"]


def test_ten_seconds_of_honest_input_may_come_at_once():
    controls = dict.fromkeys(("pitch", "roll", "yaw", "throttle", "flaps", "brake", "trim"), 0.1234567890123456)

    async def bunch(company):
        client, _ = await company.joined()
        for _ in range(600):
            await client.send_json({"type": "input", "flight_number": 1, "seen_time_s": 1 / 3, "controls": controls})
        await client.send_str(PING)
        return await heard(client, "pong", "goodbye")

    assert while_others_fly(bunch)["type"] == "pong"


@pytest.mark.parametrize("wrong", ["token", "origin", "host"])
def test_a_stranger_gets_nothing(wrong):
    async def knock(company):
        link = company.link[:-2] + "!/" if wrong == "token" else company.link
        headers = {"origin": {"Origin": "http://example.test"}, "host": {"Host": "example.test"}}.get(wrong)
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await company.session.ws_connect(link + "socket", headers=headers)
        model = company.server.sky.pilots[0].visual.info.model.url
        asked = [("GET", ""), ("GET", model), ("POST", "uploads")]
        return [(await company.session.request(verb, link + path, headers=headers)).status for verb, path in asked]

    assert while_others_fly(knock) == [403] * 3


def test_a_client_that_stops_reading_is_dropped(monkeypatch):
    monkeypatch.setattr(site, "WRITE_TIMEOUT_S", 0.5)

    async def stop_reading(company):
        bare, seat = await deaf_pilot(company)
        await until(lambda: seat.client is None)
        return await bytes_until_closed(bare)

    assert while_others_fly(stop_reading) < 200_000


def test_what_waits_for_a_deaf_client_is_bounded(monkeypatch):
    monkeypatch.setattr(websocket, "WATCHDOG_INTERVAL_S", 0.05)
    monkeypatch.setattr(site, "WRITE_TIMEOUT_S", 1e6)
    tighten(monkeypatch, silence_s=1e6)

    async def stop_reading(company):
        bare, seat = await deaf_pilot(company)
        with bare:
            client, news = seat.client, ChoiceRefused(number=0, reason="x" * 1000)
            company.server._loop.call_soon_threadsafe(lambda: [client.send(news) for _ in range(5000)])
            await until(lambda: seat.client is None)
        return len(client._messages)

    assert 0 < while_others_fly(stop_reading) <= websocket.MAX_QUEUED_MESSAGES


def test_a_client_that_never_joins_or_falls_silent_is_dropped(monkeypatch):
    monkeypatch.setattr(websocket, "WATCHDOG_INTERVAL_S", 0.1)
    tighten(monkeypatch, silence_s=1e6)
    real = websocket.Connection

    def hold_newcomers_to(**limits):
        monkeypatch.setattr(websocket, "Connection", lambda each, usual: real(each, replace(usual, **limits)))

    async def idle(company):
        hold_newcomers_to(joining_s=0.3)
        loiterer = await company.session.ws_connect(company.link + "socket")
        frames = [frame async for frame in loiterer]
        hold_newcomers_to(silence_s=1)
        bare, seat = await deaf_pilot(company)
        with bare:
            await until(lambda: seat.client is None)
        return frames

    assert while_others_fly(idle) == []


def test_half_open_requests_make_way_and_time_out(monkeypatch):
    monkeypatch.setattr(site, "MAX_UNAUTHENTICATED", 4)
    monkeypatch.setattr(site, "AUTHENTICATION_TIMEOUT_S", 1.5)

    async def loiter(company):
        loiterers = [await opened(company, "GET / HTTP/1.1\r\nHo") for _ in range(20)]
        await company.joined()
        return [await bytes_until_closed(bare) for bare in loiterers]

    assert while_others_fly(loiter) == [0] * 20


def test_sockets_are_limited(monkeypatch):
    tighten(monkeypatch, sockets=3)

    async def crowd(company):
        third, _ = await company.joined()
        with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
            await company.joined()
        await third.close()

    while_others_fly(crowd)


def test_a_killed_client():
    script = f"""
import asyncio, sys, aiohttp
async def fly():
    async with aiohttp.ClientSession() as session, session.ws_connect(sys.argv[1]) as socket:
        await socket.send_json({JOIN})
        await socket.send_json({{"type": "pause", "paused": False}})
        await asyncio.sleep(600)
asyncio.run(fly())
"""

    async def kill(company):
        seats = company.server.sky.seats
        process = await asyncio.create_subprocess_exec(sys.executable, "-c", script, company.link + "socket")
        try:
            await until(lambda: 2 in seats and seats[2].is_listed)
        finally:
            process.kill()
            await process.wait()
        await until(lambda: seats[2].client is None)
        return seats[2].flown_by

    assert while_others_fly(kill) == "nobody"
