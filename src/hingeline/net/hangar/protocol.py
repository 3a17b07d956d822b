"""The messages between the hangar and its pages. web/src/hangar/protocol.ts mirrors this file."""

import msgspec
from msgspec import Struct

from hingeline.arrays import Triple
from hingeline.net.protocol import Message, ModelInfo

MAX_SETTINGS_BYTES = 1 << 20


class ControlInfo(Struct, frozen=True, kw_only=True):
    name: str
    min: float
    max: float
    rest: float
    moves_parts: bool


class PartNotes(Struct, frozen=True, kw_only=True):
    """What the list says of a part. The limits are in its own unit."""

    side: str
    unit: str
    min: float
    max: float
    si_per_unit: float
    why: str
    hinge_ends_model: tuple[Triple, Triple] | None
    """The stretch of its hinge to draw. A clip has none."""


class SkippedInfo(Struct, frozen=True, kw_only=True):
    node: int
    name: str
    why: str


class Shown(Message, frozen=True, kw_only=True):
    """The model as it was last read well."""

    name: str
    model: ModelInfo
    notes: tuple[PartNotes, ...]
    """One for each of the model's parts."""
    skipped: tuple[SkippedInfo, ...]
    controls: tuple[ControlInfo, ...]
    forward: str
    up: str
    triangles: int
    overrides: str | None
    warnings: tuple[str, ...]


class Fault(Message, frozen=True, kw_only=True):
    reason: str
    """Why the file cannot be read now. Empty once it can."""


class Settings(Message, frozen=True, kw_only=True):
    """The sliders. It is all that a page sends, and the other pages get it too."""

    controls: dict[str, float] = msgspec.field(default_factory=dict)
    """Those that are left out are at rest."""
    held: tuple[tuple[str, float], ...] = ()
    """The parts set by hand: a name, and a value in the part's own unit."""


class Pose(Message, frozen=True, kw_only=True):
    """For the parts of the latest Shown."""

    values_si: tuple[float, ...]


decode_settings = msgspec.json.Decoder(Settings).decode
