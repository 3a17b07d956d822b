"""One client's WebSocket, from its opening to its closing."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from aiohttp import web

from hingeline.net.outbox import Outbox
from hingeline.net.protocol import Goodbye

CLOSING_PATIENCE_S = 0.5

Reader = Callable[[web.WebSocketResponse, Outbox], Awaitable[str | Goodbye | None]]
"""Takes a client's messages until it leaves, or does something that earns the complaint returned."""


async def converse(
    request: web.Request, read: Reader, leave: Callable[[Outbox], None], max_bytes: int
) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(max_msg_size=max_bytes, compress=False, timeout=CLOSING_PATIENCE_S)
    await socket.prepare(request)
    client = Outbox()
    writer = asyncio.create_task(_write(socket, client))
    try:
        if complaint := await read(socket, client):
            leave(client)
            client.send(Goodbye(reason=complaint) if isinstance(complaint, str) else complaint)
            await asyncio.wait([writer], timeout=2 * CLOSING_PATIENCE_S)
    finally:
        leave(client)
        writer.cancel()
    return socket


async def _write(socket: web.WebSocketResponse, client: Outbox) -> None:
    with suppress(ConnectionError):
        async for frame in client.frames():
            await (socket.send_str(frame) if isinstance(frame, str) else socket.send_bytes(frame))
        await socket.close()
