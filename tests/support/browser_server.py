"""A real server on a thread, whose clock the test steps."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

from hingeline.server.local import LocalSession
from hingeline.server.serve import serve_session
from hingeline.server.site import listen

PATIENCE_S = 120


class SteppedServer:
    def __init__(self, serve, port):
        """`serve` takes a listener, a clock and what announces the link."""
        self._link = Future()
        self._ticks = asyncio.Queue()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(serve, port)), daemon=True)
        self._thread.start()
        self.link = self._link.result(PATIENCE_S)

    def step(self, seconds):
        """Returns once the server has taken the steps."""
        taken = Future()
        self._loop.call_soon_threadsafe(self._ticks.put_nowait, (seconds, taken))
        taken.result(PATIENCE_S)

    def wait_until(self, condition):
        """Asks on the server's own thread, so that it never sees half a step."""

        async def poll():
            while not condition():
                await asyncio.sleep(0.001)

        asyncio.run_coroutine_threadsafe(asyncio.wait_for(poll(), PATIENCE_S), self._loop).result()

    def stop(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._ticks.put_nowait, None)
            self._thread.join(PATIENCE_S)

    async def _clock(self):
        while tick := await self._ticks.get():
            seconds, taken = tick
            yield seconds
            taken.set_result(None)

    async def _serve(self, serve, port):
        self._loop = asyncio.get_running_loop()
        try:
            with listen(port) as listener:
                await serve(listener, self._clock(), self._link.set_result)
        except Exception as error:
            if self._link.done():
                raise
            self._link.set_exception(error)


class LocalServer(SteppedServer):
    def __init__(self, pilot, port):
        self.pilot = pilot
        self.session = LocalSession(pilot)
        super().__init__(partial(serve_session, self.session), port)


@contextmanager
def stepped_server(pilot, port=0):
    server = LocalServer(pilot, port)
    try:
        yield server
    finally:
        server.stop()
