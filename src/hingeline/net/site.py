"""Serving the viewer's pages to this machine alone."""

import errno
import hashlib
import os
import re
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from hingeline.errors import HingelineError

VIEWER = Path(__file__).with_name("viewer")
LOOPBACK = "127.0.0.1"
USUAL_PORT = 8172

# The system's table is not to be trusted: Windows often calls .js plain text, which browsers refuse to run.
_CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".wasm": "application/wasm",
}
_CONTENT_FOLDERS = {"models": "model/gltf-binary", "terrain": "application/octet-stream"}
_HEADERS = {
    "Cache-Control": "no-cache",
    # The mesh decoders compile WebAssembly in workers, and textures are unpacked into blobs.
    "Content-Security-Policy": "default-src 'self' blob: data: 'unsafe-eval'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)  # any port, for SSH tunnels


def listen(port: int | None = None) -> socket.socket:
    """Claim a port on loopback. With none given, the usual one, or else any that is free."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        fault = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({os.strerror(error.errno or 0)})"
        raise HingelineError(f"Port {port} {fault}. Choose another with --port, or leave --port out.") from None


def viewer_app(page: str) -> web.Application:
    """An application that serves the bundle, with `page` at its root."""
    if not (VIEWER / page).is_file():
        raise HingelineError(f"The viewer is missing from {VIEWER}. Run 'make setup', or install Hingeline again.")
    files = {f"/{path.name}": path for path in VIEWER.iterdir() if path.suffix in _CONTENT_TYPES}
    files["/"] = VIEWER / page

    async def send_file(request: web.Request) -> web.Response:
        path = files[request.path]
        return web.Response(body=path.read_bytes(), headers={"Content-Type": _CONTENT_TYPES[path.suffix]})

    app = web.Application(middlewares=[_refuse_other_sites])
    app.add_routes(web.get(url, send_file) for url in files)
    app.on_response_prepare.append(_add_headers)
    return app


def viewer_build() -> str:
    """Changes whenever the flying page's code does. Its script names each shared chunk by its content."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(VIEWER.glob("fly.*")))).hexdigest()[:16]


def file_route(find: Callable[[str], bytes | None]) -> web.RouteDef:
    """`find` gives the content for the url of a model or a terrain."""

    async def send_content(request: web.Request) -> web.Response:
        if (content := find(request.path)) is None:
            raise web.HTTPNotFound
        return web.Response(body=content, content_type=_CONTENT_FOLDERS[request.match_info["folder"]])

    return web.get("/{folder:models|terrain}/{name}", send_content)


@asynccontextmanager
async def serving(app: web.Application, listener: socket.socket) -> AsyncIterator[str]:
    """Answer on `listener` for the length of the block, and give the link."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        yield f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    finally:
        await runner.cleanup()


@web.middleware
async def _refuse_other_sites(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Any site that the pilot visits can reach loopback: by rebinding its own name, or by opening a socket."""
    host = request.headers.get("Host", "")
    own_origin = f"http://{host}"
    if not _LOCAL_HOST.fullmatch(host) or request.headers.get("Origin", own_origin) != own_origin:
        raise web.HTTPForbidden(text="Hingeline answers only its own page. Open the link that it printed.")
    return await handler(request)


async def _add_headers(_request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
