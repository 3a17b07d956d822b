"""Settle where each control's cut starts and ends, before any is made."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from hingeline.common.arrays import Bools, Floats
from hingeline.rig.cutting.site import HEIGHT, SPAN, Site, X
from hingeline.rig.cutting.soup import ON_PLANE, islands, welded
from hingeline.rig.cutting.stock import Stock
from hingeline.shape.moments import area_vectors

_HINGED_AFT = ("trailing", "split")
_MOST_BEND, _STRAIGHT = 0.3, 0.06
"""How far a straight hinge may stray from the stated one, as a share of the control's chord: in all, and in a part."""
_MOST_GROWTH = 0.5


def with_fitted_spans(sites: Sequence[Site], stock: Stock) -> list[Site]:
    """A control that grows takes the room from its neighbour."""
    straight = [_straight_run(site) for site in sites]
    spans = [_over_modelled_surfaces(site, stock) for site in straight]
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


def _straight_run(site: Site) -> Site:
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
    if (np.abs(misses(middle)[middle]) < _MOST_BEND).all() and (misses(middle)[:-1] > -2 * _MOST_BEND).all():
        return site
    for first, last in sorted(combinations(range(len(stations)), 2), key=lambda ends: ends[0] - ends[1]):
        run = slice(first, last + 1)
        if (np.abs(misses(run)[run]) < _STRAIGHT).all():
            break
    return replace(site, span=(float(stations[first]), float(stations[last])))


def _over_modelled_surfaces(site: Site, stock: Stock) -> tuple[float, float]:
    """Artists often model a control as a shell or a colour of its own, and leave it unnamed. Take all of its span."""
    if site.build not in _HINGED_AFT:
        return site.span
    (inner, outer), share = site.span, 1.0 - site.shares[0]
    room = _MOST_GROWTH * (outer - inner)
    around = replace(site, span=(inner - room, outer + room), shares=(site.shares[0] - 0.9 * share, 1.0))
    near = stock.uncut(around.box())
    points, materials = near.turned(site.axes).points, stock.materials[near.sources]
    fits = _lies_within(around, points)
    rows = np.flatnonzero(fits.any(axis=1))
    points, materials, fits = points[rows], materials[rows], fits[rows]
    if not len(points):
        return site.span
    island = islands(welded(points + 10.0 * materials[:, None, None]))  # far apart, so that materials do not weld
    plan_areas = np.bincount(island, np.abs(area_vectors(points)[:, HEIGHT])) / 2
    own_area = share * (outer - inner) * site.outline(np.linspace(inner, outer, 5))[2].mean()
    low, high = inner, outer
    for shell in np.flatnonzero((np.bincount(island, ~fits.all(axis=1)) == 0) & (plan_areas > 0.25 * own_area)):
        stations = points[island == shell, :, SPAN]
        start, end = float(stations.min()), float(stations.max())
        if min(end, outer) - max(start, inner) > 0.55 * (end - start):
            low, high = min(low, start - 10 * ON_PLANE), max(high, end + 10 * ON_PLANE)
    return low, high


def _lies_within(site: Site, points: Floats) -> Bools:
    stations = points[..., SPAN]
    (front, level, chord), scale = site.outline(stations), site.scale(stations)
    ahead_of_edge, share = (front + chord - points[..., X]) / scale, site.shares[1] - site.shares[0]
    is_along = (ahead_of_edge < share) & (ahead_of_edge > -0.3) & (stations > site.span[0]) & (stations < site.span[1])
    within: Bools = is_along & (np.abs(points[..., HEIGHT] - level) < 0.25 * scale)
    return within
