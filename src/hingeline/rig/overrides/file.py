"""What an overrides file may state."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from hingeline.common.arrays import Triple
from hingeline.common.errors import HingelineError
from hingeline.common.toml import SchemaError, convert_tables, parse_toml
from hingeline.gltf import sidecars
from hingeline.rig.kinds import Kind
from hingeline.rig.part import Side
from hingeline.shape.frame import stated_axes

FORMAT_VERSION = 1
ENDING = sidecars.ENDING
WHAT = f"a model's {ENDING} file"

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
            raise SchemaError("", str(error)) from None
        return (
            forward or (None if up and own_forward and up[1] == own_forward[1] else own_forward),
            up or (None if forward and own_up and forward[1] == own_up[1] else own_up),
        )


def parsed_overrides(content: bytes) -> Overrides:
    return convert_tables(parse_toml(content, WHAT), Overrides, FORMAT_VERSION)
