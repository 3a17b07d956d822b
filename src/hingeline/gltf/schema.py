"""The parts of glTF's JSON that decide geometry and motion, typed. Fields are glTF's own, in snake case."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from hingeline.common.arrays import Triple

Whole = Annotated[int, Meta(ge=0, le=2**53)]
DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
INSTANCING = "EXT_mesh_gpu_instancing"
TRIANGLES, STRIP, FAN = 4, 5, 6  # the lower modes are points and lines


class Property(Struct, rename="camel", kw_only=True):
    name: str = ""
    extras: Any = None  # any JSON value, though nearly always an object


class Buffer(Property, kw_only=True):
    uri: str | None = None


class Meshopt(Property, kw_only=True):
    buffer: Whole
    byte_length: Whole
    byte_stride: Whole
    count: Whole
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Whole = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class ViewExtensions(Struct):
    ext_meshopt: Meshopt | None = field(default=None, name=MESHOPT[0])
    khr_meshopt: Meshopt | None = field(default=None, name=MESHOPT[1])


class BufferView(Property, kw_only=True):
    buffer: Whole
    byte_length: Whole
    byte_offset: Whole = 0
    byte_stride: Whole = 0
    extensions: ViewExtensions = field(default_factory=ViewExtensions)

    @property
    def meshopt(self) -> Meshopt | None:
        return self.extensions.khr_meshopt or self.extensions.ext_meshopt


class SparseArray(Property, kw_only=True):
    buffer_view: Whole
    byte_offset: Whole = 0
    component_type: Literal[5121, 5123, 5125] = 5125  # of the indices; values have the accessor's


class Sparse(Property, kw_only=True):
    count: Whole
    indices: SparseArray
    values: SparseArray


class Accessor(Property, kw_only=True):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Whole
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Whole | None = None
    byte_offset: Whole = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(Property, kw_only=True):
    buffer_view: Whole
    attributes: dict[str, Whole]


class PrimitiveExtensions(Struct):
    draco: Draco | None = field(default=None, name=DRACO)


class Primitive(Property, kw_only=True):
    attributes: dict[str, Whole] = field(default_factory=dict)
    indices: Whole | None = None
    material: int | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: list[dict[str, Whole]] = field(default_factory=list)
    extensions: PrimitiveExtensions = field(default_factory=PrimitiveExtensions)

    @property
    def has_faces(self) -> bool:
        return self.mode >= TRIANGLES and "POSITION" in self.attributes


class Mesh(Property, kw_only=True):
    primitives: list[Primitive] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)


class Instancing(Property, kw_only=True):
    attributes: dict[str, Whole] = field(default_factory=dict)


class NodeExtensions(Struct):
    instancing: Instancing | None = field(default=None, name=INSTANCING)


class Node(Property, kw_only=True):
    children: list[Whole] = field(default_factory=list)
    mesh: Whole | None = None
    skin: Whole | None = None
    matrix: Annotated[list[float], Meta(min_length=16, max_length=16)] | None = None
    translation: Triple = (0.0, 0.0, 0.0)
    rotation: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 1.0)  # x, y, z, w
    scale: Triple = (1.0, 1.0, 1.0)
    weights: list[float] | None = None
    extensions: NodeExtensions = field(default_factory=NodeExtensions)


class Skin(Property, kw_only=True):
    joints: list[Whole]
    inverse_bind_matrices: Whole | None = None


class SceneRoots(Property, kw_only=True):
    nodes: list[Whole] = field(default_factory=list)


class Sampler(Property, kw_only=True):
    input: Whole
    output: Whole
    interpolation: str = "LINEAR"


class Target(Property, kw_only=True):
    path: str = ""
    node: Whole | None = None
    extensions: dict[str, Any] = field(default_factory=dict)


class AnimationChannel(Property, kw_only=True):
    sampler: Whole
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
    scene: Whole = 0
    animations: list[Animation] = field(default_factory=list)
    images: list[dict[str, Any]] = field(default_factory=list)
    textures: list[dict[str, Any]] = field(default_factory=list)
    extensions_used: list[str] = field(default_factory=list)
    extensions_required: list[str] = field(default_factory=list)
