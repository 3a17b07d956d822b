"""Classify a mesh's lifting surfaces as wings, tailplane, canard, fins, winglets and ventral fins."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.common.geometry import area_vectors
from hingeline.shape.lifting import (
    MAX_DIHEDRAL_DEG,
    CutChain,
    LiftingSurface,
    edge_table,
    extrapolate_edges,
    find_chains,
    fit_lifting_surface,
)
from hingeline.shape.slices import (
    AFT,
    RIGHT,
    UP,
    SectionCut,
    envelope,
    evenly_spaced_cuts,
    line_hits,
    slice_triangles,
    triangles_in_range,
)

_SPANWISE_SLICES = 96

_VERTICAL_SLICES = 80
_V_TAIL_DEG = 22.0

_END_SLICES = 24
_CHORD_PROBES = (np.arange(16) + 0.5) / 16
_PARALLEL_COSINE = 0.97
_MAX_INTERRUPTION = 0.3  # chords


class NoAircraftError(HingelineError):
    """The mesh lacks something that an aircraft needs. The message says what."""


@dataclass(frozen=True, eq=False)
class SurfaceLayout:
    wings: tuple[LiftingSurface, ...]
    """The main wing first, then the other wings of a biplane, triplane or tandem."""
    tailplane: LiftingSurface | None
    canard: LiftingSurface | None
    fins: tuple[LiftingSurface, ...]
    """Largest first. One that is off the centreline is the right one of a pair."""
    winglets: tuple[LiftingSurface, ...] = ()
    ventral_fins: tuple[LiftingSurface, ...] = ()
    """These and the winglets are not among the `surfaces`."""

    @property
    def wing(self) -> LiftingSurface:
        return self.wings[0]

    @property
    def surfaces(self) -> list[LiftingSurface]:
        return [surface for surface in (*self.wings, self.tailplane, self.canard, *self.fins) if surface]


def spanwise_cuts(triangles: Floats) -> tuple[list[list[SectionCut]], float]:
    """The cuts of the right half, slice by slice, and the distance between slices."""
    return evenly_spaced_cuts(triangles, RIGHT, 0.0, _SPANWISE_SLICES)


def find_layout(triangles: Floats, spanwise: list[list[SectionCut]], step: float) -> SurfaceLayout:
    half_width = step * len(spanwise)
    flat = []
    for chain in find_chains(spanwise, step):
        tip = _tip_station(chain, spanwise, step)
        surface = fit_lifting_surface(chain, RIGHT, step, 0.0, tip)
        seen = len(chain) * step
        if (
            abs(surface.dihedral_deg) < MAX_DIHEDRAL_DEG
            and seen > max(0.25 * tip, max(2.5 * surface.thickness, 0.15) * surface.mean_chord)
            and tip > 0.3 * surface.mean_chord
        ):
            flat.append(surface)
    wide = [surface for surface in flat if surface.span > 0.6 * half_width]
    if not wide:
        raise NoAircraftError("no wing was found (nothing thin and level reaches out to its sides)")
    wing = max(wide, key=lambda surface: surface.area * surface.span)
    wings, others = [wing], []
    for surface in flat:
        if surface is not wing and surface.mean_chord > 0.15 * wing.mean_chord and surface.area > 0.025 * wing.area:
            is_wing = surface.span > 0.65 * wing.span and surface.area > 0.35 * wing.area and len(wings) < 3
            if is_wing and abs(surface.dihedral_deg - wing.dihedral_deg) < 15 and _is_separate_wing(surface, wings):
                wings.append(surface)
            else:
                others.append(surface)
    behind = [s for s in others if s.arm_from(wing) > 0.8 * wing.mean_chord and s.area < 0.7 * wing.area]
    ahead = [s for s in others if _is_canard(s, wing) and not _is_pylon(s, spanwise, step)]
    tailplane = _largest(behind)
    uprights = find_vertical_surfaces(triangles, wing, tailplane)
    return SurfaceLayout(
        tuple(wings), tailplane and _extend_to_fins(tailplane, uprights.fins), _largest(ahead), *uprights
    )


def _tip_station(chain: CutChain, spanwise: list[list[SectionCut]], step: float) -> float:
    """The station of a surface's tip. With a tip tank, that is the middle of the tank."""
    last, beyond = chain[-1], spanwise[round(chain[-1].station / step + 0.5) :]
    is_tank = len(beyond) < 0.15 * len(spanwise) and any(
        cut.front < last.front and cut.back > last.back and abs(cut.level - last.level) < cut.depth
        for cuts in beyond
        for cut in cuts
    )
    return last.station + 0.5 * step * (1 + is_tank * len(beyond))


def _is_canard(surface: LiftingSurface, wing: LiftingSurface) -> bool:
    """Whether it is ahead of the wing. A close-coupled canard overlaps the wing but, unlike a slat, is above it."""
    middle = surface.quarter_chord
    [edge], _ = wing.at(middle[[RIGHT]])
    least_arm = 0.45 if middle[UP] - edge[UP] > 0.04 * wing.mean_chord else 0.8
    return surface.arm_from(wing) < -least_arm * wing.mean_chord and surface.mean_chord < wing.mean_chord


def _is_pylon(surface: LiftingSurface, spanwise: list[list[SectionCut]], step: float) -> bool:
    """A pylon ends in a nacelle, and a canard in open air."""
    (aft, _, up), chord, tip = surface.leading_edges[-1], surface.chords[-1], round(surface.span / step)
    return any(
        cut.front < aft < cut.back and cut.depth > 0.4 * chord and abs(cut.level - up) < 0.5 * cut.depth
        for cuts in spanwise[tip + 1 : tip + 5]
        for cut in cuts
    )


def _extend_to_fins(tailplane: LiftingSurface, fins: tuple[LiftingSurface, ...]) -> LiftingSurface:
    """Extend a tailplane to a fin on its tip, which obscures its last slices."""
    aft, right, up = tailplane.leading_edges[-1]
    for fin in fins:
        [edge], [chord] = fin.at(np.array([up]))
        overlaps = edge[AFT] < aft + tailplane.chords[-1] and aft < edge[AFT] + chord
        if overlaps and right < edge[RIGHT] < 1.35 * right and up > fin.stations[0] - 0.4 * fin.span:
            edges = tailplane.leading_edges.copy()
            edges[-1, RIGHT] = edge[RIGHT]
            return replace(tailplane, leading_edges=edges)
    return tailplane


def _is_separate_wing(surface: LiftingSurface, wings: list[LiftingSurface]) -> bool:
    """A lowered flap or a second skin lies too close to a wing to be another wing."""
    apart = [np.abs(surface.quarter_chord - wing.quarter_chord) / wing.mean_chord for wing in wings]
    return all(chords[UP] > 0.4 or chords[AFT] > 1.5 for chords in apart)


def _largest(surfaces: list[LiftingSurface]) -> LiftingSurface | None:
    return max(surfaces, key=lambda surface: surface.area * surface.span, default=None)


class VerticalSurfaces(NamedTuple):
    fins: tuple[LiftingSurface, ...]
    winglets: tuple[LiftingSurface, ...]
    ventral_fins: tuple[LiftingSurface, ...]


def find_vertical_surfaces(
    triangles: Floats, wing: LiftingSurface, tailplane: LiftingSurface | None
) -> VerticalSurfaces:
    """A plate on the wing tip or under the tail counts as a fin only if there is no other fin."""
    found = _vertical_candidates(triangles, wing)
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
    ventral = [each for each in found if tail and each not in on_tips and _is_ventral(each, tail, wing)]
    least = 0.25 * fins[0].area * fins[0].arm_from(wing) if fins else 0.0
    fins = [fin for fin in fins if fin not in ventral and fin.area * fin.arm_from(wing) > least][:3]
    return VerticalSurfaces(tuple(fins), tuple(each for each in on_tips if each not in fins)[:2], tuple(ventral[:2]))


def _vertical_candidates(triangles: Floats, wing: LiftingSurface) -> list[LiftingSurface]:
    """The vertical surfaces on the centreline and to its right, largest first."""
    slices, step = evenly_spaced_cuts(triangles, UP, float(triangles[:, :, UP].min()), _VERTICAL_SLICES)
    found: list[LiftingSurface] = []
    for chain in (part for whole in find_chains(slices, step) for part in _split_at_fuselage(whole, step)):
        seen = fit_lifting_surface(chain, UP, step, chain[0].station - 0.5 * step, chain[-1].station + 0.5 * step)
        right = seen.quarter_chord[RIGHT]
        if (
            abs(seen.dihedral_deg) <= 90 - MAX_DIHEDRAL_DEG
            and right > -0.04 * wing.span
            and seen.span > max(0.15, 3 * seen.thickness) * seen.mean_chord
            and seen.mean_chord > 0.15 * wing.mean_chord
            and not any(other.holds(seen.quarter_chord[None], buried=True)[0] for other in found)
        ):
            on_body = right < max(min(1.2 * wing.exposed_from, 0.4 * wing.span), 0.1 * wing.span)
            near = triangles_in_range(
                triangles, AFT, min(cut.front for cut in chain) - seen.span, max(cut.back for cut in chain) + seen.span
            )
            root, tip = (equivalent_end_cut(near, cuts, step, on_body) for cuts in (chain[::-1], chain))
            whole = fit_lifting_surface([root, *chain, tip], UP, step, root.station, tip.station)
            surface = replace(whole, exposed_from=seen.exposed_from)
            if right < 0.04 * wing.span:
                surface.leading_edges[:, RIGHT] = 0.0
            found.append(surface)
    return found


def _split_at_fuselage(chain: CutChain, step: float) -> list[CutChain]:
    """Split a chain at large gaps. A fin continues across a tailplane, but not across the fuselage."""
    gaps = [
        above.station - below.station - step > 0.35 * max(above.chord, below.chord) for below, above in pairwise(chain)
    ]
    parts = [chain[start:end] for start, end in pairwise([0, *(np.flatnonzero(gaps) + 1).tolist(), len(chain)])]
    return sorted((part for part in parts if len(part) >= 3), key=len, reverse=True)


def _is_on_tip(upright: LiftingSurface, wing: LiftingSurface) -> bool:
    aft, right, _ = upright.quarter_chord
    [edge], [chord] = wing.at(np.array([0.97 * wing.span]))
    beside = upright.stations[0] - upright.span < edge[UP] < upright.stations[-1] + upright.span
    return bool(right > 0.9 * wing.span and beside and abs(aft - edge[AFT]) < 2 * max(chord, wing.mean_chord))


def _is_ventral(upright: LiftingSurface, tail: LiftingSurface, wing: LiftingSurface) -> bool:
    is_lower = upright.stations[-1] < tail.leading_edges[:, UP].min() + 0.2 * upright.span
    is_aft = upright.arm_from(wing) > 0.6 * tail.arm_from(wing)
    return bool(is_lower and is_aft and upright.thickness < 0.15 and 0.005 * wing.area < upright.area < tail.area)


def equivalent_end_cut(triangles: Floats, chain: CutChain, step: float, on_body: bool) -> SectionCut:
    """A square end for a fin, placed so that the fin has all of its exposed area.

    A chain stops at its last clean section, but the slices beyond, which graze the fuselage or a tailplane, may still
    be mostly fin.
    """
    last, edges = chain[-1], edge_table(chain)
    start, slopes = edges[-1], extrapolate_edges(edges, 1.0) - extrapolate_edges(edges, 0.0)
    length = last.station - chain[0].station
    pace = math.copysign(max(0.7 * abs(length), 2 * step), length) / _END_SLICES
    rows = start + slopes * pace * (np.arange(_END_SLICES)[:, None] + 0.5)
    half_depths = 1.3 * _half_thicknesses(triangles, chain[len(chain) // 2]) + 0.01

    triangles = triangles_in_range(
        triangles_in_range(triangles, UP, *np.sort(rows[[0, -1], 0])), AFT, rows[:, 1].min(), rows[:, 2].max()
    )
    normals = area_vectors(triangles)[:, 1:]
    is_flank = np.abs(normals @ [1.0, -slopes[3]]) > _PARALLEL_COSINE * math.hypot(1, slopes[3]) * np.hypot(*normals.T)
    rising = slice(None, None, 1 if pace > 0 else -1)
    flanks, others = (slice_triangles(triangles[each], UP, rows[rising, 0])[rising] for each in (is_flank, ~is_flank))
    clear, hidden = 0.0, list[float]()
    for (_, front, back, level), flank, other in zip(rows, flanks, others, strict=True):
        if back <= front or len(hidden) * abs(pace) > _MAX_INTERRUPTION * last.chord:
            break
        columns, middle = front + _CHORD_PROBES * (back - front), np.array([0.0, level])
        share = _exposed_fraction(flank - middle, other - middle, columns, half_depths * (back - front), on_body)
        if share > 0.9:  # the fin continues beyond a tailplane, so the hidden slices count too
            clear, hidden = clear + sum(hidden), []
        clear += share
        if share < 0.6:
            hidden.append(1 - share)
    station, front, back, level = (start + slopes * pace * max(clear, 0.1)).tolist()
    back = max(back, front + 0.1 * last.chord)
    return last._replace(station=station, front=front, back=back, front_level=level, back_level=level)


def _half_thicknesses(triangles: Floats, cut: SectionCut) -> Floats:
    """A clean section's half-thickness at each of `_CHORD_PROBES`, in chords."""
    [segments] = slice_triangles(triangles, UP, np.array([cut.station]))
    column, right = line_hits(segments, cut.front + _CHORD_PROBES * cut.chord)
    aside = np.abs(right - cut.level)
    own = aside < cut.depth + 0.1 * cut.chord
    profile: Floats = (
        np.nan_to_num(envelope(column[own], aside[own], len(_CHORD_PROBES))[1], nan=0.5 * cut.depth) / cut.chord
    )
    return profile


def _exposed_fraction(flank: Floats, other: Floats, columns: Floats, half_depths: Floats, on_body: bool) -> float:
    """The fraction of a slice's columns that meet the fin's skin outside the fuselage."""
    (flank_column, flank_aside), (other_column, other_aside) = line_hits(flank, columns), line_hits(other, columns)
    own = np.abs(flank_aside) <= half_depths[flank_column]
    column = np.concatenate([flank_column[~own], other_column])
    left, right = envelope(column, np.concatenate([flank_aside[~own], other_aside]), len(columns))
    # A third skin in one column is the side of a body that the fin is embedded in.
    depths = (flank_aside / half_depths[flank_column]).round(3)
    skins = set(zip(flank_column[own].tolist(), depths[own].tolist(), strict=True))
    counts = np.bincount(np.array([number for number, _ in skins], np.int64), minlength=len(columns))
    shut_in = (counts > 2) | ((left < 0) & (right > 0))
    return float(np.mean((counts > 0) & ~(shut_in & on_body)))
