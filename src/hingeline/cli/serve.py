"""hingeline serve: host a multiplayer session."""

import gc
import queue
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from hingeline.cli import options
from hingeline.cli.serving import Host, Port, PublicUrlOption, Token, announce, shared_access, warn_of_plain_http
from hingeline.cli.terminal import exit_if_threads_are_working, run_interruptibly, signals_as_interrupt
from hingeline.common.text import printable
from hingeline.server.access import LOOPBACK

if TYPE_CHECKING:
    from hingeline.multiplayer.host.session import MultiplayerSession

_SWITCH_INTERVAL_S = 1e-4
"""Each write to a socket lets another thread in. At Python's usual 5 ms, an import would hold up every frame."""


def serve(
    host: Host = LOOPBACK,
    port: Port = None,
    public_url: PublicUrlOption = None,
    token: Token = None,
    pilots: Annotated[int, typer.Option(min=1, max=128, metavar="N", help="The most who may fly at once.")] = 64,
    wind: Annotated[float, typer.Option(min=0, max=50, metavar="M_S", help="The wind's speed aloft.")] = 0.0,
    wind_from: Annotated[float, typer.Option(min=0, max=360, metavar="DEG", help="0 is down the runway.")] = 0.0,
    gustiness: Annotated[float, typer.Option(min=0, max=1, metavar="SHARE", help="Gusts, over the wind.")] = 0.0,
    turbulence: Annotated[float, typer.Option(min=0, max=10, metavar="M_S", help="1 is light, and 3 rough.")] = 0.0,
    record: options.Record = None,
    force: options.Force = False,
) -> None:
    """Host a multiplayer server: whoever opens the link can fly."""
    access = shared_access(host, public_url, token)

    def prepare() -> "MultiplayerSession":
        from hingeline.multiplayer.host.session import open_multiplayer_session
        from hingeline.record.file_claim import check_recording_path
        from hingeline.server.choice import WindSetting

        if record:
            check_recording_path(record, (), force)
        print("Getting the aircraft ready. The first time, this takes about a minute.", file=sys.stderr, flush=True)
        weather = WindSetting(speed_m_s=wind, from_deg=wind_from, gustiness=gustiness, turbulence_m_s=turbulence)
        return open_multiplayer_session(weather, pilots, _log())

    try:
        import asyncio

        from hingeline.multiplayer.host.session import multiplayer_clock
        from hingeline.record.file_claim import clear_other_file
        from hingeline.server.serve import record_session, serve_session
        from hingeline.server.site import listen

        with listen(port, host) as listener, closing(session := run_interruptibly(prepare)), signals_as_interrupt():
            warn_of_plain_http(access)
            gc.freeze()  # a search of the compiler's objects would hold up a tick
            sys.setswitchinterval(_SWITCH_INTERVAL_S)
            invitation = "Whoever has that link can fly here: in a browser, or with 'hingeline fly --join LINK'."
            invite = partial(announce, invitation=invitation, no_browser=True)
            if record and force:
                clear_other_file(record)
            with record_session(session, record) if record else nullcontext():
                asyncio.run(serve_session(session, listener, multiplayer_clock(), invite, access=access))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr, flush=True)
        exit_if_threads_are_working()


def _log() -> Callable[[str], None]:
    """Prints from a thread, so that a terminal which is held up, as by selecting text in it, holds up no flight."""
    lines: queue.Queue[str] = queue.Queue(1000)

    def say(text: str) -> None:
        with suppress(queue.Full):
            lines.put_nowait(f"{time.strftime('%H:%M:%S')} {printable(text)}")

    def write() -> None:
        with suppress(OSError):
            while True:
                print(lines.get(), file=sys.stderr, flush=True)

    threading.Thread(target=write, daemon=True).start()
    return say
