"""Where a game draws each aircraft and its parts."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.compiler.kernel import bind
from hingeline.gltf.clips import read_clips
from hingeline.gltf.read import read_bytes
from hingeline.gltf.scene import Scene
from hingeline.gltf.transforms import decompose
from hingeline.physics.vectors import Quat, Vec3
from hingeline.rig.drives import name_suggestion
from hingeline.rig.posing import Poser, affine_of, scale_and_rotation
from hingeline.simulation.batch import Batch
from hingeline.simulation.pose_kernel import (
    JOINT_ROW,
    PART_ROW,
    POSED_STATE,
    PoseTables,
    finite_or,
    moves_its_nodes,
    pose_aircraft,
)

_NORTH, _EAST, _DOWN = _X, _Y, _Z = np.eye(3)
# The engine's x, y and z: in the world, and then in the file that it imported.
_CONVENTIONS = {
    ("y", "right"): ([_EAST, -_DOWN, -_NORTH], [_X, _Y, _Z]),  # three.js, Godot
    ("y", "left"): ([_EAST, -_DOWN, _NORTH], [-_X, _Y, _Z]),  # Unity
    ("z", "right"): ([_EAST, _NORTH, -_DOWN], [_X, -_Z, _Y]),  # Panda3D, Blender
    ("z", "left"): ([_NORTH, _EAST, -_DOWN], [_X, _Z, _Y]),  # Unreal
}
_MOST_AXES = 8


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


@dataclass(frozen=True, eq=False)
class Transforms:
    """Scale, then turn, then shift. The first axis of each array is the aircraft."""

    matrix: Floats
    """(n, 4, 4), for column vectors: the position is the last column. Only it can hold shear."""

    @property
    def position(self) -> Floats:
        return self.matrix[:, :3, 3]

    @cached_property
    def _decomposed(self) -> tuple[Vec3, Quat]:
        return scale_and_rotation(affine_of(self.matrix.transpose(1, 2, 0)).linear)

    @cached_property
    def scale(self) -> Floats:
        """A mirror goes into x."""
        return np.array(self._decomposed[0]).T

    @property
    def quaternion(self) -> Floats:
        """(w, x, y, z), as Panda3D and Blender take it."""
        return np.roll(self.quaternion_xyzw, 1, axis=1)

    @cached_property
    def quaternion_xyzw(self) -> Floats:
        """As three.js, Godot, Unity and Unreal take it."""
        quaternions: Floats = np.roll(np.array(self._decomposed[1]).T, -1, axis=1)
        for row in np.flatnonzero(~self.scale.all(axis=1)):  # scaled flat
            quaternions[row] = decompose(self.matrix[row])[1]
        return quaternions


@dataclass(frozen=True, eq=False)
class Poses:
    """A copy of one moment, in an engine's axes, for `aircraft.model.glb` as that engine imports it."""

    axes: EngineAxes
    indices: Ints
    """The aircraft that each row is for."""
    root: Transforms = field(repr=False)
    """In the world, for the object that holds the whole imported scene."""
    body: Transforms = field(repr=False)
    """In the world, for cameras and colliders: at the centre of mass, with the engine's forward along the nose."""
    nodes: dict[int, Transforms] = field(repr=False)
    """Relative to its parent, for each node that a part moves, by its index in the file."""
    weights: dict[int, Floats] = field(repr=False)
    """(n, shape keys): the morph weights of each node that a clip morphs, by its index in the file."""
    node_names: tuple[str, ...] = field(repr=False)
    """Of every node in the file, by index."""

    def node(self, name: str) -> Transforms:
        """The one of `nodes` that has this name."""
        found = [node for node in self.nodes if self.node_names[node] == name]
        if not found:
            remedy = name_suggestion(str(name), [self.node_names[node] for node in self.nodes])
            raise HingelineError(f"No part moves a node named {name!r}. {remedy}")
        if len(found) > 1:
            raise HingelineError(f"Nodes {found} are all named {name!r}. Take one by its index, from poses.nodes.")
        return self.nodes[found[0]]


def poses_of(aircraft: Aircraft, batch: Batch, which: Ints, seconds_ahead: float, axes: EngineAxes) -> Poses:
    if aircraft not in _MODELS:
        _MODELS[aircraft] = PosedModel(aircraft)
    model, arrays = _MODELS[aircraft], vars(batch.state) | vars(batch.external)
    tables, state = model.tables(axes), {name: arrays[name] for name in POSED_STATE}
    root, body = np.empty((2, len(which), 4, 4))
    nodes = np.empty((len(tables.loaded), len(which), 4, 4))
    nodes[:] = tables.loaded[:, None]
    model.play_clips(tables, batch.state.part_values, which, nodes)
    bind(pose_aircraft, len(which), which, float(seconds_ahead), state, tables, root, body, nodes).run()
    posed = dict(zip(model.places, map(Transforms, nodes), strict=True))
    weights = model.morph_weights(batch.state.part_values, which)
    return Poses(axes, which, Transforms(root), Transforms(body), posed, weights, model.node_names)


class PosedModel:
    """An aircraft's joints and clips, and their tables in each engine's axes."""

    def __init__(self, aircraft: Aircraft) -> None:
        self._body_from_model, self.poser = aircraft.body_from_model, None
        self._tables: dict[EngineAxes, PoseTables] = {}
        self.node_names: tuple[str, ...] = ()
        if aircraft.model:
            document = read_bytes(aircraft.model.glb, aircraft.name)
            self.poser = Poser(Scene(document), read_clips(document), aircraft.parts)
            self.node_names = tuple(node.name for node in document.nodes)
        self.places = {node: place for place, node in enumerate(self.poser.loaded if self.poser else ())}
        """Of each moved node among the results."""
        self._parts = np.array(
            [
                (
                    part.rest * part.si_per_unit,
                    part.motion == "rotation",
                    part.left_to_clip is None and not part.is_manual_clip,
                )
                for part in aircraft.parts
            ],
            PART_ROW,
        )

    def tables(self, axes: EngineAxes) -> PoseTables:
        if tables := self._tables.get(axes):
            return tables
        if len(self._tables) >= _MOST_AXES:
            self._tables = {}
        engine_from_ned, imported_from_file = engine_from_ned_of(axes), imported_from_file_of(axes)
        ned_from_engine, file_from_imported = np.linalg.inv([engine_from_ned, imported_from_file])
        loaded, joints = (list(self.poser.loaded.values()), self.poser.joints) if self.poser else ([], [])
        self._tables[axes] = tables = PoseTables(
            engine_from_ned=engine_from_ned,
            ned_from_engine=ned_from_engine,
            airframe_from_imported=self._body_from_model @ file_from_imported,
            imported_from_file=imported_from_file,
            file_from_imported=file_from_imported,
            loaded=imported_from_file @ np.reshape(loaded, (-1, 4, 4)) @ file_from_imported,
            parts=self._parts,
            joints=np.array(
                [
                    (part, self.places[node], imported_from_file @ matrices @ file_from_imported, is_carried)
                    for part, node, matrices, is_carried in joints
                ],
                JOINT_ROW,
            ),
        )
        return tables

    def play_clips(self, tables: PoseTables, part_values: Floats, which: Ints, nodes: Floats) -> None:
        if not self.poser:
            return
        for number, moved in self.poser.clip_nodes.items():
            rest, _, is_free = self._parts[number].item()
            values: Any = finite_or(part_values[which, number].astype(float), rest)
            values = values.round(3)  # to a thousandth, a clip has few enough poses for a whole fleet to share them
            shares, rows = np.unique(values, return_inverse=True)
            played = tables.imported_from_file @ self.poser.played(number, shares) @ tables.file_from_imported
            acts = np.reshape(moves_its_nodes(values, rest, is_free), (-1, 1, 1))
            for node, matrices in zip(moved, played, strict=True):
                np.copyto(nodes[self.places[node]], matrices[rows], where=acts)

    def morph_weights(self, part_values: Floats, which: Ints) -> dict[int, Floats]:
        if not (self.poser and self.poser.morphs):
            return {}
        rest, is_free = self._parts["rest"], self._parts["is_free"]
        values = np.where(np.isfinite(part_values[which]), part_values[which], rest)
        return self.poser.node_weights(values, is_free | (values != rest))


_MODELS: WeakKeyDictionary[Aircraft, PosedModel] = WeakKeyDictionary()
