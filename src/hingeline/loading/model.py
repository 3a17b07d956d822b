"""From a glTF model or a description to an aircraft with its mesh, through the cache."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from hingeline.aircraft.aircraft import Aircraft, AircraftMesh, assemble
from hingeline.aircraft.description import Description
from hingeline.aircraft.placeholder import PLACEHOLDER_NOTE, needs_geometry, with_geometry
from hingeline.common.cache import cache_key, read_cached, source_digest, write_cached
from hingeline.common.errors import UserMessage
from hingeline.convert.read import read_model
from hingeline.estimate.description import aircraft_name, estimate_model
from hingeline.estimate.options import ModelOptions, Progress, no_progress
from hingeline.estimate.placement import Placement
from hingeline.estimate.wingless import wingless_aircraft
from hingeline.gltf.document import Document
from hingeline.gltf.write import to_glb
from hingeline.loading.cutting import with_cut_controls
from hingeline.loading.legs import missing_legs
from hingeline.rig.overrides_file import overrides_of
from hingeline.rig.rig import Rig
from hingeline.shape.layout import NoAircraftError

MIN_SECONDS_TO_CACHE = 0.05


class PartSearch(NamedTuple):
    """How a model's parts are looked for, as `Rig` takes it."""

    names: bool = True
    extras: bool = True
    filter: Callable[[str], bool] | None = None


FULL_SEARCH = PartSearch()


def model_aircraft(
    path: Path, options: ModelOptions, search: PartSearch, allow_outside: bool, progress: Progress = no_progress
) -> Aircraft:
    progress("Reading the model")
    document = read_model(path, allow_outside=allow_outside)
    left_out = [node.name for node in document.nodes if search.filter and not search.filter(node.name)]
    request = path, path.resolve(), options, search.names, search.extras, left_out
    return cached_aircraft(document, request, lambda: _estimate_aircraft(path, document, options, search, progress))


def find_rig(document: Document, options: ModelOptions, progress: Progress, search: PartSearch = FULL_SEARCH) -> Rig:
    progress("Finding the moving parts")
    return Rig(document, forward=options.forward, up=options.up, **search._asdict())


def assemble_with_mesh(
    rig: Rig, description: Description, placement: Placement, notes: tuple[str, ...], progress: Progress
) -> Aircraft:
    """Join a final description to its model, cutting the controls and adding the legs that the mesh lacks."""
    progress("Preparing the mesh")
    drawing_from_model = placement.drawing_from_model
    rig = with_cut_controls(rig, description, drawing_from_model)
    model = AircraftMesh.of(rig, to_glb(rig.document), drawing_from_model)
    model = replace(model, legs=missing_legs(rig, description, drawing_from_model))
    return assemble(description, rig.parts, model, (*rig.document.warnings, *notes))


def _estimate_aircraft(
    path: Path, document: Document, options: ModelOptions, search: PartSearch, progress: Progress
) -> Aircraft:
    rig = find_rig(document, options, progress, search)
    try:
        found = estimate_model(path, rig, options, progress)
    except NoAircraftError as error:
        if rig.stated_up is None and rig.up != "+Y" and "Y" not in (rig.stated_forward or ""):
            # With no wing to go by, use glTF's own up.
            rig = find_rig(document, replace(options, up="+Y"), progress, search)
        return wingless_aircraft(aircraft_name(path), path, rig, str(error), options)
    aircraft = assemble_with_mesh(rig, found.description, found.placement, found.notes, progress)
    return found.labelled(aircraft)


def cached_aircraft(document: Document, request: object, make: Callable[[], Aircraft]) -> Aircraft:
    """`make()`, or what it gave before for the same model, overrides, code and `repr(request)`."""
    overrides = overrides_of(document)
    sources = tuple(dict.fromkeys([*document.sources, *([overrides.path] if overrides and overrides.path else [])]))
    # The key is of the model as it was read, so that a file saved meanwhile cannot be mistaken for it.
    inputs = (
        ascii((request, document.name, document.warnings, len(document.buffers), list(document.images))).encode(),
        ascii(document.json).encode(),
        *(buffer or b"" for buffer in document.buffers),
        *document.images.values(),
        overrides.content if overrides else b"",
    )
    return replace(_cached(make, *inputs), sources=sources)


def described_aircraft(description: Description) -> Aircraft:
    """With its lofted mesh, which is made only if the cache lacks it."""
    if needs_geometry(description):
        return replace(described_aircraft(with_geometry(description)), notes=(UserMessage(PLACEHOLDER_NOTE),))

    def make() -> Aircraft:
        from hingeline.loft.model import lofted_aircraft

        return lofted_aircraft(description)

    return replace(_cached(make, ascii(description).encode()), description=description)


def _cached(make: Callable[[], Aircraft], *inputs: bytes | memoryview) -> Aircraft:
    key = cache_key(f"aircraft {source_digest()} {np.__version__}".encode(), *inputs)
    if packed := read_cached(key):
        with suppress(msgspec.DecodeError):
            return unpack_aircraft(packed)
    started = time.thread_time()
    aircraft = make()
    if time.thread_time() - started >= MIN_SECONDS_TO_CACHE:
        with suppress(UnicodeError, OverflowError):  # a path that is not Unicode, or a huge number in a part's extras
            write_cached(key, pack_aircraft(aircraft))
    return aircraft


def pack_aircraft(aircraft: Aircraft) -> bytes:
    """As MessagePack, without the paths of the files that it came from."""
    return msgspec.msgpack.encode(replace(aircraft, sources=()), enc_hook=_to_plain)


def unpack_aircraft(packed: bytes | memoryview) -> Aircraft:
    return msgspec.msgpack.decode(packed, type=Aircraft, dec_hook=_from_plain)


def _to_plain(value: Any) -> Any:
    return value.to_parts() if isinstance(value, UserMessage) else value.tolist()


def _from_plain(kind: type, value: Any) -> Any:
    return UserMessage.from_parts(value) if kind is UserMessage else np.array(value, dtype=float)
