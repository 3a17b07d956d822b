"""A loopback TCP relay that behaves like a long and uneven line."""

import asyncio
import random
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


class Relay:
    """Each way, bytes come `delay_s` late, give or take up to `jitter_s`, and in order."""

    def __init__(self, link, delay_s, jitter_s, seed):
        self._target = urlsplit(link)
        assert self._target.hostname == "127.0.0.1"
        self._delay_s, self._jitter_s, self._random = delay_s, jitter_s, random.Random(seed)
        self._stalled_until_s = 0.0
        self._conversations = set()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        opening = asyncio.start_server(self._converse, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(opening, self._loop).result()
        self.link = self._target._replace(netloc=f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}").geturl()

    def stall(self, seconds):
        """Nothing passes for this long from now, and then all that waited does."""
        self._stalled_until_s = time.monotonic() + seconds

    def cut(self):
        """Breaks every connection. New ones are taken."""

        async def cut():
            for conversation in self._conversations:
                conversation.cancel()
            await asyncio.gather(*self._conversations, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(cut(), self._loop).result()

    def stop(self):
        self._loop.call_soon_threadsafe(self._server.close)
        self.cut()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _converse(self, near_reader, near_writer):
        self._conversations.add(asyncio.current_task())
        writers = [near_writer]
        try:
            with suppress(OSError, ExceptionGroup, asyncio.CancelledError):
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target.port)
                writers.append(far_writer)
                async with asyncio.TaskGroup() as tasks:
                    for reader, writer in (near_reader, far_writer), (far_reader, near_writer):
                        on_the_way = asyncio.Queue()
                        tasks.create_task(self._take(reader, on_the_way))
                        tasks.create_task(self._give(on_the_way, writer))
        finally:
            for writer in writers:
                writer.close()
            self._conversations.remove(asyncio.current_task())

    async def _take(self, reader, on_the_way):
        while True:
            chunk = await reader.read(2**20)
            late_s = self._delay_s + self._random.uniform(-self._jitter_s, self._jitter_s)
            on_the_way.put_nowait((time.monotonic() + late_s, chunk))
            if not chunk:
                return

    async def _give(self, on_the_way, writer):
        while True:
            due_s, chunk = await on_the_way.get()
            while (wait_s := max(due_s, self._stalled_until_s) - time.monotonic()) > 0:
                await asyncio.sleep(wait_s)
            if not chunk:
                return writer.write_eof()
            writer.write(chunk)
            await writer.drain()


@contextmanager
def relayed(link, delay_s=0.1, jitter_s=0.02, seed=0):
    relay = Relay(link, delay_s, jitter_s, seed)
    try:
        yield relay
    finally:
        relay.stop()
