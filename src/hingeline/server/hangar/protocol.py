"""The messages between the hangar and its pages. After a change, run web/generate_types.py."""

import msgspec
from msgspec import Struct

from hingeline.common.arrays import Triple
from hingeline.scene.aircraft_visual import ModelInfo
from hingeline.scene.panels import PanelInfo
from hingeline.server.protocol import Message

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
    is_cut: bool
    """Whether Hingeline cut it out of the mesh."""
    hinge_ends_model: tuple[Triple, Triple] | None
    """The stretch of its hinge to draw. A clip has none."""


class SkippedInfo(Struct, frozen=True, kw_only=True):
    node: int
    name: str
    why: str


class WheelOverlay(Struct, frozen=True, kw_only=True):
    contact_body_m: Triple
    radius_m: float
    is_invented: bool
    """Whether the mesh has nothing there."""


class EngineOverlay(Struct, frozen=True, kw_only=True):
    position_body_m: Triple
    axis_body: Triple
    diameter_m: float


class StationOverlay(Struct, frozen=True, kw_only=True):
    centre_body_m: Triple
    width_m: float
    height_m: float


class AircraftOverlay(Struct, frozen=True, kw_only=True):
    """The flight model's geometry. Body axes are forward, right and down about the centre of mass."""

    body_from_model: tuple[float, ...]
    """4x4, row by row."""
    panels: tuple[PanelInfo, ...]
    neutral_point_body_m: Triple | None
    wheels: tuple[WheelOverlay, ...]
    engines: tuple[EngineOverlay, ...]
    stations: tuple[StationOverlay, ...]


class KeyFigures(Struct, frozen=True, kw_only=True):
    category: str
    span_m: float | None
    wing_area_m2: float | None
    mass_kg: float
    static_margin: float | None


class HangarModel(Message, frozen=True, kw_only=True, tag="shown"):
    """The model as it was last read without an error."""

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
    overlay: AircraftOverlay | None = None
    """An empty scene has none."""
    figures: KeyFigures | str
    """Or why it is no aeroplane."""
    guesses: tuple[str, ...] = ()


class LoadFailure(Message, frozen=True, kw_only=True, tag="fault"):
    reason: str
    """Why the file cannot be read now. Empty once it can."""


class SliderSettings(Message, frozen=True, kw_only=True, tag="settings"):
    """The sliders. It is all that a page sends, and the other pages get it too."""

    controls: dict[str, float] = msgspec.field(default_factory=dict)
    """Those that are left out are at rest."""
    held: tuple[tuple[str, float], ...] = ()
    """The parts set by hand: a name, and a value in the part's own unit."""


class PartValues(Message, frozen=True, kw_only=True, tag="pose"):
    """For the parts of the latest HangarModel."""

    values_si: tuple[float, ...]


decode_settings = msgspec.json.Decoder(SliderSettings).decode
