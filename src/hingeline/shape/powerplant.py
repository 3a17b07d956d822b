"""Find propellers and engine nacelles on a mesh, by their shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import area_vectors, centroid, sample_surface
from hingeline.shape.fuselage import MeasuredFuselage
from hingeline.shape.layout import SurfaceLayout
from hingeline.shape.slices import (
    AFT,
    RIGHT,
    UP,
    SectionCut,
    clip_to_box,
    clip_to_half_space,
    clip_to_range,
    triangles_in_range,
)

_DISC_REACH = np.array([0.12, 0.55, 0.55])  # from the hub, in diameters

_SAMPLES = 30_000
_MIN_FACING = 0.5
_SECTORS = 12
_CELLS_PER_RADIUS = 8
# As fractions of the span.
_MIN_RADIUS, _MAX_RADIUS, _LAYER_DEPTH, _MIN_SPACING = 0.025, 0.3, 0.012, 0.035


@dataclass(frozen=True, eq=False)
class PropellerDisc:
    """The disc that a propeller sweeps."""

    hub: Floats
    diameter: float

    def holds(self, points: Floats) -> Bools:
        offset = points - self.hub
        depth, radius, _ = _DISC_REACH * self.diameter
        held: Bools = (np.hypot(offset[:, RIGHT], offset[:, UP]) < radius) & (np.abs(offset[:, AFT]) < depth)
        return held

    @property
    def box(self) -> Floats:
        """The bounding box of the space that `holds` tests."""
        return self.hub + np.outer([-self.diameter, self.diameter], _DISC_REACH)


@dataclass(frozen=True, eq=False)
class Nacelle:
    """The right one of a pair."""

    intake: Floats
    length: float
    diameter: float


def swept_disc(triangles: Floats) -> PropellerDisc:
    """The disc that a propeller's mesh sweeps, mirrored to the right."""
    hub = centroid(triangles)
    diameter = 2 * float(np.linalg.norm((triangles - hub)[:, :, 1:], axis=2).max())
    hub[RIGHT] = abs(hub[RIGHT]) if abs(hub[RIGHT]) > 0.25 * diameter else 0.0
    return PropellerDisc(hub, diameter)


def distinct_propellers(
    discs: Sequence[PropellerDisc], nacelles: Sequence[Nacelle], span: float
) -> tuple[PropellerDisc, ...]:
    """One disc per propeller, whose blades, blur and spinner are often separate parts. Fans are dropped."""
    kept: list[PropellerDisc] = []
    for disc in sorted(discs, key=lambda disc: -disc.diameter):
        ducted = any(
            np.linalg.norm((disc.hub - nacelle.intake)[1:]) < nacelle.diameter
            and disc.diameter < 1.2 * nacelle.diameter
            for nacelle in nacelles
        )
        repeats = any(np.linalg.norm(disc.hub - other.hub) < 0.5 * other.diameter for other in kept)
        if not ducted and not repeats and disc.diameter > (0.5 * kept[0].diameter if kept else 0.05 * span):
            kept.append(disc)
    return tuple(kept[:6])


def find_nose_propeller(triangles: Floats, body: MeasuredFuselage) -> PropellerDisc | None:
    """Blades are what reaches, just behind the tip of the nose, well beyond the cowling's radius."""
    nose, length = triangles[..., AFT].min(), np.ptp(triangles[..., AFT])
    near = clip_to_range(clip_to_range(triangles, AFT, end=nose + 0.08 * length), RIGHT, -0.25 * length, 0.25 * length)
    if not len(near):
        return None
    tip = clip_to_range(near, AFT, end=near[..., AFT].min() + 0.002 * length)
    hub_up = 0.5 * (tip[..., UP].min() + tip[..., UP].max())
    # Below the hub a nose wheel could pass for a blade, and every propeller has a blade that is not down there.
    upper = np.concatenate([clip_to_half_space(near, [0.0, slope, 1.0], hub_up) for slope in (-0.6, 0.6)]).reshape(
        -1, 3
    )
    reach = np.hypot(upper[:, RIGHT], upper[:, UP] - hub_up)
    farthest = upper[reach >= (1 - 1e-5) * reach.max(), AFT]
    blade_aft = 0.5 * (farthest.min() + farthest.max())
    behind = blade_aft + 0.04 * length
    top = np.interp(behind, body.aft, body.up + 0.5 * body.heights) - hub_up
    if reach.max() < max(1.35 * max(top, 0.5 * np.interp(behind, body.aft, body.widths)), 0.06 * length):
        return None
    return PropellerDisc(np.array([blade_aft, 0.0, hub_up]), 2 * float(reach.max()))


def find_nacelles(
    triangles: Floats,
    spanwise: list[list[SectionCut]],
    step: float,
    layout: SurfaceLayout,
    body: MeasuredFuselage | None,
) -> tuple[Nacelle, ...]:
    """Thick sections, over several slices, that project ahead of the wing or lie between it and the tail."""
    wing = layout.wing
    beside_body = 0.5 * float(np.median(np.sort(body.widths)[len(body.widths) // 2 :])) if body else 0.0
    groups: list[list[SectionCut]] = []
    for cut in (cut for cuts in spanwise for cut in cuts if 1.15 * beside_body < cut.station < 0.8 * wing.span):
        if _is_pod(cut, layout):
            group = next((group for group in groups if _adjoins(group[-1], cut, step)), None)
            if group is None:
                groups.append(group := [])
            group.append(cut)
    wide = [g for g in groups if g[-1].station - g[0].station + step > max(2.5 * step, 0.08 * wing.mean_chord)]
    nacelles = [_fit_nacelle(group, step, triangles) for group in wide if not _is_external_store(group, step, layout)]
    nacelles = [nacelle for nacelle in nacelles if _has_mirror_image(nacelle, triangles)]
    return tuple(sorted(nacelles, key=lambda nacelle: -nacelle.diameter)[:4])


def _is_external_store(group: list[SectionCut], step: float, layout: SurfaceLayout) -> bool:
    """A tank, a missile or a float hangs under the wing, and is far more slender than an engine."""
    width, middle = group[-1].station - group[0].station + step, group[len(group) // 2]
    [edge], _ = layout.wing.at(np.array([middle.station]))
    hanging = [cut.chord for cut in group if cut.level + 0.5 * cut.depth < edge[UP]]
    return bool(hanging) and max(hanging) > 5 * width


def _has_mirror_image(nacelle: Nacelle, triangles: Floats) -> bool:
    """A radar pod or a pitot boom is on one wing only."""
    return len(_clip_around(triangles, nacelle.intake * [1, -1, 1], np.array([0.6, 1.0, 1.0]) * nacelle.diameter)) > 0


def _clip_around(triangles: Floats, middle: Floats, reach: Floats) -> Floats:
    return clip_to_box(triangles, middle - reach, middle + reach)


def _fit_nacelle(group: list[SectionCut], step: float, triangles: Floats) -> Nacelle:
    width = group[-1].station - group[0].station + step
    front, back = min(cut.front for cut in group), max(cut.back for cut in group)
    intake = np.array([front, 0.5 * (group[0].station + group[-1].station), np.median([c.front_level for c in group])])
    # A hollow nacelle's top and bottom are separate cuts, so its middle is read from the whole lip.
    lip = _clip_around(triangles, intake, np.array([0.3, 0.5, 1.1]) * width)[..., UP]
    if len(lip):
        intake[UP] = 0.5 * (lip.min() + lip.max())
    return Nacelle(intake, min(back - front, 2.5 * width), width)


def _is_pod(cut: SectionCut, layout: SurfaceLayout) -> bool:
    [edge], [chord] = layout.wing.at(np.array([cut.station]))
    if cut.depth < 0.1 * cut.chord or cut.chord < 0.25 * chord:
        return False
    ahead = (edge[AFT] - cut.front) / chord
    if 0.15 < ahead < 1.5:
        return bool(cut.back > edge[AFT] - 0.3 * chord and abs(cut.front_level - edge[UP]) < 0.7 * chord)
    before_tail = layout.tailplane is not None and cut.front < layout.tailplane.leading_edges[0, AFT] - 0.5 * chord
    return bool(ahead < -0.5 and before_tail and cut.front_level > edge[UP] and cut.depth > 0.15 * cut.chord)


def _adjoins(before: SectionCut, cut: SectionCut, step: float) -> bool:
    return cut.station - before.station < 2.5 * step and cut.front < before.back and before.front < cut.back


def find_propellers(triangles: Floats, spanwise: list[list[SectionCut]], layout: SurfaceLayout) -> list[PropellerDisc]:
    """Find unnamed propellers on the nose, on the tail, and ahead of or behind the wing.

    Blades face the flow, lie in one plane near the end of a body, balance about its axis, and turn in open air.
    """
    span = 2 * layout.wing.span
    normals = area_vectors(triangles)
    facing = triangles[normals[:, AFT] ** 2 > _MIN_FACING**2 * np.einsum("ij,ij->i", normals, normals)]
    if not len(facing):
        return []
    blades, skin = sample_surface(facing, _SAMPLES)[0], sample_surface(triangles, _SAMPLES)[0]
    for surface in layout.surfaces:  # their leading edges face the flow too
        behind = blades + np.array([0.15 * surface.mean_chord, 0.0, 0.0])
        blades = blades[~(surface.holds(blades, buried=True) & surface.holds(behind, buried=True))]
    found = []
    for inward in (1.0, -1.0):
        tips = list(_hub_candidates(spanwise, layout, inward))
        for tip in tips:
            beside = [other[RIGHT] for other in tips if other is not tip and abs(other[AFT] - tip[AFT]) < 0.03 * span]
            apart = [abs(right - tip[RIGHT]) for right in (*beside, -tip[RIGHT])]
            most = min([_MAX_RADIUS * span, *(0.52 * gap for gap in apart if gap > 1.5 * _MIN_SPACING * span)])
            near, around = (p[np.abs(p[:, AFT] - tip[AFT]) < 0.25 * span] for p in (blades, skin))
            planes = tip[AFT] + inward * _LAYER_DEPTH * span * np.arange(-1, 9)
            discs = [_fit_disc(near, around, np.r_[aft, tip[1:]], most, layout) for aft in planes]
            on_tip = [disc for disc in discs if disc and abs(disc.hub[AFT] - tip[AFT]) < 0.35 * disc.diameter]
            found += [_extend_to_tips(max(on_tip, key=lambda disc: disc.diameter), facing)] if on_tip else []
    # Two propellers abreast balance about the nose between them.
    return [
        disc
        for disc in found
        if not any(o.hub[RIGHT] > 0 == disc.hub[RIGHT] and disc.holds(o.hub[None])[0] for o in found)
    ]


def _hub_candidates(spanwise: list[list[SectionCut]], layout: SurfaceLayout, inward: float) -> Iterator[Floats]:
    """The front ends of the fuselage and of what projects from the wing; with `inward` = -1, the rear ends."""

    def end(cut: SectionCut) -> tuple[float, float, float]:
        return (cut.front, cut.station, cut.front_level) if inward > 0 else (cut.back, cut.station, cut.back_level)

    wing = layout.wing
    if spanwise[0]:
        yield np.multiply(end(max(spanwise[0], key=lambda cut: cut.chord * cut.depth)), [1.0, 0.0, 1.0])
    rows = np.array([end(cut) for cuts in spanwise for cut in cuts if cut.chord > 0.3 * wing.mean_chord])
    edges, chords = wing.at(rows[:, RIGHT])
    jut = inward * (edges[:, AFT] + chords * (inward < 0) - rows[:, AFT]) / chords
    own = np.any([surface.holds(rows) for surface in layout.surfaces], axis=0)
    rows = rows[(jut > 0.08) & (jut < 2.0) & ~own & (rows[:, RIGHT] < 0.9 * wing.span)]
    for row in rows[rows[:, RIGHT] > 0.1 * wing.span]:
        rivals = rows[np.abs(rows - row).max(axis=1) < 2 * _MIN_SPACING * wing.span]
        if (rivals[np.argmin(inward * rivals[:, AFT])] == row).all():
            yield row


def _fit_disc(blades: Floats, skin: Floats, hub: Floats, most: float, layout: SurfaceLayout) -> PropellerDisc | None:
    """The propeller in the plane of `hub`, if there is one with a radius under `most`."""
    span = 2 * layout.wing.span
    layer = blades[np.abs(blades[:, AFT] - hub[AFT]) < _LAYER_DEPTH * span]
    radii = np.linalg.norm((layer - hub)[:, 1:], axis=1)
    rising = np.sort(radii[radii < most])
    # Blades run unbroken from the spinner to their tips.
    breaks = np.diff(rising, append=np.inf) > np.maximum(0.15 * rising, _LAYER_DEPTH * span)
    reaches = rising[breaks & (rising > _MIN_RADIUS * span * (1.0 if hub[RIGHT] else 1.6))]
    if not len(reaches):
        return None
    radius = float(reaches[0])
    outer, inner = (layer[(radii > low * radius) & (radii <= high * radius)] for low, high in ((0.6, 1), (0.3, 0.6)))
    if any(len(ring) < 12 or np.linalg.norm((ring.mean(axis=0) - hub)[1:]) > 0.25 * radius for ring in (outer, inner)):
        return None
    on_surfaces = np.any([surface.holds(outer, buried=True) for surface in layout.surfaces], axis=0)
    if on_surfaces.mean() > 0.3 or not (radii < 0.25 * radius).any():
        return None
    hub = np.r_[outer[:, AFT].mean(), hub[1:]]
    if outer[:, AFT].std() > 0.07 * radius or abs(inner[:, AFT].mean() - hub[AFT]) > 0.12 * radius:
        return None
    disc = PropellerDisc(hub, 2 * radius)
    return disc if all(_is_in_open_air(disc, outer, skin, side, layout) for side in (1.0, -1.0)) else None


def _is_in_open_air(disc: PropellerDisc, blades: Floats, skin: Floats, side: float, layout: SurfaceLayout) -> bool:
    """Whether the blades have open air behind them, or with `side` = -1 ahead of them."""
    radius = 0.5 * disc.diameter
    offsets = (skin - disc.hub) / radius
    depth, reach = side * offsets[:, AFT], np.hypot(offsets[:, RIGHT], offsets[:, UP])
    near = (depth > 0.15) & (depth < 0.6)
    is_ducted = _occupied_sectors(offsets[near & (np.abs(reach - 1.15) < 0.4)]) > 0.7 * _SECTORS
    # Nozzles abreast balance about the tail, but the body before them is as wide as they are.
    body = skin[near & (reach > 0.7) & (reach < 0.95)]
    body = body[~np.any([surface.holds(body, buried=True) for surface in layout.surfaces], axis=0)]
    is_blunt_end = not disc.hub[RIGHT] and _occupied_sectors(body - disc.hub) >= 4
    # The edge of a tail surface has skin straight behind it or before it.
    close = offsets[(depth > 0.12) & (depth < 0.35) & (reach < 1.2)]
    is_edge = np.isin(_cell_ids((blades - disc.hub) / radius), _cell_ids(close)).mean() > 0.35
    return not (is_ducted or is_blunt_end or is_edge)


def _occupied_sectors(offsets: Floats) -> int:
    """How many of the angular sectors round the hub contain a point."""
    return len(np.unique(np.floor(np.arctan2(offsets[:, RIGHT], offsets[:, UP]) * _SECTORS / (2 * np.pi))))


def _cell_ids(offsets: Floats) -> Floats:
    """The cell that each point is in, on a square grid over the disc."""
    lanes: Floats = np.round(offsets[:, 1:] * _CELLS_PER_RADIUS) @ [1.0, 100.0]
    return lanes


def _extend_to_tips(disc: PropellerDisc, facing: Floats) -> PropellerDisc:
    """Grow the disc to the blades' outermost vertices, since few samples fall on a pointed tip."""
    radius = 0.5 * disc.diameter
    offsets = (
        triangles_in_range(facing, AFT, disc.hub[AFT] - 0.2 * radius, disc.hub[AFT] + 0.2 * radius) - disc.hub
    ) / radius
    reach = np.hypot(offsets[..., RIGHT], offsets[..., UP])
    is_near = (reach.max(axis=1) < 1.3) & (np.abs(offsets[..., AFT]) < 0.2).all(axis=1)
    reach, aft, corners = reach[is_near], offsets[is_near, :, AFT], offsets[is_near, :, 1:]
    # A triangle comes nearest to the shaft on an edge: one from tip to tip has no vertex inside the disc.
    edges = np.roll(corners, 1, axis=1) - corners
    along = np.clip(-(corners * edges).sum(axis=2) / np.maximum((edges**2).sum(axis=2), 1e-18), 0.0, 1.0)
    nearest = np.linalg.norm(corners + along[..., None] * edges, axis=2).min(axis=1)
    tip = 1.0
    while (further := float(reach[nearest <= tip].max(initial=1.0))) > tip:  # from triangle to triangle
        tip = further
    # The samples' plane depends on how the blades are meshed, and that of their tips does not.
    tips_aft = aft[np.abs(reach - tip) < 1e-3]
    shift = 0.5 * radius * (tips_aft.min() + tips_aft.max()) if len(tips_aft) else 0.0
    return PropellerDisc(disc.hub + np.array([shift, 0.0, 0.0]), disc.diameter * tip)
