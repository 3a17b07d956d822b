"""Where the fields of a page's messages are among an exported pilot's variables."""

from msgspec import Struct


class NumberField(Struct, frozen=True, tag="number"):
    """NaN stands for null, or for a field that is left out. A boolean is written as 1 or 0."""

    slot: int


class FlagField(Struct, frozen=True, tag="flag"):
    """It is read as a boolean."""

    slot: int


class ChoiceField(Struct, frozen=True, tag="choice"):
    """A string, as its index in `names`."""

    slot: int
    names: tuple[str, ...]


class FlagsField(Struct, frozen=True, tag="flags"):
    """A list of strings, as a bit for each of `names`."""

    slot: int
    names: tuple[str, ...]


class ListField(Struct, frozen=True, tag="list"):
    items: tuple["MessageField", ...]


class RecordField(Struct, frozen=True, tag="record"):
    fields: dict[str, "MessageField"]
    is_sparse: bool
    """Those that read as null are left out."""


MessageField = NumberField | FlagField | ChoiceField | FlagsField | ListField | RecordField


class PilotLayout(Struct, frozen=True, kw_only=True):
    step_s: float
    heights: int
    """The first slot of the terrain's heights, which the page fills row by row."""
    start: MessageField
    """A `StartPlace`, for the routine `restart`."""
    input: MessageField
    """A `ControlInput`, for `take_input`."""
    engage: MessageField
    """A `SetAutopilot`, for `set_autopilot`."""
    wind: MessageField
    """A `WindSetting`, for `set_wind`."""
    steps: MessageField
    """How many `fly` is to take."""
    state: MessageField
    """The `PilotState`, after `read_state`."""
