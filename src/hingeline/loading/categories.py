"""Classes of aircraft, and the typical figures that stand in for what a mesh cannot show.

The figures are rounded from memory of Raymer, Aircraft Design: A Conceptual Approach: thrust and power loadings from
tables 5.1 and 5.2, wing loadings from table 5.5, radii of gyration from table 16.1. The rest are our own estimates.
"""

from dataclasses import dataclass

from hingeline.arrays import Triple
from hingeline.shape.measure import Shape
from hingeline.shape.slices import AFT, RIGHT


@dataclass(frozen=True)
class Category:
    name: str
    engine: str
    usual_span_m: float
    usual_area_m2: float
    wing_loading_kg_m2: float
    """At the usual area."""
    push: float
    """Watts of shaft power for each kilogram, or thrust over weight for a jet."""
    gyration: Triple
    """Radii in roll, pitch and yaw, as shares of half the span, half the length, and their mean."""
    static_margin: float = 0.15
    cruise_lift: float = 0.5
    max_lift: float = 1.6
    section_drag: float = 0.008
    camber: float = 0.02
    roughness: float = 1.2
    """The fuselage's drag over that of a smooth body: cooling, struts, leaks and aerials."""
    fixed_gear: bool = False


GLIDER = Category("glider", "none", 15, 11, 34, 0, (0.25, 0.42, 0.36), cruise_lift=0.7, max_lift=1.5, roughness=1.0)
LIGHT = Category("light aircraft", "prop", 11, 16, 68, 115, (0.25, 0.38, 0.39), roughness=2.8, fixed_gear=True)
HEAVY_SINGLE = Category("heavy single", "prop", 13, 24, 150, 190, (0.24, 0.36, 0.40), roughness=2.0)
LIGHT_TWIN = Category("light twin", "prop", 12, 18, 127, 190, (0.34, 0.29, 0.44), roughness=2.0)
PROP_TRANSPORT = Category("propeller transport", "prop", 28, 70, 250, 200, (0.22, 0.34, 0.38), roughness=1.6)
BUSINESS_JET = Category("business jet", "jet", 16, 30, 220, 0.36, (0.30, 0.30, 0.43), section_drag=0.007)
JET_TRANSPORT = Category("jet transport", "jet", 35, 125, 500, 0.32, (0.25, 0.38, 0.46), 0.2, section_drag=0.006)
FIGHTER = Category("fighter", "jet", 11, 35, 310, 0.65, (0.23, 0.38, 0.52), 0.08, 0.3, 1.3, 0.006, camber=0.005)
JET_WING = Category("jet flying wing", "jet", 50, 450, 250, 0.27, (0.32, 0.32, 0.51), 0.07, 0.3, 1.3, 0.006)

_SWEPT_DEG = 20.0
_SLENDER_ASPECT = 5.8


def guess_engine(shape: Shape) -> str:
    """By proportions alone, since the mesh may be in any unit."""
    wing = shape.layout.wing
    if shape.propellers or len(shape.layout.wings) > 1:
        return "prop"
    on_tail = any(nacelle.intake[AFT] > wing.quarter_chord[AFT] for nacelle in shape.nacelles)
    if on_tail or abs(wing.sweep_deg) > _SWEPT_DEG or (_aspect(shape) < 4 and shape.length > shape.span):
        return "jet"
    slim = shape.body is None or shape.body.widths.max() < 0.07 * shape.span
    return "none" if _aspect(shape) > 14 and slim and not shape.nacelles else "prop"


def category_of(shape: Shape, engine: str, span_m: float | None) -> Category:
    """`span_m` is None while the mesh's size is in doubt."""
    if engine == "none":
        return GLIDER
    if engine == "jet":
        if shape.body is None:
            return JET_WING
        if _aspect(shape) < _SLENDER_ASPECT + (not shape.nacelles) and (span_m or 0) < 24:
            return FIGHTER
        is_large = span_m > 22 if span_m else abs(shape.layout.wing.sweep_deg) > _SWEPT_DEG
        return JET_TRANSPORT if is_large else BUSINESS_JET
    on_centreline = [disc for disc in shape.propellers if disc.hub[RIGHT] == 0]
    slim = shape.body is not None and shape.body.widths.max() < 0.13 * shape.length
    if not on_centreline and (span_m > 18 if span_m else slim):
        return PROP_TRANSPORT
    if not on_centreline and (shape.nacelles or shape.propellers):
        return LIGHT_TWIN
    # A big propeller absorbs much power.
    powerful = on_centreline and span_m and on_centreline[0].diameter * span_m / shape.span > 2.6
    return HEAVY_SINGLE if powerful and len(shape.layout.wings) == 1 else LIGHT


def _aspect(shape: Shape) -> float:
    return 2 * shape.layout.wing.span / shape.layout.wing.mean_chord
