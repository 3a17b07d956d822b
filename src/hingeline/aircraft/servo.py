"""The keys of a control's servo."""

from typing import Annotated

from msgspec import Meta

from hingeline.aircraft.keys import Positive, Table

Seconds = Annotated[float, Meta(ge=0, le=1)]


class Servo(Table, frozen=True, kw_only=True):
    """A command is delayed, and then followed with a first-order lag, within the rate limit."""

    rate_deg_s: Positive | None = None
    """Left out, it suits the kind of control and the aircraft's size."""
    lag_s: Seconds | None = None
    """The time constant. Left out, this and the delay are 0."""
    delay_s: Seconds | None = None
