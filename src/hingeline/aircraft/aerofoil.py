"""An aerofoil's table in an aircraft's file, and the section's coefficients that follow from it."""

import math
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from hingeline.aircraft.keys import Degrees, Table

VISCOUS_LIFT_DRAG = 0.38
"""Viscous drag due to lift, as a share of the drag at zero lift per Cl² (Kroo and Shevell, from flight tests)."""
# For a unit of camber, as measured on NACA four-digit sections (Abbott and von Doenhoff).
LIFT_ANGLE_PER_CAMBER, _MOMENT_PER_CAMBER, _LOST_INVERTED_LIFT = 1.85, -2.4, 25.0
_MIN_INVERTED_LIFT = 0.3

# The usual effect of Reynolds number, as ratios to the figures at a million. From 60,000 to 6 million it is that of
# `sections/estimate.py` on a section 11% thick. Below, friction is laminar. Above, transition moves forward
# as fast as friction falls.
_REYNOLDS = (2e4, 6e4, 2e5, 1e6, 6e6, 1e8)
_USUAL_MAX_LIFT = (0.64, 0.73, 0.85, 1.0, 1.23, 1.3)
_USUAL_DRAG = (7.0, 4.1, 1.9, 1.0, 0.85, 0.85)

FILE_KEYS = ("source", "reynolds", "stall_deg")
"""They become other keys' numbers as the file is read (`sections/resolve.py`), and are then None."""

Reynolds = Annotated[float, Meta(ge=1e3, le=1e9)]
ReynoldsFactors = Annotated[
    tuple[tuple[Reynolds, Annotated[float, Meta(gt=0, le=100)]], ...], Meta(min_length=1, max_length=32)
]
"""Rows of a Reynolds number and a factor. Beyond them, the factor changes as it does on most sections."""
_PlateauDegrees = Annotated[float, Meta(ge=0, le=15)]


class Aerofoil(Table, frozen=True, kw_only=True):
    shorthand: ClassVar[str] = "source"
    source: Annotated[tuple[str, ...], Meta(min_length=1, max_length=32)] | None = None
    """A NACA name or a file of coordinates, and any files of polars."""
    reynolds: Reynolds | None = None
    """At which the written `max_lift` and `drag` hold."""
    stall_deg: tuple[Degrees, Degrees] | None = None
    thickness: Annotated[float, Meta(gt=0, le=0.5)] = 0.12
    camber: Annotated[float, Meta(ge=-0.15, le=0.15)] = 0.0
    """Both as shares of the chord. The camber sets `zero_lift_deg`, `cm0` and `min_lift` where they are left out."""
    lift_slope: Annotated[float, Meta(ge=2, le=9)] | None = None
    """Per radian. Left out, it is 2 pi."""
    zero_lift_deg: Annotated[float, Meta(ge=-25, le=25)] | None = None
    cm0: Annotated[float, Meta(ge=-0.6, le=0.6)] | None = None
    """About the quarter chord. A reflexed section's is positive."""
    max_lift: Annotated[float, Meta(gt=0, le=4)] = 1.4
    min_lift: Annotated[float, Meta(ge=-4, lt=0)] | None = None
    stall_plateau_deg: tuple[_PlateauDegrees, _PlateauDegrees] | None = None
    """For how many degrees the lift stays at `min_lift`, and at `max_lift`, before it falls."""
    drag: Annotated[float, Meta(ge=0, le=1)] = 0.008
    min_drag_lift: Annotated[float, Meta(ge=-2, le=2)] | None = None
    drag_rise: Annotated[float, Meta(ge=0, le=20)] | None = None
    """Cd = drag (1 + drag_rise (Cl - min_drag_lift)²)."""
    max_lift_by_reynolds: ReynoldsFactors | None = None
    drag_by_reynolds: ReynoldsFactors | None = None
    """Factors on both lift limits, and on the drag. Left out, those hold at any Reynolds number."""
    vortex_lift: Annotated[float, Meta(ge=0, le=6)] | None = None
    """Polhamus's factor, for strakes and slender wings. Left out, it follows from the leading edge's sweep."""

    def scaled(self, max_lift: float, drag: float) -> "Aerofoil":
        min_lift = self.min_lift and self.min_lift * max_lift
        return replace(self, max_lift=self.max_lift * max_lift, min_lift=min_lift, drag=self.drag * drag)


class SectionCoefficients(NamedTuple):
    """An aerofoil at one Reynolds number, in radians and with nothing left out. Two blend member by member."""

    lift_slope: float
    zero_lift_angle: float
    cm0: float
    min_lift: float
    max_lift: float
    negative_plateau: float
    positive_plateau: float
    min_drag: float
    min_drag_lift: float
    drag_rise: float


def section_coefficients(aerofoil: Aerofoil, reynolds: float) -> SectionCoefficients:
    def given(value: float | None, otherwise: float) -> float:
        return otherwise if value is None else value

    inverted_lift = max(aerofoil.max_lift - _LOST_INVERTED_LIFT * aerofoil.camber, _MIN_INVERTED_LIFT)
    lift_factor = _factor(aerofoil.max_lift_by_reynolds, _USUAL_MAX_LIFT, reynolds)
    negative_plateau, positive_plateau = map(math.radians, aerofoil.stall_plateau_deg or (0.0, 0.0))
    return SectionCoefficients(
        lift_slope=given(aerofoil.lift_slope, 2 * math.pi),
        zero_lift_angle=math.radians(
            given(aerofoil.zero_lift_deg, math.degrees(-LIFT_ANGLE_PER_CAMBER * aerofoil.camber))
        ),
        cm0=given(aerofoil.cm0, _MOMENT_PER_CAMBER * aerofoil.camber),
        min_lift=given(aerofoil.min_lift, -inverted_lift) * lift_factor,
        max_lift=aerofoil.max_lift * lift_factor,
        negative_plateau=negative_plateau,
        positive_plateau=positive_plateau,
        min_drag=aerofoil.drag * _factor(aerofoil.drag_by_reynolds, _USUAL_DRAG, reynolds),
        min_drag_lift=given(aerofoil.min_drag_lift, 0.0),
        drag_rise=given(aerofoil.drag_rise, VISCOUS_LIFT_DRAG),
    )


def _factor(rows: ReynoldsFactors | None, usual: tuple[float, ...], reynolds: float) -> float:
    """Power laws between the rows, and the usual change from the nearest row outside them."""
    if rows is None:
        return 1.0
    known, factors = np.log(sorted(rows)).T
    wanted = math.log(max(reynolds, 1.0))
    here, nearest = np.interp([wanted, np.clip(wanted, known[0], known[-1])], np.log(_REYNOLDS), np.log(usual))
    return math.exp(np.interp(wanted, known, factors) + here - nearest)
