"""What the viewer needs to draw a world: its terrain and wind."""

import hashlib
import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec import Struct

from hingeline.common.arrays import Triple

if TYPE_CHECKING:  # a replay needs no compiler
    from hingeline.simulation.world import World


class TerrainInfo(Struct, frozen=True, kw_only=True):
    """The fields of a `HeightField`."""

    url: str
    """Of the heights: little-endian float32, row by row from the south-west corner."""
    rows: int
    columns: int
    spacing_m: float
    origin_north_m: float
    origin_east_m: float
    repeats: bool
    water_m: float | None


class WorldInfo(Struct, frozen=True, kw_only=True):
    terrain: TerrainInfo | None
    """None is flat ground at sea level."""
    wind_ned_m_s: Triple
    wind_ground_share: float = 0.5
    """The wind at the ground, as a fraction of the wind aloft."""
    gustiness: float
    turbulence_m_s: float


@dataclass(frozen=True, eq=False)
class WorldVisual:
    """`info` is sent as JSON. `heights` is served at `info.terrain.url`."""

    info: WorldInfo
    heights: bytes = field(repr=False)


def world_visual(world: "World") -> WorldVisual:
    heights, terrain = b"", None
    if world.terrain:
        heights, grid = world.terrain.heights.astype("<f4").tobytes(), world.terrain.grid
        terrain = TerrainInfo(
            url=f"terrain/{hashlib.sha256(heights).hexdigest()}.f32",
            rows=grid.rows,
            columns=grid.columns,
            spacing_m=float(grid.spacing),
            origin_north_m=float(grid.north),
            origin_east_m=float(grid.east),
            repeats=grid.repeats,
            water_m=grid.water if math.isfinite(grid.water) else None,
        )
    return WorldVisual(describe_world(world, terrain), heights)


def describe_world(world: "World", terrain: TerrainInfo | None) -> WorldInfo:
    return WorldInfo(
        terrain=terrain,
        wind_ned_m_s=world.wind_ned,
        gustiness=world.gustiness,
        turbulence_m_s=world.turbulence,
        wind_ground_share=world.wind_ground_share,
    )
