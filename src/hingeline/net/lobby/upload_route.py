"""The one way in for a page's files: a multipart form, with each file's path percent-encoded as its name."""

from collections.abc import AsyncIterator
from urllib.parse import unquote

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from hingeline.errors import HingelineError
from hingeline.net.lobby.uploads import Files, Uploads, too_large

_CHUNK_BYTES = 1 << 18
_FORM_BYTES_A_FILE = 1024


def upload_route(uploads: Uploads) -> web.RouteDef:
    """Answers with the `source` to choose, or the `reason` why not."""

    async def receive(request: web.Request) -> web.Response:
        limits = uploads.limits
        if request.content_length is None:
            raise web.HTTPLengthRequired
        if request.content_length > limits.size_bytes + limits.files * _FORM_BYTES_A_FILE:
            return web.json_response({"reason": str(too_large(limits))}, status=413)
        if request.content_type != "multipart/form-data":
            raise web.HTTPUnsupportedMediaType
        try:
            source = await uploads.receive(_files(request), min(request.content_length, limits.size_bytes))
        except HingelineError as error:
            return web.json_response({"reason": str(error)})  # a browser would log any other status as a fault
        except (ValueError, RuntimeError, AssertionError, HttpProcessingError, ConnectionError):
            return web.json_response({"reason": "The files did not arrive whole. Drop them again."}, status=400)
        return web.json_response({"source": source})

    return web.post("/uploads", receive)


async def _files(request: web.Request) -> Files:
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader):
            raise ValueError("a nested form")
        yield unquote(part.filename or ""), _chunks(part)


async def _chunks(part: BodyPartReader) -> AsyncIterator[bytes]:
    while not part.at_eof():
        yield await part.read_chunk(_CHUNK_BYTES)
