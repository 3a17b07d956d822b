"""An exported simulation's poses. They are found in glTF's axes, and then turned into those of the game's engine."""

from typing import Any, NamedTuple

import numpy as np

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.arrays import Floats, Ints, Records, spaced_records
from hingeline.export.legs import LEG_JOINT, LEG_STATE, leg_pose
from hingeline.physics.maths import blend, clip
from hingeline.physics.vectors import Mat3, Vec3, assign
from hingeline.rig.posing import Affine, affine_of, affine_product, scale_and_rotation
from hingeline.simulation.pose_kernel import POSED_STATE, PoseTables, finite_or, moves_its_nodes, pose_aircraft
from hingeline.simulation.poses import EngineAxes, PosedModel, engine_from_ned_of, imported_from_file_of

CONVENTIONS = [EngineAxes(up, handedness) for up in "yz" for handedness in ("right", "left")]
"""A convention's number is 2 if z is up, plus 1 if it is left-handed."""
TRANSFORM = {"position": 3, "quaternion_xyzw": 4, "scale": 3}
DRAWN_STATE = (*POSED_STATE, *LEG_STATE)
NO_LEGS = np.zeros(0, LEG_JOINT)
_CLIP_INTERVALS = 64


class PoseData(NamedTuple):
    tables: PoseTables
    clip_nodes: Ints
    """For each node that a clip moves: its part, and its place among the results."""
    clip_matrices: Floats
    """(nodes, intervals + 1, 4, 4), at even steps through the clip."""
    saved_weights: Floats
    """Of all shape keys that clips play, one node's after another's."""
    morphed_keys: Ints
    """For each shape key of each clip: its part, and its place among the weights."""
    weight_changes: Floats
    """(keys, intervals + 1): from the saved weight."""
    legs: Records
    turns: Floats
    """For each convention, 4x4 from glTF's axes to the engine's: in the world, and in an imported file."""
    which: Ints


class ShapeKey(NamedTuple):
    node: int
    node_name: str
    number: int
    """Among its mesh's morph targets."""


def pose_data(aircraft: Aircraft, legs: Records = NO_LEGS) -> tuple[PoseData, dict[int, str], list[ShapeKey]]:
    """Also the name of each node that moves, by its index in the file, and the shape key that each weight is for."""
    model = PosedModel(aircraft)
    tables, poser, shares = model.tables(CONVENTIONS[0]), model.poser, np.linspace(0.0, 1.0, _CLIP_INTERVALS + 1)
    clip_nodes, matrices = [], []
    for number, nodes in poser.clip_nodes.items() if poser else ():
        assert poser
        clip_nodes += [(number, model.places[node]) for node in nodes]
        matrices += list(poser.played(number, shares))
    saved = poser.saved_weights if poser else {}
    keys = [ShapeKey(node, model.node_names[node], n) for node, weights in saved.items() for n in range(len(weights))]
    morphed_keys, changes = [], []
    for number, channel, seconds in poser.morphs if poser else ():
        morphed_keys += [(number, place) for place, key in enumerate(keys) if key.node == channel.node]
        changes += list((channel.sample(shares * seconds) - saved[channel.node]).T)
    to_ned = engine_from_ned_of(CONVENTIONS[0]).T
    data = PoseData(
        PoseTables._make(map(_exportable, tables)),
        np.array(clip_nodes, np.int64).reshape(-1, 2),
        np.array(matrices, float).reshape(-1, len(shares), 4, 4),
        np.array([saved[key.node][key.number] for key in keys], float),
        np.array(morphed_keys, np.int64).reshape(-1, 2),
        np.array(changes, float).reshape(-1, len(shares)),
        spaced_records(legs),
        np.array([(engine_from_ned_of(axes) @ to_ned, imported_from_file_of(axes)) for axes in CONVENTIONS]),
        np.zeros(1, np.int64),
    )
    return data, {node: model.node_names[node] for node in (*model.places, *legs["node"].tolist())}, keys


def _exportable(table: Any) -> Any:
    return spaced_records(table) if table.dtype.names else np.ascontiguousarray(table)


def find_poses(
    index: int, data: PoseData, states: Any, clock: Any, axes: Any, work: Any, results: Any, weights: Any
) -> None:
    """`results` has a `TRANSFORM` for the root, the body, and then each node.

    `work` is the matrices of these, and the time of the last call with how far invented wheels had rolled by then.
    """
    root, body, nodes, rolling = work
    state = states[index]
    for place in range(len(nodes)):
        _write(nodes[place][0], data.tables.loaded[place], data.tables.loaded[place], 0.0)
    for number in range(len(data.clip_nodes)):
        _play_clip(data, number, state, nodes)
    pose_aircraft(index, data.which, clock[index].unstepped_time, states, data.tables, root, body, nodes)
    convention, units = int(clip(axes[index].convention, 0.0, 3.0)), axes[index].units_per_metre
    world, file = affine_of(data.turns[convention][0]), affine_of(data.turns[convention][1])
    _decompose(results[0], world, affine_of(root[0]), file, units)
    _decompose(results[1], world, affine_of(body[0]), world, units)
    for place in range(len(nodes)):
        _decompose(results[2 + place], file, affine_of(nodes[place][0]), file, units)
    rolling[1] += finite_or(state.rolling_speed * max(state.time - rolling[0], 0.0), 0.0)
    rolling[0] = state.time
    for number in range(len(data.legs)):
        _decompose(results[2 + len(nodes) + number], file, leg_pose(data.legs[number], state, rolling[1]), file, units)
    for place in range(len(weights)):
        weights[place] = data.saved_weights[place]
    for number in range(len(data.morphed_keys)):
        acts, before, share = _clip_time(data, data.morphed_keys[number, 0], state)
        if acts:
            changes = data.weight_changes[number]
            weights[data.morphed_keys[number, 1]] += blend(changes[before], changes[before + 1], share)


def _clip_time(data: PoseData, number: int, state: Any) -> tuple[bool, int, float]:
    """Whether a part plays its clip, the interval that it has reached, and how far through that it is."""
    part = data.tables.parts[number]
    value = finite_or(state.part_values[number], part.rest)
    along = clip(value, 0.0, 1.0) * _CLIP_INTERVALS
    before = min(int(along), _CLIP_INTERVALS - 1)
    return moves_its_nodes(value, part.rest, part.is_free), before, along - before


def _play_clip(data: PoseData, number: int, state: Any, nodes: Any) -> None:
    acts, before, share = _clip_time(data, data.clip_nodes[number, 0], state)
    if acts:
        keys = data.clip_matrices[number]
        _write(nodes[data.clip_nodes[number, 1]][0], keys[before], keys[before + 1], share)


def _write(matrix: Any, before: Any, after: Any, share: float) -> None:
    for row in range(3):
        for column in range(4):
            matrix[row][column] = before[row][column] + (after[row][column] - before[row][column]) * share


def _decompose(result: Any, outer: Affine, transform: Affine, inner: Affine, units_per_metre: float) -> None:
    """`outer` and `inner` change the axes on each side of the transform. They are orthogonal."""
    inverse = Affine(Mat3(*[Vec3(*[row[n] for row in inner.linear]) for n in range(3)]), inner.translation)
    linear, position = affine_product(affine_product(outer, transform), inverse)
    scale, (w, x, y, z) = scale_and_rotation(linear)
    assign(result, (*(position * units_per_metre), x, y, z, w, *scale))
