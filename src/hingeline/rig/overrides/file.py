"""What an overrides file may state, and where it lies."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from hingeline.arrays import Triple
from hingeline.errors import HingelineError
from hingeline.gltf.document import Document
from hingeline.rig.kinds import Kind
from hingeline.rig.part import Side
from hingeline.shape.frame import stated_axes
from hingeline.toml.reading import blaming, parsed, read_small, typed
from hingeline.toml.schema import Fault

FORMAT_VERSION = 1
ENDING = ".rig.toml"

Named = Annotated[tuple[Any, ...], Meta(max_length=1000)]
"""Each is a name, a pattern with * and ?, or an index in the model's file."""
Value = Annotated[float, Meta(ge=-1e6, le=1e6)]
Role = Literal["gear_retract", "gear_extend", "nozzle_open", "nozzle_close", "none"]


class PartOverride(Struct, frozen=True, kw_only=True):
    name: str
    nodes: Named = ()
    kind: Kind | None = None
    side: Side | None = None
    group: str | None = None
    motion: Literal["rotation", "translation"] | None = None
    hinge_point: Triple | None = None
    hinge_axis: Triple | None = None
    min: Value | None = None
    max: Value | None = None
    rest: Value | None = None
    reverse: bool = False


class ClipOverride(Struct, frozen=True, kw_only=True):
    name: Any
    role: Role
    side: Side | None = None


class Overrides(Struct, frozen=True, kw_only=True):
    version: int = FORMAT_VERSION
    forward: str | None = None
    up: str | None = None
    helpers: Named = ()
    not_helpers: Named = ()
    skip: Named = ()
    parts: Annotated[tuple[PartOverride, ...], Meta(max_length=1000)] = ()
    clips: Annotated[tuple[ClipOverride, ...], Meta(max_length=1000)] = ()

    def axes(self, forward: str | None, up: str | None) -> tuple[str | None, str | None]:
        """What the caller states comes first, and also rules out an axis of the file's that lies along it."""
        try:
            own_forward, own_up = stated_axes(self.forward, self.up)
        except HingelineError as error:
            raise Fault("", str(error)) from None
        return (
            forward or (None if up and own_forward and up[1] == own_forward[1] else own_forward),
            up or (None if forward and own_up and forward[1] == own_up[1] else own_up),
        )


def overrides_beside(document: Document) -> Path | None:
    """The file that goes with a model, or the place to make one: plane.rig.toml for plane.glb or a folder plane."""
    if document.path is None:
        return None
    path = document.path.resolve() if document.path.name in ("", "..") else document.path
    places = [path.parent / (path.name + ENDING)] if path.is_dir() else []
    for file in document.sources[:1] if places else [path]:
        places += [file.with_suffix(ENDING), file.with_name(file.name + ENDING)]
    return next((place for place in places if is_there(place)), places[0])


def is_there(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # the longer name may be too long for the file system
        return False


def read_overrides(path: Path) -> Overrides:
    what = f"a model's {ENDING} file"
    with blaming(str(path)):
        return typed(parsed(read_small(path, what), what), Overrides, FORMAT_VERSION)
