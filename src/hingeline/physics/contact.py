"""Ground contact: the ground under a point, spring-damper struts, and stick-slip friction."""

from collections.abc import Sequence
from typing import NamedTuple

from hingeline.physics.maths import blend, clip, floor, maximum, minimum, where
from hingeline.physics.vectors import Vec3, dot, unit


class TerrainGrid(NamedTuple):
    """The layout of a height field, stored row by row from its south-west corner at (`north`, `east`).

    The row number increases northward. With 0 rows there is no height field.
    """

    rows: int
    columns: int
    north: float
    east: float
    spacing: float
    repeats: bool
    water: float
    """Ground no higher than this is water."""


class GroundPoint(NamedTuple):
    altitude: float
    normal_ned: Vec3


def ground_on_plane(point_ned: Vec3, on_plane_ned: Vec3, normal_ned: Vec3) -> GroundPoint:
    """The ground under a point, where it is a plane through `on_plane_ned` with that upward normal."""
    steepest = 1e-3 * (abs(normal_ned.x) + abs(normal_ned.y)) + 1e-30
    height = dot(point_ned - on_plane_ned, normal_ned) / maximum(-normal_ned.z, steepest)
    return GroundPoint(-point_ned.z - height, unit(normal_ned))


def ground_on_terrain(north: float, east: float, grid: TerrainGrid, heights: Sequence[float]) -> GroundPoint:
    """Bilinear between the four nearest heights. Past its edge the field repeats, or the edge's heights carry on."""
    free_row, free_column = (north - grid.north) / grid.spacing, (east - grid.east) / grid.spacing
    if grid.repeats:
        free_row -= (grid.rows - 1) * floor(free_row / (grid.rows - 1))
        free_column -= (grid.columns - 1) * floor(free_column / (grid.columns - 1))
    row, column = clip(free_row, 0.0, grid.rows - 1.0), clip(free_column, 0.0, grid.columns - 1.0)
    south, west = min(int(row), grid.rows - 2), min(int(column), grid.columns - 2)
    corner = south * grid.columns + west
    south_west, south_east = heights[corner], heights[corner + 1]
    north_west, north_east = heights[corner + grid.columns], heights[corner + grid.columns + 1]
    southern, northern = blend(south_west, south_east, column - west), blend(north_west, north_east, column - west)
    rise_north = (northern - southern) * (row == free_row)
    rise_east = blend(south_east - south_west, north_east - north_west, row - south) * (column == free_column)
    return GroundPoint(blend(southern, northern, row - south), unit(Vec3(-rise_north, -rise_east, -grid.spacing)))


class Contact(NamedTuple):
    """A wheel, a skid, or a hard point of the airframe such as a wing tip. SI, in body axes."""

    number: int
    position: Vec3
    is_wheel: bool
    wears: bool
    """Sliding on it damages the aircraft."""
    retracts: bool
    stiffness: float
    damping: float
    rebound_damping: float
    """The strut's stiffness in N/m, and its damping in N s/m as it compresses and as it extends."""
    sag: float
    """The static compression, in m."""
    grip_stiffness: float
    grip_damping: float
    """Of the tyre's horizontal spring, while it sticks."""
    relaxation: float
    """The reciprocal of the tyre's relaxation length, per metre."""
    rolling_friction: float
    brake_friction: float
    side_friction: float
    unlocked_side_friction: float
    """Coefficients of friction. `brake_friction` is added to the rolling one at full brake.

    Braking one side breaks a wheel that both steers and castors out of its steering, and it then has the last.
    """
    steering: float
    """The tangent of the full steering angle; negative for a tail wheel."""
    safe_speed: float
    fatal_speed: float
    """The impact speeds, normal to the ground, at which damage starts and at which it is total."""
    crash_cause: int
    """The `CrashCause` that a fatal impact here is given."""


def strut_force(contact: Contact, depth: float, closing_speed: float) -> float:
    """The normal force in N, never negative. Damping fades in with compression, so it is continuous at touchdown."""
    damping = where(closing_speed > 0.0, contact.damping, contact.rebound_damping) * minimum(
        depth * (3.0 / contact.sag), 1.0
    )
    return maximum(contact.stiffness * depth + damping * closing_speed, 0.0) * (depth > 0.0)


def tyre_friction(
    contact: Contact, stretch: float, speed: float, release: float, limit: float, dt: float
) -> tuple[float, float]:
    """The friction force along one axis in N, and the tyre's new elastic stretch in m.

    The contact sticks and stretches like a spring until its force reaches `limit`, and then it slides: so a parked
    aircraft neither creeps nor jitters. `release` is the rate, per second, at which rolling relaxes the stretch.
    """
    stretching = (speed - release * stretch) / (1.0 + release * dt)
    force = clip(-contact.grip_stiffness * stretch - contact.grip_damping * stretching, -limit, limit)
    max_stretch = limit / contact.grip_stiffness
    return force, clip(stretch + stretching * dt, -max_stretch, max_stretch)


def impact_damage(contact: Contact, closing_speed: float) -> float:
    """The loss of `state.health`, which runs from 1 to 0, in an impact at that speed."""
    return maximum((closing_speed - contact.safe_speed) / (contact.fatal_speed - contact.safe_speed), 0.0)
