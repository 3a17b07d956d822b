"""How Mach number changes each lifting surface, by linear theory.

Up to drag divergence it is the lattice with Prandtl and Glauert's rule. From Mach 1.2 it is the supersonic theory of
delta and rectangular wings. No theory holds between the two, where the step interpolates.
"""

import copy
import math
from collections.abc import Sequence

import numpy as np

from hingeline.aircraft.description import Description, Surface
from hingeline.aircraft.lattice import Lattice
from hingeline.aircraft.planform import FORWARD, Planform
from hingeline.common.arrays import Bools, Floats
from hingeline.physics.mach import MachEffect

SUPERSONIC_MACH_NUMBERS = (1.2, 1.35, 1.55, 1.8, 2.1, 2.5, 3.0, 3.7, 5.0)
_SUBSONIC_SHARES = (0.55, 0.75, 0.9, 1.0)  # of the drag-divergence Mach number
_DIVERGENCE_MARGIN = 0.06
_SUPERSONIC_DOWNWASH = 0.81  # 1.62 CL / (pi A), over the subsonic 2 CL / (pi A) (Raymer, eq. 16.21)
_QUARTER_TURN = (np.arange(256) + 0.5) * math.pi / 512


def critical_mach(description: Description) -> float:
    """From Korn's equation for drag divergence, at a lift coefficient of 0.3, for the first wing."""
    wing = next((surface for surface in description.surfaces if surface.role == "wing"), None)
    if wing is None:
        return 0.8
    cosine = math.cos(math.atan(_sweep_tangent(wing, 0.25)))
    divergence = 0.92 / cosine - wing.aerofoil.thickness / cosine**2 - 0.03 / cosine**3
    return float(np.clip(divergence - _DIVERGENCE_MARGIN, 0.5, 0.88))


def scheduled_mach_numbers(critical: float) -> tuple[float, ...]:
    return 0.0, *(share * (critical + _DIVERGENCE_MARGIN) for share in _SUBSONIC_SHARES), *SUPERSONIC_MACH_NUMBERS


def surface_members(lattice: Lattice) -> Bools:
    """(surfaces, strips): whether the strip belongs to the surface."""
    owners = [id(strip.surface) for strip in lattice.strips]
    return np.array([[owner == each for owner in owners] for each in dict.fromkeys(owners)])


def mach_effects(lattice: Lattice, mach: float) -> list[MachEffect]:
    """One for each row of `surface_members`."""
    members = surface_members(lattice)
    if mach < 1:
        alone, in_alpha = lattice.compressible_responses(mach)
        weights = members * lattice.lift_slopes * lattice.areas
        gains = (weights @ alone) / (weights @ lattice.effective_share)
        effects = [MachEffect(lift_gain=gain, vortex_share=1 / gain**2) for gain in gains.tolist()]
    else:
        effects = [_supersonic_effect(lattice, member, mach) for member in members]
        in_alpha = _supersonic_alpha_response(lattice, np.array([effect.lift_gain for effect in effects]) @ members)

    # A gain alone would miss the change in the surfaces' downwash on each other, and so in the neutral point.
    gains = np.array([effect.lift_gain for effect in effects])
    lifts = members * lattice.lift_slopes * lattice.areas * lattice.angles_per_alpha
    by_surface = lifts @ lattice.effective_angles((members * lattice.angles_per_alpha).T * gains)
    upwash = np.linalg.lstsq(by_surface, lifts @ in_alpha - by_surface.sum(axis=1), rcond=1e-4)[0]
    return [effect._replace(upwash=each) for effect, each in zip(effects, upwash.tolist(), strict=True)]


def lattice_with(lattice: Lattice, effects: Sequence[MachEffect]) -> Lattice:
    """A lattice whose loads are those that the step finds with these effects."""
    each, changed = MachEffect(*(np.array(effects).T @ surface_members(lattice))), copy.copy(lattice)
    identity = np.eye(len(lattice.strips))
    changed.influence_matrix = identity - (identity - lattice.influence_matrix) * each.lift_gain
    changed.moment_volumes = lattice.moment_volumes * each.lift_gain
    changed.incidences = lattice.incidences + each.incidence
    changed.angles_per_alpha = lattice.angles_per_alpha * (1 + each.upwash)
    changed.positions = lattice.positions - np.outer(each.centre_shift * lattice.chords, FORWARD)
    changed.lever_arms = np.cross(changed.positions, lattice.normals)
    return changed


def supersonic_lift_slope(aspect_ratio: float, tip_share: float, mach: float) -> float:
    """The lesser of a delta's (Stewart) and Ackeret's 4 / beta, less half the lift in the tips' Mach cones (Busemann).

    `tip_share` is the tip's chord over the mean chord.
    """
    beta = math.sqrt(mach**2 - 1)
    reduced = beta * aspect_ratio
    delta = math.pi * aspect_ratio / (2 * _quarter_ellipse(min(reduced / 4, 1.0)))
    return min(delta, 4 / beta * (1 - min(tip_share, 1.0) ** 2 / (2 * max(reduced, 1.0))))


def _quarter_ellipse(minor: float) -> float:
    """A quarter of the perimeter, with a semi-major axis of 1: the elliptic integral E, by the midpoint rule."""
    return math.pi / 2 * float(np.hypot(np.cos(_QUARTER_TURN), minor * np.sin(_QUARTER_TURN)).mean())


def _supersonic_effect(lattice: Lattice, member: Bools, mach: float) -> MachEffect:
    """The lift acts at the centroid, camber gives none, and a leading edge behind the Mach cone keeps some suction."""
    surface, whole = lattice.strips[int(member.argmax())].surface, lattice.joined[member].any(axis=0)
    area, span = lattice.areas[whole].sum(), (lattice.areas / lattice.chords)[whole].sum()
    aspect_ratio = span**2 / area / (2 if surface.role == "fin" and surface.mirrored else 1)
    tip_chord = min(strip.surface.sections[-1].chord_m for strip in np.array(lattice.strips)[whole])
    slope = supersonic_lift_slope(aspect_ratio, tip_chord * span / area, mach)
    lifts = lattice.lift_slopes * lattice.areas * lattice.effective_share
    # What a fin carries over to the fuselage is confined to its root's Mach cone, which narrows.
    carried = max(lattice.areas[member].sum() - Planform(surface).area() * (1 + surface.mirrored), 0.0)
    reduced = aspect_ratio * math.sqrt(mach**2 - 1)
    gain = slope * (area - carried * reduced / (1 + reduced)) / lifts[whole].sum()

    forward, chords = lattice.positions[member, 0], lattice.chords[member]
    centroid = np.average(forward - chords / 4, weights=lattice.areas[member])
    shift = np.average(forward - centroid, weights=lifts[member]) / np.average(chords, weights=lifts[member])
    suction = math.sqrt(max(1 - (mach**2 - 1) / max(_sweep_tangent(surface, 0.0) ** 2, 1e-9), 0.0))
    twists = np.array([strip.twist for strip in lattice.strips])
    return MachEffect(
        lift_gain=gain,
        incidence=float(np.average((twists - lattice.incidences)[member], weights=lifts[member])),
        centre_shift=shift,
        cd_per_cl2=(1 - suction) * max(1 / slope - 1 / (math.pi * aspect_ratio), 0.0),
        vortex_share=suction / gain**2,
    )


def _supersonic_alpha_response(lattice: Lattice, gains: Floats) -> Floats:
    """Each strip's effective angle per radian of alpha. A surface acts only on those behind it."""
    response, angles = np.eye(len(gains)) - lattice.influence_matrix, lattice.angles_per_alpha
    middles = lattice.joined @ (lattice.areas * lattice.positions[:, 0]) / (lattice.joined @ lattice.areas)
    is_ahead = (middles > middles[:, None]) & ~lattice.joined
    alone = lattice.effective_share * angles
    return np.asarray(gains * (alone + _SUPERSONIC_DOWNWASH * (response * is_ahead) @ (gains * angles)))


def _sweep_tangent(surface: Surface, along_chord: float) -> float:
    outline = Planform(surface)
    return float(outline.point(0.0, along_chord)[0] - outline.point(1.0, along_chord)[0]) / outline.length
