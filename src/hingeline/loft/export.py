"""A lofted model's moving pieces, and how they and the airframe are written as a rigged GLB."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Appearance
from hingeline.common.arrays import Floats, Ints
from hingeline.gltf.build import Builder, PrimitiveData
from hingeline.gltf.clips import Channel
from hingeline.loft.mesh import MIRROR, Paint, PaintedMesh, join_meshes, perpendicular

Extras = dict[str, str | float]

DRAWING_FROM_MODEL = np.eye(4)[[2, 0, 1, 3]]
"""The file has X right, Y up and Z aft."""

_COLOURS = {
    Paint.SEAM: "#5f656c",
    Paint.GLASS: "#22384a",
    Paint.BLACK: "#1c1d20",
    Paint.METAL: "#9a9da3",
    Paint.BURNT: "#4d4540",
    Paint.CLEAR: "#4a6478",
    Paint.DECK: "#26282c",
    Paint.TRIM: "#565c63",
    Paint.SCREEN: "#2f7a68",
    Paint.SUIT: "#5c6345",
    Paint.SKIN: "#b9876a",
}


@dataclass(frozen=True, eq=False)
class ClipRotation:
    """A piece's keyframes in a clip: its angle from the saved pose, at equal steps from start to end."""

    clip: str
    seconds: float
    angles: Floats


@dataclass(frozen=True, eq=False)
class MovingPiece:
    """A mesh that rotates right-handed about `axis` through `pivot`, driven by its `extras` or by a clip."""

    name: str
    mesh: PaintedMesh
    pivot: Floats
    axis: Floats
    extras: Mapping[str, str | float] = field(default_factory=dict)
    children: tuple["MovingPiece", ...] = ()
    animation: ClipRotation | None = None
    bones: tuple["MovingPiece", ...] = ()
    """Children that are drawn together as one skinned mesh, to save draw calls."""


def rig_extras(kind: str, positive: str, limits_deg: tuple[float, float], **more: str | float) -> Extras:
    """The glTF extras that declare a part. The kind is explicit, since a part's name may suggest another."""
    low, high = limits_deg
    motion = {"ctrl_type": "rotation", "axis": "X", "unit": "deg", "positive": positive}
    group = kind if kind == "other" else f"{kind}s"
    return {**motion, "min": float(low), "max": float(high), "rest": 0.0, "group": group, "kind": kind, **more}


def with_mirror_images(pieces: list[MovingPiece], mirrored: bool) -> list[MovingPiece]:
    """If `mirrored`, a left and a right copy of each piece, which move as mirror images."""
    return [_on_side(piece, side) for side in ("left", "right") for piece in pieces] if mirrored else pieces


def _on_side(piece: MovingPiece, side: str) -> MovingPiece:
    children = tuple(_on_side(child, side) for child in piece.children)
    piece = replace(piece, name=f"{piece.name}_{side}", children=children)
    if side == "right":
        return piece
    return replace(piece, mesh=piece.mesh.mirrored(), pivot=piece.pivot * MIRROR, axis=-piece.axis * MIRROR)


def write_glb(airframe: PaintedMesh, pieces: Sequence[MovingPiece], appearance: Appearance) -> bytes:
    writer = _LoftWriter(appearance)
    root = writer.builder.node("aircraft")
    writer.builder.node("airframe", parent=root, mesh=writer.mesh("airframe", airframe, DRAWING_FROM_MODEL))
    for piece in pieces:
        writer.piece(piece, root, DRAWING_FROM_MODEL)
    for name, channels in writer.clips.items():
        writer.builder.clip(name, channels)
    return writer.builder.glb()


class _MaterialSpec(NamedTuple):
    name: str
    metallic: float
    roughness: float
    paints: tuple[Paint, ...]
    alpha: float = 1.0


# Colours go on the vertices, so that a striped part is still one draw call.
_MATERIALS = (
    _MaterialSpec("paint", 0.0, 0.35, (Paint.BODY, Paint.STRIPE, Paint.ACCENT, Paint.SEAM)),
    _MaterialSpec("glass", 0.0, 0.08, (Paint.GLASS,)),
    _MaterialSpec("matt", 0.0, 0.8, (Paint.BLACK, Paint.DECK, Paint.TRIM, Paint.SCREEN, Paint.SUIT, Paint.SKIN)),
    _MaterialSpec("metal", 0.5, 0.4, (Paint.METAL, Paint.BURNT)),  # fully metallic, it would be black with no sky
    _MaterialSpec("canopy", 0.0, 0.05, (Paint.CLEAR,), alpha=0.3),
)


class _LoftWriter:
    def __init__(self, appearance: Appearance) -> None:
        self.builder = Builder()
        self._materials: dict[_MaterialSpec, int] = {}
        self.clips: dict[str, list[Channel]] = {}
        self._names: set[str] = set()
        self._has_cabin = appearance.eye_m is not None
        self._palette = np.zeros((max(Paint) + 1, 3))
        livery = (appearance.colour, appearance.stripe_colour, appearance.accent_colour)
        for paint, colour in [*_COLOURS.items(), *zip((Paint.BODY, Paint.STRIPE, Paint.ACCENT), livery, strict=True)]:
            self._palette[paint] = _srgb_to_linear(colour)

    def piece(self, piece: MovingPiece, parent: int, drawing_from_parent: Floats) -> None:
        name, drawing_from_hinge = self._unused(piece.name), _drawing_from_hinge(piece)
        node = self._hinged(name, piece, parent, drawing_from_parent, self.mesh(name, piece.mesh, drawing_from_hinge))
        for child in piece.children:
            self.piece(child, node, drawing_from_hinge)
        if bones := piece.bones:
            joints = [self._hinged(self._unused(bone.name), bone, node, drawing_from_hinge, None) for bone in bones]
            unbinding = np.linalg.inv([_drawing_from_hinge(bone) for bone in bones]) @ DRAWING_FROM_MODEL
            unbinding[:, 3] = 0.0, 0.0, 0.0, 1.0
            owners = np.repeat(np.arange(len(bones)), [len(bone.mesh.points) for bone in bones])
            mesh = self.mesh(f"{name}_skin", join_meshes(bone.mesh for bone in bones), DRAWING_FROM_MODEL, owners)
            self.builder.node(f"{name}_skin", mesh=mesh, skin=self.builder.skin(joints, unbinding))

    def _hinged(self, name: str, piece: MovingPiece, parent: int, drawing_from_parent: Floats, mesh: int | None) -> int:
        placing = np.linalg.solve(drawing_from_parent, _drawing_from_hinge(piece))
        placing[3] = 0.0, 0.0, 0.0, 1.0
        if not (piece.extras or piece.animation):
            return self.builder.node(name, parent=parent, mesh=mesh, matrix=placing)
        hinge = self.builder.node(f"HINGE_{name}", parent=parent, matrix=placing)
        node = self.builder.node(name, parent=hinge, mesh=mesh, extras=dict(piece.extras) or None)
        if animation := piece.animation:
            halves = animation.angles[:, None] / 2
            turns = np.sin(halves) * [1.0, 0.0, 0.0, 0.0] + np.cos(halves) * [0.0, 0.0, 0.0, 1.0]
            times = np.linspace(0.0, animation.seconds, len(turns))
            self.clips.setdefault(animation.clip, []).append(Channel(node, "rotation", times, turns))
        return node

    def mesh(self, name: str, mesh: PaintedMesh, drawing_from_node: Floats, owners: Ints | None = None) -> int | None:
        """`owners` gives the bone that carries each point."""
        turn, origin = drawing_from_node[:3, :3], drawing_from_node[:3, 3]
        points, normals = (mesh.points - origin) @ turn, mesh.normals @ turn
        first, second, third = points.astype(np.float32)[mesh.triangles.T]
        has_area = (first != second).any(axis=1) & (second != third).any(axis=1) & (third != first).any(axis=1)
        primitives = []
        for spec in _MATERIALS:
            chosen = has_area & np.isin(mesh.paints, spec.paints)
            if chosen.any():
                corners = mesh.paints[chosen, None] * len(points) + mesh.triangles[chosen]
                vertices, indices = np.unique(corners, return_inverse=True)
                paints, used = np.divmod(vertices, len(points))
                material, colours = self._material(spec), self._palette[paints]
                geometry = PrimitiveData(points[used], indices, material, normals[used], colours=colours)
                if owners is not None:
                    weights = np.tile([1.0, 0.0, 0.0, 0.0], (len(used), 1))
                    geometry = replace(geometry, joints=owners[used, None] * weights, weights=weights)
                primitives.append(geometry)
        return self.builder.mesh(*primitives, name=name) if primitives else None

    def _material(self, spec: _MaterialSpec) -> int:
        if spec not in self._materials:
            self._materials[spec] = self.builder.material(
                spec.name,
                (1.0, 1.0, 1.0),
                metallic=spec.metallic,
                roughness=spec.roughness,
                alpha=spec.alpha,
                double_sided=self._has_cabin and Paint.BODY in spec.paints,
            )
        return self._materials[spec]

    def _unused(self, name: str) -> str:
        """A unique node name. Where two pieces follow one control, the second becomes a part of its own."""
        unused, count = name, 1
        while unused in self._names:
            count += 1
            unused = f"{name}_{count}"
        self._names.add(unused)
        return unused


def _drawing_from_hinge(piece: MovingPiece) -> Floats:
    aft = perpendicular(piece.axis)
    drawing_from_hinge = np.eye(4)
    drawing_from_hinge[:3] = np.column_stack([piece.axis, np.cross(aft, piece.axis), aft, piece.pivot])
    return drawing_from_hinge


def _srgb_to_linear(colour: str) -> list[float]:
    """From sRGB in hexadecimal (IEC 61966-2-1)."""
    levels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    return [level / 12.92 if level <= 0.04045 else ((level + 0.055) / 1.055) ** 2.4 for level in levels]
