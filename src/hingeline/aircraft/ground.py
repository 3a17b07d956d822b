"""The keys of skids, and of a launch."""

from typing import Annotated, Literal

from msgspec import Meta

from hingeline.aircraft.keys import Positive, Table
from hingeline.common.arrays import Triple


class Skid(Table, frozen=True, kw_only=True):
    """A point that is made to slide on the ground."""

    name: str
    contact_m: Triple
    mirrored: bool = False
    friction: Annotated[float, Meta(gt=0, le=2)] = 0.45


class Launch(Table, frozen=True, kw_only=True):
    """The parked aircraft is held, until its throttle opens. What is left out suits the kind and the stall speed."""

    kind: Literal["hand", "catapult"]
    speed_m_s: Annotated[float, Meta(gt=0, le=150)] | None = None
    """Over the ground, at release."""
    pitch_deg: Annotated[float, Meta(ge=0, le=60)] | None = None
    """Of the path along which it is launched."""
    height_m: Positive | None = None
    """Of the centre of mass, while it waits."""
    stroke_m: Annotated[float, Meta(ge=0.1, le=200)] | None = None
    """The distance over which it is accelerated."""
