"""How the strips act on each other: a vortex lattice of one horseshoe a strip (Weissinger), solved once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Description, Surface
from hingeline.aircraft.fuselage import fuselage_shape
from hingeline.aircraft.planform import FORWARD, Strip, strips_of
from hingeline.arrays import Bools, Floats

# A surface that lies in another's wake would otherwise feel the singularity of a line vortex.
_CORE_IN_CHORDS = 0.25
_END_PLATE_CORE_IN_CHORDS = 0.03


class Coupling(NamedTuple):
    induced: Floats
    """(strips, strips): each strip's induced flow, for a unit of flow through each strip."""
    effective_share: Floats
    """What is left of each strip's angle of attack when its own surface meets the air evenly."""
    drag_share: Floats
    """The share of the induced angle that comes from the wake, and so tilts the lift back."""


def couple(strips: Sequence[Strip]) -> Coupling:
    if not strips:
        return Coupling(np.zeros((0, 0)), np.zeros(0), np.zeros(0))
    chords, widths = np.array([(strip.chord, strip.width) for strip in strips]).T
    joined = np.array([[_joined(one.surface, other.surface) for other in strips] for one in strips])
    capped = np.array([[_caps(one.surface, other.surface) for other in strips] for one in strips])
    cores = np.where(joined, 1e-5, np.where(capped | capped.T, _END_PLATE_CORE_IN_CHORDS, _CORE_IN_CHORDS))
    downwash, far_downwash = _downwash(strips, cores * chords)
    # A section's circulation is pi c times the flow through it; whatever the lattice takes from that is induced.
    induced = np.eye(len(strips)) - np.linalg.pinv(downwash, rcond=1e-6) / (np.pi * chords[:, None])

    circulation = np.linalg.pinv(downwash * joined, rcond=1e-6).sum(axis=1)
    effective_share = circulation / (np.pi * chords)
    lift = circulation * widths
    trefftz_drag = _sum_by_surface(lift * ((far_downwash * joined) @ circulation) / 2, joined)
    drag_share = trefftz_drag / _sum_by_surface(lift * (1 - effective_share), joined)
    return Coupling(induced, effective_share, np.clip(drag_share, 0.0, 1.0))


def neutral_point_aft_m(description: Description) -> float:
    """The point about which the pitching moment does not change with the angle of attack, on the drawing."""
    strips = strips_of(description)
    upward = np.array([-strip.normal[2] for strip in strips])
    lift = 2 * np.pi * np.array([strip.area for strip in strips]) * upward * (upward - couple(strips).induced @ upward)
    aft = np.array([-strip.centre[0] for strip in strips])
    return float((lift @ aft - fuselage_shape(description).pitch_volume) / lift.sum())


def _sum_by_surface(values: Floats, joined: Bools) -> Floats:
    return np.asarray(joined @ values)


def _joined(one: Surface, other: Surface) -> bool:
    """Whether two surfaces are one sheet, as when an outer panel or a winglet starts at a wing's tip."""
    return one is other or any(
        np.linalg.norm(np.subtract(tip.leading_edge_m, root.leading_edge_m)) < 0.05 * tip.chord_m
        for tip, root in ((one.sections[-1], other.sections[0]), (other.sections[-1], one.sections[0]))
    )


def _caps(tailplane: Surface, fin: Surface) -> bool:
    """Whether they make a T-tail, whose tailplane is an end plate to its fin."""
    if (tailplane.role, fin.role) != ("tailplane", "fin"):
        return False
    root, tip = tailplane.sections[0], fin.sections[-1]
    aft, right, up = (a - b for a, b in zip(root.leading_edge_m, tip.leading_edge_m, strict=True))
    return abs(aft) < tip.chord_m and abs(right) + abs(up) < 0.1 * tip.chord_m


def _downwash(strips: Sequence[Strip], core: Floats) -> tuple[Floats, Floats]:
    """At each flow point, and far behind it, for a unit of circulation round each strip (Biot-Savart)."""
    points = np.array([strip.flow_point for strip in strips])[:, None]
    normals = np.array([strip.normal for strip in strips])[:, None]
    from_start = points - np.array([strip.start for strip in strips])
    from_end = points - np.array([strip.end for strip in strips])

    def dot(a: Floats, b: Floats) -> Floats:
        return np.asarray((a * b).sum(axis=-1))

    def unit(a: Floats) -> Floats:
        return np.asarray(a / np.sqrt(dot(a, a) + core**2)[..., None])

    def trailing_leg(offset: Floats) -> Floats:
        swirl = np.cross(-FORWARD, offset)
        return dot(swirl, normals) / (dot(swirl, swirl) + core**2)

    bound_vortex, swirl = from_start - from_end, np.cross(from_start, from_end)
    bound = dot(swirl, normals) * dot(bound_vortex, unit(from_start) - unit(from_end))
    bound /= dot(swirl, swirl) + core**2 * dot(bound_vortex, bound_vortex)
    leaving, arriving = trailing_leg(from_end), -trailing_leg(from_start)
    near = bound + leaving * (1 - unit(from_end)[..., 0]) + arriving * (1 - unit(from_start)[..., 0])
    return -near / (4 * np.pi), -(leaving + arriving) / (2 * np.pi)
