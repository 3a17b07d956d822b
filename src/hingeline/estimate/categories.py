"""Classes of aircraft, and the typical figures used for what a mesh cannot show.

The figures are rounded from memory of Raymer, Aircraft Design: A Conceptual Approach: thrust and power loadings from
tables 5.1 and 5.2, wing loadings from table 5.5, radii of gyration from table 16.1. The rest are our own estimates.
"""

from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Triple
from hingeline.shape.measure import MeasuredShape
from hingeline.shape.propellers import PropellerDisc
from hingeline.shape.slices import AFT, RIGHT, UP

_LARGEST_MODEL_M2 = 2.0
_SMALLEST_FULL_SIZE = 0.5  # of the class's usual wing area


@dataclass(frozen=True)
class Category:
    """Typical figures of one class of aircraft."""

    name: str
    engine: str
    usual_span_m: float
    usual_area_m2: float
    wing_loading_kg_m2: float
    """At the usual area."""
    specific_power_or_thrust: float
    """Watts of shaft power for each kilogram, or thrust over weight for a jet."""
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
    loading_exponent: float = 0.15
    """Among full-size aircraft, wing loading is proportional to wing area to this power."""
    model_cube_loading_kg_m3: float = 11.0
    """A flying model's mass over its wing area to the power of 1.5."""
    slotted_flaps: bool = False
    fixed_gear: bool = False

    def mass_kg(self, area_m2: float) -> float:
        """Typical mass for a wing area: the square-cube law for flying models, and the class's wing loading above."""
        smallest_m2 = _SMALLEST_FULL_SIZE * self.usual_area_m2
        full_size = self.wing_loading_kg_m2 * (max(area_m2, smallest_m2) / self.usual_area_m2) ** self.loading_exponent
        model = self.model_cube_loading_kg_m3 * min(area_m2, _LARGEST_MODEL_M2) ** 0.5
        grown = np.interp(np.log(area_m2), np.log([_LARGEST_MODEL_M2, smallest_m2]), [0.0, 1.0])
        return float(f"{area_m2 * model * (full_size / model) ** grown:.3g}")


# fmt: off
GLIDER = Category(
    "glider", "none", 15, 11, 33, 0, (0.25, 0.42, 0.36), cruise_cl=0.7, max_lift=1.55, thickness=0.15,
    laminar_share=0.65, surface_drag_factor=1.0, body_drag_factor=1.0, loading_exponent=0.0,
    model_cube_loading_kg_m3=4.5,
)
MOTOR_GLIDER = replace(
    GLIDER, name="motor glider", engine="prop", usual_span_m=17, usual_area_m2=17, wing_loading_kg_m2=45,
    specific_power_or_thrust=80, laminar_share=0.45, body_drag_factor=1.5, fixed_gear=True,
)
LIGHT = Category(
    "light aircraft", "prop", 11, 14, 78, 125, (0.25, 0.38, 0.39), max_lift=1.65, body_drag_factor=2.8,
    model_cube_loading_kg_m3=8.0, fixed_gear=True,
)
HIGH_WING = replace(
    LIGHT, name="high-wing light aircraft", usual_area_m2=16, wing_loading_kg_m2=66, specific_power_or_thrust=115,
    max_lift=1.7, bracing_drag=0.004,
)
BIPLANE = replace(
    LIGHT, name="biplane", usual_span_m=9, usual_area_m2=22, wing_loading_kg_m2=42, specific_power_or_thrust=130,
    bracing_drag=0.012, loading_exponent=0.0, model_cube_loading_kg_m3=5.5,
)
HEAVY_SINGLE = Category(
    "heavy single", "prop", 13, 24, 160, 190, (0.24, 0.36, 0.40), max_lift=1.52, body_drag_factor=2.0,
)
LIGHT_TWIN = Category(
    "light twin", "prop", 12, 18, 127, 190, (0.34, 0.29, 0.44), body_drag_factor=2.0, loading_exponent=0.45,
)
PROP_TRANSPORT = Category(
    "propeller transport", "prop", 28, 70, 240, 200, (0.22, 0.34, 0.38), thickness=0.15, body_drag_factor=1.6,
    slotted_flaps=True,
)
BUSINESS_JET = Category(
    "business jet", "jet", 16, 30, 215, 0.36, (0.30, 0.30, 0.43), max_lift=1.4, thickness=0.12, surface_drag_factor=1.3,
    body_drag_factor=2.0, slotted_flaps=True,
)
SWEPT_BUSINESS_JET = replace(BUSINESS_JET, name="swept business jet", wing_loading_kg_m2=310, max_lift=1.5)
JET_TRANSPORT = Category(
    "jet transport", "jet", 35, 125, 510, 0.32, (0.25, 0.38, 0.46), 0.2, max_lift=1.55, thickness=0.12,
    body_drag_factor=1.3, loading_exponent=0.03, slotted_flaps=True,
)
FIGHTER = Category(
    "fighter", "jet", 11, 35, 340, 0.65, (0.23, 0.38, 0.52), 0.08, 0.3, 1.3, thickness=0.06, camber=0.005,
    surface_drag_factor=1.3, body_drag_factor=2.0,
)
JET_WING = Category("jet flying wing", "jet", 50, 450, 280, 0.27, (0.32, 0.32, 0.51), 0.07, 0.3, 1.5)
# fmt: on

_SWEPT_DEG = 20.0
_FIGHTER_MAX_ASPECT = 5.8
_GLIDER_MIN_ASPECT = 14.0
_GLIDER_MAX_PROPELLER_SHARE = 0.15  # of the span
_LARGEST_PROPELLER_M = 7.0


def plausible_propellers(shape: MeasuredShape, span_m: float | None) -> tuple[PropellerDisc, ...]:
    """The measured propeller discs, without those too large for the aircraft or on a swept jet's centreline."""
    is_jet = bool(shape.nacelles) and abs(shape.layout.wing.sweep_deg) > _SWEPT_DEG
    most_share = _GLIDER_MAX_PROPELLER_SHARE if _aspect_ratio(shape) > _GLIDER_MIN_ASPECT else 1.0
    largest = shape.span * min(most_share, _LARGEST_PROPELLER_M / span_m if span_m else 1.0)
    return tuple(disc for disc in shape.propellers if disc.diameter < largest and (disc.hub[RIGHT] or not is_jet))


def guess_engine(shape: MeasuredShape) -> str:
    """ "prop", "jet" or "none", from proportions alone, since the mesh may be in any unit."""
    wing = shape.layout.wing
    if plausible_propellers(shape, None) or len(shape.layout.wings) > 1:
        return "prop"
    on_tail = any(nacelle.intake[AFT] > wing.quarter_chord[AFT] for nacelle in shape.nacelles)
    if on_tail or abs(wing.sweep_deg) > _SWEPT_DEG or (_aspect_ratio(shape) < 4 and shape.length > shape.span):
        return "jet"
    slim = shape.body is None or shape.body.widths.max() < 0.07 * shape.span
    return "none" if _aspect_ratio(shape) > _GLIDER_MIN_ASPECT and slim and not shape.nacelles else "prop"


def classify(shape: MeasuredShape, engine: str, span_m: float | None) -> Category:
    """The class, from the shape, its kind of engine and its span. `span_m` is None while the size is in doubt."""
    if engine == "none":
        return GLIDER
    if engine == "jet":
        if shape.body is None:
            return JET_WING
        if _aspect_ratio(shape) < _FIGHTER_MAX_ASPECT + (not shape.nacelles) and (span_m or 0) < 24:
            return FIGHTER
        is_large = span_m > 22 if span_m else abs(shape.layout.wing.sweep_deg) > _SWEPT_DEG
        if is_large:
            return JET_TRANSPORT
        return SWEPT_BUSINESS_JET if shape.layout.wing.sweep_deg > 0.5 * _SWEPT_DEG else BUSINESS_JET
    if _is_biplane(shape):
        return BIPLANE
    discs = plausible_propellers(shape, span_m)
    on_centreline = [disc for disc in discs if disc.hub[RIGHT] == 0]
    slim = shape.body is not None and shape.body.widths.max() < 0.13 * shape.length
    if _aspect_ratio(shape) > _GLIDER_MIN_ASPECT and len(discs) == len(on_centreline) and not shape.nacelles:
        return MOTOR_GLIDER
    if not on_centreline and (span_m > 18 if span_m else slim):
        return PROP_TRANSPORT
    if not on_centreline and (shape.nacelles or discs):
        return LIGHT_TWIN
    # A large propeller implies a powerful engine.
    powerful = on_centreline and span_m and on_centreline[0].diameter * span_m / shape.span > 2.6
    if powerful:
        return HEAVY_SINGLE
    return HIGH_WING if _has_high_wing(shape) else LIGHT


def _is_biplane(shape: MeasuredShape) -> bool:
    """Whether it has wings one above the other, and not in tandem."""
    afts = [wing.quarter_chord[AFT] for wing in shape.layout.wings]
    return len(afts) > 1 and max(afts) - min(afts) < 1.5 * shape.layout.wing.mean_chord


def _has_high_wing(shape: MeasuredShape) -> bool:
    if (body := shape.body) is None:
        return False
    root = shape.layout.wing.leading_edges[0]
    return bool(root[UP] > np.interp(root[AFT], body.aft, body.up + 0.2 * body.heights))


def _aspect_ratio(shape: MeasuredShape) -> float:
    return 2 * shape.layout.wing.span / shape.layout.wing.mean_chord
