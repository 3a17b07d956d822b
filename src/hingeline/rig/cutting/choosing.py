"""Of all that lies within a control's planes, choose what belongs to it."""

from dataclasses import dataclass

import numpy as np

from hingeline.arrays import Bools, Floats
from hingeline.rig.cutting.bounds import Bounds, bounds_of
from hingeline.rig.cutting.site import HEIGHT, SPAN
from hingeline.rig.cutting.skin import Skin
from hingeline.rig.cutting.soup import Soup, area_vectors, clipped, islands, joined, welded

# How far outside the surface things may reach, in chords: through its skin, and past its edges.
_SKIN = (0.02, 0.15)
_FITTING = (0.1, 0.3)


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
    if skin.site.reaches_tip and skin.span[1] == skin.site.span[1] and skin.site.build != "plate":
        choice = _chosen(skin, near, bounds_of(skin, takes_tip=True))
        if not _is_tip_taken(skin, choice.passed_over):
            return choice
        skin = Skin(skin.site, skin.stations, skin.shares, skin.lower, skin.upper, (skin.span[0], skin.stations[-2]))
    return _chosen(skin, near, bounds_of(skin, takes_tip=False))


def is_upper(skin: Skin, pieces: Soup) -> Bools:
    """Where the two skins all but touch, the way that a triangle faces tells them apart."""
    centres = pieces.points.mean(axis=1)
    _, lower, upper = skin.at(centres)
    facing = area_vectors(pieces.points)[:, HEIGHT] * np.linalg.det(skin.site.axes)
    above = (centres[:, HEIGHT] - (lower + upper) / 2) / skin.site.scale(centres[:, SPAN])
    is_clear = np.abs(above) > 0.006
    is_inside_out = (facing * np.sign(above))[is_clear].sum() < 0.0
    return np.where(is_clear | (facing == 0.0), above > 0.0, (facing > 0.0) != is_inside_out)


def _chosen(skin: Skin, near: Soup, bounds: Bounds) -> Choice:
    inside, rows, outside, outside_rows = clipped(near, bounds.planes)
    vectors = area_vectors(inside.points)
    is_flat = np.abs(vectors[:, HEIGHT]) > 0.7 * np.linalg.norm(vectors, axis=1)
    through, past = (each.max(axis=1) for each in skin.distance(inside.points))
    middle_through, middle_past = skin.distance(inside.points.mean(axis=1))
    is_close = (through < _FITTING[0]) & (past < _FITTING[1])
    lies_on = (middle_through < _SKIN[0]) & (middle_past < _SKIN[1]) & is_close
    is_skin = np.where(is_flat, lies_on, (through < _SKIN[0]) & (past < _SKIN[1]))

    # A body that only passes through, such as a strut or the fuselage, has little skin here and much else.
    island_of = islands(welded(near.points))
    island, count = island_of[rows], int(island_of.max(initial=0)) + 1
    cover = np.bincount(island, np.abs(vectors[:, HEIGHT]) * is_skin, count)

    def any_in_island(flags: Bools) -> Bools:
        return np.asarray(np.bincount(island, flags, count)[island] > 0)

    is_host = cover[island] > 0.08 * cover.sum()
    crosses = np.bincount(island_of[outside_rows], minlength=count)[island] > 0
    is_fitting = ~any_in_island(~is_close) & (is_host | ~crosses)
    is_skin &= is_host | ~any_in_island(~is_skin)
    is_skin |= is_fitting & is_host
    is_fitting &= ~is_skin
    if skin.site.build == "plate":
        on_top = is_upper(skin, inside)
        is_skin, is_fitting = is_skin & on_top & is_flat, is_fitting & ~any_in_island(~on_top)
    is_taken = is_skin | is_fitting
    used = np.bincount(rows[is_taken], minlength=len(near)) > 0
    remnants = joined([outside[used[outside_rows]], inside[~is_taken & used[rows]]])
    return Choice(bounds, inside[is_skin], inside[is_fitting], inside[~is_taken], used, remnants)


def _is_tip_taken(skin: Skin, others: Soup) -> bool:
    """Whether a winglet, an end plate or a T-tail's other surface touches the tip."""
    inner, outer = skin.span
    corners = others.points
    samples: Floats = np.concatenate([corners, (corners + np.roll(corners, 1, axis=1)) / 2], axis=1).reshape(-1, 3)
    through, past = skin.distance(samples)
    is_there = np.abs(samples[:, SPAN] - outer) < 0.1 * (outer - inner)
    return bool((is_there & (through < _FITTING[0]) & (past < _SKIN[1])).any())
