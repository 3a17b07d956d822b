"""How much a client may ask of the server."""

import math
from dataclasses import dataclass

from hingeline.net.protocol import Blow, Choose, Engage, Message, Rename, Restart

COSTS: dict[type[Message], int] = {Restart: 40, Choose: 40, Rename: 20, Blow: 10, Engage: 4}
"""In plain messages. These take work, or are told to everyone."""


@dataclass(frozen=True)
class ClientLimits:
    sockets: int
    openings_per_s: float
    """Those two are for all clients together, and the rest for each."""
    messages_per_s: float
    bytes_per_s: float
    burst_s: float = 10.0
    """This many seconds' worth may come at once, as it does after a stall."""
    joining_s: float = math.inf
    silence_s: float = math.inf


AT_HOME = ClientLimits(sockets=64, openings_per_s=50, messages_per_s=2000, bytes_per_s=4_000_000)
SHARED = ClientLimits(
    sockets=160, openings_per_s=16, messages_per_s=200, bytes_per_s=64_000, joining_s=15, silence_s=30
)
