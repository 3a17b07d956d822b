"""The signs of engines on a mesh: a propeller on the nose, and nacelles beside the fuselage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.shape.body import Body
from hingeline.shape.clipping import clipped, in_box, within
from hingeline.shape.layout import Layout
from hingeline.shape.moments import centroid
from hingeline.shape.slices import AFT, RIGHT, UP, Cut

_DISC_REACH = np.array([0.12, 0.55, 0.55])  # from the hub, in diameters


@dataclass(frozen=True, eq=False)
class Disc:
    """What a propeller sweeps."""

    hub: Floats
    diameter: float

    def holds(self, points: Floats) -> Bools:
        offset = points - self.hub
        depth, radius, _ = _DISC_REACH * self.diameter
        held: Bools = (np.hypot(offset[:, RIGHT], offset[:, UP]) < radius) & (np.abs(offset[:, AFT]) < depth)
        return held

    @property
    def box(self) -> Floats:
        """The lowest and the highest corner of what it holds."""
        return self.hub + np.outer([-self.diameter, self.diameter], _DISC_REACH)


@dataclass(frozen=True, eq=False)
class Nacelle:
    """The right one of a pair."""

    intake: Floats
    length: float
    diameter: float


def swept_disc(triangles: Floats) -> Disc:
    """The disc that a propeller's mesh sweeps, mirrored to the right."""
    hub = centroid(triangles)
    diameter = 2 * float(np.linalg.norm((triangles - hub)[:, :, 1:], axis=2).max())
    hub[RIGHT] = abs(hub[RIGHT]) if abs(hub[RIGHT]) > 0.25 * diameter else 0.0
    return Disc(hub, diameter)


def open_discs(discs: Sequence[Disc], nacelles: Sequence[Nacelle], span: float) -> tuple[Disc, ...]:
    """One disc a propeller, whose blades, blur and spinner are often parts of their own. A jet's fan is none."""
    kept: list[Disc] = []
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


def find_nose_propeller(triangles: Floats, body: Body) -> Disc | None:
    """Blades are whatever reaches, just behind the tip of the nose, well beyond the cowling that follows them."""
    nose, length = triangles[..., AFT].min(), np.ptp(triangles[..., AFT])
    near = within(within(triangles, AFT, end=nose + 0.08 * length), RIGHT, -0.25 * length, 0.25 * length)
    if not len(near):
        return None
    tip = within(near, AFT, end=near[..., AFT].min() + 0.002 * length)
    hub_up = 0.5 * (tip[..., UP].min() + tip[..., UP].max())
    # Below the hub a nose wheel could pass for a blade, and every propeller has a blade that is not down there.
    upper = np.concatenate([clipped(near, [0.0, slope, 1.0], hub_up) for slope in (-0.6, 0.6)]).reshape(-1, 3)
    reach = np.hypot(upper[:, RIGHT], upper[:, UP] - hub_up)
    farthest = upper[reach >= (1 - 1e-5) * reach.max(), AFT]
    blade_aft = 0.5 * (farthest.min() + farthest.max())
    behind = blade_aft + 0.04 * length
    top = np.interp(behind, body.aft, body.up + 0.5 * body.heights) - hub_up
    if reach.max() < max(1.35 * max(top, 0.5 * np.interp(behind, body.aft, body.widths)), 0.06 * length):
        return None
    return Disc(np.array([blade_aft, 0.0, hub_up]), 2 * float(reach.max()))


def find_nacelles(
    triangles: Floats, spanwise: list[list[Cut]], step: float, layout: Layout, body: Body | None
) -> tuple[Nacelle, ...]:
    """Deep things that jut out ahead of the wing, or hang between it and the tail, over several slices."""
    wing = layout.wing
    beside_body = 0.5 * float(np.median(np.sort(body.widths)[len(body.widths) // 2 :])) if body else 0.0
    groups: list[list[Cut]] = []
    for cut in (cut for cuts in spanwise for cut in cuts if 1.15 * beside_body < cut.station < 0.8 * wing.span):
        if _is_pod(cut, layout):
            group = next((group for group in groups if _adjoins(group[-1], cut, step)), None)
            if group is None:
                groups.append(group := [])
            group.append(cut)
    wide = [g for g in groups if g[-1].station - g[0].station + step > max(2.5 * step, 0.08 * wing.mean_chord)]
    nacelles = [_nacelle(group, step, triangles) for group in wide if not _is_store(group, step, layout)]
    nacelles = [nacelle for nacelle in nacelles if _has_twin(nacelle, triangles)]
    return tuple(sorted(nacelles, key=lambda nacelle: -nacelle.diameter)[:4])


def _is_store(group: list[Cut], step: float, layout: Layout) -> bool:
    """A tank, a missile or a float hangs under the wing, and is far more slender than an engine."""
    width, middle = group[-1].station - group[0].station + step, group[len(group) // 2]
    [edge], _ = layout.wing.at(np.array([middle.station]))
    hanging = [cut.chord for cut in group if cut.level + 0.5 * cut.depth < edge[UP]]
    return bool(hanging) and max(hanging) > 5 * width


def _has_twin(nacelle: Nacelle, triangles: Floats) -> bool:
    """A radar pod or a pitot boom is on one wing only."""
    return len(_within(triangles, nacelle.intake * [1, -1, 1], np.array([0.6, 1.0, 1.0]) * nacelle.diameter)) > 0


def _within(triangles: Floats, middle: Floats, reach: Floats) -> Floats:
    return in_box(triangles, middle - reach, middle + reach)


def _nacelle(group: list[Cut], step: float, triangles: Floats) -> Nacelle:
    width = group[-1].station - group[0].station + step
    front, back = min(cut.front for cut in group), max(cut.back for cut in group)
    intake = np.array([front, 0.5 * (group[0].station + group[-1].station), np.median([c.front_level for c in group])])
    # A hollow nacelle's top and bottom are separate cuts, so its middle is read from the whole lip.
    lip = _within(triangles, intake, np.array([0.3, 0.5, 1.1]) * width)[..., UP]
    if len(lip):
        intake[UP] = 0.5 * (lip.min() + lip.max())
    return Nacelle(intake, min(back - front, 2.5 * width), width)


def _is_pod(cut: Cut, layout: Layout) -> bool:
    [edge], [chord] = layout.wing.at(np.array([cut.station]))
    if cut.depth < 0.1 * cut.chord or cut.chord < 0.25 * chord:
        return False
    ahead = (edge[AFT] - cut.front) / chord
    if 0.15 < ahead < 1.5:
        return bool(cut.back > edge[AFT] - 0.3 * chord and abs(cut.front_level - edge[UP]) < 0.7 * chord)
    before_tail = layout.tailplane is not None and cut.front < layout.tailplane.leading_edges[0, AFT] - 0.5 * chord
    return bool(ahead < -0.5 and before_tail and cut.front_level > edge[UP] and cut.depth > 0.15 * cut.chord)


def _adjoins(before: Cut, cut: Cut, step: float) -> bool:
    return cut.station - before.station < 2.5 * step and cut.front < before.back and before.front < cut.back
