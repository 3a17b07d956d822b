"""Find propellers on a mesh by their shape, and tell them from fans, wheels and lift rotors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.common.geometry import area_vectors, centroid, extents, sample_surface
from hingeline.shape.fuselage import MeasuredFuselage
from hingeline.shape.layout import SurfaceLayout
from hingeline.shape.nacelles import Nacelle
from hingeline.shape.pods import Pod
from hingeline.shape.slices import (
    AFT,
    RIGHT,
    UP,
    SectionCut,
    clip_to_box,
    clip_to_half_space,
    clip_to_range,
    line_hits,
    slice_triangles,
    triangles_in_range,
)

_DISC_REACH = np.array([0.12, 0.55, 0.55])  # from the hub, in diameters

_SAMPLES = 30_000
_MIN_FACING = 0.5
_SECTORS = 12
_CELLS_PER_RADIUS = 8
# As fractions of the span.
_MIN_RADIUS, _MAX_RADIUS, _LAYER_DEPTH, _MIN_SPACING = 0.025, 0.3, 0.012, 0.035
_SAILPLANE_ASPECT, _MAX_SAILPLANE_DIAMETER = 14.0, 0.16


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


def swept_discs(spinning: Sequence[Floats], triangles: Floats) -> Iterator[PropellerDisc]:
    """The discs that propellers' meshes sweep, mirrored to the right. Lift rotors and wheels are left out."""
    for mesh in (mesh for mesh in spinning if len(mesh)):
        hub, (long, wide, tall) = centroid(mesh), extents(mesh)
        diameter = 2 * float(np.linalg.norm((mesh - hub)[:, :, 1:], axis=2).max())
        if long > 0.7 * max(wide, tall) and min(wide, tall) < 0.6 * long:
            continue
        image, reach = hub * [1.0, -1.0, 1.0], 0.25 * diameter
        is_paired = abs(hub[RIGHT]) > reach and len(clip_to_box(triangles, image - reach, image + reach)) > 0
        hub[RIGHT] = abs(hub[RIGHT]) * is_paired
        yield PropellerDisc(hub, diameter)


def has_lift_rotors(spinning: Sequence[Floats], span: float) -> bool:
    """Whether any of the meshes that spin lies flat, and is too large to be a spinner or a shaft."""
    sizes = (extents(mesh) for mesh in spinning if len(mesh))
    return any(long > max(4 * tall, 4 * _MIN_RADIUS * span) for long, _, tall in sizes)


def distinct_propellers(
    discs: Iterable[PropellerDisc], triangles: Floats, layout: SurfaceLayout, nacelles: Sequence[Nacelle]
) -> tuple[PropellerDisc, ...]:
    """One disc per propeller, whose blades, blur and spinner are often separate parts."""
    kept: list[PropellerDisc] = []
    for disc in sorted(discs, key=lambda disc: -disc.diameter):
        repeats = any(np.linalg.norm(disc.hub - other.hub) < 0.5 * other.diameter for other in kept)
        is_large = disc.diameter > (0.5 * kept[0].diameter if kept else 4 * _MIN_RADIUS * layout.wing.span)
        if is_large and not repeats and _is_mounted(disc, layout, nacelles) and not _is_fan(disc, triangles, nacelles):
            kept.append(disc)
    return tuple(kept[:6])


def _is_mounted(disc: PropellerDisc, layout: SurfaceLayout, nacelles: Sequence[Nacelle]) -> bool:
    """Whether an engine could be there. Off the centreline, what hangs clear below the wings is a wheel."""
    lowest = min(wing.at(disc.hub[[RIGHT]])[0][0, UP] for wing in layout.wings)
    is_on_nacelle = any(np.linalg.norm((disc.hub - each.intake)[1:]) < each.diameter for each in nacelles)
    return bool(not disc.hub[RIGHT] or is_on_nacelle or disc.hub[UP] + 0.5 * disc.diameter > lowest)


def _is_fan(disc: PropellerDisc, triangles: Floats, nacelles: Sequence[Nacelle]) -> bool:
    """Whether it is no larger than its nacelle, or has a duct close above, below and on both sides of it."""
    if any(
        np.linalg.norm((disc.hub - each.intake)[1:]) < each.diameter and disc.diameter < 1.3 * each.diameter
        for each in nacelles
    ):
        return True
    [segments] = slice_triangles(triangles, AFT, disc.hub[[AFT]] + 0.15 * disc.diameter)
    offsets = (segments - disc.hub[1:]) / (0.5 * disc.diameter)
    crossings = [line_hits(each, np.array([0.13]))[1] for each in (offsets, offsets[..., ::-1])]
    return all((np.abs(side * each - 1.25) < 0.3).any() for each in crossings for side in (1, -1))


def find_nose_propeller(triangles: Floats, body: MeasuredFuselage, layout: SurfaceLayout) -> PropellerDisc | None:
    """Blades are what reaches, just behind the tip of the nose, well beyond the cowling's radius."""
    nose, length = triangles[..., AFT].min(), np.ptp(triangles[..., AFT])
    before_wings = min(surface.leading_edges[:, AFT].min() - 0.05 * surface.mean_chord for surface in layout.surfaces)
    end = min(nose + 0.08 * length, before_wings)
    near = clip_to_range(clip_to_range(triangles, AFT, end=end), RIGHT, -0.25 * length, 0.25 * length)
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
    if farthest.min() > end - 1e-6 * length:  # it goes on aft, as a strut or a canopy does
        return None
    if reach.max() < max(1.35 * max(top, 0.5 * np.interp(behind, body.aft, body.widths)), 0.06 * length):
        return None
    return PropellerDisc(np.array([blade_aft, 0.0, hub_up]), 2 * float(reach.max()))


def find_propellers(
    triangles: Floats, spanwise: list[list[SectionCut]], layout: SurfaceLayout, pods: Sequence[Pod]
) -> list[PropellerDisc]:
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
            near, around = (p.compress(np.abs(p[:, AFT] - tip[AFT]) < 0.25 * span, axis=0) for p in (blades, skin))
            planes = tip[AFT] + inward * _LAYER_DEPTH * span * np.arange(-1, 9)
            discs = [_fit_disc(near, around, np.r_[aft, tip[1:]], most, layout) for aft in planes]
            on_tip = [disc for disc in discs if disc and abs(disc.hub[AFT] - tip[AFT]) < 0.35 * disc.diameter]
            found += [_extend_to_tips(max(on_tip, key=lambda disc: disc.diameter), facing)] if on_tip else []
    found = [disc for disc in found if _is_plausible(disc, layout, pods)]
    # Two propellers abreast balance about the nose between them.
    return [
        disc
        for disc in found
        if not any(o.hub[RIGHT] > 0 == disc.hub[RIGHT] and disc.holds(o.hub[None])[0] for o in found)
    ]


def _is_plausible(disc: PropellerDisc, layout: SurfaceLayout, pods: Sequence[Pod]) -> bool:
    """Off the centreline, blades need a nacelle or the wing's edge to turn on. A sailplane's are small."""
    wing, (aft, right, _) = layout.wing, disc.hub
    is_sailplane = 2 * wing.span > _SAILPLANE_ASPECT * wing.mean_chord
    if not right:
        return not is_sailplane or disc.diameter < _MAX_SAILPLANE_DIAMETER * 2 * wing.span
    [edge], [chord] = wing.at(np.array([right]))
    is_on_wing = not is_sailplane and edge[AFT] - disc.diameter < aft < edge[AFT] + chord + disc.diameter
    ends = (pod.centres[end] for pod in pods for end in (0, -1) if pod.length > pod.diameter)
    is_on_pod = any((np.abs(end - disc.hub) < np.array([0.8, 0.25, 0.25]) * disc.diameter).all() for end in ends)
    return bool(right > 0.55 * disc.diameter and (is_on_wing or is_on_pod))


def _hub_candidates(spanwise: list[list[SectionCut]], layout: SurfaceLayout, inward: float) -> Iterator[Floats]:
    """The front ends of the fuselage and of what projects from the wing; with `inward` = -1, the rear ends."""

    def end(cut: SectionCut) -> tuple[float, float, float]:
        return (cut.front, cut.station, cut.front_level) if inward > 0 else (cut.back, cut.station, cut.back_level)

    wing = layout.wing
    if spanwise[0]:
        body, *others = sorted(spanwise[0], key=lambda cut: -cut.chord * cut.depth)
        # A motor may stand off from the body, on a shaft too thin to be sliced.
        is_beyond = [inward * (end(cut)[AFT] - end(body)[AFT]) < 0 for cut in others]
        in_line = [cut for cut in compress(others, is_beyond) if abs(end(cut)[UP] - end(body)[UP]) < 0.5 * body.depth]
        yield from (np.multiply(end(cut), [1.0, 0.0, 1.0]) for cut in (body, *in_line[:3]))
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
    layer = blades.compress(np.abs(blades[:, AFT] - hub[AFT]) < _LAYER_DEPTH * span, axis=0)
    radii = np.hypot(layer[:, RIGHT] - hub[RIGHT], layer[:, UP] - hub[UP])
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
    if on_surfaces.mean() > 0.3 or not (np.abs(skin - hub).max(axis=1) < 0.25 * radius).any():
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
    is_near &= offsets[..., UP].max(axis=1) > -0.5  # lower down, a nose leg could pass for a blade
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
