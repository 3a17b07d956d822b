"""Find propellers that no name points to: on the nose, on the tail, and ahead of or behind the wing."""

from collections.abc import Iterator

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.layout import Layout
from hingeline.shape.moments import area_vectors, scatter
from hingeline.shape.powerplant import Disc
from hingeline.shape.slices import AFT, RIGHT, UP, Cut, between

_SAMPLES = 30_000
_FACING = 0.5
_SECTORS = 12
_LANES_A_RADIUS = 8
# As shares of the span.
_SMALLEST_RADIUS, _LARGEST_RADIUS, _LAYER, _APART = 0.025, 0.3, 0.012, 0.035


def find_propellers(triangles: Floats, spanwise: list[list[Cut]], layout: Layout) -> list[Disc]:
    """Blades face the stream, lie in one plane near the end of a body, balance about it, and turn in open air."""
    span = 2 * layout.wing.span
    normals = area_vectors(triangles)
    facing = triangles[normals[:, AFT] ** 2 > _FACING**2 * np.einsum("ij,ij->i", normals, normals)]
    if not len(facing):
        return []
    blades, skin = scatter(facing, _SAMPLES)[0], scatter(triangles, _SAMPLES)[0]
    for surface in layout.surfaces:  # their leading edges face the stream too
        behind = blades + np.array([0.15 * surface.mean_chord, 0.0, 0.0])
        blades = blades[~(surface.holds(blades, buried=True) & surface.holds(behind, buried=True))]
    found = []
    for inward in (1.0, -1.0):
        tips = list(_tips(spanwise, layout, inward))
        for tip in tips:
            beside = [other[RIGHT] for other in tips if other is not tip and abs(other[AFT] - tip[AFT]) < 0.03 * span]
            apart = [abs(right - tip[RIGHT]) for right in (*beside, -tip[RIGHT])]
            most = min([_LARGEST_RADIUS * span, *(0.52 * gap for gap in apart if gap > 1.5 * _APART * span)])
            near, around = (p[np.abs(p[:, AFT] - tip[AFT]) < 0.25 * span] for p in (blades, skin))
            planes = tip[AFT] + inward * _LAYER * span * np.arange(-1, 9)
            discs = [_disc(near, around, np.r_[aft, tip[1:]], most, layout) for aft in planes]
            on_tip = [disc for disc in discs if disc and abs(disc.hub[AFT] - tip[AFT]) < 0.35 * disc.diameter]
            found += [_to_tips(max(on_tip, key=lambda disc: disc.diameter), facing)] if on_tip else []
    # Two propellers abreast balance about the nose between them.
    return [
        disc
        for disc in found
        if not any(o.hub[RIGHT] > 0 == disc.hub[RIGHT] and disc.holds(o.hub[None])[0] for o in found)
    ]


def _tips(spanwise: list[list[Cut]], layout: Layout, inward: float) -> Iterator[Floats]:
    """The noses of the body and of whatever juts from the wing, or with `inward` = -1 their tails."""

    def end(cut: Cut) -> tuple[float, float, float]:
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
        rivals = rows[np.abs(rows - row).max(axis=1) < 2 * _APART * wing.span]
        if (rivals[np.argmin(inward * rivals[:, AFT])] == row).all():
            yield row


def _disc(blades: Floats, skin: Floats, hub: Floats, most: float, layout: Layout) -> Disc | None:
    span = 2 * layout.wing.span
    layer = blades[np.abs(blades[:, AFT] - hub[AFT]) < _LAYER * span]
    radii = np.linalg.norm((layer - hub)[:, 1:], axis=1)
    rising = np.sort(radii[radii < most])
    # Blades run unbroken from the spinner to their tips.
    breaks = np.diff(rising, append=np.inf) > np.maximum(0.15 * rising, _LAYER * span)
    reaches = rising[breaks & (rising > _SMALLEST_RADIUS * span * (1.0 if hub[RIGHT] else 1.6))]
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
    disc = Disc(hub, 2 * radius)
    return disc if all(_is_free(disc, outer, skin, side, layout) for side in (1.0, -1.0)) else None


def _is_free(disc: Disc, blades: Floats, skin: Floats, side: float, layout: Layout) -> bool:
    """Whether the blades have open air behind them, or with `side` = -1 before them."""
    radius = 0.5 * disc.diameter
    offsets = (skin - disc.hub) / radius
    depth, reach = side * offsets[:, AFT], np.hypot(offsets[:, RIGHT], offsets[:, UP])
    near = (depth > 0.15) & (depth < 0.6)
    is_ducted = _sectors(offsets[near & (np.abs(reach - 1.15) < 0.4)]) > 0.7 * _SECTORS
    # Nozzles abreast balance about the tail, but the body before them is as wide as they are.
    body = skin[near & (reach > 0.7) & (reach < 0.95)]
    body = body[~np.any([surface.holds(body, buried=True) for surface in layout.surfaces], axis=0)]
    is_blunt_end = not disc.hub[RIGHT] and _sectors(body - disc.hub) >= 4
    # The edge of a tail surface has skin straight behind it or before it.
    close = offsets[(depth > 0.12) & (depth < 0.35) & (reach < 1.2)]
    is_edge = np.isin(_lanes((blades - disc.hub) / radius), _lanes(close)).mean() > 0.35
    return not (is_ducted or is_blunt_end or is_edge)


def _sectors(offsets: Floats) -> int:
    """How many of those round the hub hold any of the points."""
    return len(np.unique(np.floor(np.arctan2(offsets[:, RIGHT], offsets[:, UP]) * _SECTORS / (2 * np.pi))))


def _lanes(offsets: Floats) -> Floats:
    """A number for each square of a grid that is laid over the disc."""
    lanes: Floats = np.round(offsets[:, 1:] * _LANES_A_RADIUS) @ [1.0, 100.0]
    return lanes


def _to_tips(disc: Disc, facing: Floats) -> Disc:
    """Few samples fall on a pointed blade's tip, but a corner lies there."""
    radius = 0.5 * disc.diameter
    offsets = (between(facing, AFT, disc.hub[AFT] - 0.2 * radius, disc.hub[AFT] + 0.2 * radius) - disc.hub) / radius
    reach = np.hypot(offsets[..., RIGHT], offsets[..., UP])
    reach = reach[(reach.max(axis=1) < 1.3) & (np.abs(offsets[..., AFT]) < 0.2).all(axis=1)]
    tip = 1.0
    while (further := float(reach[reach.min(axis=1) <= tip].max(initial=1.0))) > tip:  # from triangle to triangle
        tip = further
    return Disc(disc.hub, disc.diameter * tip)
