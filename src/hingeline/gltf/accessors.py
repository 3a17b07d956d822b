"""Decode accessors to NumPy arrays: plain, sparse, meshopt and Draco.

Plain data is viewed in place, so overlapping accessors cost no memory. Damaged Draco data can crash its decoder or
exhaust memory, so that runs in a subprocess.
"""

import io
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingeline.common.arrays import Floats, Ints
from hingeline.common.errors import HingelineError
from hingeline.gltf import limits
from hingeline.gltf.schema import Accessor, BufferView, Gltf, Meshopt, Sparse
from hingeline.gltf.subprocesses import run_script

DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
Stored = NDArray[Any]

WORKER = Path(__file__).with_name("draco_worker.py")


def as_floats(stored: Stored, normalized: bool) -> Floats:
    """Stored values as float64. Normalized integers are scaled to 0..1, or -1..1 if signed."""
    with np.errstate(invalid="ignore"):  # signalling NaNs
        values = stored.astype(np.float64)
    if normalized and stored.dtype.kind in "iu":
        return np.maximum(values / np.iinfo(stored.dtype).max, -1.0)
    return values


class Accessors:
    """Reads a model's accessors and buffer views on demand, with their bounds checked."""

    def __init__(self, gltf: Gltf, buffers: list[bytes | memoryview | None], name: str) -> None:
        self.gltf, self.buffers, self.name = gltf, buffers, name
        self.budget = limits.Budget(limits.DECODED_BYTES, "bytes of expanded data", name)
        self._views: dict[int, memoryview] = {}
        self._stored: dict[int, Stored] = {}

    def floats(self, index: int, kind: str, rows: Ints | None = None) -> Floats:
        """(count, width) values, or only the given rows. `kind` is the type that the accessor must have."""
        stored = self.stored(index, kind)
        return as_floats(stored if rows is None else stored[rows], self.gltf.accessors[index].normalized)

    def stored(self, index: int, kind: str) -> Stored:
        """(count, width) values in the file's own number type."""
        accessor = self.gltf.accessors[index]
        if accessor.type != kind:
            raise self._error(f"accessors[{index}] is {accessor.type} where {kind} is needed")
        if index not in self._stored:
            self._stored[index] = self._load(accessor, f"accessors[{index}]")
        return self._stored[index]

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view, decompressed."""
        if index not in self._views:
            view, place = self.gltf.buffer_views[index], f"bufferViews[{index}]"
            packed = view.meshopt
            self._views[index] = self._unpack(packed, place) if packed else self._slice(view, place)
        return self._views[index]

    def check_view(self, index: int) -> None:
        view = self.gltf.buffer_views[index]
        self._slice(view.meshopt or view, f"bufferViews[{index}]")

    def check(self, index: int) -> None:
        """Refuse an accessor that runs past its data, without reading the data."""
        accessor = self.gltf.accessors[index]
        if accessor.buffer_view is not None:
            self.check_view(accessor.buffer_view)
            view = self.gltf.buffer_views[accessor.buffer_view]
            size = WIDTHS[accessor.type] * np.dtype(DTYPES[accessor.component_type]).itemsize
            extent = accessor.byte_offset + (accessor.count - 1) * (view.byte_stride or size) + size
            self._require_room(accessor.count, extent, view.byte_length, f"accessors[{index}]")

    def _slice(self, span: BufferView | Meshopt, place: str) -> memoryview:
        buffer = self.buffers[span.buffer]
        if buffer is None:
            raise self._error(f"{place} lies in buffers[{span.buffer}], which has no data")
        if (end := span.byte_offset + span.byte_length) > len(buffer):
            raise self._error(f"{place} ends at byte {end:,} of a buffer of {len(buffer):,}, which may be truncated")
        return memoryview(buffer)[span.byte_offset : end]

    def _unpack(self, packed: Meshopt, place: str) -> memoryview:
        import meshopt  # its decoder checks its bounds, and is made for untrusted data

        data = self._slice(packed, place)
        self.budget.spend(packed.count * max(packed.byte_stride, 1))
        try:
            rows = meshopt.decode_gltf_buffer(data, packed.count, packed.byte_stride, packed.mode, packed.filter)
        except (ValueError, RuntimeError):
            raise self._error(f"the meshopt data in {place} is damaged") from None
        return memoryview(rows.reshape(-1).view(np.uint8))

    def _load(self, accessor: Accessor, place: str) -> Stored:
        dtype, shape = np.dtype(DTYPES[accessor.component_type]), (accessor.count, WIDTHS[accessor.type])
        if accessor.buffer_view is None or accessor.sparse:
            self.budget.spend(shape[0] * shape[1] * dtype.itemsize)
        if accessor.buffer_view is None:
            values = np.zeros(shape, dtype)
        else:
            stride = self.gltf.buffer_views[accessor.buffer_view].byte_stride
            values = self._array(accessor.buffer_view, accessor.byte_offset, shape, dtype, place, stride)
        return self._apply_sparse(values, accessor.sparse, f"{place}.sparse") if accessor.sparse else values

    def _apply_sparse(self, base: Stored, sparse: Sparse, place: str) -> Stored:
        if sparse.count > len(base):
            raise self._error(f"{place} replaces {sparse.count:,} elements of only {len(base):,}")
        indices, values = sparse.indices, sparse.values
        index_type = np.dtype(DTYPES[indices.component_type])
        rows = self._array(indices.buffer_view, indices.byte_offset, (sparse.count, 1), index_type, place)[:, 0]
        if (rows >= len(base)).any():
            raise self._error(f"{place} replaces element {rows.max()} of only {len(base):,}")
        patched, shape = base.copy(), (sparse.count, base.shape[1])
        patched[rows] = self._array(values.buffer_view, values.byte_offset, shape, base.dtype, place)
        return patched

    def _array(
        self, view: int, offset: int, shape: tuple[int, int], dtype: np.dtype[Any], place: str, stride: int = 0
    ) -> Stored:
        data, size = self.view(view), shape[1] * dtype.itemsize
        self._require_room(shape[0], offset + (shape[0] - 1) * (stride or size) + size, len(data), place)
        if not shape[0]:
            return np.zeros(shape, dtype)
        return np.ndarray(shape, dtype, data, offset, (stride or size, dtype.itemsize))

    def _require_room(self, count: int, extent: int, room: int, place: str) -> None:
        if count and extent > room:
            raise self._error(f"{place} counts {count:,} elements, which run past its buffer view of {room:,} bytes")

    def _error(self, text: str) -> HingelineError:
        return HingelineError(f"{self.name}: {text}. Download or export the model again.")


@dataclass(frozen=True)
class DracoMesh:
    faces: Stored  # (n, 3)
    attributes: dict[int, Stored]  # by Draco's own id


def decode_draco(accessors: Accessors) -> dict[int, DracoMesh]:
    """Every Draco mesh in the file, by buffer view, with its positions, joints and weights."""
    wanted: dict[int, list[int]] = {}
    for mesh in accessors.gltf.meshes:
        for primitive in mesh.primitives:
            if (draco := primitive.extensions.draco) and primitive.has_faces:
                ids = [n for key, n in draco.attributes.items() if key.startswith(("POSITION", "JOINTS_", "WEIGHTS_"))]
                wanted[draco.buffer_view] = sorted({*wanted.get(draco.buffer_view, []), *ids})
    if not wanted:
        return {}
    accessors.budget.spend(sum(len(accessors.view(view)) for view in wanted))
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
    """The worker's output, which is cut short if it crashed."""
    budget = accessors.budget
    try:
        replies = run_script(WORKER, (budget.limit - budget.spent, jobs), limits.DRACO_SECONDS)
    except subprocess.TimeoutExpired:
        raise HingelineError(
            f"{accessors.name}: its Draco data takes over {limits.DRACO_SECONDS} s to decode. Export it without Draco."
        ) from None
    except OSError as error:
        raise HingelineError(
            f"{accessors.name}: the Draco decoder did not start ({error.strerror}). Export the model without Draco."
        ) from None
    budget.spend(len(replies))
    return replies
