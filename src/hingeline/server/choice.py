"""What a page may choose, and what it is told of the result."""

import math
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from hingeline.physics.wind import wind_from_bearing

if TYPE_CHECKING:  # a replay must not import the compiler
    from hingeline.simulation.world import World

StartPlace = Literal["runway", "air"]
ModelAxis = Literal["+X", "-X", "+Y", "-Y", "+Z", "-Z"]
EngineKind = Literal["prop", "jet", "none"]
ShortText = Annotated[str, Meta(max_length=64)]


class ModelCorrections(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each replaces a guess about a model."""

    forward: ModelAxis | None = None
    up: ModelAxis | None = None
    span_m: float | None = None
    mass_kg: float | None = None
    engine: EngineKind | None = None
    like: ShortText | None = None
    engines: float | None = None
    power_kw: float | None = None
    thrust_n: float | None = None


class AircraftChoice(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    source: ShortText
    """A key of the catalogue, and never a path."""
    corrections: ModelCorrections = ModelCorrections()
    physics: ShortText | None = None
    """A built-in model's name or "variant", and never a path."""
    start: StartPlace | None = None
    """None is the runway, or the air for a glider."""


class WindSetting(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    speed_m_s: Annotated[float, Meta(ge=0, le=50)] = 0.0
    from_deg: Annotated[float, Meta(ge=0, le=360)] = 0.0
    gustiness: Annotated[float, Meta(ge=0, le=1)] = 0.0
    turbulence_m_s: Annotated[float, Meta(ge=0, le=10)] = 0.0

    def apply_to(self, world: "World") -> None:
        world.wind_ned = wind_from_bearing(self.speed_m_s, math.radians(self.from_deg))
        world.gustiness, world.turbulence = self.gustiness, self.turbulence_m_s


class CatalogueEntry(Struct, frozen=True, kw_only=True):
    source: str
    name: str
    caption: str


class LoadSummary(Struct, frozen=True, kw_only=True):
    """What the chosen aircraft loaded as."""

    forward: str
    up: str
    span_m: float
    mass_kg: float
    engine: EngineKind
    like: str
    """The real type that it was taken for, or "none"."""
    engines: int
    power_kw: float
    thrust_n: float
    """Both are the first engine's, and 0 where they do not apply."""
    nearest_types: tuple[str, ...]
    other_span_m: float | None
    """Where the size is in doubt: the span that was not chosen, about which the page asks."""
    start: StartPlace
    is_model: bool
    """Only a model takes corrections."""
    is_aeroplane: bool
    notes: tuple[str, ...]
    command: str


class ModelLimits(Struct, frozen=True, kw_only=True):
    """Limits on an untrusted model, which a shared server must import and every browser must draw."""

    glb_bytes: int = 60_000_000
    expanded_bytes: int = 200_000_000
    triangles: int = 1_000_000
    pieces: int = 5000
    texture_pixels: int = 4 * 4096**2
    parts: int = 200
    panels: int = 400
    import_s: float = 120.0
    import_bytes: int = 4_000_000_000


class UploadLimits(Struct, frozen=True, kw_only=True):
    size_bytes: int = 500_000_000
    files: int = 2000
    """`size_bytes` and `files` limit one upload, and `kept` and `kept_bytes` all that are stored."""
    kept: int = 20
    kept_bytes: int = 2_000_000_000
    at_once: int = 20
    per_minute: int = 6000
    spared_s: float = 0.0
    """A new upload is not evicted for this long, so that its sender has time to choose it."""
    model: ModelLimits | None = None
    """None where the files are the user's own."""


SHARED_UPLOADS = UploadLimits(
    size_bytes=50_000_000,
    files=200,
    kept=200,
    kept_bytes=2_000_000_000,
    at_once=4,
    per_minute=30,
    spared_s=60,
    model=ModelLimits(),
)
