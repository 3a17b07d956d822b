"""The replay bar's downloads."""

import asyncio
import tempfile
from typing import BinaryIO, cast

from aiohttp import web

from hingeline.common.errors import HingelineError
from hingeline.record.acmi import GeodeticOrigin
from hingeline.record.export import export
from hingeline.record.recording import Recording

_BLOCK_BYTES = 2**18


def export_route(recording: Recording, origin: GeodeticOrigin) -> web.RouteDef:
    async def send_export(request: web.Request) -> web.StreamResponse:
        with tempfile.TemporaryFile() as draft:
            try:
                await asyncio.to_thread(export, recording, cast(BinaryIO, draft), request.match_info["ending"], origin)
            except HingelineError as error:
                raise web.HTTPUnprocessableEntity(text=str(error)) from None
            response = web.StreamResponse(headers={"Content-Disposition": "attachment"})
            response.content_type, response.content_length = "application/octet-stream", draft.tell()
            await response.prepare(request)
            draft.seek(0)
            while block := draft.read(_BLOCK_BYTES):
                await response.write(block)
        return response

    return web.get(r"/export/flight{ending:\.csv|\.zip\.acmi}", send_export)
