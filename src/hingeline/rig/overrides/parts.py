"""Change, add and drop parts as an overrides file says."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hingeline.common.toml import SchemaError, item_path
from hingeline.rig.airframe import Airframe
from hingeline.rig.kinds import ONE_WAY, SPINNING, SURFACES
from hingeline.rig.motion import Track, by_node, hinge_of
from hingeline.rig.overrides.file import Overrides, PartOverride
from hingeline.rig.overrides.fitting import fitted_part
from hingeline.rig.overrides.naming import matching, required, unknown
from hingeline.rig.part import Part, Skipped
from hingeline.rig.pedals import pedal_sense
from hingeline.rig.vocabulary import read_name

SKIPPED = "skipped by the overrides file"
_REVERSED_BY_HINGE = ONE_WAY | {"gear", "gear_door", "nozzle_petal", "throttle_lever", "other"}
"""Turning these kinds' commands round would leave them fully out at rest."""


class Overruler:
    """`origins` gives the file's own node for each one that was split off a mesh."""

    def __init__(self, airframe: Airframe, tracks: Sequence[Track], origins: Mapping[int, int]) -> None:
        self._airframe, self._tracks, self._origins = airframe, by_node(tracks), origins
        scene = airframe.scene
        self._names = {node: scene.document.nodes[node].name for node in scene.nodes if node not in origins}
        self.unmet: list[SchemaError] = []
        """What named nothing. It may yet name a part that a split will make."""
        self.kept_whole: set[int] = set()
        """The nodes of parts whose side or hinge is stated."""

    def overrule(self, overrides: Overrides, parts: list[Part]) -> tuple[list[Part], list[Skipped]]:
        for index, entry in enumerate(overrides.parts):
            parts = self._with(entry, parts, item_path("parts", index, entry.name))
        dropped, names = set[int](), dict(enumerate(part.name for part in parts))
        for typed in overrides.skip:
            if not matching(typed, self._names):
                dropped.update(found := matching(typed, names) if isinstance(typed, str) else [])
                known = [*names.values(), *self._names.values()]
                self.unmet += [] if found else [unknown(typed, known, "part or node", "skip")]
        skipped = [Skipped(parts[index].nodes[0], parts[index].name, SKIPPED) for index in dropped]
        return [part for index, part in enumerate(parts) if index not in dropped], skipped

    def _with(self, entry: PartOverride, parts: list[Part], place: str) -> list[Part]:
        chosen = [] if entry.nodes else matching(entry.name, dict(enumerate(part.name for part in parts)))
        if not chosen:
            nodes = required(entry.nodes, self._names, "node", f"{place}.nodes") or matching(entry.name, self._names)
            if not nodes:
                known = [*(part.name for part in parts), *self._names.values()]
                self.unmet.append(unknown(entry.name, known, "part or node", place))
                return parts
            moved = self._airframe.with_descendants(nodes)
            if entry.nodes or entry.kind or entry.side or not (chosen := _within(parts, nodes, moved)):
                return self._with_new(entry, nodes, parts, place)
        return [self._changed(part, entry, place) if i in chosen else part for i, part in enumerate(parts)]

    def _with_new(self, entry: PartOverride, nodes: list[int], parts: list[Part], place: str) -> list[Part]:
        former = [parts[index] for index in _within(parts, nodes, self._airframe.with_descendants(nodes))]
        kind = entry.kind or read_name(entry.name).kind or next((part.kind for part in former), None)
        if kind in (None, "tailplane"):
            raise SchemaError(place, 'Its name does not say what it is. Add its kind, such as kind = "aileron".')
        below = {n for node in nodes for n in self._airframe.scene.subtree(node)[1:]}
        taken = {*nodes, *(n for n, origin in self._origins.items() if origin in nodes)}
        kept = []
        for part in parts:
            # What hangs below a part of its own kind would be turned twice.
            gone = set() if part.motion == "clip" else taken | below if part.kind == kind else taken
            if left := tuple(node for node in part.nodes if node not in gone):
                kept.append(replace(part, nodes=left))
        for suffix, movers in self._by_side([node for node in nodes if node not in below], entry).items():
            kept.append(self._new(self._fitted(entry.name + suffix, str(kind), movers, entry, place), entry, place))
            self._note(entry, movers)
        return kept

    def _by_side(self, nodes: list[int], entry: PartOverride) -> dict[str, tuple[int, ...]]:
        """Nodes on both sides make a part for each side, unless the side or the hinge is stated."""
        airframe, sides = self._airframe, dict[str, tuple[int, ...]]()
        for node in [mover for top in nodes for mover in self._movers(top)]:
            triangles = airframe.triangles(airframe.scene.subtree(node))
            side = airframe.side_of(triangles) if len(triangles) else "centre"
            sides[f"_{side}"] = (*sides.get(f"_{side}", ()), node)
        return sides if {"_left", "_right"} <= set(sides) and not _is_placed(entry) else {"": tuple(nodes)}

    def _movers(self, node: int) -> list[int]:
        """The nearest nodes at or below one that carry triangles."""
        airframe, waiting, movers = self._airframe, [node], []
        while waiting:
            if (below := waiting.pop()) in airframe.own:
                movers.append(below)
            else:
                waiting += reversed(airframe.scene.children[below])
        return movers

    def _changed(self, part: Part, entry: PartOverride, place: str) -> Part:
        if part.motion == "clip" and (entry.kind or entry.motion or entry.hinge_axis or entry.hinge_point):
            raise SchemaError(
                place, "This is a clip, which has no kind or hinge of its own. Give its role under [[clips]]."
            )
        self._note(entry, part.nodes)
        if entry.kind and entry.kind != part.kind:
            is_declared = part.source == "extras"
            refitted = part if is_declared else self._fitted(part.name, entry.kind, part.nodes, entry, place)
            return self._new(replace(refitted, kind=entry.kind, sense=refitted.sense or 1), entry, place)
        return _stated(part, entry, place)

    def _new(self, part: Part, entry: PartOverride, place: str) -> Part:
        """A part that has just got its kind. A pedal that is reversed already goes against its twin."""
        part = _stated(part, entry, place)
        is_open = part.kind == "pedal" and not entry.reverse
        return replace(part, sense=pedal_sense(self._airframe, part)) if is_open else part

    def _fitted(self, name: str, kind: str, nodes: tuple[int, ...], entry: PartOverride, place: str) -> Part:
        part, has_hinge = fitted_part(self._airframe, self._tracks, name, kind, nodes)
        if not has_hinge and kind in SURFACES | SPINNING and not entry.hinge_axis:
            raise SchemaError(place, "Its shape gives no hinge. Add hinge_point and hinge_axis.")
        return part

    def _note(self, entry: PartOverride, nodes: Collection[int]) -> None:
        self.kept_whole.update(nodes if _is_placed(entry) else ())


def _is_placed(entry: PartOverride) -> bool:
    return bool(entry.side or entry.hinge_point or entry.hinge_axis)


def _within(parts: Sequence[Part], nodes: Collection[int], moved: Collection[int]) -> list[int]:
    """The parts that move these very nodes, or failing that those that move nodes below them."""
    free = {index: set(part.nodes) for index, part in enumerate(parts) if part.motion != "clip"}
    own = [index for index, movers in free.items() if not movers.isdisjoint(nodes)]
    return own or [index for index, movers in free.items() if not movers.isdisjoint(moved)]


def _stated(part: Part, entry: PartOverride, place: str) -> Part:
    if entry.motion and entry.motion != part.motion:
        if entry.hinge_axis is None or entry.max is None:
            raise SchemaError(place, f"As a {entry.motion} it needs hinge_axis and max. Add them.")
        part = replace(part, motion=entry.motion, unit="deg" if entry.motion == "rotation" else "m", min=0.0, rest=0.0)
    given = {
        key: value for key in ("side", "group", "min", "max", "rest") if (value := getattr(entry, key)) is not None
    }
    axis = np.array(entry.hinge_axis or part.hinge.axis)
    if not np.linalg.norm(axis) > 0.0:
        raise SchemaError(f"{place}.hinge_axis", "It points nowhere. Give a direction, such as [1, 0, 0].")
    if entry.reverse and part.kind in _REVERSED_BY_HINGE and part.motion != "clip":
        axis = -axis
    elif entry.reverse:
        given["sense"] = -part.sense
    why = f"{part.why}; changed by the overrides file" if part.why else "the overrides file declares it"
    part = replace(part, **given, hinge=hinge_of(np.array(entry.hinge_point or part.hinge.point), axis), why=why)
    if part.min > part.max:
        raise SchemaError(place, f"Its min, {part.min:g}, is above its max, {part.max:g}. Give both, the lower as min.")
    return part
