"""One client's WebSocket, from its Join to its leaving."""

import asyncio
from contextlib import suppress

import msgspec
from aiohttp import WSMsgType, web

from hingeline.net.outbox import Outbox
from hingeline.net.protocol import MAX_MESSAGE_BYTES, VERSION, Goodbye, Join, decode_client
from hingeline.net.room import Room

CLOSING_PATIENCE_S = 0.5


async def converse(room: Room, request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, compress=False, timeout=CLOSING_PATIENCE_S)
    await socket.prepare(request)
    client = Outbox()
    writer = asyncio.create_task(_write(socket, client))
    try:
        if complaint := await _read(socket, room, client):
            room.leave(client)
            client.send(Goodbye(reason=complaint))
            await asyncio.wait([writer], timeout=2 * CLOSING_PATIENCE_S)
    finally:
        room.leave(client)
        writer.cancel()
    return socket


async def _read(socket: web.WebSocketResponse, room: Room, client: Outbox) -> str | None:
    """Pass messages to the room until the client leaves, or does something that earns a complaint."""
    joined = False
    async for frame in socket:
        if frame.type not in (WSMsgType.TEXT, WSMsgType.BINARY):
            break
        try:
            message = decode_client(frame.data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return f"The server did not understand a message: {error}."
        if isinstance(message, Join) == joined:
            return "A client must join once, before anything else."
        if not isinstance(message, Join):
            room.receive(client, message)
        elif message.version == VERSION:
            room.join(client)
            joined = True
        else:
            return f"This page speaks version {message.version} and the server speaks {VERSION}. Reload the page."
    return None


async def _write(socket: web.WebSocketResponse, client: Outbox) -> None:
    with suppress(ConnectionError):
        async for frame in client.frames():
            await socket.send_str(frame)
        await socket.close()
