"""One transform for each aircraft, in the forms that game engines take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hingeline.arrays import Floats
from hingeline.gltf.transforms import decompose


@dataclass(frozen=True, eq=False)
class Transforms:
    """Scale, then turn, then shift. The first axis of each array is the aircraft."""

    matrix: Floats
    """(n, 4, 4), for column vectors: the position is the last column. Only it can hold shear."""

    @property
    def position(self) -> Floats:
        return self.matrix[:, :3, 3]

    @cached_property
    def scale(self) -> Floats:
        """A mirror goes into x."""
        linear = self.matrix[:, :3, :3]
        scale: Floats = np.linalg.norm(linear, axis=1)
        scale[np.linalg.det(linear) < 0, 0] *= -1.0
        return scale

    @property
    def quaternion(self) -> Floats:
        """(w, x, y, z), as Panda3D and Blender take it."""
        return np.roll(self.quaternion_xyzw, 1, axis=1)

    @cached_property
    def quaternion_xyzw(self) -> Floats:
        """As three.js, Godot, Unity and Unreal take it."""
        turns = self.matrix[:, :3, :3] / np.where(self.scale == 0, 1.0, self.scale)[:, None, :]
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = turns.transpose(1, 2, 0)
        # Each row is the quaternion times one of its own members, so the longest loses least (Shepperd, 1978).
        multiples = np.array(
            [
                [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
                [xy + yx, 1 + yy - xx - zz, yz + zy, xz - zx],
                [xz + zx, yz + zy, 1 + zz - xx - yy, yx - xy],
                [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
            ]
        )
        longest = multiples[multiples.diagonal().argmax(axis=1), :, np.arange(len(turns))]
        quaternions: Floats = longest / np.copysign(np.linalg.norm(longest, axis=1), longest[:, 3])[:, None]
        for row in np.flatnonzero(~self.scale.all(axis=1)):  # scaled flat
            quaternions[row] = decompose(self.matrix[row])[1]
        return quaternions
