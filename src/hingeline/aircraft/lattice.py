"""Linear aerodynamics by a vortex lattice with one horseshoe vortex per strip (Weissinger), and static stability."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hingeline.aircraft.aircraft import body_point
from hingeline.aircraft.description import Description, Surface
from hingeline.aircraft.fins import fin_ends
from hingeline.aircraft.fuselage import FuselageShape, fuselage_shape
from hingeline.aircraft.planform import FORWARD, Planform, Strip, reference, strips_of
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
        self.normals, self.span_axes, centres, flow_points = (
            np.array([getattr(strip, name) for strip in strips]).reshape(-1, 3)
            for name in ("normal", "span_axis", "centre", "flow_point")
        )
        datum = body_point(description, (0.0, 0.0, 0.0))
        self.positions, self.flow_points = centres + datum, flow_points + datum
        self.lever_arms: Floats = np.cross(self.positions, self.normals)
        """Each strip's moments for a unit of normal force."""
        self.areas, self.chords = np.array([(strip.area, strip.chord) for strip in strips]).reshape(-1, 2).T
        self.incidences: Floats = np.array([strip.twist for strip in strips]) - zero_lift_angles
        """Of each strip's zero-lift line."""
        self.cm0: Floats = cm0
        self.moment_volumes: Floats = self.areas * self.chords
        """Each strip's moment over dynamic pressure, for a unit of its section's Cm."""
        self.angles_per_alpha: Floats = -self.normals[:, 2]
        self.joined, self._cores = _junctions(description, strips)
        """Whether each pair of strips belongs to one continuous surface."""
        self._downwash, far_downwash = self._downwash_at(0.0)
        self.influence_matrix: Floats = np.eye(len(strips)) - self._effective_per_angle(self._downwash)
        """Each strip's downwash per unit of normal flow at each strip."""
        self.effective_share: Floats = self._effective_per_angle(self._downwash * self.joined).sum(axis=1)
        """The fraction of a strip's angle of attack that downwash leaves, with its surface alone at one angle."""
        self.induced_drag_share = self._induced_drag_share(far_downwash)
        """The fraction of the downwash that the trailing wake causes (Trefftz plane), which tilts the lift back."""
        self.fuselage = self._with_camber_roll(self._with_sidewash(fuselage_shape(description)))

    def effective_angles(self, angles: Floats) -> Floats:
        """Each strip's angle of attack, less the downwash."""
        return np.asarray(angles - self.influence_matrix @ angles)

    def normal_forces(self, angles: Floats) -> Floats:
        """Each strip's, over dynamic pressure."""
        return np.asarray(self.lift_slopes * self.areas * self.effective_angles(angles))

    def loads(self, angles: Floats, section_cm: Floats | float = 0.0) -> tuple[float, Floats]:
        """The lift, and the rolling, pitching and yawing moments, over dynamic pressure, for each strip's angle."""
        forces, section_moments = self.normal_forces(angles), self.moment_volumes * section_cm
        moments = forces @ self.lever_arms + section_moments @ self.span_axes
        return float(-forces @ self.normals[:, 2]), moments

    def static_derivatives(self) -> StaticDerivatives:
        (lift_slope, by_alpha), (_, by_beta) = self.loads(self.angles_per_alpha), self.loads(-self.normals[:, 1])
        pitch_slope, yaw_slope = by_alpha[1] + self.fuselage.pitch_volume, by_beta[2] - self.fuselage.yaw_volume
        return StaticDerivatives(lift_slope, -float(pitch_slope), float(yaw_slope))

    def downwash_lag(self) -> tuple[float, float]:
        """The lift and the pitching moment over dynamic pressure, per unit of alpha's rate over the airspeed.

        A surface's downwash reaches one behind it late, by their distance over the airspeed (Cowley and Glauert).
        """
        distances = np.maximum(self.flow_points[:, 0] - self.flow_points[:, 0, None], 0.0) * ~self.joined
        circulations = self.normal_forces(self.angles_per_alpha) * self.chords / (2 * self.areas)
        lift, moments = self.loads((self._downwash * distances) @ circulations)
        return lift, float(moments[1])

    def sideslip_roll_arm(self) -> float:
        """-b Cl_beta / CL of the wing without its sweep and dihedral, by Queijo's method (NACA Report 1269).

        Sideslip crosses the trailing vortices where they run along the chord, from its quarter to the trailing edge.
        """
        lift = moment = span = 0.0
        for strip, force in zip(self.strips, self.normal_forces(self.angles_per_alpha), strict=True):
            if strip.surface.role == "wing":
                outline = Planform(strip.surface)
                (y0, c0), (y1, c1) = sorted((outline.point(end, 0.25)[1], outline.chord(end)) for end in strip.span)
                lift, moment = lift + abs(force), moment + abs(force) * 0.75 * (c1 * y1 - c0 * y0) / strip.width
                span = max(span, 2 * abs(y0), 2 * abs(y1))
        return max(moment / lift - 0.05 * span, 0.0) if lift else 0.0

    def compressible_responses(self, mach: float) -> tuple[Floats, Floats]:
        """Below Mach 1: `effective_share`, and each strip's effective angle per radian of the aircraft's alpha."""
        downwash, _ = self._downwash_at(mach)
        alone = self._effective_per_angle(downwash * self.joined).sum(axis=1)
        return alone, self._effective_per_angle(downwash) @ self.angles_per_alpha

    def _downwash_at(self, mach: float) -> tuple[Floats, Floats]:
        """Prandtl and Glauert's rule, as Göthert extended it: the flow is that past a shape stretched along x."""
        if not self.strips:
            return np.zeros((0, 0)), np.zeros((0, 0))
        beta = math.sqrt(1 - mach**2)
        near, far = _downwash(self.strips, self._cores * self.chords, np.array([1 / beta, 1.0, 1.0]))
        # A 2D section's circulation is a c / 2 times its normal flow, where a lone horseshoe has a slope a of 2 pi.
        return near + np.diag(beta * (2 / self.lift_slopes - 1 / np.pi) / self.chords), far

    def _effective_per_angle(self, downwash: Floats) -> Floats:
        """Each strip's circulation per unit of normal flow at each strip, over that of its section in 2D flow."""
        return np.asarray(np.linalg.pinv(downwash, rcond=1e-6) * (2 / (self.lift_slopes * self.chords))[:, None])

    def _induced_drag_share(self, far_downwash: Floats) -> Floats:
        circulation = self.effective_share * self.lift_slopes * self.chords / 2
        lift = circulation * self.areas / self.chords
        trefftz_drag = self.joined @ (lift * ((far_downwash * self.joined) @ circulation) / 2)
        return np.asarray(np.clip(trefftz_drag / (self.joined @ (lift * (1 - self.effective_share))), 0.0, 1.0))

    def _with_camber_roll(self, body: FuselageShape) -> FuselageShape:
        """Camber moves the bound vortices aft, which shortens those that sideslip crosses: Cl_beta = -Cm0 c / b.

        It completes `sideslip_roll_arm`. Being constant, it too counts as the fuselage's.
        """
        camber_moment = float(self.moment_volumes * self.cm0 @ self.span_axes[:, 1])
        return body._replace(roll_volume=body.roll_volume + camber_moment)

    def _with_sidewash(self, body: FuselageShape) -> FuselageShape:
        """The load of the fuselage's sidewash on a central fin counts as the fuselage's, which saves time."""
        is_behind_body = [strip.surface.role == "fin" and not strip.surface.mirrored for strip in self.strips]
        angles = -body.sidewash * self.normals[:, 1] * is_behind_body
        roll, _, yaw = self.loads(angles)[1].tolist()
        return body._replace(
            roll_volume=body.roll_volume - roll,
            yaw_volume=body.yaw_volume - yaw,
            side_lift_area=body.side_lift_area - float(self.normal_forces(angles) @ self.normals[:, 1]),
        )


def _junctions(description: Description, strips: Sequence[Strip]) -> tuple[Bools, Floats]:
    """For each pair of strips: whether they are of one continuous surface, and their vortex core in chords."""
    surfaces = description.surfaces
    plates = [[end.end_plate for end in fin_ends(each, description) if each.role == "fin"] for each in surfaces]
    numbers = [[id(each) for each in surfaces].index(id(strip.surface)) for strip in strips]
    joined, capped = (
        np.array(pairs, bool).reshape(len(surfaces), len(surfaces))[np.ix_(numbers, numbers)]
        for pairs in (
            [[_are_joined(one, other) for other in surfaces] for one in surfaces],
            [[other in ends for other in surfaces] for ends in plates],
        )
    )
    return joined, np.where(joined, 1e-5, np.where(capped | capped.T, _END_PLATE_CORE_IN_CHORDS, _CORE_IN_CHORDS))


def neutral_point_aft_m(description: Description) -> float:
    """The aft coordinate of the point about which Cm does not change with the angle of attack."""
    lift_slope, pitch_stiffness, _ = Lattice(description).static_derivatives()
    return description.mass.centre_m[0] + pitch_stiffness / lift_slope


def unstable_axes(description: Description, lattice: Lattice | None = None) -> tuple[Axis, ...]:
    """The axes that are statically unstable, or nearly neutral. Pass its `lattice` if that is already built."""
    if not description.surfaces:
        return ("pitch", "yaw")
    return unstable_axes_of((lattice or Lattice(description)).static_derivatives(), reference(description))


def unstable_axes_of(derivatives: StaticDerivatives, sizes: tuple[float, float, float]) -> tuple[Axis, ...]:
    """`sizes` are the reference area, span and chord."""
    (lift_slope, pitch_stiffness, yaw_stiffness), (area, span, chord) = derivatives, sizes
    is_stable: dict[Axis, bool] = {
        "pitch": pitch_stiffness >= _MIN_STATIC_MARGIN * lift_slope * chord,
        "yaw": yaw_stiffness >= _MIN_CN_BETA * area * span,
    }
    return tuple(axis for axis, stable in is_stable.items() if not stable)


def instability_notes(description: Description) -> tuple[str, ...]:
    """Its own coefficients may differ from its shape, so with any of those it is left to the report."""
    if description.aerodynamics or not description.surfaces or not (axes := unstable_axes(description)):
        return ()
    kinds = {control.kind for surface in description.surfaces for control in surface.controls}
    shape = f"Its shape is unstable in {' and '.join(axes)}"
    if lacking := [axis for axis in axes if kinds.isdisjoint(STEERING[axis])]:
        return (f"{shape}, and it has no {' or '.join(lacking)} control that could steady it. Add one.",)
    return (f"{shape}, so it flies with stability augmentation.",)


def _are_joined(one: Surface, other: Surface) -> bool:
    """Whether two surfaces are continuous, as when an outer panel or a winglet starts at a wing's tip."""
    return one is other or any(
        np.linalg.norm(np.subtract(tip.leading_edge_m, root.leading_edge_m)) < 0.05 * tip.chord_m
        for tip, root in ((one.sections[-1], other.sections[0]), (other.sections[-1], one.sections[0]))
    )


def _downwash(strips: Sequence[Strip], core: Floats, stretch: Floats) -> tuple[Floats, Floats]:
    """The downwash at each control point, and far behind it, per unit of circulation on each strip (Biot-Savart)."""
    points = np.array([strip.flow_point for strip in strips])[:, None]
    normals = np.array([strip.normal for strip in strips])[:, None]
    from_start = (points - np.array([strip.start for strip in strips])) * stretch
    from_end = (points - np.array([strip.end for strip in strips])) * stretch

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
