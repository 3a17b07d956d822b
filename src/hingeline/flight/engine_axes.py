"""The axes of game engines, and what each one's glTF importer does to a file's."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hingeline.arrays import Floats
from hingeline.errors import HingelineError

_NORTH, _EAST, _DOWN = _X, _Y, _Z = np.eye(3)
# The engine's x, y and z: in the world, and then in the file that it imported.
_CONVENTIONS = {
    ("y", "right"): ([_EAST, -_DOWN, -_NORTH], [_X, _Y, _Z]),  # three.js, Godot
    ("y", "left"): ([_EAST, -_DOWN, _NORTH], [-_X, _Y, _Z]),  # Unity
    ("z", "right"): ([_EAST, _NORTH, -_DOWN], [_X, -_Z, _Y]),  # Panda3D, Blender
    ("z", "left"): ([_NORTH, _EAST, -_DOWN], [_X, _Z, _Y]),  # Unreal
}


@dataclass(frozen=True)
class EngineAxes:
    """Converts between a game engine's axes and north-east-down. Each method takes one vector, or an array of them.

    `up` is "y" or "z", and `handedness` is "right" or "left". `units_per_metre` is 100 for Unreal.
    """

    up: str = "y"
    handedness: str = "right"
    units_per_metre: float = 1.0

    def __post_init__(self) -> None:
        for name, choices in (("up", ("y", "z")), ("handedness", ("right", "left"))):
            given = getattr(self, name)
            if not isinstance(given, str) or given.lower() not in choices:
                raise HingelineError(f"{name} must be {choices[0]!r} or {choices[1]!r}, not {given!r}.")
            object.__setattr__(self, name, given.lower())
        if not (isinstance(self.units_per_metre, int | float | np.number) and 0 < self.units_per_metre < math.inf):
            raise HingelineError(f"units_per_metre must be a number above 0, not {self.units_per_metre!r}.")

    def to_ned(self, vector: ArrayLike) -> Floats:
        """A normal, a force or a wind. Its length is kept."""
        return _vectors(vector) @ _turn(self, 0)

    def from_ned(self, vector_ned: ArrayLike) -> Floats:
        return _vectors(vector_ned) @ _turn(self, 0).T

    def point_to_ned(self, point: ArrayLike) -> Floats:
        """A position, or anything else in the engine's units of length."""
        return self.to_ned(point) / self.units_per_metre

    def point_from_ned(self, point_ned: ArrayLike) -> Floats:
        return self.from_ned(point_ned) * self.units_per_metre


def engine_from_ned_of(axes: EngineAxes) -> Floats:
    """4x4, for points."""
    return _for_points(_turn(axes, 0) * axes.units_per_metre)


def imported_from_file_of(axes: EngineAxes) -> Floats:
    """4x4: what the engine's importer does to each of a glTF file's points."""
    return _for_points(_turn(axes, 1) * axes.units_per_metre)


def _turn(axes: EngineAxes, which: int) -> Floats:
    return np.array(_CONVENTIONS[axes.up, axes.handedness][which])


def _for_points(linear: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = linear
    return matrix


def _vectors(given: ArrayLike) -> Floats:
    try:
        vectors = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        vectors = np.zeros(0)
    if vectors.shape[-1:] != (3,):
        raise HingelineError(f"A vector is three numbers, or an array whose last axis has three, not {given!r:.60}.")
    return vectors
