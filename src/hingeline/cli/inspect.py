"""hingeline inspect: what moves on a model, and why."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hingeline.cli.options import AllowOutside, Forward, Up
from hingeline.cli.terminal import stage_display
from hingeline.common.errors import COMMAND_LINE, HingelineError
from hingeline.common.text import printable

if TYPE_CHECKING:
    from hingeline.gltf.document import Document
    from hingeline.rig.rig import Rig

_UNIT_SIGNS = {"deg": "°", "rad": " rad", "m": " m", "normalized": ""}
_PIPE_WIDTH = 160
_MAX_UNWRAPPED_NAME = 24


def inspect(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A model's file, folder or .zip; a built-in name or a description.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")] = False,
    controls: Annotated[
        str, typer.Option(metavar="NAME=VALUE,...", help="Inputs to settle the parts at, such as roll=1,flaps=0.5.")
    ] = "",
    forward: Forward = None,
    up: Up = None,
    names: Annotated[bool, typer.Option(help="Search for parts by name.")] = True,
    extras: Annotated[bool, typer.Option(help="Read the parts that extras declare.")] = True,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Leave out nodes so named, such as '*spoiler*'.")
    ] = None,
    overrides: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Overrule what is found. By default, MODEL.rig.toml.")
    ] = None,
    allow_outside: AllowOutside = False,
) -> None:
    """Show what moves on a model, and why."""
    from hingeline.rig.overrides_file import matches_pattern
    from hingeline.rig.rig import Rig

    inputs = _parse_controls(controls)
    model, forward, up = _resolve_imported(model, forward, up)
    lofted = _lofted_mesh(model, forward, up)
    if lofted is not None:
        forward, up = "-Z", "+Y"
    with stage_display() as progress:
        progress("Finding the moving parts")
        rig = Rig(
            lofted or model,
            forward=forward,
            up=up,
            names=names and lofted is None,
            extras=extras,
            filter=lambda name: not any(matches_pattern(name, pattern) for pattern in skip or ()),
            overrides=overrides,
            allow_outside=allow_outside,
        )
    for pattern in skip or ():
        if not any(matches_pattern(node.name, pattern) for node in rig.document.nodes):
            rig.document.warn(f"no node is named {pattern!r}. To match part of a name, put * round it.")
    rig.update(None, **inputs)
    if as_json:
        print(json.dumps(_summary(rig)))
    else:
        _print_tables(rig, searched_all=names and extras and not skip)


def _resolve_imported(model: str, forward: str | None, up: str | None) -> tuple[str, str | None, str | None]:
    """For an imported description, its model and the axes that it states. Anything else is returned as it is."""
    if Path(model).suffix.lower() != ".toml" or forward or up:
        return model, forward, up
    from hingeline.loading.load import referenced_model

    referenced = referenced_model(Path(model))
    return (str(referenced[0]), referenced[1].forward, referenced[1].up) if referenced else (model, forward, up)


def _lofted_mesh(model: str, forward: str | None, up: str | None) -> "Document | None":
    """The mesh of a built-in aircraft or a description; None for a model's own file."""
    if Path(model).suffix.lower() not in ("", ".toml", ".avl"):
        return None  # without the time that these imports take
    from hingeline.gltf.read import read_bytes
    from hingeline.gltf.stores import ENDING
    from hingeline.loading.load import is_model, load

    if model.lower().endswith(ENDING):
        raise HingelineError(f"{model} overrules a model. Give the model, and this file is read with it.")
    aircraft = None if is_model(model) else load(model, forward=forward, up=up, fit=False)
    return read_bytes(aircraft.model.glb, aircraft.name) if aircraft and aircraft.model else None


def _parse_controls(text: str) -> dict[str, float]:
    from hingeline.rig.drives import RANGES, updated_inputs
    from hingeline.rig.mixing import Inputs

    inputs = {}
    for setting in filter(str.strip, text.split(",")):
        name, _, value = setting.lower().partition("=")
        try:
            inputs[name.strip()] = float(value)
        except ValueError:
            raise HingelineError(f"--controls has {setting!r}. Write each as a name and a number: roll=1.") from None
    updated_inputs(Inputs(), inputs)
    for name, number in inputs.items():
        low, high = RANGES[name]
        if not low <= number <= high:
            raise HingelineError(f"--controls sets {name} to {number:g}. Give it from {low:g} to {high:g}.")
    return inputs


def _summary(rig: "Rig") -> dict[str, Any]:
    values = rig.values
    same = (
        "name",
        "kind",
        "side",
        "source",
        "motion",
        "unit",
        "min",
        "max",
        "rest",
        "sense",
        "positive",
        "rate",
        "group",
        "clip",
    )
    parts = [
        {key: getattr(part, key) for key in same}
        | {
            "nodes": rig.file_nodes(part),
            "split": any(node in rig.split_from for node in part.nodes),
            "hinge": vars(part.hinge),
            "value": round(values[part.name], 9),
            "extras": dict(part.extras),
            "why": part.why,
        }
        for part in rig.parts
    ]
    return {
        "triangles": rig.scene.triangle_count,
        "bounds": rig.scene.bounds.tolist(),
        "forward": rig.forward,
        "up": rig.up,
        "parts": parts,
        "skipped": [
            {"node": rig.split_from.get(each.node, each.node), "name": each.name, "why": each.why}
            for each in rig.skipped
        ],
        "overrides": str(rig.overrides_path) if rig.overrides_path in rig.document.sources else None,
        "helpers": rig.helpers,
        "warnings": list(map(COMMAND_LINE.render, rig.document.warnings)),
    }


def _print_tables(rig: "Rig", *, searched_all: bool) -> None:
    from rich.console import Console

    from hingeline.rig.rig import missing_surfaces

    # A file or a pipe has no width to fold names to.
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    size = " x ".join(f"{extent:.4g}" for extent in rig.scene.bounds[1] - rig.scene.bounds[0])
    console.print(printable(f"{rig.document.name}: {rig.scene.triangle_count:,} triangles, {size} units"))
    doubt = "Forward is" if rig.frame.is_aircraft else "The shape is not like an aircraft's. Forward is taken as"
    console.print(f"{doubt} {rig.forward} and up is {rig.up}. If not, say so with --forward and --up.")
    if rig.overrides_path in rig.document.sources:
        console.print(printable(f"Overruled by {rig.overrides_path}."))
    if awaited := ", ".join(rig.cut_overrides.awaiting):
        console.print(
            printable(f"It also names {awaited}, which must be among the parts that are cut out as it flies.")
        )
    if rig.parts:
        signs = _UNIT_SIGNS if "°".encode(console.encoding, "ignore") else _UNIT_SIGNS | {"deg": " deg"}
        console.print()
        console.print(_table(("Part", "Kind", "Side", "Travel", "Value", "Why"), _part_rows(rig, signs)))
    if rig.skipped:
        rows = [(each.name, str(rig.split_from.get(each.node, each.node)), each.why) for each in rig.skipped]
        console.print()
        console.print(_table(("Skipped", "Node", "Why"), rows))
    if searched_all and (advice := missing_surfaces(rig)):
        console.print("", *map(printable, advice), sep="\n")
    elif not rig.parts:
        console.print("\nNo moving parts are left by --no-names, --no-extras or --skip.")
    for warning in rig.document.warnings:
        console.print(printable(f"Warning: {COMMAND_LINE.render(warning)}"))


def _part_rows(rig: "Rig", signs: dict[str, str]) -> list[tuple[str, ...]]:
    from hingeline.rig.kinds import SPINNING

    values = rig.values
    return [
        (
            part.name,
            part.kind,
            part.side,
            "spins"
            if part.kind in SPINNING and part.motion == "rotation"
            else f"{part.min:.4g} to {part.max:.4g}{signs[part.unit]}",
            f"{round(values[part.name], 2) + 0.0:g}{signs[part.unit]}",
            part.why + ("" if part.left_to_clip is None else f"; left to {rig.clips[part.left_to_clip].name!r}"),
        )
        for part in rig.parts
    ]


def _table(headings: tuple[str, ...], rows: Sequence[tuple[str, ...]]) -> object:
    from rich.table import Table
    from rich.text import Text

    folding = ["Why", headings[0]] if max(len(row[0]) for row in rows) > _MAX_UNWRAPPED_NAME else ["Why"]
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", no_wrap=heading not in folding)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
