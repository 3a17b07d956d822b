"""Cut controls and propellers out of a rig's fixed meshes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import area_vectors, invert_transform, transformed
from hingeline.gltf.editing import Editor
from hingeline.rig.cutting.cap_faces import ControlGeometry, build_control, trim_end_wall
from hingeline.rig.cutting.propellers import PropellerGuess, cut_propeller
from hingeline.rig.cutting.region import HEIGHT, SPAN, CutRegion, SkinEnvelope, X, find_skin_envelope
from hingeline.rig.cutting.selection import select_control
from hingeline.rig.cutting.uncut_mesh import PieceWriter, UncutMesh
from hingeline.rig.finding.plates import HingeLine
from hingeline.rig.fragments import (
    NO_FRAGMENTS,
    ON_PLANE,
    Fragments,
    connected_components,
    join_fragments,
    weld_vertices,
)
from hingeline.rig.part import Hinge, Part, make_hinge
from hingeline.rig.rig import Rig

_HINGED_AFT = ("trailing", "split")
_MAX_BEND, _STRAIGHT = 0.3, 0.06
"""How far a straight hinge may stray from the stated one, as a share of the control's chord: in all, and in a part."""
_MAX_GROWTH = 0.5


def cut_out(
    rig: Rig, sites: Sequence[CutRegion], drawing_from_model: Floats, shafts: Sequence[PropellerGuess] = ()
) -> Rig:
    """A rig with a part for each site that finds a skin, and each shaft that finds blades.

    The drawing's unit is about the aircraft's size.
    """
    stock = UncutMesh(rig, drawing_from_model)
    taken = ((shaft.part, cut_propeller(stock, shaft, invert_transform(drawing_from_model))) for shaft in shafts)
    propellers = [(part, *found) for part, found in taken if found]
    fitted = with_fitted_spans(sites, stock)
    narrowest_first = sorted(fitted, key=lambda site: site.shares[1] - site.shares[0])  # a tab before its elevator
    found = {site: each for site in narrowest_first if (each := _cut_control(stock, site))}
    if not found and not propellers:
        return rig
    touched = np.unique(stock.nodes[~stock.is_whole]).tolist()
    if instanced := [node for node in touched if rig.document.nodes[node].extensions.instancing]:
        editor = Editor(rig.document)
        for node in instanced:
            editor.spell_out_instances(node)
        return cut_out(rig.extended(editor.finished(), editor.origins), sites, drawing_from_model, shafts)

    nodes = PieceWriter(rig.scene, stock, drawing_from_model)
    parts: list[Part] = []
    twins: list[Part] = []
    linings = []
    for site in (site for site in fitted if site in found):
        (skin, line, built), to_drawing = found[site], site.axes.T
        for number, leaf in enumerate(built.leaves):
            name = site.part.name + (leaf.suffix if number else "")
            own = nodes.add(name, leaf.skin.turned(to_drawing), leaf.lining.turned(to_drawing))
            hinge = _world_hinge(line, leaf.swing, invert_transform(drawing_from_model), to_drawing)
            (twins if number else parts).append(replace(site.part, name=name, nodes=own, hinge=hinge))
        fixed = stock.near(site.box()).turned(site.axes).points
        walls = [trim_end_wall(skin, plane, wall, fixed) for plane, wall in built.end_walls]
        linings.append(join_fragments([built.lining, *walls]).turned(to_drawing))
    nodes.add("airframe", NO_FRAGMENTS, join_fragments(linings))
    spun = [
        replace(part, nodes=nodes.add(part.name, soup, NO_FRAGMENTS), hinge=hinge) for part, soup, hinge in propellers
    ]
    return rig.extended(nodes.editor.finished(), nodes.editor.origins, [*parts, *twins, *spun])


def _cut_control(stock: UncutMesh, site: CutRegion) -> tuple[SkinEnvelope, HingeLine, ControlGeometry] | None:
    box = site.box()
    skin = find_skin_envelope(site, stock.uncut(box).turned(site.axes).points)
    near: Fragments = stock.near(box)
    if skin is None or not len(near):
        return None
    choice = select_control(skin, near.turned(site.axes))
    if not len(choice.skin):
        return None
    stock.take(near, choice.used, choice.remnants.turned(site.axes.T))
    return skin, choice.bounds.hinge, build_control(skin, choice, stock.is_opaque)


def _world_hinge(line: HingeLine, swing: float, model_from_drawing: Floats, drawing_from_site: Floats) -> Hinge:
    linear = model_from_drawing[:3, :3] @ drawing_from_site
    # A right-handed turn about the span takes what lies aft downward, if the axes are right-handed too.
    axis = -swing * np.sign(np.linalg.det(linear)) * linear @ line.direction
    return make_hinge(transformed(drawing_from_site @ line.point, model_from_drawing), axis)


def with_fitted_spans(sites: Sequence[CutRegion], stock: UncutMesh) -> list[CutRegion]:
    """A control that grows takes the room from its neighbour."""
    straight = [_limit_to_straight_hinge(site) for site in sites]
    spans = [_span_of_modelled_control(site, stock) for site in straight]
    grown = []
    for site in straight:
        both_sides = [span for other, span in zip(straight, spans, strict=True) if other.is_like(site)]
        grown.append(replace(site, span=(float(np.min(both_sides)), float(np.max(both_sides)))))
    fitted = []
    for site, own in zip(straight, grown, strict=True):
        inner, outer = own.span
        for other, theirs in zip(straight, grown, strict=True):
            if other.build in _HINGED_AFT and site.build in _HINGED_AFT and other.shares_surface(site):
                if other.span[0] >= site.span[1] and theirs.span[0] < other.span[0]:
                    outer = min(outer, theirs.span[0])
                elif other.span[1] <= site.span[0] and theirs.span[1] > other.span[1]:
                    inner = max(inner, theirs.span[1])
        fitted.append(replace(site, span=(inner, outer)) if outer > inner else site)
    return fitted


def _limit_to_straight_hinge(site: CutRegion) -> CutRegion:
    """One hinge cannot follow a saw-toothed edge, so it takes the longest stretch that is nearly straight."""
    if site.build == "whole":
        return site
    stations = np.linspace(*site.span, 17)
    front, _, chord = site.outline(stations)
    hinge = front + site.shares[site.build == "leading"] * chord
    width = (site.shares[1] - site.shares[0]) * site.scale(stations)

    def misses(run: slice) -> Floats:
        """How far the line that fits one run lies toward the control's free edge."""
        toward_edge = -1.0 if site.build == "leading" else 1.0
        return np.asarray(
            toward_edge * (np.polyval(np.polyfit(stations[run], hinge[run], 1), stations) - hinge) / width
        )

    middle = slice(3, -3)  # beyond it, a hinge may run out through a rounded or raked corner
    if (np.abs(misses(middle)[middle]) < _MAX_BEND).all() and (misses(middle)[:-1] > -2 * _MAX_BEND).all():
        return site
    for first, last in sorted(combinations(range(len(stations)), 2), key=lambda ends: ends[0] - ends[1]):
        run = slice(first, last + 1)
        if (np.abs(misses(run)[run]) < _STRAIGHT).all():
            break
    return replace(site, span=(float(stations[first]), float(stations[last])))


def _span_of_modelled_control(site: CutRegion, stock: UncutMesh) -> tuple[float, float]:
    """Artists often model a control as a shell or a colour of its own, and leave it unnamed. Take all of its span."""
    if site.build not in _HINGED_AFT:
        return site.span
    (inner, outer), share = site.span, 1.0 - site.shares[0]
    room = _MAX_GROWTH * (outer - inner)
    around = replace(site, span=(inner - room, outer + room), shares=(site.shares[0] - 0.9 * share, 1.0))
    near = stock.uncut(around.box())
    points, materials = near.turned(site.axes).points, stock.materials[near.sources]
    fits = _lies_within(around, points)
    rows = np.flatnonzero(fits.any(axis=1))
    points, materials, fits = points[rows], materials[rows], fits[rows]
    if not len(points):
        return site.span
    island = connected_components(
        weld_vertices(points + 10.0 * materials[:, None, None])
    )  # far apart, so that materials do not weld
    plan_areas = np.bincount(island, np.abs(area_vectors(points)[:, HEIGHT])) / 2
    own_area = share * (outer - inner) * site.outline(np.linspace(inner, outer, 5))[2].mean()
    low, high = inner, outer
    for shell in np.flatnonzero((np.bincount(island, ~fits.all(axis=1)) == 0) & (plan_areas > 0.25 * own_area)):
        stations = points[island == shell, :, SPAN]
        start, end = float(stations.min()), float(stations.max())
        if min(end, outer) - max(start, inner) > 0.55 * (end - start):
            low, high = min(low, start - 10 * ON_PLANE), max(high, end + 10 * ON_PLANE)
    return low, high


def _lies_within(site: CutRegion, points: Floats) -> Bools:
    stations = points[..., SPAN]
    (front, level, chord), scale = site.outline(stations), site.scale(stations)
    ahead_of_edge, share = (front + chord - points[..., X]) / scale, site.shares[1] - site.shares[0]
    is_along = (ahead_of_edge < share) & (ahead_of_edge > -0.3) & (stations > site.span[0]) & (stations < site.span[1])
    within: Bools = is_along & (np.abs(points[..., HEIGHT] - level) < 0.25 * scale)
    return within
