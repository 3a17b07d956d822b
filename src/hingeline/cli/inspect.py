"""hingeline inspect: what moves on a model, and why."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hingeline.cli.options import AllowOutside, Forward, Up
from hingeline.errors import HingelineError

if TYPE_CHECKING:
    from hingeline.rig.rig import Rig

_UNIT_SIGNS = {"deg": "°", "rad": " rad", "m": " m", "normalized": ""}


def inspect(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A .glb or .gltf, or a folder or .zip that holds one.")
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
    from hingeline.rig.overrides.naming import fits
    from hingeline.rig.rig import Rig

    inputs = _parse_controls(controls)
    rig = Rig(
        model,
        forward=forward,
        up=up,
        names=names,
        extras=extras,
        filter=lambda name: not any(fits(name, pattern) for pattern in skip or ()),
        overrides=overrides,
        allow_outside=allow_outside,
    )
    for pattern in skip or ():
        if not any(fits(node.name, pattern) for node in rig.document.nodes):
            rig.document.warn(f"no node is named {pattern!r}. To match part of a name, put * round it.")
    rig.update(None, **inputs)
    if as_json:
        print(json.dumps(_summary(rig)))
    else:
        _print_tables(rig)


def _parse_controls(text: str) -> dict[str, float]:
    from hingeline.rig.inputs import RANGES, changed
    from hingeline.rig.mixing import Inputs

    inputs = {}
    for setting in filter(str.strip, text.split(",")):
        name, _, value = setting.lower().partition("=")
        try:
            inputs[name.strip()] = float(value)
        except ValueError:
            raise HingelineError(f"--controls has {setting!r}. Write each as a name and a number: roll=1.") from None
    changed(Inputs(), inputs)
    for name, number in inputs.items():
        low, high = RANGES[name]
        if not low <= number <= high:
            raise HingelineError(f"--controls sets {name} to {number:g}. Give it from {low:g} to {high:g}.")
    return inputs


def _summary(rig: "Rig") -> dict[str, Any]:
    values = rig.values
    same = ("name", "kind", "side", "source", "motion", "unit", "min", "max", "rest", "sense", "group", "clip")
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
        "warnings": rig.document.warnings,
    }


def _print_tables(rig: "Rig") -> None:
    from rich.console import Console

    console, values = Console(markup=False, highlight=False, emoji=False), rig.values
    size = " x ".join(f"{extent:.4g}" for extent in rig.scene.bounds[1] - rig.scene.bounds[0])
    console.print(_plain(f"{rig.document.name}: {rig.scene.triangle_count:,} triangles, {size} units"))
    console.print(f"Forward is {rig.forward} and up is {rig.up}. If not, say so with --forward and --up.")
    if rig.overrides_path in rig.document.sources:
        console.print(_plain(f"Overruled by {rig.overrides_path}."))
    console.print()
    rows: list[tuple[str, ...]] = [
        (
            part.name,
            part.kind,
            part.side,
            f"{part.min:g} to {part.max:g}{_UNIT_SIGNS[part.unit]}",
            f"{round(values[part.name], 2) + 0.0:g}{_UNIT_SIGNS[part.unit]}",
            part.why + ("" if part.left_to_clip is None else f"; left to {rig.clips[part.left_to_clip].name!r}"),
        )
        for part in rig.parts
    ]
    if rows:
        console.print(_table(("Part", "Kind", "Side", "Travel", "Value", "Why"), rows))
    else:
        console.print("No moving parts. Make each surface an object of its own, named like Aileron_L or Rudder.")
    if rig.skipped:
        console.print()
        rows = [(each.name, str(rig.split_from.get(each.node, each.node)), each.why) for each in rig.skipped]
        console.print(_table(("Skipped", "Node", "Why"), rows))
    for warning in rig.document.warnings:
        console.print(_plain(f"Warning: {warning}"))


def _table(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> object:
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", no_wrap=heading not in (headings[0], "Why"))
    for row in rows:
        table.add_row(*(Text(_plain(cell)) for cell in row))
    return table


def _plain(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)
