"""Whether an aircraft is fit for other people's browsers, and for a server that they share."""

from dataclasses import replace
from typing import Any

from hingeline.aircraft.aircraft import Aircraft
from hingeline.common.errors import HingelineError
from hingeline.gltf.document import Document
from hingeline.gltf.limits import require_within
from hingeline.gltf.materials import entries, member
from hingeline.gltf.pixels import pixels_of
from hingeline.gltf.primitives import actual_triangles
from hingeline.gltf.read import read_bytes
from hingeline.gltf.schema import Node, Primitive
from hingeline.loading.model import pack_aircraft
from hingeline.scene.aircraft_visual import mesh_of
from hingeline.scene.panels import describe_panels
from hingeline.server.choice import ModelLimits

_LONGEST_NAME = 200
_DESCRIBED_BYTES = 300_000
_FLOAT_BYTES = {"SCALAR": 4, "VEC2": 8, "VEC3": 12, "VEC4": 16, "MAT2": 16, "MAT3": 36, "MAT4": 64}


def check_model_limits(aircraft: Aircraft, limits: ModelLimits) -> None:
    """It looks at the very GLB that would be served."""
    model, name = mesh_of(aircraft), aircraft.name[:60]
    require_within(limits.glb_bytes, len(model.glb), "bytes as one GLB", name)
    document = read_bytes(model.glb, name)
    if _has_uri(document.json) or not isinstance(document.json.get("images", []), list):
        raise HingelineError(f"{name} refers to something outside itself. Export it as one plain .glb.")
    drawn = [
        (node, each)
        for node in document.nodes
        if node.mesh is not None
        for each in document.meshes[node.mesh].primitives
    ]
    described = pack_aircraft(replace(aircraft, model=replace(model, glb=b"")))
    for limit, amount, what in (
        (limits.triangles, sum(_triangles(document, *each) for each in drawn), "triangles"),
        (limits.pieces, max(len(drawn), len(document.nodes)), "nodes or primitives"),
        (limits.expanded_bytes, _expanded_bytes(document), "bytes of geometry, once expanded"),
        (limits.texture_pixels, _texture_pixels(document), "pixels in its textures"),
        (limits.parts, len(aircraft.parts), "moving parts"),
        (limits.panels, len(describe_panels(aircraft)), "aerodynamic panels"),
        (_LONGEST_NAME, len(aircraft.name), "letters in its name"),
        (_DESCRIBED_BYTES, len(described), "bytes of names, notes and description"),
    ):
        require_within(limit, amount, what, name)


def _has_uri(value: Any) -> bool:
    if isinstance(value, dict):
        return "uri" in value or any(_has_uri(item) for key, item in value.items() if key != "extras")
    return isinstance(value, list) and any(map(_has_uri, value))


def _triangles(document: Document, node: Node, primitive: Primitive) -> int:
    """Three points, or ends of lines, count as one."""
    accessors, instancing = document.gltf.accessors, node.extensions.instancing
    copies = max((accessors[each].count for each in instancing.attributes.values()), default=1) if instancing else 1
    if primitive.has_faces:
        return copies * actual_triangles(document, primitive)
    counted = primitive.attributes.values() if primitive.indices is None else [primitive.indices]
    return copies * max((accessors[each].count for each in counted), default=0) // 3


def _expanded_bytes(document: Document) -> int:
    gltf = document.gltf
    views = (view.meshopt.count * view.meshopt.byte_stride if view.meshopt else 0 for view in gltf.buffer_views)
    return max(
        sum(accessor.count * _FLOAT_BYTES[accessor.type] for accessor in gltf.accessors),
        sum(views),
        sum(view.byte_length for view in gltf.buffer_views),  # they may overlap, and a browser copies each
    )


def _texture_pixels(document: Document) -> int:
    """A browser decodes an image again for each sampler."""
    uses = set()
    for texture in entries(document.json, "textures"):
        extensions = texture.get("extensions")
        owners = [texture, *(extensions.values() if isinstance(extensions, dict) else ())]
        uses |= {(member(owner, "source"), repr(texture.get("sampler"))) for owner in owners}
    total = 0
    for source, _ in uses:
        if source is not None:
            if (pixels := pixels_of(document.images.get(source, b""))) is None:
                raise HingelineError(
                    f"{document.name}: images[{source}] is no PNG, JPEG, WebP or KTX2. Save it as one."
                )
            total += pixels
    return total
