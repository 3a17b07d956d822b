"""Linear aerodynamics by a vortex lattice with one horseshoe vortex per strip (Weissinger), and static stability."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hingeline.aircraft.aircraft import body_point
from hingeline.aircraft.description import Description, Surface
from hingeline.aircraft.planform import (
    FORWARD,
    Strip,
    fuselage_shape,
    reference,
    strips_of,
)
from hingeline.aircraft.profile import strip_section
from hingeline.common.arrays import Bools, Floats
from hingeline.rig.kinds import PITCHING

# A surface that lies in another's wake would otherwise feel the singularity of a line vortex.
_CORE_IN_CHORDS = 0.25
_END_PLATE_CORE_IN_CHORDS = 0.03

Axis = Literal["pitch", "yaw"]

STEERING = {"pitch": PITCHING, "roll": {"aileron", "elevon"}, "yaw": {"rudder", "ruddervator", "drag_rudder"}}
"""The kinds of control that steer about each axis."""

_MIN_STATIC_MARGIN = 0.01  # in mean chords
_MIN_CN_BETA = 0.01  # per radian


class StaticDerivatives(NamedTuple):
    """Per radian and over dynamic pressure, about the centre of mass, with the fuselage."""

    lift_slope: float
    """CL_alpha S."""
    pitch_stiffness: float
    """-Cm_alpha S c."""
    yaw_stiffness: float
    """Cn_beta S b."""


class Lattice:
    """An aircraft's strips and their influence on each other. Vectors are in body axes, about the centre of mass."""

    def __init__(self, description: Description) -> None:
        self.strips = strips = strips_of(description)
        self.lift_slopes, zero_lift_angles, cm0 = np.reshape([strip_section(s)[:3] for s in strips], (-1, 3)).T
        self.influence_matrix, self.effective_share, self.induced_drag_share = _influence(strips, self.lift_slopes)
        self.normals, self.span_axes, centres, flow_points = (
            np.array([getattr(strip, name) for strip in strips]).reshape(-1, 3)
            for name in ("normal", "span_axis", "centre", "flow_point")
        )
        datum = body_point(description, (0.0, 0.0, 0.0))
        self.positions, self.flow_points = centres + datum, flow_points + datum
        self.areas, self.chords = np.array([(strip.area, strip.chord) for strip in strips]).reshape(-1, 2).T
        self.incidences: Floats = np.array([strip.twist for strip in strips]) - zero_lift_angles
        """Of each strip's zero-lift line."""
        self.cm0: Floats = cm0
        self._fuselage = fuselage_shape(description)

    def effective_angles(self, angles: Floats) -> Floats:
        """Each strip's angle of attack, less the downwash."""
        return np.asarray(angles - self.influence_matrix @ angles)

    def loads(self, angles: Floats, section_cm: Floats | float = 0.0) -> tuple[float, Floats]:
        """The lift, and the rolling, pitching and yawing moments, over dynamic pressure, for each strip's angle."""
        forces = self.lift_slopes * self.areas * self.effective_angles(angles)
        section_moments = self.areas * self.chords * section_cm
        moments = forces @ np.cross(self.positions, self.normals) + section_moments @ self.span_axes
        return float(-forces @ self.normals[:, 2]), moments

    def static_derivatives(self) -> StaticDerivatives:
        (lift_slope, by_alpha), (_, by_beta) = self.loads(-self.normals[:, 2]), self.loads(-self.normals[:, 1])
        pitch_slope, yaw_slope = by_alpha[1] + self._fuselage.pitch_volume, by_beta[2] - self._fuselage.yaw_volume
        return StaticDerivatives(lift_slope, -float(pitch_slope), float(yaw_slope))


def _influence(strips: Sequence[Strip], lift_slopes: Floats) -> tuple[Floats, Floats, Floats]:
    """The influence matrix, and each strip's effective share and induced drag share.

    The matrix gives each strip's downwash per unit of normal flow at each strip. The effective share is the fraction of
    a strip's angle of attack that remains after downwash, when its whole surface is at one angle. The induced drag
    share is the fraction of the downwash that comes from the trailing wake (in the Trefftz plane), and so tilts the
    lift back.
    """
    if not strips:
        return np.zeros((0, 0)), np.zeros(0), np.zeros(0)
    chords, widths = np.array([(strip.chord, strip.width) for strip in strips]).T
    surfaces = {id(strip.surface): strip.surface for strip in strips}
    numbers = [list(surfaces).index(id(strip.surface)) for strip in strips]
    joined, capped = (
        np.array([[holds(one, other) for other in surfaces.values()] for one in surfaces.values()])[
            np.ix_(numbers, numbers)
        ]
        for holds in (_are_joined, _is_t_tail)
    )
    cores = np.where(joined, 1e-5, np.where(capped | capped.T, _END_PLATE_CORE_IN_CHORDS, _CORE_IN_CHORDS))
    downwash, far_downwash = _downwash(strips, cores * chords)
    # A 2D section's circulation is a c / 2 times its normal flow, where a horseshoe by itself has a slope a of 2 pi.
    # The lattice's shortfall from that is the downwash.
    section_circulation = lift_slopes * chords / 2
    downwash += np.diag(1 / section_circulation - 1 / (np.pi * chords))
    induced = np.eye(len(strips)) - np.linalg.pinv(downwash, rcond=1e-6) / section_circulation[:, None]

    circulation = np.linalg.pinv(downwash * joined, rcond=1e-6).sum(axis=1)
    effective_share = circulation / section_circulation
    lift = circulation * widths
    trefftz_drag = _sum_by_surface(lift * ((far_downwash * joined) @ circulation) / 2, joined)
    induced_drag_share = trefftz_drag / _sum_by_surface(lift * (1 - effective_share), joined)
    return induced, effective_share, np.clip(induced_drag_share, 0.0, 1.0)


def neutral_point_aft_m(description: Description) -> float:
    """The aft coordinate of the point about which Cm does not change with the angle of attack."""
    lift_slope, pitch_stiffness, _ = Lattice(description).static_derivatives()
    return description.mass.centre_m[0] + pitch_stiffness / lift_slope


def unstable_axes(description: Description) -> tuple[Axis, ...]:
    """The axes that are statically unstable, or nearly neutral."""
    if not description.surfaces:
        return ("pitch", "yaw")
    lift_slope, pitch_stiffness, yaw_stiffness = Lattice(description).static_derivatives()
    area, span, chord = reference(description)
    is_stable: dict[Axis, bool] = {
        "pitch": pitch_stiffness >= _MIN_STATIC_MARGIN * lift_slope * chord,
        "yaw": yaw_stiffness >= _MIN_CN_BETA * area * span,
    }
    return tuple(axis for axis, stable in is_stable.items() if not stable)


def instability_notes(description: Description) -> tuple[str, ...]:
    if not description.surfaces or not (axes := unstable_axes(description)):
        return ()
    kinds = {control.kind for surface in description.surfaces for control in surface.controls}
    shape = f"Its shape is unstable in {' and '.join(axes)}"
    if lacking := [axis for axis in axes if kinds.isdisjoint(STEERING[axis])]:
        return (f"{shape}, and it has no {' or '.join(lacking)} control that could steady it. Add one.",)
    return (f"{shape}, so it flies with stability augmentation.",)


def _sum_by_surface(values: Floats, joined: Bools) -> Floats:
    return np.asarray(joined @ values)


def _are_joined(one: Surface, other: Surface) -> bool:
    """Whether two surfaces are continuous, as when an outer panel or a winglet starts at a wing's tip."""
    return one is other or any(
        np.linalg.norm(np.subtract(tip.leading_edge_m, root.leading_edge_m)) < 0.05 * tip.chord_m
        for tip, root in ((one.sections[-1], other.sections[0]), (other.sections[-1], one.sections[0]))
    )


def _is_t_tail(tailplane: Surface, fin: Surface) -> bool:
    """Whether they make a T-tail, whose tailplane is an end plate to its fin."""
    if (tailplane.role, fin.role) != ("tailplane", "fin"):
        return False
    root, tip = tailplane.sections[0], fin.sections[-1]
    aft, right, up = (a - b for a, b in zip(root.leading_edge_m, tip.leading_edge_m, strict=True))
    return abs(aft) < tip.chord_m and abs(right) + abs(up) < 0.1 * tip.chord_m


def _downwash(strips: Sequence[Strip], core: Floats) -> tuple[Floats, Floats]:
    """The downwash at each control point, and far behind it, per unit of circulation on each strip (Biot-Savart)."""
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
