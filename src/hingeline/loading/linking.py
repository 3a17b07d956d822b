"""Find where each rigged control surface lies on the measured surfaces."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from hingeline.aircraft.description import Control, ControlKind
from hingeline.common.arrays import Floats
from hingeline.loading.airframe import Piece, front_of_tandem
from hingeline.loading.cutting import place_cut_for
from hingeline.rig.foreplanes import TAIL_CONTROLS
from hingeline.rig.part import Part
from hingeline.shape.clipping import folded
from hingeline.shape.lifting import LiftingSurface
from hingeline.shape.moments import scatter
from hingeline.shape.slices import AFT, slice_triangles

_ROLES = {
    "aileron": {"wing"},
    "flap": {"wing"},
    "le_flap": {"wing"},
    "spoiler": {"wing"},
    "airbrake": {"wing"},
    "drag_rudder": {"wing"},
    "elevon": {"wing", "tailplane", "canard"},
    "elevator": {"wing", "tailplane", "canard"},
    "stabilator": {"tailplane", "canard"},
    "ruddervator": {"tailplane"},
    "canard": {"canard"},
    "rudder": {"fin"},
}
_ALL_MOVING_SHARE = 0.75
_FARTHEST_CHORDS = 0.5
_SAMPLES = 1000


@dataclass(frozen=True, eq=False)
class _Patch:
    """One part's place on the right half of a surface."""

    part: Part
    inner: float
    outer: float
    chord_share: float

    def overlap(self, other: "_Patch") -> float:
        shared = min(self.outer, other.outer) - max(self.inner, other.inner)
        return shared / min(self.outer - self.inner, other.outer - other.inner)


def linked_controls(pieces: Sequence[Piece], rigged: Sequence[tuple[Part, Floats]]) -> dict[str, list[Control]]:
    """The controls of each surface, by its name. `rigged` pairs each part with its triangles on the drawing."""
    patches: dict[Piece, list[_Patch]] = {piece: [] for piece in pieces}
    for part, triangles in rigged:
        hosts = [piece for piece in pieces if piece.role in _ROLES.get(part.kind, ())]
        hosts += [front] if part.kind == "canard" and (front := front_of_tandem(pieces)) else []
        if not hosts or not len(triangles):
            continue
        triangles = folded(triangles)
        points = scatter(triangles, _SAMPLES)[0]
        host = min(hosts, key=lambda piece: _chords_away(piece.measured, points))
        if _chords_away(host.measured, points) < _FARTHEST_CHORDS and (patch := _patch(part, triangles, host.measured)):
            patches[host].append(patch)
    return {piece.name: list(_controls(piece, found)) for piece, found in patches.items()}


def share_of_length(surface: LiftingSurface, station: float) -> float:
    """From 0 at the root to 1 at the tip, along the surface as it is seen from ahead."""
    lengths = np.cumsum([0.0, *np.hypot(*np.diff(surface.leading_edges[:, 1:], axis=0).T)])
    return round(float(np.interp(station, surface.stations, lengths / lengths[-1])), 3)


def _chords_away(surface: LiftingSurface, points: Floats) -> float:
    nearest, chords = surface.at(points[:, surface.span_axis])
    nearest[:, AFT] = np.clip(points[:, AFT], nearest[:, AFT], nearest[:, AFT] + chords)
    return float(np.median(np.linalg.norm(points - nearest, axis=1)) / surface.mean_chord)


def _patch(part: Part, triangles: Floats, surface: LiftingSurface) -> _Patch | None:
    if place := place_cut_for(part):
        return _Patch(part, *place)
    along = triangles[:, :, surface.span_axis]
    inner, outer = np.clip([along.min(), along.max()], surface.stations[0], surface.stations[-1])
    stations = np.linspace(inner, outer, 9)[1:-1]
    slices = slice_triangles(triangles, surface.span_axis, stations)
    shares = [np.ptp(s[:, :, 0]) / chord for s, chord in zip(slices, surface.at(stations)[1], strict=True) if len(s)]
    span = share_of_length(surface, inner), share_of_length(surface, outer)
    if not shares or span[1] - span[0] < 0.01:
        return None
    share = float(np.median(shares))
    return _Patch(part, *span, 1.0 if share > _ALL_MOVING_SHARE else round(max(share, 0.03), 3))


def _controls(piece: Piece, patches: list[_Patch]) -> Iterator[Control]:
    """Pair left with right. Where one surface is several meshes, only the largest acts on the air."""
    kept: list[_Patch] = []
    for patch in sorted(patches, key=lambda patch: (patch.inner - patch.outer) * patch.chord_share):
        alike = [other for other in patches if other.part.kind == patch.part.kind and patch.overlap(other) > 0.5]
        side, name, kind = patch.part.side, patch.part.name, patch.part.kind
        if any(other in kept for other in alike) or (side == "centre" and kind == "aileron"):
            continue
        kept.append(patch)
        parts: tuple[str, ...] = (name,)
        if piece.mirrored and side != "centre":
            twins = [other for other in alike if other.part.side not in (side, "centre")]
            twin = min(twins, key=lambda other: _difference(patch, other)).part.name if twins else f"{name}_twin"
            parts = (name, twin) if side == "left" else (twin, name)
        if kind in TAIL_CONTROLS and piece.role == "canard":
            kind = "canard"
        elif kind in ("elevator", "stabilator") and piece.is_v_tail and len(parts) == 2:
            kind = "ruddervator"
        yield Control(
            name=kind,
            kind=cast(ControlKind, kind),
            span=(patch.inner, patch.outer),
            chord_share=patch.chord_share,
            parts=parts,
        )


def _difference(one: _Patch, other: _Patch) -> float:
    return abs(one.inner - other.inner) + abs(one.outer - other.outer) + abs(one.chord_share - other.chord_share)
