"""Wheels that spin, on legs that reach the nearest part of the airframe and may fold into it."""

import numpy as np

from hingeline.aircraft.description import Wheel
from hingeline.common.arrays import Floats
from hingeline.loft.mesh import AFT, RIGHT, UP, Mesh, Paint, joined, unit
from hingeline.loft.pieces import Piece, rig_extras, with_twins
from hingeline.loft.retraction import retracting
from hingeline.loft.skeleton import Skeleton
from hingeline.loft.solids import lathe, rings, rod

# In wheel radii: (along the axle, out from it).
_TYRE = np.array([(-0.26, 0.5), (-0.34, 0.68), (-0.29, 0.88), (-0.13, 1.0)])
_HUB = np.array([(-0.3, 0.0), (-0.28, 0.17), (-0.2, 0.24), (-0.26, 0.5)])


def lofted_gear(wheel: Wheel, skeleton: Skeleton, airframe: Mesh, fairings: bool) -> tuple[Mesh, list[Piece]]:
    radius = wheel.radius_m
    axle = np.array(wheel.contact_m) + radius * UP
    anchor = skeleton.nearest(axle + radius * UP)
    if abs(anchor[1] - axle[1]) < radius:
        anchor[1] = axle[1]
    if wheel.hinge_m:
        anchor = np.array(wheel.hinge_m, np.float64)
    faired = fairings and not wheel.retracts
    leg = _leg(axle, anchor, radius, sprung=not wheel.retracts, faired=faired)
    if faired:
        leg = joined([leg, _fairing(axle, radius)])
    extras = rig_extras("wheel", "rolls_forward", (0.0, 360.0), radius_m=float(radius))
    pieces = [Piece(wheel.name, _wheel(axle, radius), axle, -RIGHT, extras)]
    if not wheel.retracts:
        return leg.with_twin(wheel.mirrored), with_twins(pieces, wheel.mirrored)
    reach = float(np.linalg.norm(axle - anchor))
    stowed = np.array(wheel.stowed_m, np.float64) if wheel.stowed_m else skeleton.stowage(anchor, reach, radius)
    name = wheel.name.replace("wheel", "gear") if "wheel" in wheel.name else f"{wheel.name}_leg"
    bays, pieces = retracting(Piece(name, leg, anchor, RIGHT, children=tuple(pieces)), stowed, radius, airframe)
    return bays.with_twin(wheel.mirrored), with_twins(pieces, wheel.mirrored)


def _wheel(axle: Floats, radius: float) -> Mesh:
    far_side = np.array([-1.0, 1.0])
    profiles = [(_HUB, Paint.METAL), (_HUB[::-1] * far_side, Paint.METAL)]
    profiles.append((np.concatenate([_TYRE, _TYRE[::-1] * far_side]), Paint.BLACK))
    return joined(lathe(axle, RIGHT, profile * radius, paint, 16) for profile, paint in profiles)


def _leg(axle: Floats, anchor: Floats, radius: float, *, sprung: bool, faired: bool) -> Mesh:
    """A leaf spring where the airframe is off to one side, else a fork under an oleo strut."""
    reach = anchor - axle
    if abs(reach[1]) > radius:
        foot = axle + np.sign(reach[1]) * 0.42 * radius * RIGHT
        chords, thickness, paint = ((0.45, 0.85), 0.35, Paint.BODY) if sprung else ((0.3, 0.42), 1.0, Paint.METAL)
        stub = rod(axle, foot + 0.2 * (foot - axle), (0.3 * radius, 0.3 * radius), 1.0, Paint.METAL)
        return joined([stub, rod(foot, anchor, (chords[0] * radius, chords[1] * radius), thickness, paint)])
    crown, offset = axle + unit(reach) * 1.2 * radius, 0.42 * radius * RIGHT
    bar, piston, cylinder = ((share * radius, share * radius) for share in (0.24, 0.26, 0.42))
    rods = [rod(axle + side * offset, crown + side * offset, bar, 0.5, Paint.METAL) for side in (-1, 1)]
    rods += [rod(end - 1.15 * offset, end + 1.15 * offset, bar, 1.0, Paint.METAL) for end in (axle, crown)]
    if faired:  # the fork is inside the fairing
        rods, crown = [], axle + unit(reach) * radius
    if np.linalg.norm(reach) > 1.3 * radius:
        knee = crown + 0.3 * (anchor - crown)
        rods += [rod(crown, knee, piston, 1.0, Paint.METAL), rod(knee, anchor, cylinder, 1.0, Paint.BODY)]
    return joined(rods)


def _fairing(axle: Floats, radius: float) -> Mesh:
    along = (1 - np.cos(np.linspace(0.0, np.pi, 13)))[:, None] / 2
    fullness = np.sin(np.pi * along**0.68).clip(0.0).round(12)
    centres = axle + radius * ((4.9 * along - 1.75) * AFT + (0.24 + 0.16 * along) * UP)
    return rings(
        centres, 0.82 * radius * fullness**0.6 * UP, 0.52 * radius * fullness**0.8 * RIGHT, Paint.BODY, 14, 2.4
    )
