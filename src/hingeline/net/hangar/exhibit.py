"""One reading of a model: its rig, and all that a page shows of it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hingeline.aircraft.aircraft import Model
from hingeline.arrays import Triple
from hingeline.gltf.read import read_bytes
from hingeline.gltf.write import to_glb
from hingeline.loading.load import is_model, load
from hingeline.net.describe import describe_model, model_of
from hingeline.net.hangar.controls import describe_controls
from hingeline.net.hangar.protocol import PartNotes, Shown, SkippedInfo
from hingeline.rig.part import Part
from hingeline.rig.rig import Rig

_HINGE_OVERSHOOT = 0.08
_BARE_HINGE_SHARE = 0.03  # of the model's size, for a part with no mesh


@dataclass(frozen=True, eq=False)
class Exhibit:
    rig: Rig
    glb: bytes
    shown: Shown
    files: tuple[Path, ...]
    """Those that it was read from, and the place of its overrides."""


def read_exhibit(
    source: str, forward: str | None = None, up: str | None = None, allow_outside: bool = False
) -> Exhibit:
    """From any glTF model, a built-in name or a description."""
    if is_model(source):
        rig = Rig(source, forward=forward, up=up, allow_outside=allow_outside)
        name, files = rig.document.name, tuple(filter(None, [*rig.document.sources, rig.overrides_path]))
    else:
        aircraft = load(source, forward=forward, up=up, fit=False)
        rig = Rig(read_bytes(model_of(aircraft).glb, aircraft.name), forward="-Z", up="+Y", names=False)
        name, files = aircraft.name, aircraft.sources
    glb = to_glb(rig.document)
    shown = Shown(
        name=encodable(name),
        model=describe_model(Model(glb, np.eye(4), rig.helpers), rig.parts),
        notes=tuple(_notes(rig, part) for part in rig.parts),
        skipped=tuple(SkippedInfo(node=int(each.node), name=each.name, why=each.why) for each in rig.skipped),
        controls=describe_controls(rig),
        forward=rig.forward,
        up=rig.up,
        triangles=rig.scene.triangle_count,
        overrides=encodable(path.name) if (path := rig.overrides_path) and path in rig.document.sources else None,
        warnings=tuple(map(encodable, [*_doubts(rig), *rig.document.warnings])),
    )
    return Exhibit(rig, glb, shown, files)


def encodable(text: str) -> str:
    """A file's name may hold bytes that are not Unicode."""
    return text.encode(errors="replace").decode()


def _doubts(rig: Rig) -> list[str]:
    if not rig.scene.triangle_count:
        return ["The scene has no triangles."]
    if not rig.frame.is_aircraft:
        return ["The shape is not like an aircraft's. If the arrows are wrong, use --forward and --up."]
    return []


def _notes(rig: Rig, part: Part) -> PartNotes:
    return PartNotes(
        side=part.side,
        unit=part.unit,
        min=float(part.min),
        max=float(part.max),
        si_per_unit=part.si_per_unit,
        why=part.why + ("" if part.left_to_clip is None else f"; left to {rig.clips[part.left_to_clip].name!r}"),
        hinge_ends_model=None if part.motion == "clip" else _hinge_ends(rig, part),
    )


def _hinge_ends(rig: Rig, part: Part) -> tuple[Triple, Triple]:
    """Along the whole part and a little beyond. An axle stands out of its wheel by half the radius."""
    point, axis = np.array(part.hinge.point), np.array(part.hinge.axis)
    offsets = rig.part_triangles(part).reshape(-1, 3) - point
    if len(offsets):
        along = offsets @ axis
        reach = np.linalg.norm(offsets - np.outer(along, axis), axis=1).max()
        middle, half = 0.5 * (along.min() + along.max()), max(0.5 * np.ptp(along), 0.5 * reach)
    else:
        middle, half = 0.0, _BARE_HINGE_SHARE * np.ptp(rig.scene.bounds, axis=0).max()
    start, end = (point + np.outer(middle + (1 + _HINGE_OVERSHOOT) * np.array([-half, half]), axis)).tolist()
    return tuple(start), tuple(end)
