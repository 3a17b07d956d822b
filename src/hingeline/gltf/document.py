"""A glTF model in memory, with every file that it needs."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hingeline.gltf.accessors import Accessors
from hingeline.gltf.draco import DracoMesh, decode_draco
from hingeline.gltf.materials import Material, entries, read_material
from hingeline.gltf.parse import Json
from hingeline.gltf.schema import Gltf, Mesh, Node, Skin
from hingeline.gltf.tree import Tree


@dataclass(eq=False, repr=False)
class Document:
    name: str  # the file's name, for messages
    json: Json  # whole, so that a rewrite loses nothing
    gltf: Gltf  # the same, typed; every index in it has been checked
    tree: Tree
    buffers: list[bytes | memoryview | None]  # None where a buffer is absent and nothing needs it
    images: dict[int, bytes | memoryview] = field(default_factory=dict)  # those that could be found, by image index
    path: Path | None = None
    sources: list[Path] = field(default_factory=list)  # every file that was read
    sidecars: dict[str, bytes] = field(default_factory=dict)  # the .rig.toml files in its zip, by names for messages
    warnings: list[str] = field(default_factory=list)

    @property
    def nodes(self) -> list[Node]:
        return self.gltf.nodes

    @property
    def meshes(self) -> list[Mesh]:
        return self.gltf.meshes

    @property
    def skins(self) -> list[Skin]:
        return self.gltf.skins

    @cached_property
    def materials(self) -> list[Material]:
        return [read_material(raw) for raw in entries(self.json, "materials")]

    @cached_property
    def accessors(self) -> Accessors:
        return Accessors(self.gltf, self.buffers, self.name)

    @cached_property
    def draco(self) -> dict[int, DracoMesh]:
        return decode_draco(self.accessors)

    def warn(self, text: str) -> None:
        line = f"{self.name}: {text}"
        if len(self.warnings) < 100 and line not in self.warnings:
            self.warnings.append(line)
