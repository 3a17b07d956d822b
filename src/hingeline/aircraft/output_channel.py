"""The keys of a flight controller's output channel."""

from typing import Annotated

from msgspec import Meta

from hingeline.aircraft.keys import Table

MOST_CHANNELS = 32


class OutputChannel(Table, frozen=True, kw_only=True):
    """What one of ArduPilot's outputs moves, under `hingeline sitl`."""

    number: Annotated[int, Meta(ge=1, le=MOST_CHANNELS)]
    drives: str
    """A pilot's control, a part or an engine."""
    tilts: bool = False
    """It drives the engine's tilt servo, and not its throttle."""
    reversed: bool = False
    function: Annotated[int, Meta(ge=0, le=255)] | None = None
    """ArduPilot's SERVOn_FUNCTION. Left out, it suits what is driven."""
