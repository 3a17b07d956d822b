"""The `[aerodynamics]` table of an aircraft's file: its own coefficients, or changes to those of its panels."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from hingeline.aircraft.keys import Degrees, Positive, Table
from hingeline.common.arrays import Triple

Axes = Literal["stability", "body"]
Breakpoints = dict[str, Annotated[tuple[float, ...], Meta(min_length=2, max_length=400)]]


class WrittenTerm(Table, frozen=True, kw_only=True):
    """One term of a coefficient's sum: a table, times some variables."""

    coefficient: str
    over: Annotated[tuple[str, ...], Meta(max_length=4)] = ()
    """The table's variables, from its outermost list to its innermost."""
    breakpoints: Breakpoints = field(default_factory=dict)
    """Those that differ from the shared ones."""
    values: Any
    """A number, or lists that are nested as deep as `over` is long."""
    times: Annotated[tuple[str, ...], Meta(max_length=6)] = ()
    scale: float = 1.0


class Aerodynamics(Table, frozen=True, kw_only=True):
    area_m2: Positive | None = None
    span_m: Positive | None = None
    chord_m: Positive | None = None
    """The reference sizes of the coefficients. Left out, they are the wing's."""
    axes: Axes = "stability"
    """Of the moments and the rates. A force's name gives its axes."""
    moment_centre_m: Triple | None = None
    """The point about which moments are given. Left out, it is the centre of mass."""
    stall_deg: tuple[Degrees, Degrees] | None = None
    extrapolate: bool = False
    """Continue each table for one more interval past its ends."""
    derivatives: dict[str, float] = field(default_factory=dict)
    breakpoints: Breakpoints = field(default_factory=dict)
    terms: Annotated[tuple[WrittenTerm, ...], Meta(max_length=200)] = ()
    overrides: dict[str, float] = field(default_factory=dict)
    """Derivatives that replace those of the panels."""
