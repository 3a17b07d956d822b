"""Vectors, matrices and quaternions (scalar first) as named tuples, which cost nothing once compiled."""

import math
from typing import Any, NamedTuple

from hingeline.physics.maths import any_lane, atan2, cos, maximum, sin, sqrt, where

_GIMBAL_LOCK = 1e-5  # radians from the vertical: well above float32's rounding


class Vec3(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return Vec3(self.x * factor, self.y * factor, self.z * factor)

    def __rmul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return self * factor

    def __neg__(self) -> "Vec3":
        return Vec3(-self.x, -self.y, -self.z)


class Mat3(NamedTuple):
    """A 3x3 matrix, whose members are its rows."""

    x: Vec3
    y: Vec3
    z: Vec3


class Quat(NamedTuple):
    w: float
    x: float
    y: float
    z: float


def vec3_at(array: Any) -> Vec3:
    return Vec3(array[0], array[1], array[2])


def quat_at(array: Any) -> Quat:
    return Quat(array[0], array[1], array[2], array[3])


def assign(array: Any, values: tuple[float, ...]) -> None:
    """`array[:] = values`, for traced code."""
    for n, value in enumerate(values):
        array[n] = value


def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


def length(a: Vec3) -> float:
    return sqrt(dot(a, a))


def unit(a: Vec3) -> Vec3:
    """The unit vector along `a`, or zero for zero."""
    return a * (1.0 / sqrt(dot(a, a) + 1e-30))


def any_nonzero(a: Vec3) -> bool:
    """For any aircraft in the tile."""
    return any_lane(abs(a.x) + abs(a.y) + abs(a.z) != 0.0)


def where_vec(condition: bool, a: Vec3, b: Vec3) -> Vec3:
    return Vec3(where(condition, a.x, b.x), where(condition, a.y, b.y), where(condition, a.z, b.z))


def where_quat(condition: bool, a: Quat, b: Quat) -> Quat:
    x, y, z = where_vec(condition, Vec3(a.x, a.y, a.z), Vec3(b.x, b.y, b.z))
    return Quat(where(condition, a.w, b.w), x, y, z)


def mat_vec(matrix: Mat3, a: Vec3) -> Vec3:
    return Vec3(dot(matrix.x, a), dot(matrix.y, a), dot(matrix.z, a))


def mat_t_vec(matrix: Mat3, a: Vec3) -> Vec3:
    """The matrix's transpose times the vector: for a rotation, its inverse."""
    return matrix.x * a.x + matrix.y * a.y + matrix.z * a.z


def quat_mul(a: Quat, b: Quat) -> Quat:
    """Hamilton product: the rotation `a`, followed by `b` about the rotated axes."""
    return Quat(
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    )


def quat_normalise(q: Quat) -> Quat:
    scale = 1.0 / sqrt(q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z)
    return Quat(q.w * scale, q.x * scale, q.y * scale, q.z * scale)


def dcm_from_quat(q: Quat) -> Mat3:
    """The direction cosine matrix. For an attitude, it takes body axes to north-east-down."""
    w, x, y, z = q
    return Mat3(
        Vec3(1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y - w * z), 2.0 * (x * z + w * y)),
        Vec3(2.0 * (x * y + w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z - w * x)),
        Vec3(2.0 * (x * z - w * y), 2.0 * (y * z + w * x), 1.0 - 2.0 * (x * x + y * y)),
    )


def quat_from_dcm(dcm: Mat3) -> Quat:
    """With w >= 0. Each candidate is the quaternion times one of its members. The longest loses least (Shepperd)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = dcm
    longest = Quat(1.0 + xx + yy + zz, zy - yz, xz - zx, yx - xy)
    size = longest.w
    others = (
        Quat(zy - yz, 1.0 + xx - yy - zz, xy + yx, xz + zx),
        Quat(xz - zx, xy + yx, 1.0 + yy - xx - zz, yz + zy),
        Quat(yx - xy, xz + zx, yz + zy, 1.0 + zz - xx - yy),
    )
    for n, other in enumerate(others):
        longest, size = where_quat(other[n + 1] > size, other, longest), maximum(other[n + 1], size)
    return quat_normalise(Quat(*[member * where(longest.w < 0.0, -1.0, 1.0) for member in longest]))


def quat_from_euler(heading: float, pitch: float, bank: float) -> Quat:
    """From Euler angles in the aerospace order: yaw, then pitch, then roll."""
    yawed = Quat(cos(0.5 * heading), 0.0, 0.0, sin(0.5 * heading))
    pitched = Quat(cos(0.5 * pitch), 0.0, sin(0.5 * pitch), 0.0)
    return quat_mul(quat_mul(yawed, pitched), Quat(cos(0.5 * bank), sin(0.5 * bank), 0.0, 0.0))


def euler_from_dcm(ned_from_body: Mat3) -> tuple[float, float, float]:
    """Heading, pitch and bank. Nose straight up or down, only heading ± bank is defined, so the bank reads 0."""
    north, east, down = ned_from_body
    cos_pitch = sqrt(down.y * down.y + down.z * down.z)
    is_vertical = cos_pitch < _GIMBAL_LOCK
    sin_bank, cos_bank = where(is_vertical, 0.0, down.y), where(is_vertical, 1.0, down.z)  # both times cos_pitch
    # The heading is read from the right wing with the bank taken out, so the three always give back the attitude.
    heading = atan2(sin_bank * north.z - cos_bank * north.y, cos_bank * east.y - sin_bank * east.z)
    return heading, atan2(-down.x, cos_pitch), atan2(sin_bank, cos_bank)


def compass_heading(heading: float, rounding: float) -> float:
    """From (-pi, pi] to [0, 2 pi). Up to `rounding` left of north reads 0, and not a whole turn."""
    return where(heading < -rounding, heading + math.tau, maximum(heading, 0.0))
