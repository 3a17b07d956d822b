"""Cut control surfaces and propellers out of a rig's fixed meshes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import area_vectors, connected_components, invert_transform, transformed, weld_vertices
from hingeline.gltf.editing import Editor
from hingeline.rig.cutting.cap_faces import ControlGeometry, build_control, trim_end_wall
from hingeline.rig.cutting.propellers import PropellerGuess, cut_propeller
from hingeline.rig.cutting.region import HEIGHT, SPAN, CutRegion, SkinEnvelope, X, find_skin_envelope
from hingeline.rig.cutting.selection import select_control
from hingeline.rig.cutting.uncut_mesh import PieceWriter, UncutMesh
from hingeline.rig.finding.plates import HingeLine
from hingeline.rig.fragments import NO_FRAGMENTS, ON_PLANE, Fragments, join_fragments
from hingeline.rig.part import Hinge, Part, make_hinge
from hingeline.rig.rig import Rig

_HINGED_AFT = ("trailing", "split")
_MAX_BEND, _MAX_SHORTENED_BEND = 0.3, 0.06
"""How far a straight hinge may deviate, in the control's chords: over its whole span, and over a shortened one."""
_MAX_GROWTH = 0.5


def cut_out(
    rig: Rig, regions: Sequence[CutRegion], drawing_from_model: Floats, shafts: Sequence[PropellerGuess] = ()
) -> Rig:
    """A new rig, with a part for each region that has skin and each guess that has blades.

    `drawing_from_model` gives [aft, right, up], in units of about the aircraft's size.
    """
    uncut_mesh = UncutMesh(rig, drawing_from_model)
    taken = ((shaft.part, cut_propeller(uncut_mesh, shaft, invert_transform(drawing_from_model))) for shaft in shafts)
    propellers = [(part, *found) for part, found in taken if found]
    fitted = with_fitted_spans(regions, uncut_mesh)
    narrowest_first = sorted(
        fitted, key=lambda region: region.shares[1] - region.shares[0]
    )  # a tab before its elevator
    found = {region: each for region in narrowest_first if (each := _cut_control(uncut_mesh, region))}
    if not found and not propellers:
        return rig
    touched = np.unique(uncut_mesh.nodes[~uncut_mesh.is_whole]).tolist()
    if instanced := [node for node in touched if rig.document.nodes[node].extensions.instancing]:
        editor = Editor(rig.document)
        for node in instanced:
            editor.spell_out_instances(node)
        return cut_out(rig.extended(editor.finished(), editor.origins), regions, drawing_from_model, shafts)

    nodes = PieceWriter(rig.scene, uncut_mesh, drawing_from_model)
    parts: list[Part] = []
    twins: list[Part] = []
    fixed_caps = []
    for region in (region for region in fitted if region in found):
        (skin, line, built), to_drawing = found[region], region.axes.T
        for number, piece in enumerate(built.pieces):
            name = region.part.name + (piece.suffix if number else "")
            own = nodes.add(name, piece.skin.turned(to_drawing), piece.cap_faces.turned(to_drawing))
            hinge = _world_hinge(line, piece.swing, invert_transform(drawing_from_model), to_drawing)
            (twins if number else parts).append(replace(region.part, name=name, nodes=own, hinge=hinge))
        fixed = uncut_mesh.near(region.box()).turned(region.axes).points
        walls = [trim_end_wall(skin, plane, wall, fixed) for plane, wall in built.end_walls]
        fixed_caps.append(join_fragments([built.cap_faces, *walls]).turned(to_drawing))
    nodes.add("airframe", NO_FRAGMENTS, join_fragments(fixed_caps))
    spun = [
        replace(part, nodes=nodes.add(part.name, fragments, NO_FRAGMENTS), hinge=hinge)
        for part, fragments, hinge in propellers
    ]
    return rig.extended(nodes.editor.finished(), nodes.editor.origins, [*parts, *twins, *spun])


def _cut_control(uncut_mesh: UncutMesh, region: CutRegion) -> tuple[SkinEnvelope, HingeLine, ControlGeometry] | None:
    box = region.box()
    skin = find_skin_envelope(region, uncut_mesh.uncut(box).turned(region.axes).points)
    near: Fragments = uncut_mesh.near(box)
    if skin is None or not len(near):
        return None
    choice = select_control(skin, near.turned(region.axes))
    if not len(choice.skin):
        return None
    uncut_mesh.take(near, choice.used, choice.remnants.turned(region.axes.T))
    return skin, choice.bounds.hinge, build_control(skin, choice, uncut_mesh.is_opaque)


def _world_hinge(line: HingeLine, swing: float, model_from_drawing: Floats, drawing_from_site: Floats) -> Hinge:
    linear = model_from_drawing[:3, :3] @ drawing_from_site
    # In right-handed axes, a positive rotation about the span lowers the trailing edge.
    axis = -swing * np.sign(np.linalg.det(linear)) * linear @ line.direction
    return make_hinge(transformed(drawing_from_site @ line.point, model_from_drawing), axis)


def with_fitted_spans(regions: Sequence[CutRegion], uncut_mesh: UncutMesh) -> list[CutRegion]:
    """Adjust each region's span before any is cut. A control that grows takes the room from its neighbour."""
    straight = [_limit_to_straight_hinge(region) for region in regions]
    spans = [_span_of_modelled_control(region, uncut_mesh) for region in straight]
    grown = []
    for region in straight:
        both_sides = [span for other, span in zip(straight, spans, strict=True) if other.is_like(region)]
        grown.append(replace(region, span=(float(np.min(both_sides)), float(np.max(both_sides)))))
    fitted = []
    for region, own in zip(straight, grown, strict=True):
        inner, outer = own.span
        for other, theirs in zip(straight, grown, strict=True):
            if other.build in _HINGED_AFT and region.build in _HINGED_AFT and other.shares_surface(region):
                if other.span[0] >= region.span[1] and theirs.span[0] < other.span[0]:
                    outer = min(outer, theirs.span[0])
                elif other.span[1] <= region.span[0] and theirs.span[1] > other.span[1]:
                    inner = max(inner, theirs.span[1])
        fitted.append(replace(region, span=(inner, outer)) if outer > inner else region)
    return fitted


def _limit_to_straight_hinge(region: CutRegion) -> CutRegion:
    """One hinge cannot follow a saw-toothed edge, so keep the longest stretch that is nearly straight."""
    if region.build == "whole":
        return region
    stations = np.linspace(*region.span, 17)
    front, _, chord = region.outline(stations)
    hinge = front + region.shares[region.build == "leading"] * chord
    width = (region.shares[1] - region.shares[0]) * region.scale(stations)

    def misses(run: slice) -> Floats:
        """How far the line that fits one run lies toward the control's free edge."""
        toward_edge = -1.0 if region.build == "leading" else 1.0
        return np.asarray(
            toward_edge * (np.polyval(np.polyfit(stations[run], hinge[run], 1), stations) - hinge) / width
        )

    middle = slice(3, -3)  # beyond it, a hinge may run out through a rounded or raked corner
    if (np.abs(misses(middle)[middle]) < _MAX_BEND).all() and (misses(middle)[:-1] > -2 * _MAX_BEND).all():
        return region
    for first, last in sorted(combinations(range(len(stations)), 2), key=lambda ends: ends[0] - ends[1]):
        run = slice(first, last + 1)
        if (np.abs(misses(run)[run]) < _MAX_SHORTENED_BEND).all():
            break
    return replace(region, span=(float(stations[first]), float(stations[last])))


def _span_of_modelled_control(region: CutRegion, uncut_mesh: UncutMesh) -> tuple[float, float]:
    """Widen the span to any control that the artist modelled as its own shell or colour, but did not name."""
    if region.build not in _HINGED_AFT:
        return region.span
    (inner, outer), share = region.span, 1.0 - region.shares[0]
    room = _MAX_GROWTH * (outer - inner)
    around = replace(region, span=(inner - room, outer + room), shares=(region.shares[0] - 0.9 * share, 1.0))
    near = uncut_mesh.uncut(around.box())
    points, materials = near.turned(region.axes).points, uncut_mesh.materials[near.sources]
    fits = _lies_within(around, points)
    rows = np.flatnonzero(fits.any(axis=1))
    points, materials, fits = points[rows], materials[rows], fits[rows]
    if not len(points):
        return region.span
    island = connected_components(
        weld_vertices(points + 10.0 * materials[:, None, None], ON_PLANE)
    )  # far apart, so that materials do not weld
    plan_areas = np.bincount(island, np.abs(area_vectors(points)[:, HEIGHT])) / 2
    own_area = share * (outer - inner) * region.mean_chord
    low, high = inner, outer
    for shell in np.flatnonzero((np.bincount(island, ~fits.all(axis=1)) == 0) & (plan_areas > 0.25 * own_area)):
        stations = points[island == shell, :, SPAN]
        start, end = float(stations.min()), float(stations.max())
        if min(end, outer) - max(start, inner) > 0.55 * (end - start):
            low, high = min(low, start - 10 * ON_PLANE), max(high, end + 10 * ON_PLANE)
    return low, high


def _lies_within(region: CutRegion, points: Floats) -> Bools:
    stations = points[..., SPAN]
    (front, level, chord), scale = region.outline(stations), region.scale(stations)
    ahead_of_edge, share = (front + chord - points[..., X]) / scale, region.shares[1] - region.shares[0]
    is_along = (
        (ahead_of_edge < share) & (ahead_of_edge > -0.3) & (stations > region.span[0]) & (stations < region.span[1])
    )
    within: Bools = is_along & (np.abs(points[..., HEIGHT] - level) < 0.25 * scale)
    return within
