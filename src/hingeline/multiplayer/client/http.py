"""The link to a server, and an owner's HTTP requests to it. None leaves the link, and every answer has a size limit."""

import asyncio
import hashlib
import re
import ssl
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit

import aiohttp
import msgspec

from hingeline.common.errors import HingelineError
from hingeline.multiplayer.client.validation import MAX_INCOMING_BYTES, file_hash, printable_line
from hingeline.server.protocol import MAX_NAME_LENGTH

_REMEDY = "Give all of the link that 'hingeline serve' printed, such as http://HOST:8172/TOKEN/."

TIMEOUT_S = 10.0
_MAX_ANSWER_BYTES = 10_000


@dataclass(frozen=True)
class ServerLink:
    root: str = field(repr=False)
    """Ends in a slash. It holds the token, so no message shows it."""
    host: str


def checked_link(typed: object) -> ServerLink:
    text = typed.strip() if isinstance(typed, str) else ""
    try:
        parts = urlsplit(text)
        is_valid = parts.hostname and parts.hostname.encode("idna") and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_valid = False
    if not (is_valid and re.fullmatch(r"https?://\S+", text, re.IGNORECASE) and text.isprintable()):
        raise HingelineError(f"That is not a link to a server. {_REMEDY}")
    return ServerLink(f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}/", parts.netloc)


def checked_name(name: object) -> str:
    if not (isinstance(name, str) and len(name) <= MAX_NAME_LENGTH):
        raise HingelineError(f"A pilot's name is text of up to {MAX_NAME_LENGTH} characters. Give a shorter one.")
    return name.encode(errors="replace").decode()


class UnreachableError(HingelineError):
    """Trying again may help."""


class _UploadAnswer(msgspec.Struct):
    source: str = ""
    reason: str = ""


class HttpClient:
    def __init__(self, link: ServerLink, session: aiohttp.ClientSession) -> None:
        self.link, self._session = link, session

    async def check_reachable(self) -> None:
        """Find out that a link is wrong, without taking a seat."""
        async with self._session.get(self.link.root) as response:
            response.raise_for_status()

    async def socket(self) -> aiohttp.ClientWebSocketResponse:
        return await self._session.ws_connect(self.link.root + "socket", max_msg_size=MAX_INCOMING_BYTES)

    async def download(self, url: str, folder: str, ending: str, max_bytes: int) -> bytes:
        digest = file_hash(url, folder, ending)
        async with self._session.get(f"{self.link.root}{folder}/{digest}.{ending}") as response:
            response.raise_for_status()
            content = await _read(response, max_bytes)
        if hashlib.sha256(content).hexdigest() != digest:
            raise ValueError("a file does not match its hash")
        return content

    async def upload(self, files: Mapping[str, Path]) -> str:
        """Returns the `source` to choose."""
        form = aiohttp.FormData(quote_fields=False)
        with ExitStack() as streams:
            for name, path in files.items():
                try:
                    stream = streams.enter_context(path.open("rb"))
                except OSError as error:
                    raise HingelineError(f"Cannot read {path}: {error.strerror}. Load the aircraft again.") from None
                form.add_field("file", stream, filename=quote(name, safe="", errors="replace"))
            timeout = aiohttp.ClientTimeout(total=3600, sock_connect=TIMEOUT_S)
            async with self._session.post(self.link.root + "uploads", data=form, timeout=timeout) as response:
                try:
                    answer = msgspec.json.decode(await _read(response, _MAX_ANSWER_BYTES), type=_UploadAnswer)
                except (msgspec.DecodeError, ValueError, RecursionError):
                    answer = _UploadAnswer()
        if not 0 < len(answer.source) <= 64:
            reason = printable_line(answer.reason) or f"It answered with HTTP status {response.status}."
            raise HingelineError(f"{self.link.host} did not take the aircraft's files. {reason}")
        return answer.source


@asynccontextmanager
async def open_http(link: ServerLink) -> AsyncIterator[HttpClient]:
    """Any failure of the server or the network leaves the block as a HingelineError."""

    async def refuse_redirect(*_: object) -> None:
        raise UnreachableError(f"{link.host} sends that link elsewhere. Give the address that it leads to.")

    tracing = aiohttp.TraceConfig()
    tracing.on_request_redirect.append(refuse_redirect)
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=ssl.create_default_context() if link.root.startswith("https") else True),
        timeout=aiohttp.ClientTimeout(sock_connect=TIMEOUT_S, sock_read=TIMEOUT_S),
        headers={"Accept-Encoding": "identity"},
        auto_decompress=False,
        cookie_jar=aiohttp.DummyCookieJar(),
        trace_configs=[tracing],
    ) as session:
        try:
            yield HttpClient(link, session)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explain(error, link) from None


def check_reachable(link: ServerLink) -> None:
    """Refuse a wrong link now, before the slow work of getting an aircraft ready."""

    async def ask() -> None:
        async with open_http(link) as http:
            await http.check_reachable()

    with ThreadPoolExecutor(1) as pool:  # this thread may have a loop of its own
        pool.submit(asyncio.run, ask()).result()


def _explain(error: Exception, link: ServerLink) -> HingelineError:
    if isinstance(error, HingelineError):
        return error
    if isinstance(error, aiohttp.ClientResponseError):
        if error.status in (403, 404):
            return UnreachableError(
                f"{link.host} does not know that link: its token is wrong, or is an earlier one. {_REMEDY}"
            )
        if error.status in (429, 503):
            return UnreachableError(f"{link.host} is full or busy. Try again in a while.")
        return UnreachableError(f"{link.host} gave HTTP status {error.status}. Check that 'hingeline serve' is there.")
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return UnreachableError(f"The certificate of {link.host} is not trusted. If it is yours, set SSL_CERT_FILE.")
    if isinstance(error, aiohttp.ClientError | OSError):
        return UnreachableError(f"Cannot reach {link.host}. Check the link, and that 'hingeline serve' is running.")
    detail = printable_line(str(error), 120)
    return HingelineError(f"{link.host} sent what Hingeline cannot use ({detail}). Both ends need the same version.")


async def _read(response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        if max(len(content), response.content_length or 0) > max_bytes:
            raise ValueError(f"a file is over {max_bytes:,} bytes")
    return bytes(content)
