"""Convert the formats that Assimp reads: run it on a prepared copy of the file, and write its scene as a GLB."""

import pickle
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError
from hingeline.common.geometry import unit
from hingeline.common.text import printable
from hingeline.convert.formats import MATERIAL_LIBRARY, PREPARERS, PreparedFile
from hingeline.convert.materials import Materials, linear_from_srgb
from hingeline.convert.normals import crease_normals
from hingeline.gltf import limits
from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.parse import Json
from hingeline.gltf.read import Converted
from hingeline.gltf.stores import Resolver
from hingeline.gltf.subprocesses import run_script

WORKER = Path(__file__).with_name("assimp_worker.py")

AssimpNode = tuple[str, int | None, Any, list[int]]
"""Its name, its parent's index, its matrix and its meshes."""

# Assimp writes each factor of an FBX node's transform as a node above it, named NAME_$AssimpFbx$_FACTOR.
_FBX_FACTOR = "_$AssimpFbx$_"
_FACTORS_AFTER_PIVOT = ("RotationPivotInverse", "ScalingOffset", "ScalingPivot", "Geometric")
_INVENTED_NAMES = ("$ColladaAutoName$", "<STL_", "<PLY", "<AC3D", "ACPoly_", "ACGroup_", "ACWorld_", "defaultobject")


def convert(data: bytes, name: str, ending: str, resolver: Resolver) -> Converted:
    prepared = PREPARERS[ending](data, name, resolver)
    nodes, meshes, materials = _run_assimp(prepared, name, ending)
    limits.require_within(limits.NODES, len(nodes), "nodes", name)
    placed = sum(len(meshes[mesh]["indices"]) // 12 for *_, indices in nodes for mesh in indices)
    limits.require_within(limits.TRIANGLES, placed, "triangles", name)
    builder = Builder()
    written = Materials(builder, materials, prepared, name, resolver)
    _add_nodes(builder, nodes, meshes, written, prepared)
    if not builder.json.get("meshes"):
        raise HingelineError(f"{name} has no faces. Export the aircraft as a mesh of polygons.")
    return Converted(builder.glb(), [*prepared.warnings, *written.warnings])


def _run_assimp(prepared: PreparedFile, name: str, ending: str) -> tuple[list[AssimpNode], list[Json], list[Json]]:
    """It gets a folder of its own, in which the prepared file names no file but its material library."""
    try:
        with tempfile.TemporaryDirectory(prefix="hingeline-") as folder:
            (file := Path(folder, "model" + ending)).write_bytes(prepared.content)
            Path(folder, MATERIAL_LIBRARY).write_bytes(prepared.material_library)
            reply = pickle.loads(run_script(WORKER, (limits.DECODED_BYTES, str(file)), limits.CONVERSION_SECONDS))
    except subprocess.TimeoutExpired:
        raise HingelineError(
            f"{name} takes over {limits.CONVERSION_SECONDS} s to read. Export it as glTF, or export a simpler model."
        ) from None
    except OSError as error:
        raise HingelineError(f"{name} could not be converted: {error.strerror}. Export it as glTF.") from None
    except (EOFError, pickle.UnpicklingError):
        raise HingelineError(f"{name} is truncated, damaged or too large. Download or export it again.") from None
    if isinstance(reply, str):
        if "triangulated" in reply:
            raise HingelineError(f"{name} has loose edges or points. Delete them, or export it as glTF.")
        cause = reply.removeprefix(f"Assimp error loading '{file}': ").replace(str(file), name)
        detail = printable(cause.strip(" .\n")[:200])
        raise HingelineError(f"{name} is truncated or damaged ({detail}). Download it again, or export it as glTF.")
    nodes, meshes, materials = reply
    return nodes, meshes, materials


def _add_nodes(
    builder: Builder, nodes: list[AssimpNode], meshes: list[Json], materials: Materials, prepared: PreparedFile
) -> None:
    """Each FBX node's factors are joined into one node at its pivot, and those after the pivot move its vertices."""
    # By Assimp's node: the glTF node that its children go under, and the factors before and after the pivot so far.
    places: list[tuple[int | None, Floats, Floats | None]] = []
    written: dict[tuple[bytes, tuple[int, ...]], int | None] = {}
    to_metres = np.diag([prepared.metres_per_unit] * 3 + [1.0])
    for name, above, unscaled, indices in nodes:
        matrix = np.array(unscaled, float)
        matrix[:3, 3] *= prepared.metres_per_unit
        parent, before, after = (None, np.eye(4), None) if above is None else places[above]
        factor = name.partition(_FBX_FACTOR)[2]
        is_below_node = factor.startswith("Geometric") and factor.endswith("Inverse")
        if after is not None or (factor.startswith(_FACTORS_AFTER_PIVOT) and not is_below_node):
            after = (np.eye(4) if after is None else after) @ matrix
        else:
            before = before @ matrix
        if factor and not indices:
            places.append((parent, before, after))
            continue
        after = np.eye(4) if after is None else after
        if (key := (after.tobytes(), tuple(indices))) not in written:
            primitives = [
                found
                for index in indices
                if (found := _primitive(meshes[index], after @ to_metres, materials, prepared))
            ]
            written[key] = builder.mesh(*primitives) if primitives else None
        is_unnamed = above is None or name.startswith(_INVENTED_NAMES)
        node = builder.node(
            prepared.node_names.get(name, "" if is_unnamed else name),
            parent=parent,
            mesh=written[key],
            matrix=None if np.array_equal(before, np.eye(4)) else np.nan_to_num(before),
        )
        places.append((node, after, None))


def _primitive(mesh: Json, transform: Floats, materials: Materials, prepared: PreparedFile) -> PrimitiveData | None:
    """Without the triangles that are only a point, or not finite. None if that leaves none."""
    positions = np.frombuffer(mesh["positions"], np.float32).reshape(-1, 3)
    triangles = np.frombuffer(mesh["indices"], np.uint32).reshape(-1, 3)
    corners = positions[triangles]
    is_point = (corners == corners[:, :1]).all(axis=(1, 2))
    triangles = triangles[~is_point & np.isfinite(corners).all(axis=(1, 2))]
    if not len(triangles):
        return None
    normals, uv, colours = (
        np.nan_to_num(np.frombuffer(mesh[key], np.float32)).reshape(len(positions), -1) if mesh[key] else None
        for key in ("normals", "uv", "colours")
    )
    linear = transform[:3, :3]
    moved = np.nan_to_num(positions) @ linear.T + transform[:3, 3]
    if np.linalg.det(linear) < 0:
        triangles = triangles[:, ::-1]
    if prepared.has_vertex_normals and normals is not None and normals[triangles].any(axis=2).all():
        kept, indices = np.unique(triangles, return_inverse=True)
        unit_normals: Floats | None = unit(normals[kept] @ np.linalg.pinv(linear))
    else:
        kept, indices, unit_normals = crease_normals(moved, triangles.astype(np.int64))
    return PrimitiveData(
        moved[kept],
        indices,
        materials.index(mesh["material"], has_uv=uv is not None, has_colours=colours is not None),
        unit_normals,
        None if uv is None else uv[kept, :2],
        None if colours is None else linear_from_srgb(colours[kept, :3]),
    )
