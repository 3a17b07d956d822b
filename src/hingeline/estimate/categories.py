"""Classes of aircraft, and the typical figures that neither a mesh nor the table of real types gives.

The radii of gyration are rounded from memory of Raymer, Aircraft Design: A Conceptual Approach, table 16.1. The rest
are our own estimates.
"""

from dataclasses import dataclass, replace

from hingeline.common.arrays import Triple
from hingeline.estimate.real_types.table import AircraftType


@dataclass(frozen=True)
class Category:
    """Typical figures of one class of aircraft."""

    name: str
    gyration_ratios: Triple
    """Radii of gyration in roll, pitch and yaw, over half the span, half the length, and the mean of those."""
    static_margin: float = 0.15
    cruise_cl: float = 0.5
    max_lift: float = 1.6
    """Maximum lift coefficient of its usual family of sections, 12% thick with 2% camber, at full size."""
    thickness: float = 0.13
    camber: float = 0.02
    laminar_share: float = 0.0
    """How much of the skin has laminar flow."""
    surface_drag_factor: float = 1.15
    """A surface's drag over that of a smooth one: gaps, rivets and hinges."""
    body_drag_factor: float = 1.2
    """The fuselage's drag over that of a smooth body: cooling, leaks, aerials and the joints with the wings."""
    bracing_drag: float = 0.0
    """Drag coefficient of struts and wires, on the wing's area."""
    slotted_flaps: bool = False
    fixed_gear: bool = False
    has_slats: bool = False
    is_supersonic: bool = False

    engine: str = "none"
    """This and the rest are one aircraft's own."""
    wing_loading_kg_m2: float = 0.0
    tailwheel: bool | None = None
    """None unless the real type is known."""


# fmt: off
_GLIDER = Category(
    "glider", (0.25, 0.42, 0.36), cruise_cl=0.7, max_lift=1.55, thickness=0.15, laminar_share=0.65,
    surface_drag_factor=1.0, body_drag_factor=1.0,
)
_LIGHT = Category("light aircraft", (0.25, 0.38, 0.39), max_lift=1.65, body_drag_factor=2.8, fixed_gear=True)
_LIGHT_TWIN = Category("light twin", (0.34, 0.29, 0.44), max_lift=1.48, body_drag_factor=2.0)
PROP_TRANSPORT = Category(
    "propeller transport", (0.22, 0.34, 0.38), thickness=0.15, surface_drag_factor=1.45, body_drag_factor=2.1,
    slotted_flaps=True,
)
_BUSINESS_JET = Category(
    "business jet", (0.30, 0.30, 0.43), max_lift=1.4, thickness=0.12, surface_drag_factor=1.3, body_drag_factor=2.0,
    slotted_flaps=True,
)
MILITARY_JET = Category(
    "subsonic military jet", (0.24, 0.36, 0.46), 0.1, 0.35, 1.55, thickness=0.11, camber=0.01, surface_drag_factor=1.3,
    body_drag_factor=2.0,
)
_FIGHTER = Category(
    "fighter", (0.23, 0.38, 0.52), 0.08, 0.3, 1.3, thickness=0.06, camber=0.005, surface_drag_factor=1.3,
    body_drag_factor=2.0, is_supersonic=True,
)
_CATEGORIES = (
    _GLIDER,
    replace(_GLIDER, name="motor glider", laminar_share=0.45, body_drag_factor=1.5, fixed_gear=True),
    _LIGHT,
    replace(_LIGHT, name="high-wing light aircraft", max_lift=1.7, bracing_drag=0.004),
    replace(_LIGHT, name="biplane", bracing_drag=0.012),
    Category("heavy single", (0.24, 0.36, 0.40), max_lift=1.52, body_drag_factor=2.0),
    _LIGHT_TWIN,
    replace(_LIGHT_TWIN, name="heavy twin", thickness=0.15),
    PROP_TRANSPORT,
    _BUSINESS_JET,
    replace(_BUSINESS_JET, name="swept business jet", max_lift=1.5),
    Category(
        "jet transport", (0.25, 0.38, 0.46), 0.2, max_lift=1.55, thickness=0.12, body_drag_factor=1.3,
        slotted_flaps=True, has_slats=True,
    ),
    MILITARY_JET,
    _FIGHTER,
    replace(_FIGHTER, name="large supersonic jet", body_drag_factor=1.3),
    Category("jet flying wing", (0.32, 0.32, 0.51), 0.07, 0.3, 1.5),
)
# fmt: on


def category_of(figures: AircraftType, like: AircraftType | None) -> Category:
    """The class of an aircraft with these figures. `like` is its real type, if that is known."""
    [usual] = (category for category in _CATEGORIES if category.name == figures.category)
    return replace(
        usual,
        engine=figures.engine,
        wing_loading_kg_m2=figures.mass_kg / figures.area_m2,
        fixed_gear=figures.gear.startswith("fixed") or (usual.fixed_gear and not (like and like.gear)),
        tailwheel="tailwheel" in like.gear if like and like.gear else None,
    )
