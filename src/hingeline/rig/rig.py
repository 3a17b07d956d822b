"""`Rig`: a model's moving parts, their values and their nodes' transforms, with no simulation."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.common.files import as_path
from hingeline.common.geometry import NO_TRIANGLES
from hingeline.common.toml import error_context
from hingeline.convert.read import read_model
from hingeline.gltf.clips import read_clips
from hingeline.gltf.document import Document
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.rig.drives import Drives, PartCommand, updated_inputs, with_rates
from hingeline.rig.finding.aligned_mesh import triangles_by_node
from hingeline.rig.finding.overrides import CutOverrides
from hingeline.rig.finding.search import SearchOptions, find_rig
from hingeline.rig.kinds import PITCHING, SURFACES
from hingeline.rig.mixing import Inputs, moved
from hingeline.rig.overrides_file import (
    Overrides,
    OverridesFile,
    overrides_at,
    overrides_of,
    overrides_places,
    parse_overrides,
)
from hingeline.rig.part import Part, Skipped
from hingeline.rig.posing import Poser
from hingeline.rig.resaved import restored
from hingeline.shape.frame import Frame, stated_axes

_SURFACES_FOR = {
    "pitch": PITCHING,
    "roll": {"aileron", "elevon", "stabilator"},
    "yaw": {"rudder", "ruddervator", "drag_rudder"},
}
_HOW_TO_SEPARATE = (
    "In Blender, select each surface's faces in Edit Mode, press P to separate them, name the new object like "
    "Aileron_L, Elevator or Rudder, and export again."
)
_FLIES_AS_IT_IS = (
    "It can be flown as it is: Hingeline then cuts the controls that it lacks out of the mesh. "
    "'hingeline view' shows them."
)


class Rig:
    """Finds what moves on a model, given as a path or a GLB's bytes, and moves it as the pilot's inputs ask.

    `forward` and `up`, such as "-Z" and "+Y", are found from the shape unless stated. `extras` and `names` switch
    the two ways of finding parts, and `filter` is given each node's name and returns False to leave it out.
    `overrides` is a file that overrules what is found: by default MODEL.rig.toml, if there is one; False for none.
    `allow_outside` lets the model use files outside its own folder.
    `pitch_share` is the part of an elevon's throw that goes to pitch; `metres_per_unit` sets how fast wheels roll.
    `rates` says how fast parts may move, in their unit a second, by name, group or kind: {"flap": 5}.
    """

    def __init__(
        self,
        model: Path | str | bytes | Document,
        *,
        forward: str | None = None,
        up: str | None = None,
        names: bool = True,
        extras: bool = True,
        filter: Callable[[str], bool] | None = None,
        overrides: Path | str | bool | None = True,
        allow_outside: bool = False,
        pitch_share: float = 0.6,
        metres_per_unit: float = 1.0,
        rates: Mapping[str, float] | None = None,
    ) -> None:
        forward, up = stated_axes(forward, up)
        model = read_bytes(model, "the model") if isinstance(model, bytes) else model
        document = model if isinstance(model, Document) else read_model(model, allow_outside=allow_outside)
        self.overrides_path: Path | None = None
        """Where the overrides file or the zip that holds it is, or where the file would be if there were one."""
        file = self._overrides_file(document, overrides)
        document = restored(document) if extras else document
        self.clips = read_clips(document)
        with error_context(file.name if file else document.name):
            stated = parse_overrides(file.content) if file else Overrides()
            found = find_rig(Scene(document), self.clips, SearchOptions(forward, up, names, extras, filter, stated))
        self.clips = read_clips(found.scene.document) if found.origins else self.clips
        self.cut_overrides = CutOverrides(file.name if file else "", stated, found.awaiting_cut)
        self.stated_forward, self.stated_up = stated.axes(forward, up)
        """By the caller or the overrides file. None for one that was found."""
        self.scene = found.scene
        self.document = found.scene.document
        """The model to draw: the file's, with a node appended for each piece of a mesh that had to be split."""
        self.split_from: dict[int, int] = found.origins
        """The file's own node for each appended one."""
        self.frame: Frame = found.frame
        self.forward: str = found.frame.forward
        self.up: str = found.frame.up
        self.helpers: tuple[int, ...] = tuple(found.helpers)
        self.parts: tuple[Part, ...] = with_rates(found.parts, rates or {})
        self.skipped: tuple[Skipped, ...] = found.skipped
        self._mixing = {"pitch_share": pitch_share, "metres_per_unit": metres_per_unit}
        self._carried, self._uncut = found.carried, found.uncut
        self._reset_pose()

    def extended(self, document: Document, parents: Mapping[int, int], parts: Sequence[Part] = ()) -> "Rig":
        """A new rig at rest, on an edited `document`, with more `parts`. `parents` gives each new node's parent."""
        rig = self.with_parts([*self.parts, *parts])
        rig.document, rig.scene, rig.clips = document, Scene(document), read_clips(document)
        rig.split_from = dict(self.split_from)
        for node, parent in parents.items():
            rig.split_from[node] = rig.split_from.get(parent, parent)
        rig._carried = triangles_by_node(rig.scene, self.helpers)
        return rig

    def with_parts(self, parts: Sequence[Part]) -> "Rig":
        """A new rig at rest, with these parts in place of its own."""
        rig = copy(self)
        vars(rig).pop("_poser", None)
        rig.parts = tuple(parts)
        rig._reset_pose()
        return rig

    def _reset_pose(self) -> None:
        self.inputs = Inputs()
        self.drives = Drives(self.parts, **self._mixing)
        self._values_si = [part.rest * part.si_per_unit for part in self.parts]
        self._orders: list[PartCommand] = []

    def _overrides_file(self, document: Document, given: Path | str | bool | None) -> OverridesFile | None:
        if given is False:
            return None
        file = overrides_of(document) if isinstance(given, bool | None) else overrides_at(as_path(given, "overrides"))
        self.overrides_path = file.path if file else next(iter(overrides_places(document)), None)
        if file and file.path and file.path not in document.sources:
            document.sources.append(file.path)
        return file

    @property
    def node_names(self) -> tuple[str, ...]:
        """Of every node, by index."""
        return tuple(node.name for node in self.document.nodes)

    @property
    def values(self) -> dict[str, float]:
        """Each part's value by its name, in the part's own unit."""
        return {part.name: value / part.si_per_unit for part, value in zip(self.parts, self._values_si, strict=True)}

    def update(self, dt: float | None = None, **inputs: float) -> dict[str, float]:
        """Move the parts for `dt` seconds and return `values`. Inputs that are not given stay as they were.

        With no `dt`, and on the first call, the parts jump to where their drives send them.
        """
        if dt is not None and not 0.0 <= dt < math.inf:
            raise HingelineError(f"dt is {dt}. Give a time of zero or more seconds.")
        self.inputs = updated_inputs(self.inputs, inputs)
        orders = list(self.drives.orders(self.inputs))
        for index, (part, row, order) in enumerate(zip(self.parts, self.drives.rows, orders, strict=True)):
            target = order.target_si
            # A part's value is not tracked while a clip moves it, so it jumps when control passes to or from a clip.
            changes_driver = not self._orders or self._orders[index].is_left_to_clip or order.is_left_to_clip
            jumps = dt is None or changes_driver or (part.motion == "clip" and not order.is_driven)
            if not order.is_held and (row.spins or not jumps):
                target = moved(row, self._values_si[index], target, dt or 0.0)
            self._values_si[index] = float(target) + 0.0
        self._orders = orders
        return self.values

    def node_transforms(self) -> dict[int, Floats]:
        """For each node of `document` that a part moves, the 4x4 transform relative to its parent that poses it now."""
        return self._poser.node_transforms(self._values_si, self._acting())

    def node_weights(self) -> dict[int, Floats]:
        """For each node of `document` that a clip morphs, the weights of its shape keys now."""
        return self._poser.node_weights(np.array(self._values_si), np.array(self._acting()))

    def _acting(self) -> list[bool]:
        """For each part, whether it poses its nodes."""
        orders = self._orders or [PartCommand(0.0)] * len(self.parts)
        return [
            value != part.rest
            if part.is_manual_clip
            else order.is_driven
            if part.motion == "clip"
            else not order.is_left_to_clip
            for part, value, order in zip(self.parts, self._values_si, orders, strict=True)
        ]

    @cached_property
    def _poser(self) -> Poser:
        return Poser(self.scene, self.clips, self.parts)

    def file_nodes(self, part: Part) -> tuple[int, ...]:
        """A part's nodes as the model's own file numbers them."""
        return tuple(dict.fromkeys(self.split_from.get(node, node) for node in part.nodes))

    def part_triangles(self, part: Part) -> Floats:
        """(n, 3, 3): all that a part moves, as loaded, in the file's world axes and units."""
        nodes = dict.fromkeys(below for node in part.nodes for below in self.scene.subtree(node))
        return np.concatenate([NO_TRIANGLES, *(self._carried[node] for node in nodes if node in self._carried)])

    def airframe_triangles(self) -> Floats:
        """(n, 3, 3): the whole model but for its helpers, in the file's world axes and units."""
        return np.concatenate([NO_TRIANGLES, *(self._uncut or self._carried).values()])


def missing_surfaces(rig: Rig) -> list[str]:
    """Sentences on why control surfaces were not found and what to do. None if all three axes have one."""
    kinds = {part.kind for part in rig.parts}
    lacking = [control for control, surfaces in _SURFACES_FOR.items() if not kinds & surfaces]
    if not rig.scene.triangle_count:
        return ["No moving parts: the scene has no triangles. Check what was selected for export."]
    flies = [_FLIES_AS_IT_IS] if rig.frame.is_aircraft else []
    if kinds & SURFACES:
        return [f"No surface was found for {' or '.join(lacking)}. {_HOW_TO_SEPARATE}", *flies] if lacking else []
    why, mend = _why_no_surfaces(rig)
    return [f"No {'control surfaces' if kinds else 'moving parts'}: {why}.", mend, *flies]


def _why_no_surfaces(rig: Rig) -> tuple[str, str]:
    meshes = [node for node in rig.scene.nodes if len(rig.scene.triangles(node)) and node not in rig.helpers]
    names = [rig.document.nodes[node].name for node in meshes]
    if len(meshes) == 1 and (rig.scene.joints(meshes[0]) < 0).all():
        called = f" {names[0][:40]!r}," if names[0] else ""
        return f"the whole model is one object,{called} and only objects or bones can move", _HOW_TO_SEPARATE
    if any(each.node not in rig.helpers for each in rig.skipped):
        return "all that was named like one was skipped", "Mend what the reasons above point to, or overrule them."
    examples = ", ".join(repr(name[:40]) for name in [name for name in dict.fromkeys(names) if name][:3])
    why = "no object or bone is named like a surface" + (
        f". Its objects have names like {examples}" if examples else ""
    )
    listing = f", or list their nodes in {rig.overrides_path.name}" if rig.overrides_path else ""
    return why, (
        f"If the surfaces are objects of their own, name them like Aileron_L, Elevator or Rudder{listing}. "
        "If not, separate them first: in Blender, select their faces in Edit Mode and press P."
    )
