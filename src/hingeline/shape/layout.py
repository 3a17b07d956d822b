"""Decide which of a mesh's flat things are its wings, tailplane, canard and fins."""

from dataclasses import dataclass

import numpy as np

from hingeline.arrays import Floats
from hingeline.errors import HingelineError
from hingeline.shape.lifting import LiftingSurface, surface_of
from hingeline.shape.sheets import find_sheets
from hingeline.shape.slices import AFT, RIGHT, UP, Cut, cuts_of, slice_triangles

_SPANWISE_SLICES = 96
_UPRIGHT_SLICES = 64
_GAP_SHARE = 0.01
_STEEPEST_DIHEDRAL_DEG = 55.0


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

    @property
    def wing(self) -> LiftingSurface:
        return self.wings[0]

    @property
    def surfaces(self) -> list[LiftingSurface]:
        return [surface for surface in (*self.wings, self.tailplane, self.canard, *self.fins) if surface]


def spanwise_cuts(triangles: Floats) -> tuple[list[list[Cut]], float]:
    """The cuts of the right half, slice by slice, and the distance between slices."""
    return _cuts(triangles, RIGHT, 0.0, _SPANWISE_SLICES)


def find_layout(triangles: Floats, spanwise: list[list[Cut]], step: float) -> Layout:
    half_width = step * len(spanwise)
    flat = []
    for sheet in find_sheets(spanwise, step):
        tip = sheet[-1].station + 0.5 * step
        surface = surface_of(sheet, RIGHT, step, 0.0, tip)
        seen = len(sheet) * step
        if (
            abs(surface.dihedral_deg) < _STEEPEST_DIHEDRAL_DEG
            and seen > max(0.25 * tip, 2.5 * surface.thickness * surface.mean_chord)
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
    behind = [s for s in others if _arm(s, wing) > 0.8 * wing.mean_chord and s.area < 0.7 * wing.area]
    ahead = [s for s in others if _arm(s, wing) < -0.8 * wing.mean_chord and s.mean_chord < wing.mean_chord]
    return Layout(tuple(wings), _largest(behind), _largest(ahead), _fins(triangles, wing))


def _cuts(triangles: Floats, axis: int, start: float, count: int) -> tuple[list[list[Cut]], float]:
    step = (float(triangles[:, :, axis].max()) - start) / count
    stations = start + step * (np.arange(count) + 0.5)
    gap = _GAP_SHARE * float(np.ptp(triangles[:, :, AFT]))
    slices = slice_triangles(triangles, axis, stations)
    return [cuts_of(segments, float(station), gap) for segments, station in zip(slices, stations, strict=True)], step


def _arm(surface: LiftingSurface, wing: LiftingSurface) -> float:
    return float(surface.quarter_chord[AFT] - wing.quarter_chord[AFT])


def _is_clear(surface: LiftingSurface, wings: list[LiftingSurface]) -> bool:
    """A lowered flap or a second skin lies too close to a wing to be a wing of its own."""
    apart = [np.abs(surface.quarter_chord - wing.quarter_chord) / wing.mean_chord for wing in wings]
    return all(chords[UP] > 0.4 or chords[AFT] > 1.5 for chords in apart)


def _largest(surfaces: list[LiftingSurface]) -> LiftingSurface | None:
    return max(surfaces, key=lambda surface: surface.area * surface.span, default=None)


def _fins(triangles: Floats, wing: LiftingSurface) -> tuple[LiftingSurface, ...]:
    cuts, step = _cuts(triangles, UP, float(triangles[:, :, UP].min()), _UPRIGHT_SLICES)
    fins = []
    for sheet in find_sheets(cuts, step):
        fin = surface_of(sheet, UP, step, sheet[0].station - 0.5 * step, sheet[-1].station + 0.5 * step)
        right = fin.quarter_chord[RIGHT]
        if (
            abs(fin.dihedral_deg) <= 90 - _STEEPEST_DIHEDRAL_DEG
            and right > -0.04 * wing.span
            and fin.span > max(0.3, 3 * fin.thickness) * fin.mean_chord
            and fin.area > 0.02 * wing.area
            and _arm(fin, wing) > 0.4 * wing.mean_chord
        ):
            if right < 0.04 * wing.span:
                fin.leading_edges[:, RIGHT] = 0.0
            fins.append(fin)
    fins.sort(key=lambda fin: -fin.area * _arm(fin, wing))
    return tuple(fin for fin in fins[:3] if fin.area * _arm(fin, wing) > 0.25 * fins[0].area * _arm(fins[0], wing))
