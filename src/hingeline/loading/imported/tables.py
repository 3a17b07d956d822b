"""The schema of an imported description, and key paths into its tables. Only the model's file is required."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from hingeline.aircraft.description import FORMAT_VERSION, Description, Handbook
from hingeline.aircraft.keys import Table
from hingeline.common.errors import HingelineError, UserMessage
from hingeline.common.toml import SchemaError, canonical_spelling, check_version, validate_partial_tables
from hingeline.estimate.options import MAX_ENGINES, NO_TYPE, SPAN_LIMITS_M, ModelOptions, checked_like
from hingeline.estimate.placement import Placement
from hingeline.shape.frame import stated_axes

Tables = dict[str, Any]
KeyPath = tuple[str | int, ...]
"""The keys that lead to a value. An item of a list goes by its name, or else by its index."""

NAMED_LISTS = ("surfaces", "controls", "engines", "wheels")
NOT_ESTIMATED = ("skids", "launch", "servo", "handbook", "appearance")
OPTION_KEYS = {
    "forward": ("model", "forward"),
    "up": ("model", "up"),
    "span": ("model", "span_m"),
    "engine": ("model", "engine"),
    "like": ("model", "like"),
    "engines": ("model", "engine_count"),
    "mass": ("mass", "mass_kg"),
}
"""Where a file keeps each option. Power and thrust are kept in its engines."""
_TOP_LISTS = ("surfaces", "engines", "wheels")


class ModelTable(Placement, frozen=True, kw_only=True):
    file: str
    engine: Literal["prop", "jet", "none"]
    span_m: Annotated[float, Meta(ge=SPAN_LIMITS_M[0], le=SPAN_LIMITS_M[1])] | None = None
    like: str = NO_TYPE
    engine_count: Annotated[int, Meta(ge=0, le=MAX_ENGINES)] | None = None


class RecordTable(Table, frozen=True, kw_only=True):
    digests: str


class ImportedSchema(Description, frozen=True, kw_only=True):
    model: ModelTable
    record: RecordTable


@dataclass(frozen=True)
class ImportedDescription:
    path: Path
    tables: Tables
    """In the schema's spelling, without `version` and `record`."""
    digests: str
    """From [record]: digests of what `import_model` wrote."""

    @property
    def model_path(self) -> Path:
        """The model's path. A link to the description is followed first, so that it works from anywhere."""
        folder = (self.path.resolve() if self.path.is_symlink() else self.path).parent
        model: Path = folder / self.tables["model"]["file"].replace("\\", "/")
        if not os.path.exists(model):  # noqa: PTH110  (Path.exists raises for a name that is too long)
            raise HingelineError(
                f"{self.path}: model.file: There is no {str(model)!r}. Put the model there, "
                "or give its path from this file's folder."
            )
        return model


def validate_imported(path: Path, raw: Tables) -> ImportedDescription:
    check_version(raw, FORMAT_VERSION)
    _check_handbook_heading(raw)
    tables = validate_partial_tables(_lift_empty_lists(raw), ImportedSchema)
    model = tables.get("model", {})
    if not model.get("file", "").strip() or Path(model["file"]).suffix.lower() == ".toml":
        raise SchemaError("model.file", 'Give the path of a model from this file\'s folder, such as "plane.glb".')
    try:
        axes = stated_axes(model.get("forward"), model.get("up"))
    except HingelineError as error:
        raise SchemaError("model", str(error)) from None
    model |= {key: axis for key, axis in zip(("forward", "up"), axes, strict=True) if axis}
    try:
        model |= {"like": checked_like(model["like"])} if "like" in model else {}
    except HingelineError as error:
        message = UserMessage.of(error)
        raise SchemaError("model.like", " ".join(["It", message.cause, *message.remedies])) from None
    tables.pop("version", None)
    return ImportedDescription(path, tables, tables.pop("record", {}).get("digests", ""))


def options_of(tables: Tables) -> ModelOptions:
    """The options of `load` that the tables state."""
    return ModelOptions(**{name: tables.get(table, {}).get(key) for name, (table, key) in OPTION_KEYS.items()})


def with_first_defaults(tables: Tables) -> Tables:
    """A file from before types were known has its scale but no `like`. What it could not state is not estimated."""
    if "like" in tables["model"] or "metres_per_unit" not in tables["model"]:
        return tables
    first = {"motor": "piston", "blades": 2, "critical_altitude_m": None}
    engines = [first | engine if "power_kw" in engine else engine for engine in tables.get("engines", ())]
    return tables | {"model": tables["model"] | {"like": NO_TYPE}} | ({"engines": engines} if engines else {})


def placement_in(tables: Tables) -> Tables:
    """The members of `Placement` that the tables state."""
    model = tables.get("model", {})
    stated = {key: model[key] for key in Placement.__struct_fields__ if key in model}
    return {key: tuple(value) if isinstance(value, list) else value for key, value in stated.items()}


def is_rows(value: object) -> bool:
    """Whether it is a non-empty list of tables."""
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], dict)


def item_key(key_path: KeyPath, index: int, item: Tables) -> str | int:
    return item.get("name", index) if key_path[-1] in NAMED_LISTS else index


def leaves(value: Any, key_path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Each value that is neither a table nor a list of tables, with its key path."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*key_path, key))
    elif is_rows(value):
        for index, item in enumerate(value):
            yield from leaves(item, (*key_path, item_key(key_path, index, item)))
    else:
        yield key_path, value


def _check_handbook_heading(raw: Tables) -> None:
    """Catch a handbook figure that was uncommented without its heading, and so fell into the table before."""
    for key_path, _ in leaves(raw):
        if (
            canonical_spelling(key := str(key_path[-1])) in Handbook.__struct_fields__
            and canonical_spelling(str(key_path[0])) != "handbook"
        ):
            raise SchemaError(key, "It belongs under [handbook]. Add that line above it, or remove the # before it.")


def _lift_empty_lists(raw: Tables) -> Tables:
    """Move `engines = []` and the like to the top level: typed where the list was, TOML puts it in the table before."""
    on_top = {canonical_spelling(key) for key in raw}
    lifted: Tables = {}
    for name, value in raw.items():
        for table in value if isinstance(value, list) else [value]:
            if isinstance(table, dict) and canonical_spelling(name) != "appearance":
                for key in [
                    key
                    for key in table
                    if canonical_spelling(key) in _TOP_LISTS and canonical_spelling(key) not in on_top
                ]:
                    if table[key] == []:
                        lifted[key] = table.pop(key)
    return raw | lifted
