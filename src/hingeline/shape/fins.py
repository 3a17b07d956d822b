"""Find a mesh's upright surfaces, and tell its fins from its winglets and ventral fins."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.fin_ends import square_end
from hingeline.shape.lifting import STEEPEST_DIHEDRAL_DEG, LiftingSurface, surface_of
from hingeline.shape.sheets import Sheet, find_sheets
from hingeline.shape.slices import AFT, RIGHT, UP, between, even_cuts

_SLICES = 80
_V_TAIL_DEG = 22.0


class Uprights(NamedTuple):
    fins: tuple[LiftingSurface, ...]
    winglets: tuple[LiftingSurface, ...]
    ventral_fins: tuple[LiftingSurface, ...]


def find_uprights(triangles: Floats, wing: LiftingSurface, tailplane: LiftingSurface | None) -> Uprights:
    """A plate on the wing tip, or under the tail, is a fin only on an aircraft that has no better one."""
    found = _upright_surfaces(triangles, wing)
    on_tips = [each for each in found if _is_on_tip(each, wing)]
    behind = [each for each in found if each.arm_from(wing) > 0.4 * wing.mean_chord and each.area > 0.02 * wing.area]
    fins = [each for each in behind if each not in on_tips]
    has_v_tail = tailplane is not None and abs(tailplane.dihedral_deg) > _V_TAIL_DEG
    if not fins and not has_v_tail:
        fins = [
            each for each in on_tips if each.area > 0.02 * wing.area and each.arm_from(wing) > 0.2 * wing.mean_chord
        ]
    fins.sort(key=lambda fin: -fin.area * fin.arm_from(wing))
    tail = fins[0] if fins else tailplane
    ventral = [each for each in found if tail and each not in on_tips and _hangs_under(each, tail, wing)]
    least = 0.25 * fins[0].area * fins[0].arm_from(wing) if fins else 0.0
    fins = [fin for fin in fins if fin not in ventral and fin.area * fin.arm_from(wing) > least][:3]
    return Uprights(tuple(fins), tuple(each for each in on_tips if each not in fins)[:2], tuple(ventral[:2]))


def _upright_surfaces(triangles: Floats, wing: LiftingSurface) -> list[LiftingSurface]:
    """Those on the centreline and to its right, largest first."""
    slices, step = even_cuts(triangles, UP, float(triangles[:, :, UP].min()), _SLICES)
    found: list[LiftingSurface] = []
    for sheet in (part for whole in find_sheets(slices, step) for part in _parted(whole, step)):
        seen = surface_of(sheet, UP, step, sheet[0].station - 0.5 * step, sheet[-1].station + 0.5 * step)
        right = seen.quarter_chord[RIGHT]
        if (
            abs(seen.dihedral_deg) <= 90 - STEEPEST_DIHEDRAL_DEG
            and right > -0.04 * wing.span
            and seen.span > max(0.15, 3 * seen.thickness) * seen.mean_chord
            and seen.mean_chord > 0.15 * wing.mean_chord
            and not any(other.holds(seen.quarter_chord[None], buried=True)[0] for other in found)
        ):
            on_body = right < max(min(1.2 * wing.exposed_from, 0.4 * wing.span), 0.1 * wing.span)
            near = between(
                triangles, AFT, min(cut.front for cut in sheet) - seen.span, max(cut.back for cut in sheet) + seen.span
            )
            root, tip = (square_end(near, cuts, step, on_body) for cuts in (sheet[::-1], sheet))
            whole = surface_of([root, *sheet, tip], UP, step, root.station, tip.station)
            surface = replace(whole, exposed_from=seen.exposed_from)
            if right < 0.04 * wing.span:
                surface.leading_edges[:, RIGHT] = 0.0
            found.append(surface)
    return found


def _parted(sheet: Sheet, step: float) -> list[Sheet]:
    """A fin goes on across a tailplane, but not across the body into a ventral fin."""
    gaps = [
        above.station - below.station - step > 0.35 * max(above.chord, below.chord) for below, above in pairwise(sheet)
    ]
    parts = [sheet[start:end] for start, end in pairwise([0, *(np.flatnonzero(gaps) + 1).tolist(), len(sheet)])]
    return sorted((part for part in parts if len(part) >= 3), key=len, reverse=True)


def _is_on_tip(upright: LiftingSurface, wing: LiftingSurface) -> bool:
    aft, right, _ = upright.quarter_chord
    [edge], [chord] = wing.at(np.array([0.97 * wing.span]))
    beside = upright.stations[0] - upright.span < edge[UP] < upright.stations[-1] + upright.span
    return bool(right > 0.9 * wing.span and beside and abs(aft - edge[AFT]) < 2 * max(chord, wing.mean_chord))


def _hangs_under(upright: LiftingSurface, tail: LiftingSurface, wing: LiftingSurface) -> bool:
    is_lower = upright.stations[-1] < tail.leading_edges[:, UP].min() + 0.2 * upright.span
    is_aft = upright.arm_from(wing) > 0.6 * tail.arm_from(wing)
    return bool(is_lower and is_aft and upright.thickness < 0.15 and 0.005 * wing.area < upright.area < tail.area)
