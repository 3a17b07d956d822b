"""The pose of one aircraft and of its hinged, sliding and spinning parts, written to be traced."""

import math
from typing import Any, NamedTuple

import numpy as np

from hingeline.common.arrays import Floats, Ints, Records
from hingeline.physics.maths import where
from hingeline.physics.rigid_body import quat_integrate
from hingeline.physics.vectors import Quat, Vec3, dcm_from_quat, quat_at, vec3_at, where_quat
from hingeline.rig.posing import Affine, affine_of, affine_product, joint_pose, rows_of

PART_ROW = np.dtype([("rest", float), ("turns", bool), ("is_free", bool)], align=True)
"""A part is free unless a clip moves its nodes, or it is a clip that no control plays."""
JOINT_ROW = np.dtype(
    [("part", np.int64), ("place", np.int64), ("matrices", float, (3, 4, 4)), ("is_carried", bool)], align=True
)
"""A `Joint`, with its node's place among the results."""
POSED_STATE = (
    "position_ned", "velocity_ned", "attitude", "rates_body", "active", "crashed", "part_values",
    "centre_of_mass_shift_body",
)  # fmt: skip


class PoseTables(NamedTuple):
    """The constants of one aircraft in one engine's axes. "Imported" is its model as that engine imports it."""

    engine_from_ned: Floats
    ned_from_engine: Floats
    airframe_from_imported: Floats
    """Into body axes about the unshifted centre of mass."""
    imported_from_file: Floats
    file_from_imported: Floats
    loaded: Floats
    """Each moved node's transform, as imported."""
    parts: Records
    joints: Records


def finite_or(value: Any, otherwise: float) -> float:
    return where(abs(value) < math.inf, value, otherwise)


def moves_its_nodes(value: float, rest: float, is_free: bool) -> bool:
    """The mixing keeps a part at rest when a clip moves its nodes, so one that is not at rest has been commanded."""
    return is_free | (abs(value - rest) > 1e-9)


def body_pose(position_ned: Vec3, velocity_ned: Vec3, attitude: Quat, rates_body: Vec3, seconds: float) -> Affine:
    """From body axes to north-east-down, carried on for some seconds. What is not finite reads as zero, or level."""
    north, east, down = position_ned + velocity_ned * seconds
    turned = quat_integrate(attitude, rates_body * seconds)
    is_finite = abs(turned.w + turned.x + turned.y + turned.z) < math.inf
    return Affine(
        dcm_from_quat(where_quat(is_finite, turned, Quat(1.0, 0.0, 0.0, 0.0))),
        Vec3(finite_or(north, 0.0), finite_or(east, 0.0), finite_or(down, 0.0)),
    )


def pose_aircraft(
    row: int, which: Ints, seconds_ahead: float, states: Any, tables: PoseTables, root: Any, body: Any, nodes: Any
) -> None:
    """Writes the 4x4 matrices `root[row]`, `body[row]` and, for each joint that acts, `nodes[place, row]`."""
    state = states[which[row]]
    ned_from_body = body_pose(
        vec3_at(state.position_ned),
        vec3_at(state.velocity_ned),
        quat_at(state.attitude),
        vec3_at(state.rates_body),
        seconds_ahead if state.active and not state.crashed else 0.0,  # only if the next step will move it
    )
    engine_from_body = affine_product(affine_of(tables.engine_from_ned), ned_from_body)
    linear, origin = affine_of(tables.airframe_from_imported)
    body_from_imported = Affine(linear, origin - vec3_at(state.centre_of_mass_shift_body))
    _write(root[row], affine_product(engine_from_body, body_from_imported))
    _write(body[row], affine_product(engine_from_body, affine_of(tables.ned_from_engine)))
    for joint in tables.joints:
        part = tables.parts[joint.part]
        value = finite_or(state.part_values[joint.part], part.rest)
        if moves_its_nodes(value, part.rest, part.is_free):
            loaded, twist, twist_squared = [affine_of(joint.matrices[number]) for number in range(3)]
            pose = joint_pose(loaded, twist, twist_squared, part.turns, value - part.rest)
            if joint.is_carried:
                pose = affine_product(affine_of(nodes[joint.place][row]), pose)
            _write(nodes[joint.place][row], pose)


def _write(matrix: Any, transform: Affine) -> None:
    for row, numbers in enumerate(rows_of(transform)):
        for column, number in enumerate(numbers):
            matrix[row][column] = number
