"""How a model's mesh lies on the drawing, in a few numbers that a person can read and a file can hold exactly."""

import math

import numpy as np

from hingeline.aircraft.description import Positive, Table
from hingeline.common.arrays import Floats, Triple
from hingeline.shape.frame import Frame


class Placement(Table, frozen=True, kw_only=True):
    """The file's world is turned to [aft, right, up] by the two axes, then scaled, levelled and offset."""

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


def placement_of(drawing_from_model: Floats, forward: str, up: str) -> Placement:
    scale = float(np.linalg.norm(drawing_from_model[0, :3]))
    turn = drawing_from_model[:3, :3] @ Frame(forward, up).rotation.T
    yaw = math.atan2(turn[1, 0], turn[0, 0])
    aft, right = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]]) @ turn[:2]
    angles = [math.atan2(-right[2], right[1]), math.atan2(-turn[2, 0], aft[0]), yaw]
    return Placement(
        forward=forward,
        up=up,
        metres_per_unit=float(f"{scale:.12g}"),
        levelling_deg=_rounded(np.degrees(angles)),
        offset_m=_rounded(drawing_from_model[:3, 3]),
    )


def _rounded(values: Floats) -> Triple:
    """Finely enough for a model that lies kilometres from its file's origin."""
    first, second, third = (round(value, 8) + 0.0 for value in values.tolist())
    return first, second, third
