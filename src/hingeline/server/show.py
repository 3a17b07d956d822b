"""Watch a simulation in the browser, from a script, a prompt or a notebook."""

import asyncio
import atexit
import socket
import sys
import threading
import webbrowser
from concurrent.futures import Future
from typing import Self

from numpy.typing import ArrayLike

from hingeline.common.errors import HingelineError
from hingeline.scene.selection import Selection
from hingeline.server.clock import Clock, wall_clock
from hingeline.server.server import serve_session
from hingeline.server.site import listen
from hingeline.server.watch import WatchSession
from hingeline.simulation.core import core_of
from hingeline.simulation.simulation import Simulation


class Viewer:
    """A page that `show` serves, until `close` or the end of a `with` block."""

    def __init__(self, sim: Simulation, stage: WatchSession, listener: socket.socket) -> None:
        self._stage, self._watchers, self._is_closed = stage, core_of(sim).watchers, False
        link: Future[str] = Future()
        self._thread = threading.Thread(target=self._serve, args=(listener, link), name="hingeline-show", daemon=True)
        self._thread.start()
        self.link = link.result()
        self._watchers.add(stage)
        atexit.register(self._close_at_exit)

    def close(self) -> None:
        self._is_closed = True
        atexit.unregister(self._close_at_exit)
        self._thread.join()

    def wait(self) -> None:
        """Keep a script alive until Ctrl-C, and then close."""
        try:
            while self._thread.is_alive():
                self._thread.join(0.2)  # on Windows, a wait with no limit ignores Ctrl-C
        except KeyboardInterrupt:
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<hingeline viewer at {self.link}{', closed' * self._is_closed}>"

    def _close_at_exit(self) -> None:
        self.close()
        if not hasattr(sys, "ps1"):
            print("The viewer closes with the script. To keep it open, end with its wait().", file=sys.stderr)

    def _serve(self, listener: socket.socket, link: Future[str]) -> None:
        try:
            with listener:
                asyncio.run(serve_session(self._stage, listener, self._clock(), link.set_result))
        except Exception as error:
            if link.done():
                raise
            link.set_exception(error)
        finally:
            self._watchers.remove(self._stage)
            self._stage.paused = False

    async def _clock(self) -> Clock:
        async for elapsed_s in wall_clock():
            if self._is_closed:
                return
            yield elapsed_s


def show(
    sim: Simulation,
    mask: ArrayLike | None = None,
    *,
    realtime: bool = False,
    browser: bool = True,
    port: int | None = None,
) -> Viewer:
    """Show `sim` in the browser as it is stepped. Prints the link on standard error, and returns at once.

    `mask`, of booleans or indices, chooses up to 16 of a batch, by default the first 4.
    `realtime` makes `step` keep to the wall clock.
    """
    if not (port is None or (isinstance(port, int) and 0 <= port < 2**16)):
        raise HingelineError(f"port must be a whole number from 0 to 65535, or None, not {port!r}.")
    cast = Selection(sim, mask)
    viewer = Viewer(sim, WatchSession(sim, cast, realtime), listen(port))
    print(f"Watch at {viewer.link}", file=sys.stderr, flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=(viewer.link,), daemon=True).start()  # some browsers block
    return viewer
