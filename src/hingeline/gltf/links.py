"""Check that every index that geometry depends on points at something."""

from collections.abc import Iterator

from hingeline.common.errors import HingelineError
from hingeline.gltf.schema import Gltf

Link = tuple[str, str, int | None]  # where it stands, the list that it points into, the index


def check_links(gltf: Gltf, name: str) -> None:
    sizes = {
        "buffer": len(gltf.buffers),
        "buffer view": len(gltf.buffer_views),
        "accessor": len(gltf.accessors),
        "mesh": len(gltf.meshes),
        "node": len(gltf.nodes),
        "skin": len(gltf.skins),
    }
    for place, kind, index in links(gltf):
        if index is not None and index >= sizes[kind]:
            raise HingelineError(
                f"{name}: {place} names {kind} {index}, but there are only {sizes[kind]}. Export the model again."
            )


def links(gltf: Gltf) -> Iterator[Link]:
    for i, view in enumerate(gltf.buffer_views):
        yield f"bufferViews[{i}]", "buffer", view.buffer
        if view.meshopt:
            yield f"bufferViews[{i}]", "buffer", view.meshopt.buffer
    for i, accessor in enumerate(gltf.accessors):
        yield f"accessors[{i}]", "buffer view", accessor.buffer_view
        if accessor.sparse:
            yield f"accessors[{i}].sparse", "buffer view", accessor.sparse.indices.buffer_view
            yield f"accessors[{i}].sparse", "buffer view", accessor.sparse.values.buffer_view
    yield from _mesh_links(gltf)
    yield from _node_links(gltf)


def _mesh_links(gltf: Gltf) -> Iterator[Link]:
    for i, mesh in enumerate(gltf.meshes):
        for j, primitive in enumerate(mesh.primitives):
            place = f"meshes[{i}].primitives[{j}]"
            yield place, "accessor", primitive.indices
            for attributes in (primitive.attributes, *primitive.targets):
                yield from ((place, "accessor", index) for index in attributes.values())
            if draco := primitive.extensions.draco:
                yield place, "buffer view", draco.buffer_view


def _node_links(gltf: Gltf) -> Iterator[Link]:
    for i, node in enumerate(gltf.nodes):
        yield f"nodes[{i}]", "mesh", node.mesh
        yield f"nodes[{i}]", "skin", node.skin
        yield from ((f"nodes[{i}].children", "node", child) for child in node.children)
        if instancing := node.extensions.instancing:
            yield from ((f"nodes[{i}]", "accessor", index) for index in instancing.attributes.values())
    for i, skin in enumerate(gltf.skins):
        yield f"skins[{i}]", "accessor", skin.inverse_bind_matrices
        yield from ((f"skins[{i}].joints", "node", joint) for joint in skin.joints)
    for i, scene in enumerate(gltf.scenes):
        yield from ((f"scenes[{i}]", "node", root) for root in scene.nodes)
