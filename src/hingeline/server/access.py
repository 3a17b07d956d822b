"""Access control: a request needs the link's token, the server's own Host, and no Origin but its own page's."""

import hmac
import ipaddress
import os
import re
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass, field

import platformdirs

from hingeline.common.errors import HingelineError, UserMessage

MIN_TOKEN_LENGTH = 16

_TOKEN = re.compile(rf"[A-Za-z0-9_-]{{{MIN_TOKEN_LENGTH},128}}")

LOOPBACK = "127.0.0.1"
_AUTHORITY = r"(?P<name>[a-z0-9._-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?"
_HOST = re.compile(_AUTHORITY, re.IGNORECASE | re.ASCII)
_URL = re.compile(rf"(?P<scheme>https?)://{_AUTHORITY}(?P<path>(/[\w~-][\w.~-]*)*)/?", re.IGNORECASE | re.ASCII)
_DOCUMENTATION_ADDRESSES = {4: "192.0.2.1", 6: "2001:db8::1"}  # RFC 5737 and RFC 3849
_DEFAULT_PORTS = {"http": "80", "https": "443"}


def new_token() -> str:
    return secrets.token_urlsafe(16)


def checked_token(token: str) -> str:
    if not _TOKEN.fullmatch(token) or len(set(token)) < MIN_TOKEN_LENGTH // 2:
        raise HingelineError(
            f"A token is {MIN_TOKEN_LENGTH} to 128 letters, digits, - and _, which nobody could guess. "
            f"This one would do: {new_token()}"
        )
    return token


def persistent_token() -> str:
    """The token in the user's state folder, so that an open page can reconnect to a restarted command."""
    file, token = platformdirs.user_state_path("hingeline") / "token", new_token()
    with suppress(OSError, UnicodeError, HingelineError):
        if os.name == "nt" or not file.stat().st_mode & 0o077:  # Windows guards the folder instead
            return checked_token(file.read_text(encoding="ascii").strip())
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="ascii") as stream:
            stream.write(token)
    return token


@dataclass(frozen=True)
class PublicUrl:
    """The address at which a proxy or a router exposes the server."""

    name: str
    origin: str
    """As a browser spells it."""
    path: str
    """Without a trailing slash."""

    @classmethod
    def parsed(cls, url: str) -> "PublicUrl":
        if not (found := _URL.fullmatch(url)) or int(found["port"] or 0) >= 2**16:
            raise HingelineError(
                UserMessage(f"{url[:100]!r} is no URL like https://sky.example/prefix/.", "Correct $public_url.")
            )
        scheme, name = found["scheme"].lower(), found["name"].lower()
        port = "" if found["port"] in (None, _DEFAULT_PORTS[scheme]) else f":{found['port']}"
        return cls(name, f"{scheme}://{name}{port}", found["path"])


@dataclass(frozen=True)
class AccessPolicy:
    token: str = field(default_factory=persistent_token, repr=False)
    host: str = LOOPBACK
    """The name or address that the server listens on."""
    public: PublicUrl | None = None
    is_shared: bool = False
    """The link is for other people, whose clients are held to tighter limits."""

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(self.host)

    def link(self, port: int) -> str:
        if self.public:
            return f"{self.public.origin}{self.public.path}/{self.token}/"
        address = parse_address(self.host)
        name = outward_name(address.version) if address and address.is_unspecified else str(address or self.host)
        return f"http://{f'[{name}]' if ':' in name else name}:{port}/{self.token}/"

    def is_token(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(errors="replace"), self.token.encode())

    def is_own_host(self, header: str) -> bool:
        """Guards against DNS rebinding, which needs a foreign name. Any port is accepted, for tunnels."""
        if not (found := _HOST.fullmatch(header)):
            return False
        name = found["name"].lower()
        if _is_loopback(name) or (self.public and name == self.public.name):
            return True
        machine = socket.gethostname().lower()
        names = (self.host.lower(), machine, machine.split(".")[0] + ".local")
        return not self.is_loopback and (parse_address(name) is not None or name in names)

    def is_own_origin(self, origin: str | None, host_header: str) -> bool:
        """Guards against cross-site requests. Clients that are not browsers send no Origin."""
        if origin is None or (self.public and origin == self.public.origin):
            return True
        found = _HOST.fullmatch(host_header)
        is_public_name = self.public and found and found["name"].lower() == self.public.name
        return origin == f"http://{host_header}" and not is_public_name


def parse_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """None for a name."""
    try:
        return ipaddress.ip_address(host.removeprefix("[").removesuffix("]"))
    except ValueError:
        return None


def outward_name(ip_version: int) -> str:
    """This machine's address on its network, or else its name."""
    family = socket.AF_INET if ip_version == 4 else socket.AF_INET6
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect((_DOCUMENTATION_ADDRESSES[ip_version], 9))  # sends nothing: it only asks the routing table
        return str(probe.getsockname()[0])
    return socket.gethostname()


def _is_loopback(host: str) -> bool:
    address = parse_address(host)
    return address.is_loopback if address else host.lower() == "localhost"
