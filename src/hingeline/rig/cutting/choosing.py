"""Of all that lies within a control's planes, choose what belongs to it."""

from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Bools, Floats, Ints
from hingeline.rig.cutting.bounds import Bounds, bounds_of
from hingeline.rig.cutting.ends import clear_span
from hingeline.rig.cutting.site import HEIGHT, SPAN
from hingeline.rig.cutting.skin import Skin
from hingeline.rig.cutting.soup import Soup, clipped, heights, islands, joined, welded
from hingeline.shape.moments import area_vectors

# How far outside the surface things may reach, in chords: through its skin, and past its edges.
_SKIN = (0.02, 0.15)
_CLOSE = (0.1, 0.3)
_FITTING = (0.22, 0.3)


@dataclass(frozen=True, eq=False)
class Choice:
    bounds: Bounds
    skin: Soup
    fittings: Soup
    """Small things that stand on the skin, and go with it whole."""
    passed_over: Soup
    """What lies within the planes, and stays."""
    used: Bools
    """Which of the given triangles gave a piece."""
    remnants: Soup
    """The rest of those."""


def choose(skin: Skin, near: Soup) -> Choice:
    """`near` is in the site's axes. A control takes the tip with it, unless something else stands there."""
    if skin.site.build == "plate":
        return _chosen(skin, near, bounds_of(skin, takes_tip=False))
    takes_tip = skin.site.reaches_tip
    if takes_tip and skin.site.build == "split":  # a tip's face belongs to neither leaf
        skin = replace(skin, span=(skin.span[0], float(skin.stations[-2])))
    for _ in range(3):
        choice = _chosen(skin, near, bounds_of(skin, takes_tip and skin.span[1] == skin.site.span[1]))
        if (span := clear_span(skin, choice.passed_over.points, len(choice.bounds.ends) == 1)) == skin.span:
            break
        skin = replace(skin, span=span)
    return choice


def is_upper(skin: Skin, pieces: Soup) -> Bools:
    """Where the two skins all but touch, the way that a triangle faces tells them apart."""
    centres = pieces.points.mean(axis=1)
    _, lower, upper = skin.at(centres)
    facing = area_vectors(pieces.points)[:, HEIGHT] * np.linalg.det(skin.site.axes)
    above = (centres[:, HEIGHT] - (lower + upper) / 2) / skin.site.scale(centres[:, SPAN])
    is_clear = np.abs(above) > 0.006
    is_inside_out = (facing * np.sign(above))[is_clear].sum() < 0.0
    upper_side: Bools = np.where(is_clear | (facing == 0.0), above > 0.0, (facing > 0.0) != is_inside_out)
    return upper_side


def _chosen(skin: Skin, near: Soup, bounds: Bounds) -> Choice:
    inside, rows, outside, outside_rows = clipped(near, bounds.planes)
    vertices = welded(np.concatenate([inside.points, outside.points]))
    vectors = area_vectors(inside.points)
    is_flat = np.abs(vectors[:, HEIGHT]) > 0.7 * np.linalg.norm(vectors, axis=1)
    corners_through, corners_past = skin.distance(inside.points)
    through, past = corners_through.max(axis=1), corners_past.max(axis=1)
    middle_through, middle_past = skin.distance(inside.points.mean(axis=1))
    lies_on = (middle_through < _SKIN[0]) & (middle_past < _SKIN[1]) & (through < _CLOSE[0]) & (past < _CLOSE[1])
    is_skin = np.where(is_flat, lies_on, (through < _SKIN[0]) & (past < _SKIN[1]))

    # A low bump is skin too, but at an end of the control it is the foot of a fairing.
    at_end = np.any([heights(inside.points, plane).min(axis=1) == 0.0 for plane in bounds.ends], axis=0)
    is_low = (through < np.where(at_end, 2 * _SKIN[0], _CLOSE[0])) & (past < np.where(at_end, _SKIN[1], _CLOSE[1]))
    cover = np.abs(vectors[:, HEIGHT]) * is_skin
    is_skin[~is_skin] = _all(islands(vertices[: len(inside)][~is_skin]), is_low[~is_skin])

    # A body that only passes through, such as a strut or the fuselage, has little skin here and much else.
    island = islands(vertices[: len(inside)])
    is_small, is_host = (through < _FITTING[0]) & (past < _FITTING[1]), _total(island, cover) > 0.08 * cover.sum()
    is_skin = np.where(is_host, is_skin | _all(island, is_small & ~at_end), _all(island, is_skin))
    if skin.site.build == "plate":
        is_skin &= is_upper(skin, inside) & is_flat
    is_skin &= ~_scraps(vertices[: len(inside)], is_skin, cover, island)

    # What would be left hanging in the air goes along: it stands on the control, and reaches nothing else.
    left = islands(vertices[np.concatenate([~is_skin, np.ones(len(outside), bool)])])
    if skin.site.build == "plate":
        is_small &= is_upper(skin, inside) & (through > 0.0)
    touches = np.maximum(corners_through - _SKIN[0], corners_past - _SKIN[1]).min(axis=1) < 0.0
    is_small, touches = (np.concatenate([each[~is_skin], np.zeros(len(outside), bool)]) for each in (is_small, touches))
    is_fitting = np.zeros(len(inside), bool)
    is_fitting[~is_skin] = (_all(left, is_small) & ~_all(left, ~touches))[: (~is_skin).sum()]

    is_taken = is_skin | is_fitting
    used = np.bincount(rows[is_taken], minlength=len(near)) > 0
    remnants = joined([outside[used[outside_rows]], inside[~is_taken & used[rows]]])
    return Choice(bounds, inside[is_skin], inside[is_fitting], inside[~is_taken], used, remnants)


def _scraps(vertices: Ints, is_skin: Bools, cover: Floats, island: Ints) -> Bools:
    """Odd triangles that lie where the skin does, but hold only to something that stays."""
    is_scrap = np.zeros(len(is_skin), bool)
    is_scrap[is_skin] = _total(islands(vertices[is_skin]), cover[is_skin]) < 0.02 * cover.sum()
    return is_scrap & ~_all(island, is_skin)


def _total(groups: Ints, values: Floats | Bools) -> Floats:
    """For each member, the sum over its group."""
    return np.asarray(np.bincount(groups, values)[groups], dtype=np.float64)


def _all(groups: Ints, flags: Bools) -> Bools:
    return _total(groups, ~flags) < 1.0
