"""An aerofoil's table in an aircraft's file."""

from typing import Annotated

from msgspec import Meta

from hingeline.aircraft.keys import Table


class Aerofoil(Table, frozen=True, kw_only=True):
    thickness: Annotated[float, Meta(gt=0, le=0.5)] = 0.12
    camber: Annotated[float, Meta(ge=-0.15, le=0.15)] = 0.0
    """Both as shares of the chord. The camber sets the zero-lift angle and the pitching moment."""
    max_lift: Annotated[float, Meta(gt=0, le=4)] = 1.4
    drag: Annotated[float, Meta(ge=0, le=1)] = 0.008
    vortex_lift: Annotated[float, Meta(ge=0, le=6)] | None = None
    """Polhamus's factor, for strakes and slender wings. Left out, it follows from the leading edge's sweep."""
