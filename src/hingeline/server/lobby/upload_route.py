"""The one way in for a page's files: a multipart form, with each file's path percent-encoded as its name."""

import asyncio
from collections.abc import AsyncIterator, Callable
from urllib.parse import unquote

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from hingeline.common.errors import HingelineError
from hingeline.server.lobby.uploads import Files, UploadStore, too_large

UPLOAD_TIMEOUT_S = 20.0
SLOWEST_BYTES_PER_S = 50_000
"""An upload may fall that far behind this pace, and no further."""

_CHUNK_BYTES = 1 << 16
_FORM_BYTES_A_FILE = 1024


def upload_route(uploads: UploadStore) -> web.RouteDef:
    """Answers with the `source` to choose, or the `reason` why not. `GET uploads?source=KEY` asks if it is kept."""

    async def answer(request: web.Request) -> web.Response:
        if request.method == "POST":
            return await _receive(request, uploads)
        if request.method != "GET":
            raise web.HTTPMethodNotAllowed(request.method, ["GET", "POST"])
        key = request.query.get("source", "")
        return web.json_response({"source": key if uploads.renew(key) else None})

    return web.route("*", "/uploads", answer)


async def _receive(request: web.Request, uploads: UploadStore) -> web.Response:
    limits, loop = uploads.limits, asyncio.get_running_loop()
    if request.content_length is None:
        raise web.HTTPLengthRequired
    if request.content_length > limits.size_bytes + limits.files * _FORM_BYTES_A_FILE:
        return web.json_response({"reason": str(too_large(limits))}, status=413)
    if request.content_type != "multipart/form-data" or "Content-Encoding" in request.headers:
        raise web.HTTPUnsupportedMediaType

    def arrived(size_bytes: int) -> None:
        patience.reschedule(
            min((patience.when() or 0) + size_bytes / SLOWEST_BYTES_PER_S, loop.time() + UPLOAD_TIMEOUT_S)
        )

    try:
        async with asyncio.timeout(UPLOAD_TIMEOUT_S) as patience:
            source = await uploads.receive(_files(request, arrived), min(request.content_length, limits.size_bytes))
    except HingelineError as error:
        return web.json_response({"reason": str(error)})  # a browser would log any other status as a fault
    except TimeoutError:
        return web.json_response({"reason": "The files came too slowly. Drop them again."}, status=408)
    except (ValueError, RuntimeError, AssertionError, HttpProcessingError, ConnectionError):
        return web.json_response({"reason": "The files did not arrive whole. Drop them again."}, status=400)
    return web.json_response({"source": source})


async def _files(request: web.Request, arrived: Callable[[int], None]) -> Files:
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader):
            raise ValueError("a nested form")
        yield unquote(part.filename or ""), _chunks(part, arrived)


async def _chunks(part: BodyPartReader, arrived: Callable[[int], None]) -> AsyncIterator[bytes]:
    while not part.at_eof():
        chunk = await part.read_chunk(_CHUNK_BYTES)
        await asyncio.sleep(0)  # the flight goes on, however fast they come
        arrived(len(chunk))
        yield chunk
