"""Import an untrusted upload in a subprocess with limits, so that it cannot stall or kill a shared server.

The subprocess runs this module. It reads one `ImportRequest`, and writes an `ImportReply` for each stage and the end.
"""

import math
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, Literal, cast
from weakref import WeakKeyDictionary, WeakValueDictionary

import msgspec

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.text import printable
from hingeline.convert import blender
from hingeline.estimate.options import Progress
from hingeline.gltf import limits as gltf_limits
from hingeline.gltf.document import Document
from hingeline.gltf.images import pixel_count
from hingeline.gltf.limits import require_within
from hingeline.gltf.parse import json_list, json_member
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import triangle_count
from hingeline.gltf.schema import Node, Primitive
from hingeline.loading import model as model_loading
from hingeline.loading.model import pack_aircraft, unpack_aircraft
from hingeline.scene.aircraft_visual import mesh_of
from hingeline.scene.panels import describe_panels
from hingeline.server.choice import ModelCorrections, ModelLimits
from hingeline.server.lobby.catalogue import load_source, uploaded_source
from hingeline.server.lobby.uploads import Upload

_MAX_AIRCRAFT_NAME_LENGTH = 200
_MAX_DESCRIPTION_BYTES = 300_000
_FLOAT_BYTES = {"SCALAR": 4, "VEC2": 8, "VEC3": 12, "VEC4": 16, "MAT2": 16, "MAT3": 36, "MAT4": 64}

_LENGTH_BYTES = 4
_NICENESS = 5
COMMAND = (sys.executable, "-P", "-m", __name__)
_MAX_CACHED_REFUSALS = 16
_newest: deque[Aircraft] = deque(maxlen=8)  # keeps these in the cache while nobody flies them


class ImportRequest(msgspec.Struct, frozen=True):
    folder: bytes
    files: tuple[str, ...]
    corrections: ModelCorrections
    limits: ModelLimits


class ImportReply(msgspec.Struct, frozen=True):
    kind: Literal["stage", "aircraft", "refusal", "fault"]
    content: bytes


@dataclass
class _ImportCache:
    aircraft: WeakValueDictionary[ModelCorrections, Aircraft] = field(default_factory=WeakValueDictionary)
    refusals: dict[ModelCorrections, str] = field(default_factory=dict)


_caches: WeakKeyDictionary[Upload, _ImportCache] = WeakKeyDictionary()


def import_isolated(upload: Upload, corrections: ModelCorrections, limits: ModelLimits, progress: Progress) -> Aircraft:
    """Cached by upload and corrections. It blocks, but releases the GIL."""
    cached = _caches.setdefault(upload, _ImportCache())
    if aircraft := cached.aircraft.get(corrections):
        return aircraft
    if refusal := cached.refusals.get(corrections):
        raise HingelineError(refusal)
    reply = _run_worker(
        ImportRequest(os.fsencode(upload.folder), tuple(map(str, upload.files)), corrections, limits), progress
    )
    if reply.kind == "aircraft":
        aircraft = cached.aircraft[corrections] = unpack_aircraft(reply.content)
        _newest.append(aircraft)
        return aircraft
    if reply.kind == "fault":
        raise RuntimeError(f"The import failed:\n{reply.content.decode(errors='replace')}")
    text = UserMessage.from_parts(msgspec.msgpack.decode(reply.content, type=list[str]))
    if len(cached.refusals) < _MAX_CACHED_REFUSALS:
        cached.refusals[corrections] = text
    raise HingelineError(text)


def _run_worker(request: ImportRequest, progress: Progress) -> ImportReply:
    limits, flags = request.limits, 0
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
            with suppress(OSError, msgspec.DecodeError):  # the worker died
                _write_framed(cast(BinaryIO, worker.stdin), request)
                while True:
                    packed = _read_framed(cast(BinaryIO, worker.stdout), 2 * limits.glb_bytes + (1 << 20))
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


def _write_framed(stream: BinaryIO, message: ImportRequest | ImportReply) -> None:
    packed = msgspec.msgpack.encode(message)
    stream.write(len(packed).to_bytes(_LENGTH_BYTES))
    stream.write(packed)
    stream.flush()


def _read_framed(stream: BinaryIO, max_bytes: int) -> bytes:
    return stream.read(min(int.from_bytes(stream.read(_LENGTH_BYTES)), max_bytes))


def main() -> None:
    """The subprocess."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    request = msgspec.msgpack.decode(_read_framed(sys.stdin.buffer, 1 << 30), type=ImportRequest)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that no library prints among the replies
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _limit_resources(request.limits)
    try:
        reply = ImportReply("aircraft", _import_upload(request, replies))
    except HingelineError as error:
        parts = [printable(part[:2000]) for part in UserMessage.of(error).to_parts()]
        reply = ImportReply("refusal", msgspec.msgpack.encode(parts))
    except MemoryError:
        os._exit(1)
    except Exception:
        reply = ImportReply("fault", traceback.format_exc().encode(errors="replace")[-4000:])
    _write_framed(replies, reply)


def _import_upload(request: ImportRequest, replies: BinaryIO) -> bytes:
    # The reader then refuses before it takes the memory, and an untrusted mesh stays out of the host's cache.
    gltf_limits.MODEL_BYTES = gltf_limits.DECODED_BYTES = request.limits.expanded_bytes
    gltf_limits.TRIANGLES = request.limits.triangles
    model_loading.MIN_SECONDS_TO_CACHE = math.inf
    gltf_limits.CONVERTED_PIXELS, blender.IS_ALLOWED = request.limits.texture_pixels, False
    source = uploaded_source(Upload(Path(os.fsdecode(request.folder)), tuple(map(PurePosixPath, request.files)), 0))
    aircraft = load_source(
        source, request.corrections, lambda stage: _write_framed(replies, ImportReply("stage", stage.encode()))
    )
    check_model_limits(aircraft, request.limits)
    return pack_aircraft(aircraft)


def _limit_resources(limits: ModelLimits) -> None:
    if sys.platform != "win32":
        import resource

        os.nice(_NICENESS)
        cpu_s = math.ceil(limits.import_s) + 1
        for kind, ceiling in (
            (resource.RLIMIT_AS, limits.import_bytes),
            (resource.RLIMIT_CPU, cpu_s),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError, OSError):  # a lower one is set already, or the system has none
                resource.setrlimit(kind, (ceiling, ceiling))


def _exit_with_parent() -> None:
    if sys.platform != "win32":  # there a waiting read would block the loading of libraries
        os.read(0, 1)
        os._exit(1)


def check_model_limits(aircraft: Aircraft, limits: ModelLimits) -> None:
    """Refuse an aircraft that is too heavy for other people's browsers. It checks the GLB that would be served."""
    model, name = mesh_of(aircraft), aircraft.name[:60]
    require_within(limits.glb_bytes, len(model.glb), "bytes as one GLB", name)
    document = read_bytes(model.glb, name)
    if _has_uri(document.json) or not isinstance(document.json.get("images", []), list):
        raise HingelineError(f"{name} refers to something outside itself. Export it as one plain .glb.")
    drawn = [
        (node, each)
        for node in document.nodes
        if node.mesh is not None
        for each in document.meshes[node.mesh].primitives
    ]
    described = pack_aircraft(replace(aircraft, model=replace(model, glb=b"")))
    for limit, amount, what in (
        (limits.triangles, sum(_triangles(document, *each) for each in drawn), "triangles"),
        (limits.pieces, max(len(drawn), len(document.nodes)), "nodes or primitives"),
        (limits.expanded_bytes, _expanded_bytes(document), "bytes of geometry, once expanded"),
        (limits.texture_pixels, _texture_pixels(document), "pixels in its textures"),
        (limits.parts, len(aircraft.parts), "moving parts"),
        (limits.panels, len(describe_panels(aircraft)), "aerodynamic panels"),
        (_MAX_AIRCRAFT_NAME_LENGTH, len(aircraft.name), "letters in its name"),
        (_MAX_DESCRIPTION_BYTES, len(described), "bytes of names, notes and description"),
    ):
        require_within(limit, amount, what, name)


def _has_uri(value: Any) -> bool:
    if isinstance(value, dict):
        return "uri" in value or any(_has_uri(item) for key, item in value.items() if key != "extras")
    return isinstance(value, list) and any(map(_has_uri, value))


def _triangles(document: Document, node: Node, primitive: Primitive) -> int:
    """Three points, or ends of lines, count as one."""
    accessors, instancing = document.gltf.accessors, node.extensions.instancing
    copies = max((accessors[each].count for each in instancing.attributes.values()), default=1) if instancing else 1
    if primitive.has_faces:
        return copies * triangle_count(document, primitive)
    counted = primitive.attributes.values() if primitive.indices is None else [primitive.indices]
    return copies * max((accessors[each].count for each in counted), default=0) // 3


def _expanded_bytes(document: Document) -> int:
    gltf = document.gltf
    views = (view.meshopt.count * view.meshopt.byte_stride if view.meshopt else 0 for view in gltf.buffer_views)
    return max(
        sum(accessor.count * _FLOAT_BYTES[accessor.type] for accessor in gltf.accessors),
        sum(views),
        sum(view.byte_length for view in gltf.buffer_views),  # they may overlap, and a browser copies each
    )


def _texture_pixels(document: Document) -> int:
    """A browser decodes an image again for each sampler."""
    uses = set()
    for texture in json_list(document.json, "textures"):
        extensions = texture.get("extensions")
        owners = [texture, *(extensions.values() if isinstance(extensions, dict) else ())]
        uses |= {(json_member(owner, "source"), repr(texture.get("sampler"))) for owner in owners}
    total = 0
    for source, _ in uses:
        if source is not None:
            if (pixels := pixel_count(document.images.get(source, b""))) is None:
                raise HingelineError(
                    f"{document.name}: images[{source}] is no PNG, JPEG, WebP or KTX2. Save it as one."
                )
            total += pixels
    return total


if __name__ == "__main__":
    main()
