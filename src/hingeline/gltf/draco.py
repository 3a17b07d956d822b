"""Draco meshes. Damaged data can crash the decoder or exhaust memory, so it runs in a process of its own."""

import io
import os
import pickle
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.gltf import limits
from hingeline.gltf.accessors import Accessors, Stored

WORKER = Path(__file__).with_name("draco_worker.py")


@dataclass(frozen=True)
class DracoMesh:
    faces: Stored  # (n, 3)
    attributes: dict[int, Stored]  # by Draco's own id


def decode_draco(accessors: Accessors) -> dict[int, DracoMesh]:
    """Every Draco mesh in the file, by buffer view, with the attributes that place its vertices."""
    wanted: dict[int, list[int]] = {}
    for mesh in accessors.gltf.meshes:
        for primitive in mesh.primitives:
            if (draco := primitive.extensions.draco) and primitive.has_faces:
                ids = [n for key, n in draco.attributes.items() if key.startswith(("POSITION", "JOINTS_", "WEIGHTS_"))]
                wanted[draco.buffer_view] = sorted({*wanted.get(draco.buffer_view, []), *ids})
    if not wanted:
        return {}
    accessors.allowance.spend(sum(len(accessors.view(view)) for view in wanted))
    replies = io.BytesIO(_run_worker([(bytes(accessors.view(view)), ids) for view, ids in wanted.items()], accessors))
    meshes = {}
    for view, ids in wanted.items():
        try:
            meshes[view] = DracoMesh(np.load(replies), {number: np.load(replies) for number in ids})
        except (EOFError, ValueError):
            raise HingelineError(
                f"{accessors.name}: the Draco data in bufferViews[{view}] is damaged or too large. "
                "Export the model again, without Draco."
            ) from None
    return meshes


def _run_worker(jobs: list[tuple[bytes, list[int]]], accessors: Accessors) -> bytes:
    """What the worker wrote before it ended, however it ended."""
    allowance = accessors.allowance
    environment = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    try:
        replies = subprocess.run(
            [sys.executable, "-P", str(WORKER)],
            input=pickle.dumps((allowance.limit - allowance.spent, jobs)),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | environment,
            timeout=limits.DRACO_SECONDS,
            check=False,
        ).stdout
    except subprocess.TimeoutExpired:
        raise HingelineError(
            f"{accessors.name}: its Draco data takes over {limits.DRACO_SECONDS} s to decode. Export it without Draco."
        ) from None
    except OSError as error:
        raise HingelineError(
            f"{accessors.name}: the Draco decoder did not start ({error.strerror}). Export the model without Draco."
        ) from None
    allowance.spend(len(replies))
    return replies
