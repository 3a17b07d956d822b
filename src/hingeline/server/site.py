"""The HTTP server: the listening socket, limits on connections, and the viewer's files behind the link's token."""

import asyncio
import errno
import hashlib
import logging
import os
import socket
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import cast

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler

from hingeline.common.errors import COMMAND_LINE, HingelineError, UserMessage
from hingeline.server.access import LOOPBACK, AccessPolicy, parse_address

MAX_CONNECTIONS = 700
MAX_UNAUTHENTICATED = 128
"""Connections that have not shown the token. The oldest is dropped first, so that they cannot lock a pilot out."""
AUTHENTICATION_TIMEOUT_S = 20.0
WRITE_TIMEOUT_S = 30.0

VIEWER = Path(__file__).with_name("viewer")
USUAL_PORT = 8172
# Not from `mimetypes`: Windows often maps .js to plain text, which browsers refuse to run.
_CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}
_CONTENT_FOLDERS = {"models": "model/gltf-binary", "terrain": "application/octet-stream"}
_HEADERS = {
    "Cache-Control": "no-cache",
    # The mesh decoders compile WebAssembly in workers, and textures are unpacked into blobs.
    "Content-Security-Policy": "default-src 'self' blob: data: 'unsafe-eval'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with no-referrer, some browsers send their uploads with a null Origin
    "X-Content-Type-Options": "nosniff",
}
_IMMUTABLE = "private, max-age=31536000, immutable"  # for files that are named by their hash
_BLOCK_BYTES = 1 << 16
_KEEPALIVE_S = 20.0
_ACCESS = web.AppKey("access", AccessPolicy)
_OTHER_HOST = UserMessage(
    "Hingeline answers only its own page.",
    "Open the link that it printed.",
    "Behind a proxy, or under another name, start it with $public_url.",
)
_USE_THE_LINK = "Open the whole link that Hingeline printed. If it was started again, it may have printed a new one."
_log = logging.getLogger(__name__)
# A malformed request's text would put the token in the log. A ConnectionError is a client that gave up.
_CLIENT_ERRORS = (HttpProcessingError, ConnectionError)
_log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], _CLIENT_ERRORS)))


class ConnectionLimiter:
    """Limits the number of TCP connections, and how long one may stay without showing the token."""

    def __init__(self) -> None:
        self.connections: set[LimitedProtocol] = set()
        self.unauthenticated: dict[LimitedProtocol, asyncio.TimerHandle] = {}

    def add(self, connection: "LimitedProtocol") -> None:
        self.connections.add(connection)
        self.unauthenticated[connection] = asyncio.get_running_loop().call_later(
            AUTHENTICATION_TIMEOUT_S, self.abort, connection
        )
        if len(self.unauthenticated) > MAX_UNAUTHENTICATED or len(self.connections) > MAX_CONNECTIONS:
            self.abort(next(iter(self.unauthenticated)))

    def authenticate(self, connection: "LimitedProtocol") -> None:
        if timer := self.unauthenticated.pop(connection, None):
            timer.cancel()

    def remove(self, connection: "LimitedProtocol") -> None:
        self.authenticate(connection)
        self.connections.discard(connection)

    def abort(self, connection: "LimitedProtocol") -> None:
        self.remove(connection)
        connection.transport.abort()


class LimitedProtocol(asyncio.Protocol):
    """Wraps aiohttp's protocol, to apply a `ConnectionLimiter` and a write timeout."""

    transport: asyncio.Transport

    def __init__(self, limiter: ConnectionLimiter, inner: asyncio.Protocol) -> None:
        self._limiter, self._inner = limiter, inner
        self._write_timer: asyncio.TimerHandle | None = None

    def authenticate(self) -> None:
        self._limiter.authenticate(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(0)  # so that any data which the system will not take is timed
        self._inner.connection_made(transport)
        self._limiter.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._cancel_write_timer()
        self._limiter.remove(self)
        self._inner.connection_lost(error)

    def data_received(self, data: bytes) -> None:
        self._inner.data_received(data)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def pause_writing(self) -> None:
        self._write_timer = asyncio.get_running_loop().call_later(WRITE_TIMEOUT_S, self._limiter.abort, self)
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self._cancel_write_timer()
        self._inner.resume_writing()

    def _cancel_write_timer(self) -> None:
        if self._write_timer:
            self._write_timer.cancel()


def listen(port: int | None = None, host: str = LOOPBACK) -> socket.socket:
    """Open the listening socket. With no port given, it takes the usual one, or else any that is free."""
    try:
        found = socket.getaddrinfo(str(parse_address(host) or host), USUAL_PORT if port is None else port)
    except (OSError, UnicodeError):
        raise HingelineError(
            UserMessage(f"{host!r} is no address or known name.", "Give one of this machine's.", option="host")
        ) from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    try:
        return socket.create_server(address, family=family, dualstack_ipv6=address[0] == "::")
    except (OSError, ValueError) as error:
        code = getattr(error, "errno", None)
        if code in (None, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            raise HingelineError(
                UserMessage(f"{host} is not an address of this machine.", "Give one, or 0.0.0.0.", option="host")
            ) from None
        if port is None:
            return listen(0, host)
        fault = "is in use" if code == errno.EADDRINUSE else f"cannot be used ({os.strerror(code or 0)})"
        raise HingelineError(f"Port {port} {fault}. Choose another, or give no port.") from None


def viewer_app(page: str, routes: Iterable[web.RouteDef] = (), access: AccessPolicy | None = None) -> web.Application:
    """An application that serves `page`, the rest of the bundle and `routes`, all under the link."""
    if not (VIEWER / page).is_file():
        raise HingelineError(f"The viewer is missing from {VIEWER}. Run 'make setup', or install Hingeline again.")
    files = {path.name: path for path in VIEWER.iterdir() if path.suffix in _CONTENT_TYPES}
    files[""] = VIEWER / page

    async def send_file(request: web.Request) -> web.StreamResponse:
        path = files[request.path.rpartition("/")[2]]
        return await _stream(request, path.read_bytes(), {"Content-Type": _CONTENT_TYPES[path.suffix]})

    app = web.Application(middlewares=[_check_access])
    app[_ACCESS] = access = access or AccessPolicy()
    routes = [*(web.get(f"/{name}", send_file) for name in files), *routes, web.get("", _add_trailing_slash)]
    for prefix in dict.fromkeys([access.public.path if access.public else "", ""]):  # a proxy may strip it or not
        app.add_routes(web.route(each.method, f"{prefix}/{{token}}{each.path}", each.handler) for each in routes)
    app.on_response_prepare.append(_add_headers)
    return app


def viewer_build() -> str:
    """Changes whenever the flying page's code does. Its script names each shared chunk by its content."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(VIEWER.glob("fly.*")))).hexdigest()[:16]


def file_route(find: Callable[[str], bytes | None]) -> web.RouteDef:
    """`find` gives the content for the url of a model or a terrain."""

    async def send_content(request: web.Request) -> web.StreamResponse:
        folder = request.match_info["folder"]
        if (content := find(f"{folder}/{request.match_info['name']}")) is None:
            raise web.HTTPNotFound
        return await _stream(request, content, {"Content-Type": _CONTENT_FOLDERS[folder], "Cache-Control": _IMMUTABLE})

    return web.get("/{folder:models|terrain}/{name}", send_content)


@asynccontextmanager
async def serving(app: web.Application, listener: socket.socket) -> AsyncIterator[str]:
    """Answer on `listener` for the length of the block, and give the link."""
    runner = web.AppRunner(app, access_log=None, logger=_log, shutdown_timeout=0.1, keepalive_timeout=_KEEPALIVE_S)
    await runner.setup()
    assert runner.server
    limiter, inner = ConnectionLimiter(), runner.server
    server = await asyncio.get_running_loop().create_server(lambda: LimitedProtocol(limiter, inner()), sock=listener)
    try:
        yield app[_ACCESS].link(listener.getsockname()[1])
    finally:
        server.close()
        await runner.cleanup()


async def _stream(request: web.Request, content: bytes, headers: dict[str, str]) -> web.StreamResponse:
    """Send block by block, so that the content is never copied whole and the event loop is not held up."""
    response = web.StreamResponse(headers=headers)
    response.content_length = len(content)
    with suppress(ConnectionError):
        await response.prepare(request)
        for start in range(0, len(content) if request.method == "GET" else 0, _BLOCK_BYTES):
            await response.write(content[start : start + _BLOCK_BYTES])
            await asyncio.sleep(0)
    return response


@web.middleware
async def _check_access(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Even on loopback, any site that the user visits can reach the server, by DNS rebinding or a WebSocket."""
    access, host = request.app[_ACCESS], request.headers.get("Host", "")
    if not (access.is_own_host(host) and access.is_own_origin(request.headers.get("Origin"), host)):
        raise _forbidden(COMMAND_LINE.render(_OTHER_HOST))
    if access.is_token(request.match_info.get("token", "")):
        if request.transport and isinstance(connection := request.transport.get_protocol(), LimitedProtocol):
            connection.authenticate()
        return await handler(request)
    if (unrouted := request.match_info.http_exception) and any(map(access.is_token, request.path.split("/"))):
        raise unrouted
    raise _forbidden(_USE_THE_LINK)


def _forbidden(text: str) -> web.HTTPForbidden:
    refusal = web.HTTPForbidden(text=text)
    refusal.force_close()
    return refusal


async def _add_trailing_slash(request: web.Request) -> web.Response:
    query = request.rel_url.raw_query_string
    raise web.HTTPFound(f"{request.match_info['token']}/{'?' * bool(query)}{query}")


async def _add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update({name: value for name, value in _HEADERS.items() if name not in response.headers})
