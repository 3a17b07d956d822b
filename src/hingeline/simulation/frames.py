"""Rotations between body axes and north-east-down, on arrays that have a row for each aircraft."""

from typing import Any

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.physics.vectors import Quat, dcm_from_quat, quat_from_euler, quat_mul


def ned_from_body(attitude: Floats) -> Floats:
    """(count, 3, 3), from (count, 4)."""
    return np.array(dcm_from_quat(Quat(*attitude.T))).transpose(2, 0, 1)


def mat_vecs(matrices: Floats, vectors: Floats) -> Floats:
    """Term by term: NumPy's own products add in another order for a lone aircraft, which changes the last bit."""
    terms = matrices * vectors[:, None, :]
    return terms[..., 0] + terms[..., 1] + terms[..., 2]


def to_ned(attitude: Floats, vector_body: Floats) -> Floats:
    return mat_vecs(ned_from_body(attitude), vector_body)


def to_body(attitude: Floats, vector_ned: Floats) -> Floats:
    return mat_vecs(ned_from_body(attitude).transpose(0, 2, 1), vector_ned)


def quats_from_euler(heading: Any, pitch: Any, bank: Any) -> Floats:
    angles: Any = np.broadcast_arrays(heading, pitch, bank)
    return np.array(quat_from_euler(*angles), float).T


def compose_quats(first: Floats, then: Floats) -> Floats:
    return np.array(quat_mul(Quat(*first.T), Quat(*then.T))).T
