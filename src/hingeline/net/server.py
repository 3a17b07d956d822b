"""A room, served over HTTP and a WebSocket."""

import socket
from collections.abc import Callable

from aiohttp import web

from hingeline.net.clock import Clock
from hingeline.net.connection import converse
from hingeline.net.room import Room
from hingeline.net.site import serving, viewer_app


async def serve_room(room: Room, listener: socket.socket, clock: Clock, announce: Callable[[str], object]) -> None:
    """Serve until the clock ends or the task is cancelled. `announce` is given the link once it answers."""

    async def open_socket(request: web.Request) -> web.WebSocketResponse:
        return await converse(room, request)

    async def send_model(request: web.Request) -> web.Response:
        if (glb := room.model(request.path)) is None:
            raise web.HTTPNotFound
        return web.Response(body=glb, content_type="model/gltf-binary")

    app = viewer_app("fly.html")
    app.add_routes([web.get("/socket", open_socket), web.get("/models/{name}", send_model)])
    async with serving(app, listener) as link:
        announce(link)
        await room.run(clock)
