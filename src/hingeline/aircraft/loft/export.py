"""Write a lofted airframe and its pieces as a rigged GLB."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Appearance
from hingeline.aircraft.loft.mesh import Mesh, Paint, Piece
from hingeline.aircraft.loft.solids import across
from hingeline.arrays import Floats
from hingeline.gltf.build import Builder, Geometry

DRAWING_FROM_MODEL = np.eye(4)[[2, 0, 1, 3]]
"""The file has X right, Y up and Z aft."""


def rigged_glb(airframe: Mesh, pieces: Sequence[Piece], appearance: Appearance) -> bytes:
    writer = _Writer(appearance)
    root = writer.builder.node("aircraft")
    writer.builder.node("airframe", parent=root, mesh=writer.mesh("airframe", airframe, DRAWING_FROM_MODEL))
    for piece in pieces:
        writer.piece(piece, root, DRAWING_FROM_MODEL)
    return writer.builder.glb()


class _Finish(NamedTuple):
    name: str
    metallic: float
    roughness: float
    paints: tuple[Paint, ...]


# Colours go on the vertices, so that a striped part is still one draw call.
_FINISHES = (
    _Finish("paint", 0.0, 0.35, (Paint.BODY, Paint.STRIPE, Paint.ACCENT, Paint.SEAM)),
    _Finish("glass", 0.0, 0.08, (Paint.GLASS,)),
    _Finish("matt", 0.0, 0.8, (Paint.BLACK,)),
    _Finish("metal", 0.5, 0.4, (Paint.METAL,)),  # fully metallic, it would be black with nothing to reflect
)
_COLOURS = {Paint.SEAM: "#5f656c", Paint.GLASS: "#22384a", Paint.BLACK: "#1c1d20", Paint.METAL: "#9a9da3"}


class _Writer:
    def __init__(self, appearance: Appearance) -> None:
        self.builder = Builder()
        self._materials: dict[_Finish, int] = {}
        self._names: set[str] = set()
        self._palette = np.zeros((max(Paint) + 1, 3))
        livery = (appearance.colour, appearance.stripe_colour, appearance.accent_colour)
        for paint, colour in [*_COLOURS.items(), *zip((Paint.BODY, Paint.STRIPE, Paint.ACCENT), livery, strict=True)]:
            self._palette[paint] = _linear(colour)

    def piece(self, piece: Piece, parent: int, drawing_from_parent: Floats) -> None:
        aft = across(piece.axis)
        drawing_from_hinge = np.eye(4)
        drawing_from_hinge[:3] = np.column_stack([piece.axis, np.cross(aft, piece.axis), aft, piece.pivot])
        name = self._unused(piece.name)
        placing = np.linalg.solve(drawing_from_parent, drawing_from_hinge)
        placing[3] = 0.0, 0.0, 0.0, 1.0
        hinge = self.builder.node(f"HINGE_{name}", parent=parent, matrix=placing)
        mesh = self.mesh(name, piece.mesh, drawing_from_hinge)
        node = self.builder.node(name, parent=hinge, mesh=mesh, extras=dict(piece.extras))
        for child in piece.children:
            self.piece(child, node, drawing_from_hinge)

    def mesh(self, name: str, mesh: Mesh, drawing_from_node: Floats) -> int | None:
        turn, origin = drawing_from_node[:3, :3], drawing_from_node[:3, 3]
        points, normals = (mesh.points - origin) @ turn, mesh.normals @ turn
        first, second, third = points.astype(np.float32)[mesh.triangles.T]
        has_area = (first != second).any(axis=1) & (second != third).any(axis=1) & (third != first).any(axis=1)
        primitives = []
        for finish in _FINISHES:
            chosen = has_area & np.isin(mesh.paints, finish.paints)
            if chosen.any():
                corners = mesh.paints[chosen, None] * len(points) + mesh.triangles[chosen]
                vertices, indices = np.unique(corners, return_inverse=True)
                paints, used = np.divmod(vertices, len(points))
                material, colours = self._material(finish), self._palette[paints]
                primitives.append(Geometry(points[used], indices, material, normals[used], colours=colours))
        return self.builder.mesh(*primitives, name=name) if primitives else None

    def _material(self, finish: _Finish) -> int:
        if finish not in self._materials:
            self._materials[finish] = self.builder.material(
                finish.name, (1.0, 1.0, 1.0), metallic=finish.metallic, roughness=finish.roughness
            )
        return self._materials[finish]

    def _unused(self, name: str) -> str:
        """Where two pieces follow one part, the second is a part of its own that mixes alike."""
        unused, count = name, 1
        while unused in self._names:
            count += 1
            unused = f"{name}_{count}"
        self._names.add(unused)
        return unused


def _linear(colour: str) -> list[float]:
    """From sRGB in hexadecimal (IEC 61966-2-1)."""
    levels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    return [level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4 for level in levels]
