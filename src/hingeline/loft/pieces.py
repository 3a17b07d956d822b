"""The moving pieces of a lofted model, and the rig that they carry into its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hingeline.common.arrays import Floats
from hingeline.loft.mesh import MIRROR, Mesh

Extras = dict[str, str | float]


@dataclass(frozen=True, eq=False)
class Swing:
    """A piece's share of a clip: its angle from the saved pose, at even steps from the start to the end."""

    clip: str
    seconds: float
    angles: Floats


@dataclass(frozen=True, eq=False)
class Piece:
    """A mesh that turns right-handed about `axis`, through `pivot`: as its `extras` say, or by a clip."""

    name: str
    mesh: Mesh
    pivot: Floats
    axis: Floats
    extras: Mapping[str, str | float] = field(default_factory=dict)
    children: tuple["Piece", ...] = ()
    swing: Swing | None = None
    bones: tuple["Piece", ...] = ()
    """Children that are drawn together as one skinned mesh, to spare draw calls."""


def rig_extras(kind: str, positive: str, limits_deg: tuple[float, float], **more: str | float) -> Extras:
    """The kind is stated outright as well as by the group, since a part's name may suggest another."""
    low, high = limits_deg
    motion = {"ctrl_type": "rotation", "axis": "X", "unit": "deg", "positive": positive}
    group = kind if kind == "other" else f"{kind}s"
    return {**motion, "min": float(low), "max": float(high), "rest": 0.0, "group": group, "kind": kind, **more}


def with_twins(pieces: list[Piece], mirrored: bool) -> list[Piece]:
    """Where they are mirrored, each on the left and on the right, moving as mirror images."""
    return [_on_side(piece, side) for side in ("left", "right") for piece in pieces] if mirrored else pieces


def _on_side(piece: Piece, side: str) -> Piece:
    children = tuple(_on_side(child, side) for child in piece.children)
    piece = replace(piece, name=f"{piece.name}_{side}", children=children)
    if side == "right":
        return piece
    return replace(piece, mesh=piece.mesh.mirrored(), pivot=piece.pivot * MIRROR, axis=-piece.axis * MIRROR)
