"""The aircraft's axes within a model file."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hingeline.common.arrays import Floats, Triple
from hingeline.common.errors import HingelineError


@dataclass(frozen=True)
class SavedAttitude:
    """The aircraft's true axes in the file's world, if it was saved banked, yawed or sitting on its tail."""

    forward: Triple
    right: Triple
    centreline: float


@dataclass(frozen=True)
class Frame:
    """Converts the file's world to [aft, right, up], still in the file's units, with right = 0 on the centreline."""

    forward: str = "-Z"
    up: str = "+Y"
    centreline: float = 0.0
    """How far right of the file's origin the plane of symmetry lies."""
    is_aircraft: bool = True
    """False for a shape with no left-right symmetry, or whose nose cannot be told from its tail."""
    pose: SavedAttitude | None = None

    def squared(self) -> "Frame":
        """The frame along the aircraft's true axes, which differ from the file's if it has a `pose`."""
        return (
            self if self.pose is None else _AlignedFrame(self.forward, self.up, self.pose.centreline, True, self.pose)
        )

    @cached_property
    def rotation(self) -> Floats:
        """Its rows are aft, right and up, in the file's world."""
        forward, up = axis_vector(self.forward), axis_vector(self.up)
        return np.array([-forward, np.cross(forward, up), up])

    def from_world(self, points: Floats) -> Floats:
        turned: Floats = (points.reshape(-1, 3) @ self.rotation.T).reshape(points.shape)
        turned[..., 1] -= self.centreline
        return turned

    def to_world(self, points: Floats) -> Floats:
        turned: Floats = (points + np.array([0.0, self.centreline, 0.0])) @ self.rotation
        return turned


class _AlignedFrame(Frame):
    @cached_property
    def rotation(self) -> Floats:
        assert self.pose is not None
        right = np.array(self.pose.right)
        up = np.cross(right, self.pose.forward)
        up /= np.linalg.norm(up)
        return np.array([np.cross(right, up), right, up])


def axis_vector(name: str) -> Floats:
    """The unit vector for a name such as "-Z"."""
    vector: Floats = np.eye(3)["XYZ".index(name[1])] * (-1.0 if name[0] == "-" else 1.0)
    return vector


def stated_axes(forward: str | None, up: str | None) -> tuple[str | None, str | None]:
    """What the user typed, such as "z" or "-Y", in the form "+Z"."""
    forward, up = _axis_name(forward, "forward"), _axis_name(up, "up")
    if forward and up and forward[1] == up[1]:
        raise HingelineError(
            f"forward {forward} and up {up} lie along one line. Give two different axes, as -Z and +Y."
        )
    return forward, up


def _axis_name(typed: str | None, role: str) -> str | None:
    if typed is None:
        return None
    match = re.fullmatch(r"([+-]?)([XYZ])", str(typed).strip().upper().replace("−", "-"))
    if not match:
        raise HingelineError(f"{role} is {typed!r}, which is no axis. Use one of +X, -X, +Y, -Y, +Z and -Z.")
    return (match[1] or "+") + match[2]


def with_default_axes(
    stated: tuple[str | None, str | None], defaults: tuple[str | None, str | None]
) -> tuple[str | None, str | None]:
    """Forward and up, each as stated or else its default. A default that is parallel to a stated axis is dropped."""
    (forward, up), (default_forward, default_up) = stated, defaults
    forward = forward or (None if up and default_forward and up[1] == default_forward[1] else default_forward)
    return forward, up or (None if forward and default_up and forward[1] == default_up[1] else default_up)
