"""The parts of glTF's JSON that decide geometry and motion, as typed structs, and a check of their indices.

Fields have glTF's own names, in snake case.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from hingeline.common.arrays import Triple
from hingeline.common.errors import HingelineError

NonNegativeInt = Annotated[int, Meta(ge=0, le=2**53)]
DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
QUANTIZATION = "KHR_mesh_quantization"
INSTANCING = "EXT_mesh_gpu_instancing"
TRIANGLES, FAN = 4, 6  # primitive modes; 5 is a triangle strip, and those below 4 are points and lines

Reference = tuple[str, str, int | None]  # where it stands, the list that it points into, the index


class Property(Struct, rename="camel", kw_only=True):
    name: str = ""
    extras: Any = None  # any JSON value, though nearly always an object


class Buffer(Property, kw_only=True):
    uri: str | None = None
    byte_length: Any = None


class Meshopt(Property, kw_only=True):
    buffer: NonNegativeInt
    byte_length: NonNegativeInt
    byte_stride: NonNegativeInt
    count: NonNegativeInt
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: NonNegativeInt = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(Struct):
    ext_meshopt: Meshopt | None = field(default=None, name=MESHOPT[0])
    khr_meshopt: Meshopt | None = field(default=None, name=MESHOPT[1])


class BufferView(Property, kw_only=True):
    buffer: NonNegativeInt
    byte_length: NonNegativeInt
    byte_offset: NonNegativeInt = 0
    byte_stride: NonNegativeInt = 0
    extensions: ViewExtensions = field(default_factory=ViewExtensions)

    @property
    def meshopt(self) -> Meshopt | None:
        return self.extensions.khr_meshopt or self.extensions.ext_meshopt


class SparseArray(Property, kw_only=True):
    buffer_view: NonNegativeInt
    byte_offset: NonNegativeInt = 0
    component_type: Literal[5121, 5123, 5125] = 5125  # of the indices; values have the accessor's


class Sparse(Property, kw_only=True):
    count: NonNegativeInt
    indices: SparseArray
    values: SparseArray


class Accessor(Property, kw_only=True):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: NonNegativeInt
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: NonNegativeInt | None = None
    byte_offset: NonNegativeInt = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(Property, kw_only=True):
    buffer_view: NonNegativeInt
    attributes: dict[str, NonNegativeInt]


class PrimitiveExtensions(Struct):
    draco: Draco | None = field(default=None, name=DRACO)


class Primitive(Property, kw_only=True):
    attributes: dict[str, NonNegativeInt] = field(default_factory=dict)
    indices: NonNegativeInt | None = None
    material: int | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: list[dict[str, NonNegativeInt]] = field(default_factory=list)
    extensions: PrimitiveExtensions = field(default_factory=PrimitiveExtensions)

    @property
    def has_faces(self) -> bool:
        return self.mode >= TRIANGLES and "POSITION" in self.attributes


class Mesh(Property, kw_only=True):
    primitives: list[Primitive] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)


class Instancing(Property, kw_only=True):
    attributes: dict[str, NonNegativeInt] = field(default_factory=dict)


class NodeExtensions(Struct):
    instancing: Instancing | None = field(default=None, name=INSTANCING)


class Node(Property, kw_only=True):
    children: list[NonNegativeInt] = field(default_factory=list)
    mesh: NonNegativeInt | None = None
    skin: NonNegativeInt | None = None
    matrix: Annotated[list[float], Meta(min_length=16, max_length=16)] | None = None
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)  # x, y, z, w
    scale: Triple = (1.0, 1.0, 1.0)
    weights: list[float] | None = None
    extensions: NodeExtensions = field(default_factory=NodeExtensions)


class Skin(Property, kw_only=True):
    joints: list[NonNegativeInt]
    inverse_bind_matrices: NonNegativeInt | None = None


class SceneRoots(Property, kw_only=True):
    nodes: list[NonNegativeInt] = field(default_factory=list)


class Sampler(Property, kw_only=True):
    input: NonNegativeInt
    output: NonNegativeInt
    interpolation: str = "LINEAR"


class Target(Property, kw_only=True):
    path: str = ""
    node: NonNegativeInt | None = None
    extensions: dict[str, Any] = field(default_factory=dict)


class AnimationChannel(Property, kw_only=True):
    sampler: NonNegativeInt
    target: Target


class Animation(Property, kw_only=True):
    channels: list[AnimationChannel] = field(default_factory=list)
    samplers: list[Sampler] = field(default_factory=list)


class Gltf(Property, kw_only=True):
    buffers: list[Buffer] = field(default_factory=list)
    buffer_views: list[BufferView] = field(default_factory=list)
    accessors: list[Accessor] = field(default_factory=list)
    meshes: list[Mesh] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    skins: list[Skin] = field(default_factory=list)
    scenes: list[SceneRoots] = field(default_factory=list)
    scene: NonNegativeInt = 0
    animations: list[Animation] = field(default_factory=list)
    images: list[dict[str, Any]] = field(default_factory=list)
    textures: list[dict[str, Any]] = field(default_factory=list)
    extensions_used: list[str] = field(default_factory=list)
    extensions_required: list[str] = field(default_factory=list)


def check_references(gltf: Gltf, name: str) -> None:
    """Refuse a file in which an index that geometry depends on is out of range."""
    sizes = {
        "buffer": len(gltf.buffers),
        "buffer view": len(gltf.buffer_views),
        "accessor": len(gltf.accessors),
        "mesh": len(gltf.meshes),
        "node": len(gltf.nodes),
        "skin": len(gltf.skins),
    }
    for place, kind, index in index_references(gltf):
        if index is not None and index >= sizes[kind]:
            raise HingelineError(
                f"{name}: {place} names {kind} {index}, but there are only {sizes[kind]}. Export the model again."
            )


def index_references(gltf: Gltf) -> Iterator[Reference]:
    """Every index that geometry depends on."""
    for i, view in enumerate(gltf.buffer_views):
        yield f"bufferViews[{i}]", "buffer", view.buffer
        if view.meshopt:
            yield f"bufferViews[{i}]", "buffer", view.meshopt.buffer
    for i, accessor in enumerate(gltf.accessors):
        yield f"accessors[{i}]", "buffer view", accessor.buffer_view
        if accessor.sparse:
            yield f"accessors[{i}].sparse", "buffer view", accessor.sparse.indices.buffer_view
            yield f"accessors[{i}].sparse", "buffer view", accessor.sparse.values.buffer_view
    yield from _mesh_references(gltf)
    yield from _node_references(gltf)


def _mesh_references(gltf: Gltf) -> Iterator[Reference]:
    for i, mesh in enumerate(gltf.meshes):
        for j, primitive in enumerate(mesh.primitives):
            place = f"meshes[{i}].primitives[{j}]"
            yield place, "accessor", primitive.indices
            for attributes in (primitive.attributes, *primitive.targets):
                yield from ((place, "accessor", index) for index in attributes.values())
            if draco := primitive.extensions.draco:
                yield place, "buffer view", draco.buffer_view


def _node_references(gltf: Gltf) -> Iterator[Reference]:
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
