"""A stand-in for ArduPilot: it packs servo outputs, and finds the keys of a reply as substrings, as ArduPilot does."""

import json
import re
import socket
import struct
import threading
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from msgspec import structs

import hingeline
from hingeline.aircraft.output_channel import OutputChannel
from hingeline.sitl.bridge import SitlBridge, SitlFlight, listen_for_ardupilot, sitl_simulation

QUADPLANE = Path(__file__).parents[2] / "examples/quadplane.toml"
_MAGIC = {16: 18458, 32: 29569}
loaded = cache(hingeline.load)


def pulses(channels=16, **by_number):
    """The stick central, the throttle closed and the rest switched off; `ch3=2000` changes one."""
    return tuple(
        ({"ch1": 1500, "ch2": 1500, "ch3": 1000, "ch4": 1500} | by_number).get(f"ch{n + 1}", 0) for n in range(channels)
    )


def servo_packet(frame_count, pulses_us=pulses()):  # noqa: B008
    return struct.pack(f"<HHI{len(pulses_us)}H", _MAGIC[len(pulses_us)], 400, frame_count, *pulses_us)


def reading(reply, key, section=""):
    text = reply.decode()
    assert text[0] == text[-1] == "\n"
    start = text.index(key, text.index(section) + len(section) + 1) + len(key) + 2
    return json.loads(re.match(r"\[.*?\]|[-\d.e]+", text[start:])[0])


def mapped(source, *channels):
    """That aircraft with this channel map, each entry being an `OutputChannel`'s keys."""
    listed = tuple(OutputChannel(**keys) for keys in channels)
    return hingeline.load(structs.replace(loaded(source).description, channels=listed), fit=False)


def flight_of(aircraft, world=None, say=print, **options):
    return SitlFlight(sitl_simulation(aircraft, 400, world=world), say, **options)


class StandIn(socket.socket):
    def __init__(self, port):
        super().__init__(socket.AF_INET, socket.SOCK_DGRAM)
        self.connect(("127.0.0.1", port))
        self.settimeout(30)
        self.frame_count = 0

    def send_outputs(self, pulses_us):
        self.send(servo_packet(self.frame_count, pulses_us))
        self.frame_count += 1

    def exchange(self, pulses_us):
        self.send_outputs(pulses_us)
        return self.recv(65_000)


@contextmanager
def served(flight):
    """A stand-in that is joined to a bridge in another thread."""
    over = threading.Event()
    with listen_for_ardupilot(0) as link, StandIn(link.getsockname()[1]) as stand_in:
        thread = threading.Thread(target=SitlBridge(flight, print).serve, args=(link, over.is_set))
        thread.start()
        try:
            yield stand_in
        finally:
            over.set()
            thread.join()
