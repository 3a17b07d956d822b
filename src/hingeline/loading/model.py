"""From a glTF model to an aircraft: rig it, measure it, and guess the rest."""

import hashlib
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import platformdirs

from hingeline.aircraft.aircraft import Aircraft, AircraftMesh, assemble
from hingeline.aircraft.description import Description
from hingeline.common.errors import HingelineError
from hingeline.common.files import atomic_output
from hingeline.estimate.description import aircraft_name, estimate_model
from hingeline.estimate.options import ModelOptions, Progress, no_progress
from hingeline.estimate.placement import Placement
from hingeline.estimate.wingless import wingless_aircraft
from hingeline.gltf.document import Document
from hingeline.gltf.read import read
from hingeline.gltf.write import to_glb
from hingeline.loading.cutting import with_cut_controls
from hingeline.loading.legs import missing_legs
from hingeline.rig.overrides_file import OverridesFile, overrides_of
from hingeline.rig.rig import Rig
from hingeline.shape.layout import NoAircraftError


def model_aircraft(
    path: Path, options: ModelOptions, allow_outside: bool, progress: Progress = no_progress
) -> Aircraft:
    progress("Reading the model")
    document = read(path, allow_outside=allow_outside)
    return cached_aircraft(
        document, (path, aircraft_name(path), options), lambda: _estimated(path, document, options, progress)
    )


def find_rig(document: Document, options: ModelOptions, progress: Progress) -> Rig:
    progress("Finding the moving parts")
    return Rig(document, forward=options.forward, up=options.up)


def assemble_with_mesh(
    rig: Rig, description: Description, placement: Placement, notes: tuple[str, ...], progress: Progress
) -> Aircraft:
    """Join a final description to its model, whether it was estimated or read from a file."""
    progress("Preparing the mesh")
    drawing_from_model = placement.drawing_from_model
    rig = with_cut_controls(rig, description, drawing_from_model)
    model = AircraftMesh.of(rig, to_glb(rig.document), drawing_from_model)
    model = replace(model, legs=missing_legs(rig, description, drawing_from_model))
    return assemble(description, rig.parts, model, (*rig.document.warnings, *notes))


def _estimated(path: Path, document: Document, options: ModelOptions, progress: Progress) -> Aircraft:
    rig = find_rig(document, options, progress)
    try:
        found = estimate_model(path, rig, options, progress)
    except NoAircraftError as error:
        if rig.stated_up is None and rig.up != "+Y" and "Y" not in (rig.stated_forward or ""):
            rig = find_rig(document, replace(options, up="+Y"), progress)  # with no wing to go by, as glTF has it
        return wingless_aircraft(aircraft_name(path), path, rig, str(error), options)
    aircraft = assemble_with_mesh(rig, found.description, found.placement, found.notes, progress)
    return replace(aircraft, category=found.placed.category.name)


MAX_BYTES = 500_000_000
MAX_FILES = 200
WORTH_KEEPING_S = 0.1

_ROOMS_THAT_DO_NOT_DECIDE = ("autopilot", "cli", "learn", "multiplayer", "record", "scene", "server", "sweeps")
_CHECKSUM_BYTES = 4


def cached_aircraft(document: Document, asked: object, make: Callable[[], Aircraft]) -> Aircraft:
    """`make()`, or what it gave before for the same model, overrides, code and `repr(asked)`."""
    overrides = overrides_of(document)
    sources = tuple(dict.fromkeys([*document.sources, *([overrides.path] if overrides and overrides.path else [])]))
    digest = hashlib.sha256()
    for content in _deciding(document, overrides, asked):
        digest.update(len(content).to_bytes(8))
        digest.update(content)
    file = folder() / f"{digest.hexdigest()[:32]}.aircraft"
    if (aircraft := _recalled(file)) is None:
        started = time.thread_time()
        aircraft = make()
        if time.thread_time() - started >= WORTH_KEEPING_S:
            _keep(file, aircraft)
    return replace(aircraft, sources=sources)


def pack_aircraft(aircraft: Aircraft) -> bytes:
    """As plain data, without the files that it came from."""
    return msgspec.msgpack.encode(replace(aircraft, sources=()), enc_hook=_plain)


def unpack_aircraft(packed: bytes | memoryview) -> Aircraft:
    return msgspec.msgpack.decode(packed, type=Aircraft, dec_hook=lambda _, rows: np.array(rows, dtype=float))


def folder() -> Path:
    return platformdirs.user_cache_path("hingeline") / "models"


def _deciding(document: Document, overrides: OverridesFile | None, asked: object) -> Iterator[bytes | memoryview]:
    """The model as it was read, so that a file saved meanwhile cannot be mistaken for it."""
    yield _code_digest()
    yield ascii((asked, document.name, document.warnings, len(document.buffers), list(document.images))).encode()
    yield ascii(document.json).encode()
    yield from (buffer or b"" for buffer in document.buffers)
    yield from document.images.values()
    yield overrides.content if overrides else b""


@cache
def _code_digest() -> bytes:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(np.__version__.encode())
    for file in sorted([*package.rglob("*.py"), *package.rglob("*.toml")]):
        if file.relative_to(package).parts[0] not in _ROOMS_THAT_DO_NOT_DECIDE:
            digest.update(file.read_bytes())
    return digest.digest()


def _recalled(file: Path) -> Aircraft | None:
    try:
        content = memoryview(file.read_bytes())
        checksum, packed = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if int.from_bytes(checksum) != zlib.crc32(packed):
            return None
        aircraft = unpack_aircraft(packed)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
    with suppress(OSError):
        file.touch()
    return aircraft


def _keep(file: Path, aircraft: Aircraft) -> None:
    with suppress(OSError, HingelineError, UnicodeError, OverflowError):  # with no cache it is only slower
        packed = pack_aircraft(aircraft)
        if len(packed) > MAX_BYTES // 2:
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(file) as stream:
            stream.write(zlib.crc32(packed).to_bytes(_CHECKSUM_BYTES))
            stream.write(packed)
        _forget_oldest(file.parent)


def _plain(array: Any) -> Any:
    return array.tolist()


def _forget_oldest(cache_folder: Path) -> None:
    total_bytes = 0
    newest_first = sorted(cache_folder.iterdir(), key=lambda file: -file.stat().st_mtime_ns)
    for index, file in enumerate(newest_first):
        total_bytes += file.stat().st_size
        if index >= MAX_FILES or total_bytes > MAX_BYTES:
            file.unlink(missing_ok=True)
