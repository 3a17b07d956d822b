"""Decide which meshes hold more than one part, and which part each triangle belongs to."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Floats, Ints
from hingeline.rig.airframe import Airframe
from hingeline.rig.cutting.soup import Soup, divided
from hingeline.rig.kinds import SPINNING, SURFACES
from hingeline.rig.panel import Panel
from hingeline.rig.part import Part, Skipped
from hingeline.rig.spinners import spin_fit
from hingeline.rig.surfaces import NoPartError
from hingeline.shape.moments import areas

_OPPOSED = ("aileron", "elevon", "stabilator", "ruddervator", "drag_rudder")
_MOST_DRIFT = 0.25
"""How far, in chords, a panel's own hinge may stray over its length from one that both sides share."""
_MOST_SPINNERS = 32
_FLUSH = 1e-6


@dataclass(frozen=True, eq=False)
class Cut:
    soup: Soup
    """A node's triangles, in their order. Those that cross the centreline may be divided at it."""
    pieces: Ints
    """For each of those, a place in `names`."""
    names: Sequence[str]


def wanted_cuts(
    airframe: Airframe,
    parts: Sequence[Part],
    skipped: Sequence[Skipped],
    kept_whole: Collection[int],
    stated_names: Collection[str],
) -> dict[int, Cut]:
    """By mesh node. What extras declare is the author's own choice, and so is a clip that turns both sides as one.

    `stated_names` are those of the parts that the user speaks of, in lower case.
    """
    cuts: dict[int, Cut] = {}
    owned = {node for part in parts if part.motion != "clip" for node in part.nodes}
    for name, kind, tops, was_skipped in _suspects(parts, skipped, kept_whole):
        meshes = _meshes(airframe, tops, owned)
        if not meshes or not airframe.frame.is_aircraft:
            continue
        triangles = airframe.triangles(meshes)
        if kind in SPINNING:
            cut = _spinners(airframe, triangles, kind)
        else:
            is_asked = any(f"{name}_{side}".lower() in stated_names for side in ("left", "right"))
            cut = _sides(airframe, _halved(triangles, airframe.size), kind, was_skipped, is_asked)
        if cut is not None:
            cuts |= _shared_out(cut, name, {node: len(airframe.own[node]) for node in meshes})
    return cuts


def _suspects(
    parts: Sequence[Part], skipped: Sequence[Skipped], kept_whole: Collection[int]
) -> Iterator[tuple[str, str, tuple[int, ...], bool]]:
    for part in parts:
        is_free = part.source in ("name", "overrides") and not any(node in kept_whole for node in part.nodes)
        may_be_two = part.kind in SURFACES or (part.kind in SPINNING and part.source == "overrides")
        if is_free and may_be_two and part.side == "centre" and part.motion == "rotation":
            yield part.name, part.kind, part.nodes, False
    for each in skipped:
        if each.may_hold_several:
            yield each.name, each.may_hold_several, (each.node,), True


def _meshes(airframe: Airframe, tops: Sequence[int], owned: Collection[int]) -> list[int]:
    """At and below some nodes, short of any other part."""
    meshes, waiting = [], list(tops)
    while waiting:
        node = waiting.pop()
        meshes += [node] if node in airframe.own else []
        waiting += [child for child in airframe.scene.children[node] if child not in owned]
    return meshes


def _halved(triangles: Floats, size: float) -> Soup:
    """With an edge along the centreline, whether or not the mesh has one."""
    soup = divided(Soup.whole(triangles / size, np.arange(len(triangles))), np.array([0.0, 1.0, 0.0, 0.0]))[0]
    return replace(soup, points=size * soup.points)[np.argsort(soup.sources, kind="stable")]


def _sides(airframe: Airframe, soup: Soup, kind: str, was_skipped: bool, is_asked: bool) -> Cut | None:
    triangles, across = soup.points, soup.points[..., 1]
    reach, groups = float(np.abs(across).max()), _runs(across, 0.002 * airframe.span)
    pieces = (across.sum(axis=1) < 0.0).astype(np.int64)
    in_middle = groups == groups[np.abs(across).min(axis=1).argmin()]
    is_joined = across[in_middle].min() <= 0.0 <= across[in_middle].max()
    if kind == "rudder" or (is_joined and kind in ("airbrake", "spoiler", "drag_rudder")):
        is_one = is_joined and in_middle.all()
        is_v = was_skipped and kind == "rudder" and _leans(triangles[pieces == 0])
        if is_one and not is_v:
            return None
        pieces[in_middle & is_joined & (not is_one)] = 2
    if not ((pieces == 0).any() and (pieces == 1).any()) or reach < 0.02 * airframe.span:
        return None
    # A stabilator may be one slab, as a Cherokee's is. Two halves that only touch have walls on the centreline.
    is_one_slab = is_joined and not areas(triangles[np.abs(across).max(axis=1) < _FLUSH * airframe.span]).any()
    is_opposed = kind in (*_OPPOSED, "rudder") and not (kind == "stabilator" and is_one_slab)
    must_part = was_skipped or is_asked or is_opposed or _hinges_differ(Panel(triangles[pieces == 0]), kind)
    return Cut(soup, pieces, ("right", "left", "centre")) if must_part else None


def _leans(half: Floats) -> bool:
    return bool(len(half)) and 20.0 < Panel(half).cant_deg < 80.0


def _hinges_differ(half: Panel, kind: str) -> bool:
    if len(half.sections) < 3:
        return False
    line = half.quarter_chord() if kind == "canard" else half.edge(aft=kind == "le_flap")
    drift = np.hypot(line.direction[0], line.direction[2]) * np.ptp(half.triangles @ line.direction)
    return bool(drift > _MOST_DRIFT * half.chord)


def _spinners(airframe: Airframe, triangles: Floats, kind: str) -> Cut | None:
    pieces = _runs(triangles[..., 1], 0.002 * airframe.span)
    if pieces.max() >= _MOST_SPINNERS:
        return None
    for run in range(pieces.max() + 1) if kind == "wheel" else ():  # a bogie's wheels stand one behind another
        behind = _runs(triangles[pieces == run][..., 0], 0.0)
        pieces[pieces == run] = np.where(behind > 0, pieces.max() + behind, run)
    if not 0 < pieces.max() < _MOST_SPINNERS:
        return None
    each = [triangles[pieces == piece] for piece in range(pieces.max() + 1)]
    if sum(_spins(airframe, own, kind) for own in each) < 2:
        return None
    return Cut(Soup.whole(triangles, np.arange(len(triangles))), pieces, [airframe.side_of(own) for own in each])


def _spins(airframe: Airframe, triangles: Floats, kind: str) -> bool:
    try:
        spin_fit(airframe, triangles, kind)
    except NoPartError:
        return False
    return True


def _runs(coordinates: Floats, gap: float) -> Ints:
    """Numbers the groups of triangles that gaps along one axis keep apart."""
    starts, ends = coordinates.min(axis=1), coordinates.max(axis=1)
    order = np.argsort(starts, kind="stable")
    runs = np.zeros(len(order), np.int64)
    runs[order[1:]] = np.cumsum(starts[order[1:]] > np.maximum.accumulate(ends[order])[:-1] + gap)
    return runs


def _shared_out(cut: Cut, name: str, counts: Mapping[int, int]) -> dict[int, Cut]:
    names, cuts, first = [f"{name}_{ending}" for ending in cut.names], {}, 0
    for node, count in counts.items():
        rows = np.arange(*np.searchsorted(cut.soup.sources, [first, first + count]))
        if np.ptp(cut.pieces[rows]):
            cuts[node] = Cut(replace(cut.soup[rows], sources=cut.soup.sources[rows] - first), cut.pieces[rows], names)
        first += count
    return cuts
