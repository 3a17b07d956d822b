"""The arguments and messages of the commands that serve a page."""

import sys
import threading
import webbrowser
from typing import Annotated

import typer

from hingeline.server.access import AccessPolicy, PublicUrl, checked_token, new_token

Port = Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="By default, a port that is free.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the link, but do not open it.")]
Host = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets other machines in.")
]
PublicUrlOption = Annotated[
    str | None, typer.Option("--public-url", metavar="URL", help="Where a proxy shows the server, for the link.")
]
Token = Annotated[
    str | None,
    typer.Option("--token", envvar="HINGELINE_TOKEN", metavar="TEXT", help="The link's secret. By default, a new one."),
]


def announce(link: str, invitation: str, no_browser: bool) -> None:
    """Print the link and open it."""
    print(link, flush=True)
    print(f"{invitation} Ctrl-C stops the server.", file=sys.stderr)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()  # some browsers block


def shared_access(host: str, public_url: str | None, token: str | None) -> AccessPolicy:
    public = PublicUrl.parsed(public_url) if public_url else None
    return AccessPolicy(checked_token(token) if token else new_token(), host, public, is_shared=True)


def warn_of_plain_http(access: AccessPolicy) -> None:
    is_plain = access.public.origin.startswith("http:") if access.public else not access.is_loopback
    if is_plain:
        print(
            "This is plain HTTP: whoever can watch the network can read the link and join. "
            "Beyond a network that you trust, put it behind a TLS proxy and give --public-url.",
            file=sys.stderr,
        )
