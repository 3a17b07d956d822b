"""A stranger's files become an aircraft in another process, so that they cannot hold up or kill a shared server."""

import os
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import BinaryIO, cast
from weakref import WeakKeyDictionary, WeakValueDictionary

import msgspec

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError
from hingeline.estimate.options import Progress
from hingeline.loading.model import unpack_aircraft
from hingeline.server.choice import ModelCorrections, ModelLimits
from hingeline.server.lobby import import_worker
from hingeline.server.lobby.import_worker import ImportReply, ImportRequest, read_framed, write_framed
from hingeline.server.lobby.uploads import Upload

COMMAND = (sys.executable, "-P", "-m", import_worker.__name__)

_MOST_REFUSALS = 16


@dataclass
class _Outcomes:
    aircraft: WeakValueDictionary[ModelCorrections, Aircraft] = field(default_factory=WeakValueDictionary)
    refusals: dict[ModelCorrections, str] = field(default_factory=dict)


_outcomes: WeakKeyDictionary[Upload, _Outcomes] = WeakKeyDictionary()
_newest: deque[Aircraft] = deque(maxlen=8)  # these are remembered even while nobody flies them


def import_isolated(upload: Upload, corrections: ModelCorrections, limits: ModelLimits, progress: Progress) -> Aircraft:
    """Once for the same files and corrections. It blocks, though without the interpreter's lock."""
    outcomes = _outcomes.setdefault(upload, _Outcomes())
    if aircraft := outcomes.aircraft.get(corrections):
        return aircraft
    if refusal := outcomes.refusals.get(corrections):
        raise HingelineError(refusal)
    reply = _last_reply(
        ImportRequest(os.fsencode(upload.folder), tuple(map(str, upload.files)), corrections, limits), progress
    )
    if reply.kind == "aircraft":
        aircraft = outcomes.aircraft[corrections] = unpack_aircraft(reply.content)
        _newest.append(aircraft)
        return aircraft
    text = reply.content.decode(errors="replace")
    if reply.kind == "fault":
        raise RuntimeError(f"The import failed:\n{text}")
    if len(outcomes.refusals) < _MOST_REFUSALS:
        outcomes.refusals[corrections] = text
    raise HingelineError(text)


def _last_reply(order: ImportRequest, progress: Progress) -> ImportReply:
    limits, flags = order.limits, 0
    if sys.platform == "win32":
        flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    environment.pop("HINGELINE_TOKEN", None)
    pipe = subprocess.PIPE
    with subprocess.Popen(
        COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, creationflags=flags
    ) as worker:
        deadline = threading.Timer(limits.import_s, worker.kill)
        deadline.daemon = True
        deadline.start()
        try:
            with suppress(OSError, msgspec.DecodeError):  # it has ended in the middle
                write_framed(cast(BinaryIO, worker.stdin), order)
                while True:
                    packed = read_framed(cast(BinaryIO, worker.stdout), 2 * limits.glb_bytes + (1 << 20))
                    if (reply := msgspec.msgpack.decode(packed, type=ImportReply)).kind != "stage":
                        return reply
                    progress(reply.content.decode(errors="replace"))
        finally:
            deadline.cancel()
            worker.kill()
    raise HingelineError(
        f"The server gave up on this model: it gets {limits.import_s:g} s and {limits.import_bytes / 1e9:g} GB "
        "of memory. Export a simpler one."
    )
