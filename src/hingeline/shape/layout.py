"""Decide which of a mesh's flat things are its wings, tailplane, canard and fins."""

from dataclasses import dataclass, replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.shape.fins import find_uprights
from hingeline.shape.lifting import STEEPEST_DIHEDRAL_DEG, LiftingSurface, surface_of
from hingeline.shape.sheets import Sheet, find_sheets
from hingeline.shape.slices import AFT, RIGHT, UP, Cut, even_cuts

_SPANWISE_SLICES = 96


class NoAircraftError(HingelineError):
    """The mesh lacks something that an aircraft needs. The message says what."""


@dataclass(frozen=True, eq=False)
class Layout:
    wings: tuple[LiftingSurface, ...]
    """The main wing first, then the other wings of a biplane, triplane or tandem."""
    tailplane: LiftingSurface | None
    canard: LiftingSurface | None
    fins: tuple[LiftingSurface, ...]
    """Largest first. One that is off the centreline is the right one of a pair."""
    winglets: tuple[LiftingSurface, ...] = ()
    ventral_fins: tuple[LiftingSurface, ...] = ()
    """Neither of these is among the `surfaces`."""

    @property
    def wing(self) -> LiftingSurface:
        return self.wings[0]

    @property
    def surfaces(self) -> list[LiftingSurface]:
        return [surface for surface in (*self.wings, self.tailplane, self.canard, *self.fins) if surface]


def spanwise_cuts(triangles: Floats) -> tuple[list[list[Cut]], float]:
    """The cuts of the right half, slice by slice, and the distance between slices."""
    return even_cuts(triangles, RIGHT, 0.0, _SPANWISE_SLICES)


def find_layout(triangles: Floats, spanwise: list[list[Cut]], step: float) -> Layout:
    half_width = step * len(spanwise)
    flat = []
    for sheet in find_sheets(spanwise, step):
        tip = _tip(sheet, spanwise, step)
        surface = surface_of(sheet, RIGHT, step, 0.0, tip)
        seen = len(sheet) * step
        if (
            abs(surface.dihedral_deg) < STEEPEST_DIHEDRAL_DEG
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
            if is_wing and abs(surface.dihedral_deg - wing.dihedral_deg) < 15 and _is_clear(surface, wings):
                wings.append(surface)
            else:
                others.append(surface)
    behind = [s for s in others if s.arm_from(wing) > 0.8 * wing.mean_chord and s.area < 0.7 * wing.area]
    ahead = [s for s in others if _leads(s, wing) and not _is_pylon(s, spanwise, step)]
    tailplane = _largest(behind)
    uprights = find_uprights(triangles, wing, tailplane)
    return Layout(tuple(wings), tailplane and _joined(tailplane, uprights.fins), _largest(ahead), *uprights)


def _tip(sheet: Sheet, spanwise: list[list[Cut]], step: float) -> float:
    """A wing reaches to the middle of a tip tank."""
    last, beyond = sheet[-1], spanwise[round(sheet[-1].station / step + 0.5) :]
    is_tank = len(beyond) < 0.15 * len(spanwise) and any(
        cut.front < last.front and cut.back > last.back and abs(cut.level - last.level) < cut.depth
        for cuts in beyond
        for cut in cuts
    )
    return last.station + 0.5 * step * (1 + is_tank * len(beyond))


def _leads(surface: LiftingSurface, wing: LiftingSurface) -> bool:
    """A close-coupled canard overlaps the wing but stands above it, as a slat does not."""
    middle = surface.quarter_chord
    [edge], _ = wing.at(middle[[RIGHT]])
    least_arm = 0.45 if middle[UP] - edge[UP] > 0.04 * wing.mean_chord else 0.8
    return surface.arm_from(wing) < -least_arm * wing.mean_chord and surface.mean_chord < wing.mean_chord


def _is_pylon(surface: LiftingSurface, spanwise: list[list[Cut]], step: float) -> bool:
    """It ends in a nacelle, where a canard ends in open air."""
    (aft, _, up), chord, tip = surface.leading_edges[-1], surface.chords[-1], round(surface.span / step)
    return any(
        cut.front < aft < cut.back and cut.depth > 0.4 * chord and abs(cut.level - up) < 0.5 * cut.depth
        for cuts in spanwise[tip + 1 : tip + 5]
        for cut in cuts
    )


def _joined(tailplane: LiftingSurface, fins: tuple[LiftingSurface, ...]) -> LiftingSurface:
    """A boom or a fin on its tip spoils a tailplane's last slices, but it reaches that far."""
    aft, right, up = tailplane.leading_edges[-1]
    for fin in fins:
        [edge], [chord] = fin.at(np.array([up]))
        overlaps = edge[AFT] < aft + tailplane.chords[-1] and aft < edge[AFT] + chord
        if overlaps and right < edge[RIGHT] < 1.35 * right and up > fin.stations[0] - 0.4 * fin.span:
            edges = tailplane.leading_edges.copy()
            edges[-1, RIGHT] = edge[RIGHT]
            return replace(tailplane, leading_edges=edges)
    return tailplane


def _is_clear(surface: LiftingSurface, wings: list[LiftingSurface]) -> bool:
    """A lowered flap or a second skin lies too close to a wing to be a wing of its own."""
    apart = [np.abs(surface.quarter_chord - wing.quarter_chord) / wing.mean_chord for wing in wings]
    return all(chords[UP] > 0.4 or chords[AFT] > 1.5 for chords in apart)


def _largest(surfaces: list[LiftingSurface]) -> LiftingSurface | None:
    return max(surfaces, key=lambda surface: surface.area * surface.span, default=None)
