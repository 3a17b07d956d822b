"""What the commands that open a page share."""

import sys
import threading
import webbrowser
from typing import Annotated

import typer

Port = Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="By default, a port that is free.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the link, but do not open it.")]


def announce(link: str, invitation: str, no_browser: bool) -> None:
    print(link, flush=True)
    print(f"{invitation} Ctrl-C stops the server.", file=sys.stderr)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()  # some browsers block
