"""Build what moves for one control, and what closes the fixed side. All in the site's axes."""

from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.rig.cutting.choosing import Choice, is_upper
from hingeline.rig.cutting.linings import backing, nose, patches, reversed_faces, section, wall
from hingeline.rig.cutting.site import HEIGHT, SPAN, X
from hingeline.rig.cutting.skin import Skin
from hingeline.rig.cutting.soup import ON_PLANE, Soup, clipped, joined
from hingeline.shape.moments import area_vectors
from hingeline.shape.slices import slice_triangles

# As shares of the surface's thickness.
_PLATE, _WELL, _LEAF = 0.05, 0.1, 0.3


@dataclass(frozen=True, eq=False)
class Leaf:
    """One moving piece. A split control has two."""

    skin: Soup
    lining: Soup
    swing: float
    """1 if a rising value takes what lies aft of the hinge upward, else -1."""
    suffix: str = ""


@dataclass(frozen=True, eq=False)
class Built:
    leaves: tuple[Leaf, ...]
    lining: Soup
    """Of the fixed side."""
    end_walls: tuple[tuple[Floats, Soup], ...] = ()
    """Of the fixed side too, each with its plane. They are needed only where no other control lies beyond."""


def build(skin: Skin, choice: Choice, is_opaque: Bools) -> Built:
    """`is_opaque` is by source. A decal goes with the skin, but neither shapes a lining nor colours one."""
    site, bounds, moving = skin.site, choice.bounds, joined([choice.skin, choice.fittings])
    areas, is_solid = np.linalg.norm(area_vectors(choice.skin.points), axis=1), is_opaque[choice.skin.sources]
    solid = choice.skin[is_solid | (areas[is_solid].sum() < 0.45 * areas.sum())]
    handedness = float(np.linalg.det(site.axes))
    if site.build == "plate":
        leaf = Leaf(moving, backing(solid, _sunk(skin, solid, _PLATE), handedness, is_hollow=False), 1.0)
        return Built((leaf,), backing(solid, _sunk(skin, solid, _WELL), handedness, is_hollow=True))
    ends = [wall(*section(choice.skin, plane, X, is_opaque), -plane[:3]) for plane in bounds.ends]
    fronts = [(section(choice.skin, plane, SPAN, is_opaque), -plane[:3]) for plane in bounds.along]
    closing = [wall(*outline, outward) for outline, outward in fronts]
    closing.append(patches(choice.skin, choice.passed_over, handedness))
    if site.build == "split":
        leaves = []
        for swing, suffix in ((1.0, ""), (-1.0, "_lower")):
            own = solid[is_upper(skin, solid) == (swing > 0)]
            lining = backing(own, _sunk(skin, own, swing * _LEAF), handedness, is_hollow=False)
            leaves.append(Leaf(moving[is_upper(skin, moving) == (swing > 0)], lining, swing, suffix))
    else:
        noses = [nose(*outline, bounds.hinge, outward) for outline, outward in fronts]
        leaves = [Leaf(moving, joined([*ends, *closing, *noses]), 1.0 if site.build == "leading" else -1.0)]
    end_walls = tuple((plane, reversed_faces(end)) for plane, end in zip(bounds.ends, ends, strict=True))
    return Built(tuple(leaf for leaf in leaves if len(leaf.skin)), reversed_faces(joined(closing)), end_walls)


def needed_wall(skin: Skin, plane: Floats, end_wall: Soup, fixed: Floats) -> Soup:
    """As much of an end wall as has `fixed` triangles just beyond it."""
    station = -(plane[3] + 100 * ON_PLANE) * plane[SPAN]
    (segments,) = slice_triangles(fixed, SPAN, np.array([station]))
    points = np.insert(segments, SPAN, station, axis=2)
    beside = points[skin.distance(points.mean(axis=1))[0] < 0.05][..., X]
    if not beside.size:
        return end_wall[np.zeros(len(end_wall), bool)]
    slack = 500 * ON_PLANE
    limits = np.array([[1.0, 0.0, 0.0, slack - beside.min()], [-1.0, 0.0, 0.0, slack + beside.max()]])
    return clipped(end_wall, limits)[0]


def _sunk(skin: Skin, pieces: Soup, share_of_thickness: float) -> Floats:
    """Their corners moved down into the surface, by nothing at the trailing edge."""
    share, lower, upper = skin.at(pieces.points)
    points = pieces.points.copy()
    points[..., HEIGHT] -= share_of_thickness * (upper - lower) * np.clip((0.95 - share) / 0.1, 0.0, 1.0)
    return points
