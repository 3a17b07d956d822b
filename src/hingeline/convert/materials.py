"""Assimp's Phong materials as glTF's metallic-roughness ones, with their textures embedded."""

import io
import warnings
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from hingeline.common.arrays import Floats
from hingeline.common.errors import UserMessage
from hingeline.convert.formats import PreparedFile
from hingeline.gltf import limits
from hingeline.gltf.build import Builder
from hingeline.gltf.images import media_type
from hingeline.gltf.parse import Json
from hingeline.gltf.stores import Resolver, UnavailableError

_DIFFUSE, _EMISSIVE, _NORMALS, _OPACITY, _BASE_COLOUR = 1, 4, 6, 8, 12  # Assimp's aiTextureType
_GLTF_IMAGES = ("PNG", "JPEG")
_CONVERTED_IMAGES = ("BMP", "DDS", "GIF", "PCX", "SGI", "TGA", "TIFF", "WEBP")
_GREY = (0.8, 0.8, 0.8)
_MIN_ROUGHNESS = 0.3  # exporters' default exponents would make every surface a mirror


def linear_from_srgb(colours: ArrayLike) -> Floats:
    """IEC 61966-2-1."""
    encoded = np.clip(np.asarray(colours, dtype=float), 0, 1)
    linear: Floats = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    return linear


class EmbeddedTexture(NamedTuple):
    number: int
    """Its index in the glTF's textures."""
    has_holes: bool
    """Whether any pixel is less than opaque."""


class Materials:
    """Writes each material when a mesh first uses it, so that no file is read for an unused one."""

    def __init__(
        self, builder: Builder, materials: list[Json], prepared: PreparedFile, name: str, resolver: Resolver
    ) -> None:
        self.warnings: list[UserMessage] = []
        self._builder, self._materials, self._prepared, self._resolver = builder, materials, prepared, resolver
        self._pixels = limits.Budget(limits.CONVERTED_PIXELS, "pixels in its textures", name)
        self._written: dict[tuple[int, bool, bool], int] = {}
        self._textures: dict[str, EmbeddedTexture | None] = {}

    def index(self, number: int, *, has_uv: bool, has_colours: bool) -> int:
        """The glTF material for Assimp's, on a mesh that has texture coordinates or vertex colours, or lacks them."""
        if (key := (number, has_uv, has_colours)) not in self._written:
            self._written[key] = self._write(self._materials[number], has_uv, has_colours)
        return self._written[key]

    def _write(self, source: Json, has_uv: bool, has_colours: bool) -> int:
        paths = {kind: found[0] for kind, found in source["TEXTURES"].items() if found and has_uv}
        base, normal, glow = (
            self._texture(path) if path else None
            for path in (paths.get(_DIFFUSE) or paths.get(_BASE_COLOUR), paths.get(_NORMALS), paths.get(_EMISSIVE))
        )
        name = source.get("NAME", "")
        is_default = name in ("", "DefaultMaterial")
        is_painted = base or (has_colours and is_default)
        colour = (1, 1, 1) if is_painted else _GREY if is_default else self._colour(source.get("COLOR_DIFFUSE", _GREY))
        emissive = [1.0, 1.0, 1.0] if glow else self._colour(source.get("COLOR_EMISSIVE", (0, 0, 0)))
        # Blinn-Phong's exponent n matches a microfacet roughness r where r^4 = 2 / (n + 2) (Walter et al., 2007).
        exponent = float(np.clip(np.nan_to_num(source.get("SHININESS", 0)), 0, 1e4))
        index = self._builder.material(
            "" if is_default else name,
            colour,
            roughness=max((2 / (exponent + 2)) ** 0.25, _MIN_ROUGHNESS) if exponent else 0.6,
            alpha=float(np.clip(np.nan_to_num(source.get("OPACITY", 1), nan=1), 0, 1)),
            double_sided=True,  # few of these formats say, and a thin wing must not vanish from below
            emissive=emissive if any(emissive) else None,
        )
        material = self._builder.json["materials"][index]
        if base:
            material["pbrMetallicRoughness"]["baseColorTexture"] = {"index": base.number}
            if base.has_holes and (self._prepared.texture_alpha_is_opacity or _OPACITY in paths):
                material["alphaMode"] = "BLEND"
        for slot, texture in (("normalTexture", normal), ("emissiveTexture", glow)):
            if texture:
                material[slot] = {"index": texture.number}
        return index

    def _colour(self, given: list[float]) -> list[float]:
        colour = np.clip(np.nan_to_num(given[:3]), 0, 1)
        return [float(part) for part in (linear_from_srgb(colour) if self._prepared.has_srgb_colours else colour)]

    def _texture(self, path: str) -> EmbeddedTexture | None:
        if path not in self._textures:
            self._textures[path] = None
            try:
                self._textures[path] = self._embed(path)
            except UnavailableError as why:
                self.warnings.append(UserMessage(f"the texture {why.cause}", *why.remedies))
        return self._textures[path]

    def _embed(self, path: str) -> EmbeddedTexture:
        name = PureWindowsPath(path).name
        data = self._prepared.embedded_files.get(name) or self._resolver.fetch(path, any_folder=True)
        try:
            with warnings.catch_warnings(action="ignore"):  # Pillow's own limit on pixels gives way to ours
                image = Image.open(io.BytesIO(data), formats=_GLTF_IMAGES + _CONVERTED_IMAGES)
            must_convert, has_holes = image.format not in _GLTF_IMAGES, False
            if must_convert or image.has_transparency_data:
                self._pixels.spend(image.width * image.height)
                pixels = image.convert("RGBA")
                has_holes = pixels.getchannel("A").getextrema() != (255, 255)
            if must_convert:
                (pixels if has_holes else pixels.convert("RGB")).save(png := io.BytesIO(), "PNG", compress_level=3)
                data = png.getvalue()
        except Exception:  # Pillow lets many kinds of error through
            raise UnavailableError(
                f"{name[:200]!r} is damaged, too large or in an unknown format.", "Save it as PNG or JPEG."
            ) from None
        view = self._builder.add_view(data)
        source = self._builder.add("images", {"name": name, "bufferView": view, "mimeType": media_type(data)})
        return EmbeddedTexture(self._builder.add("textures", {"source": source}), has_holes)
