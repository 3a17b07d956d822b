"""Imports one stranger's aircraft, in a process that may crash or be killed. importing.py runs it."""

import math
import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import BinaryIO, Literal

import msgspec

from hingeline.common.errors import HingelineError
from hingeline.server.choice import ModelCorrections, ModelLimits

LENGTH_BYTES = 4
_NICENESS = 5


class ImportRequest(msgspec.Struct, frozen=True):
    folder: bytes
    files: tuple[str, ...]
    corrections: ModelCorrections
    limits: ModelLimits


class ImportReply(msgspec.Struct, frozen=True):
    kind: Literal["stage", "aircraft", "refusal", "fault"]
    content: bytes


def write_framed(stream: BinaryIO, message: ImportRequest | ImportReply) -> None:
    packed = msgspec.msgpack.encode(message)
    stream.write(len(packed).to_bytes(LENGTH_BYTES))
    stream.write(packed)
    stream.flush()


def read_framed(stream: BinaryIO, most_bytes: int) -> bytes:
    return stream.read(min(int.from_bytes(stream.read(LENGTH_BYTES)), most_bytes))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    order = msgspec.msgpack.decode(read_framed(sys.stdin.buffer, 1 << 30), type=ImportRequest)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that no library prints among the replies
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    _restrain(order.limits)
    try:
        reply = ImportReply("aircraft", _imported(order, replies))
    except HingelineError as error:
        reply = ImportReply("refusal", str(error).encode(errors="replace")[:2000])
    except MemoryError:
        os._exit(1)
    except Exception:
        reply = ImportReply("fault", traceback.format_exc().encode(errors="replace")[-4000:])
    write_framed(replies, reply)


def _imported(order: ImportRequest, replies: BinaryIO) -> bytes:
    from hingeline.common import cache
    from hingeline.gltf import limits
    from hingeline.server.lobby.sources import load_source, uploaded_source
    from hingeline.server.lobby.uploads import Upload
    from hingeline.server.lobby.vetting import check_model_limits

    # The reader then refuses before it takes the memory, and a stranger's mesh stays out of the host's cache.
    limits.MODEL_BYTES = limits.DECODED_BYTES = order.limits.expanded_bytes
    limits.TRIANGLES = order.limits.triangles
    cache.WORTH_KEEPING_S = math.inf
    source = uploaded_source(Upload(Path(os.fsdecode(order.folder)), tuple(map(PurePosixPath, order.files)), 0))
    aircraft = load_source(
        source, order.corrections, lambda stage: write_framed(replies, ImportReply("stage", stage.encode()))
    )
    check_model_limits(aircraft, order.limits)
    return cache.packed_aircraft(aircraft)


def _restrain(limits: ModelLimits) -> None:
    if sys.platform != "win32":
        import resource

        os.nice(_NICENESS)
        cpu_s = math.ceil(limits.import_s) + 1
        for kind, most in (
            (resource.RLIMIT_AS, limits.import_bytes),
            (resource.RLIMIT_CPU, cpu_s),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError, OSError):  # a lower one is set already, or the system has none
                resource.setrlimit(kind, (most, most))


def _end_with_the_server() -> None:
    if sys.platform != "win32":  # there a waiting read would block the loading of libraries
        os.read(0, 1)
        os._exit(1)


if __name__ == "__main__":
    main()
