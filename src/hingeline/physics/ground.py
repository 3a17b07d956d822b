"""The ground under a point: a plane, or a field of heights."""

from collections.abc import Sequence
from typing import NamedTuple

from hingeline.physics.law import lane_by_lane_law, law
from hingeline.physics.maths import at_least, blend, clip, floor
from hingeline.physics.vectors import Vec3, dot, unit


class Grid(NamedTuple):
    """Heights lie row by row from the south-west corner; rows go north. No rows means no height field."""

    rows: int
    columns: int
    north: float
    east: float
    spacing: float
    repeats: bool
    water: float
    """Ground no higher than this is water."""


class Ground(NamedTuple):
    altitude: float
    normal_ned: Vec3


@law
def plane_under(point_ned: Vec3, on_plane_ned: Vec3, normal_ned: Vec3) -> Ground:
    steepest = 1e-3 * (abs(normal_ned.x) + abs(normal_ned.y)) + 1e-30
    height = dot(point_ned - on_plane_ned, normal_ned) / at_least(-normal_ned.z, steepest)
    return Ground(-point_ned.z - height, unit(normal_ned))


@lane_by_lane_law
def field_under(north: float, east: float, grid: Grid, heights: Sequence[float]) -> Ground:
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
    return Ground(blend(southern, northern, row - south), unit(Vec3(-rise_north, -rise_east, -grid.spacing)))
