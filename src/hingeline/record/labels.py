"""The JSON label that says what each chunk of a recording is."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

MOST_VALUES = 65_536
"""In one chunk of rows."""
MOST_COLUMNS = 8192

Seconds = Annotated[float, Meta(ge=0, le=1e9)]
Number = Annotated[int, Meta(ge=0, lt=2**31)]


class Label(Struct, frozen=True, kw_only=True, omit_defaults=True, tag=str.lower):
    """Its `type` field is the class's name in lower case. Unknown fields are skipped."""


class Begin(Label, frozen=True, kw_only=True):
    started_utc: str


class File(Label, frozen=True, kw_only=True):
    """The body is a model or a terrain's heights."""

    url: str
    deflated: bool


class World(Label, frozen=True, kw_only=True):
    time_s: Seconds
    info: dict[str, Any]


class Aircraft(Label, frozen=True, kw_only=True):
    id: Number
    info: dict[str, Any]


class Column(Struct, frozen=True, array_like=True):
    path: Annotated[str, Meta(max_length=200)]
    kind: Literal["float", "int", "bool"]
    per_unit: Annotated[float, Meta(ge=1e-9, le=1e12)]
    """The stored whole number is the value times this."""


class Layout(Label, frozen=True, kw_only=True):
    id: Number
    columns: Annotated[tuple[Column, ...], Meta(min_length=1, max_length=MOST_COLUMNS)]
    """The first is the time."""
    fixed: dict[Annotated[str, Meta(max_length=200)], str | None] = {}
    """What is no number."""


class Rows(Label, frozen=True, kw_only=True):
    """The body is up to a second of one aircraft's flight."""

    pilot: Number
    name: str = ""
    flight: Number
    """Counts the starts of all pilots together."""
    part: Number
    """Counts this flight's chunks, so that a missing one shows."""
    aircraft: Number
    layout: Number
    count: Annotated[int, Meta(ge=1)]
    start_s: Seconds
    end_s: Seconds
    events: tuple[tuple[Seconds, str], ...] = ()


class Left(Label, frozen=True, kw_only=True):
    pilot: Number
    time_s: Seconds


class End(Label, frozen=True, kw_only=True):
    """Missing from a recording that was cut off."""


AnyLabel = Begin | File | World | Aircraft | Layout | Rows | Left | End
TYPES = {kind.__name__.lower() for kind in AnyLabel.__args__}
