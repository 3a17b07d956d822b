"""The weather, gravity, terrain and runway that simulations share."""

import math
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.arrays import Floats, Triple
from hingeline.common.errors import HingelineError, suggestion
from hingeline.compiler.schemas import pack
from hingeline.dynamics.state import WorldConstants
from hingeline.physics.atmosphere import STANDARD_GRAVITY
from hingeline.physics.contact import TerrainGrid
from hingeline.physics.vectors import Vec3
from hingeline.physics.wind import WindField

_RANGES = {
    "wind_ned": (-300.0, 300.0),
    "wind_ground_share": (0.0, 1.0),
    "wind_gradient_height": (1e-3, 1e5),
    "gustiness": (0.0, 10.0),
    "turbulence": (0.0, 100.0),
    "temperature_offset": (-100.0, 100.0),
    "gravity": (0.0, 1000.0),
}
_NO_HEIGHTS = np.zeros(1)


class HeightField:
    """Ground altitudes on a square grid: `heights[i, j]` lies `i` spacings north and `j` east of the origin.

    A C-ordered float64 array is used in place, so changes to it reach the next step. A field that `repeats` tiles
    the world, so its last row and column should equal its first. Ground no higher than `water` cannot be landed on.
    """

    __slots__ = ("_heights", "grid")  # so that `field.spacing = 5` is an error, and is not ignored

    def __init__(
        self,
        heights: ArrayLike,
        spacing: float,
        origin: tuple[float, float] = (0.0, 0.0),
        *,
        repeats: bool = False,
        water: float | None = None,
    ) -> None:
        if np.ma.is_masked(heights):
            raise HingelineError("A height field can have no masked heights. Fill the gaps first: heights.filled(0).")
        self._heights: Floats = np.require(heights, float, ["C", "W", "A", "E"])
        if self.heights.ndim != 2 or min(self.heights.shape) < 2 or not np.isfinite(self.heights).all():
            raise HingelineError("A height field needs a 2-D array of finite heights, at least 2 by 2.")
        if np.shape(spacing) or np.shape(origin) != (2,) or not (0 < spacing < np.inf and np.isfinite(origin).all()):
            raise HingelineError("A height field needs one spacing above 0 and an origin of (north, east), in metres.")
        if not (water is None or (isinstance(water, Real) and math.isfinite(water))):
            raise HingelineError(f"A height field's water is an altitude in metres, or None, not {water!r}.")
        rows, columns = self.heights.shape
        self.grid = TerrainGrid(
            rows, columns, *origin, spacing, bool(repeats), -math.inf if water is None else float(water)
        )

    @property
    def heights(self) -> Floats:
        """Change it in place: `field.heights[:] = ...`."""
        return self._heights


@dataclass(frozen=True, kw_only=True)
class Runway:
    """A runway, given by the middle of its threshold and its heading. The default is the one that the viewer draws."""

    north: float = -45.0
    east: float = 0.0
    altitude: float | None = None
    """By default, that of the ground there."""
    heading: float = 0.0
    length: float = 3400.0
    width: float = 45.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not (isinstance(value, Real) and math.isfinite(value)) and (name, value) != ("altitude", None):
                raise HingelineError(f"A runway's {name} must be one finite number, not {value!r}.")
        if min(self.length, self.width) <= 0:
            raise HingelineError("A runway's length and width are in metres, and must be above 0.")
        if abs(self.heading) > math.tau:
            raise HingelineError(f"A runway's heading is in radians: pass math.radians({self.heading:g}).")


@dataclass(kw_only=True)
class World:
    """The wind, temperature, gravity and terrain. A change applies from the next step of each simulation using it."""

    wind_ned: Triple = (0.0, 0.0, 0.0)
    """The air's velocity aloft: a wind from the west is (0, +v, 0)."""
    wind_ground_share: float = 0.5
    """The wind at the ground, as a fraction of `wind_ned`."""
    wind_gradient_height: float = 150.0
    """The height above the ground at which the wind reaches `wind_ned`."""
    gustiness: float = 0.0
    """The gusts' peak, as a share of the wind."""
    turbulence: float = 0.0
    """The vertical turbulence's standard deviation, in m/s."""
    temperature_offset: float = 0.0
    """From the standard atmosphere, in K."""
    gravity: float = STANDARD_GRAVITY
    terrain: HeightField | None = None
    _packed: tuple[Floats, Floats] | None = field(default=None, init=False, repr=False, compare=False)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _RANGES:
            value = _checked(name, value)
        elif name == "terrain" and not isinstance(value, HeightField | None):
            raise HingelineError("The terrain must be a HeightField(heights, spacing), or None.")
        elif name not in ("terrain", "_packed"):
            raise AttributeError(f"A world has no '{name}'. {suggestion(name, [*_RANGES, 'terrain'])}")
        vars(self).update({"_packed": None, name: value})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_packed": None}

    def packed(self) -> tuple[Floats, Floats]:
        """The settings and the heights, as the kernel takes them."""
        if self._packed is None:
            settings = pack(WorldConstants, world_constants(self))
            self._packed = settings, self.terrain.heights.reshape(-1) if self.terrain else _NO_HEIGHTS
        return self._packed


def world_constants(world: World) -> WorldConstants:
    wind = WindField(
        Vec3(*world.wind_ned), world.wind_ground_share, world.wind_gradient_height, world.gustiness, world.turbulence
    )
    grid = world.terrain.grid if world.terrain else TerrainGrid(0, 0, 0.0, 0.0, 1.0, False, -math.inf)
    return WorldConstants(world.gravity, world.temperature_offset, wind, grid)


def _checked(name: str, value: Any) -> float | tuple[float, ...]:
    (low, high), shape = _RANGES[name], (3,) if name == "wind_ned" else ()
    numbers = np.asarray(value)
    if numbers.dtype.kind not in "biuf" or numbers.shape != shape or not ((numbers >= low) & (numbers <= high)).all():
        wanted = "three numbers" if shape else "a number"
        raise HingelineError(f"A world's {name} must be {wanted} from {low:g} to {high:g}, not {value!r}.")
    return tuple(map(float, numbers)) if shape else float(numbers)
