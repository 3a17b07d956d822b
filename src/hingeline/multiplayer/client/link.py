"""The link that `hingeline serve` prints, and the name to join it by."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from hingeline.common.errors import HingelineError
from hingeline.multiplayer.host.names import MAX_NAME_LENGTH

_MEND = "Give all of the link that 'hingeline serve' printed, such as http://HOST:8172/TOKEN/."


@dataclass(frozen=True)
class ServerLink:
    root: str = field(repr=False)
    """Ends in a slash. It holds the token, so no message shows it."""
    host: str


def checked_link(typed: object) -> ServerLink:
    text = typed.strip() if isinstance(typed, str) else ""
    try:
        parts = urlsplit(text)
        is_sound = parts.hostname and parts.hostname.encode("idna") and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_sound = False
    if not (is_sound and re.fullmatch(r"https?://\S+", text, re.IGNORECASE) and text.isprintable()):
        raise HingelineError(f"That is not a link to a server. {_MEND}")
    return ServerLink(f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}/", parts.netloc)


def checked_name(name: object) -> str:
    if not (isinstance(name, str) and len(name) <= MAX_NAME_LENGTH):
        raise HingelineError(f"A pilot's name is text of up to {LONGEST_NAME} characters. Give a shorter one.")
    return name.encode(errors="replace").decode()


def unknown_to(link: ServerLink) -> HingelineError:
    return HingelineError(f"{link.host} does not know that link: its token is wrong, or is an earlier one. {_MEND}")
