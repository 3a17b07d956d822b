"""The transform from a model's file to the drawing, where the aircraft is centred, level and in metres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hingeline.aircraft.keys import Positive, Table
from hingeline.common.arrays import Floats, Triple
from hingeline.common.geometry import transformed
from hingeline.estimate.categories import Category, category_of
from hingeline.estimate.identity import Identity, identify
from hingeline.estimate.options import ModelOptions
from hingeline.estimate.real_types.names import ModelNames
from hingeline.shape.frame import Frame
from hingeline.shape.measure import MeasuredShape, measure, scaled
from hingeline.shape.slices import AFT, RIGHT, UP

_MAX_IGNORED_TILT_DEG = 1.5
_PARKED_TILT_DEG = 5.0
_MAX_INCIDENCE_DEG = 18.0
_USUAL_INCIDENCE_DEG = 2.0


class Placement(Table, frozen=True, kw_only=True):
    """The transform as a few numbers that a person can read and a file can hold exactly.

    The file's world is turned to [aft, right, up] by the two axes, then scaled, levelled and offset.
    """

    forward: str
    up: str
    metres_per_unit: Positive
    levelling_deg: Triple
    """Right wing up, then nose up, then nose left."""
    offset_m: Triple

    @property
    def drawing_from_model(self) -> Floats:
        rotation = Frame(self.forward, self.up).rotation
        for axis, angle_deg in enumerate(self.levelling_deg):
            cos, sin = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
            one, other = (axis + 1) % 3, (axis + 2) % 3
            rotation[one], rotation[other] = (
                cos * rotation[one] - sin * rotation[other],
                sin * rotation[one] + cos * rotation[other],
            )
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = self.metres_per_unit * rotation, self.offset_m
        return matrix


def placement_from_matrix(drawing_from_model: Floats, forward: str, up: str) -> Placement:
    """The inverse of `Placement.drawing_from_model`."""
    scale = float(np.linalg.norm(drawing_from_model[0, :3]))
    turn = drawing_from_model[:3, :3] @ Frame(forward, up).rotation.T
    yaw = math.atan2(turn[1, 0], turn[0, 0])
    aft, right = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]]) @ turn[:2]
    angles = [math.atan2(-right[2], right[1]), math.atan2(-turn[2, 0], aft[0]), yaw]
    return Placement(
        forward=forward,
        up=up,
        metres_per_unit=float(f"{scale:.12g}"),
        levelling_deg=_round_triple(np.degrees(angles)),
        offset_m=_round_triple(drawing_from_model[:3, 3]),
    )


def _round_triple(values: Floats) -> Triple:
    """Round finely enough for a model that lies kilometres from its file's origin."""
    first, second, third = (round(value, 8) + 0.0 for value in values.tolist())
    return first, second, third


@dataclass(frozen=True, eq=False)
class PlacedShape:
    drawing_from_model: Floats
    shape: MeasuredShape
    """In metres, on the drawing."""
    identity: Identity
    category: Category
    notes: tuple[str, ...]


def level_and_scale(
    triangles: Floats,
    propellers: Sequence[Floats],
    frame: Frame,
    options: ModelOptions,
    names: ModelNames | None = None,
) -> PlacedShape:
    """Find the transform, the shape, the type and the class, from triangles in the file's world."""

    def measured() -> MeasuredShape:
        return measure(transformed(triangles, matrix), [transformed(mesh, matrix) for mesh in propellers])

    matrix, (frame, notes) = np.eye(4), _remove_saved_pose(frame)
    matrix[:3, :3], matrix[RIGHT, 3] = frame.rotation, -frame.centreline
    shape = measured()

    if abs(shape.bank_deg) > _MAX_IGNORED_TILT_DEG:
        notes.append(f"It is modelled banked by {abs(shape.bank_deg):.0f}°, and was levelled.")
        matrix[UP, 3] -= np.mean([wing.quarter_chord[UP] for wing in shape.layout.wings])
        _rotate_up(matrix, RIGHT, shape.bank_deg)
        shape = measured()
    if tilt_deg := _parked_pitch_deg(shape):
        _rotate_up(matrix, AFT, tilt_deg)
        shape = measured()
        notes.append(f"It is modelled {abs(tilt_deg):.0f}° nose {'up' if tilt_deg > 0 else 'down'}, and was levelled.")

    identity = identify(shape, names or ModelNames(), options)
    if (span_m := identity.figures.span_m) != shape.span:
        matrix[:3] *= span_m / shape.span
        shape = scaled(shape, span_m / shape.span)
    return PlacedShape(matrix, shape, identity, category_of(identity.figures, identity.like), (*notes, *identity.notes))


def _remove_saved_pose(frame: Frame) -> tuple[Frame, list[str]]:
    """The frame without the bank and turn that the model was saved with. Slight pitch may be incidence, and stays."""
    if frame.pose is None:
        return frame, []
    aft, _, up = frame.rotation
    right, forward = np.array(frame.pose.right), np.array(frame.pose.forward)
    bank_deg, turn_deg, pitch_deg = np.degrees(np.arcsin(np.clip([right @ up, right @ aft, forward @ up], -1, 1)))
    poses = [f"banked by {abs(bank_deg):.0f}°"] * bool(abs(bank_deg) > _MAX_IGNORED_TILT_DEG)
    poses += [f"turned by {abs(turn_deg):.0f}°"] * bool(abs(turn_deg) > _MAX_IGNORED_TILT_DEG)
    if abs(pitch_deg) > _MAX_INCIDENCE_DEG:
        poses.append(f"{abs(pitch_deg):.0f}° nose {'up' if pitch_deg > 0 else 'down'}")
    else:
        frame = replace(frame, pose=replace(frame.pose, forward=tuple(np.cross(up, right).tolist())))
    return frame.squared(), [f"It is modelled {' and '.join(poses)}, and was levelled."] * bool(poses)


def _rotate_up(matrix: Floats, axis: int, angle_deg: float) -> None:
    """Rotate the transform in place, so that the positive end of the drawing's `axis` rises."""
    cos, sin = math.cos(math.radians(angle_deg)), math.sin(math.radians(angle_deg))
    matrix[[axis, UP]] = np.array([[cos, -sin], [sin, cos]]) @ matrix[[axis, UP]]


def _parked_pitch_deg(shape: MeasuredShape) -> float:
    """The pitch of a model drawn as it parks, as taildraggers often are: its wing and tailplane are tilted alike."""
    layout = shape.layout
    wing_deg = layout.wing.incidence_deg - _USUAL_INCIDENCE_DEG
    tail_deg = layout.tailplane.incidence_deg if layout.tailplane else wing_deg
    tilted = min(wing_deg, tail_deg) > _PARKED_TILT_DEG or max(wing_deg, tail_deg) < -_PARKED_TILT_DEG
    return 0.5 * (wing_deg + tail_deg) if tilted else 0.0
