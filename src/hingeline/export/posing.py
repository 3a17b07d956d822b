"""An exported simulation's poses. They are found in glTF's axes, and then turned into those of the game's engine."""

from typing import Any, NamedTuple

import numpy as np

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.arrays import Floats, Ints, spaced_records
from hingeline.physics.maths import clip
from hingeline.physics.vectors import Mat3, Vec3, assign
from hingeline.rig.posing import Affine, affine_of, affine_product, scale_and_rotation
from hingeline.simulation.pose_kernel import PoseTables, finite_or, moves_its_nodes, pose_aircraft
from hingeline.simulation.poses import EngineAxes, PosedModel, engine_from_ned_of, imported_from_file_of

CONVENTIONS = [EngineAxes(up, handedness) for up in "yz" for handedness in ("right", "left")]
"""A convention's number is 2 if z is up, plus 1 if it is left-handed."""
TRANSFORM = {"position": 3, "quaternion_xyzw": 4, "scale": 3}
_CLIP_INTERVALS = 64


class PoseData(NamedTuple):
    tables: PoseTables
    clip_nodes: Ints
    """For each node that a clip moves: its part, and its place among the results."""
    clip_matrices: Floats
    """(nodes, intervals + 1, 4, 4), at even steps through the clip."""
    turns: Floats
    """For each convention, 4x4 from glTF's axes to the engine's: in the world, and in an imported file."""
    which: Ints


def pose_data(aircraft: Aircraft) -> tuple[PoseData, dict[int, str]]:
    """Also the name of each node that moves, by its index in the file."""
    model = PosedModel(aircraft)
    tables, poser, shares = model.tables(CONVENTIONS[0]), model.poser, np.linspace(0.0, 1.0, _CLIP_INTERVALS + 1)
    clip_nodes, matrices = [], []
    for number, nodes in poser.clip_nodes.items() if poser else ():
        assert poser
        clip_nodes += [(number, model.places[node]) for node in nodes]
        matrices += list(poser.played(number, shares))
    to_ned = engine_from_ned_of(CONVENTIONS[0]).T
    data = PoseData(
        PoseTables(*(spaced_records(x) if x.dtype.names else np.ascontiguousarray(x) for x in tables)),
        np.array(clip_nodes, np.int64).reshape(-1, 2),
        np.array(matrices, float).reshape(-1, len(shares), 4, 4),
        np.array([(engine_from_ned_of(axes) @ to_ned, imported_from_file_of(axes)) for axes in CONVENTIONS]),
        np.zeros(1, np.int64),
    )
    return data, {node: model.node_names[node] for node in model.places}


def find_poses(index: int, data: PoseData, states: Any, clock: Any, axes: Any, matrices: Any, results: Any) -> None:
    """`matrices` is working space. `results` has a `TRANSFORM` for the root, the body, and then each node."""
    root, body, nodes = matrices
    for place in range(len(nodes)):
        _write(nodes[place][0], data.tables.loaded[place], data.tables.loaded[place], 0.0)
    for number in range(len(data.clip_nodes)):
        _play_clip(data, number, states[index], nodes)
    pose_aircraft(index, data.which, clock[index].unstepped_time, states, data.tables, root, body, nodes)
    convention, units = int(clip(axes[index].convention, 0.0, 3.0)), axes[index].units_per_metre
    world, file = affine_of(data.turns[convention][0]), affine_of(data.turns[convention][1])
    _decompose(results[0], world, affine_of(root[0]), file, units)
    _decompose(results[1], world, affine_of(body[0]), world, units)
    for place in range(len(nodes)):
        _decompose(results[2 + place], file, affine_of(nodes[place][0]), file, units)


def _play_clip(data: PoseData, number: int, state: Any, nodes: Any) -> None:
    part, place = data.tables.parts[data.clip_nodes[number, 0]], data.clip_nodes[number, 1]
    value = finite_or(state.part_values[data.clip_nodes[number, 0]], part.rest)
    if moves_its_nodes(value, part.rest, part.is_free):
        along, keys = clip(value, 0.0, 1.0) * _CLIP_INTERVALS, data.clip_matrices[number]
        before = min(int(along), _CLIP_INTERVALS - 1)
        _write(nodes[place][0], keys[before], keys[before + 1], along - before)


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
