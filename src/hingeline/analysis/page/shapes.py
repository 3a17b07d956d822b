"""An aircraft as a few simple solids, in the drawing's [aft, right, up] metres."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.aircraft import BODY_FROM_DRAWING
from hingeline.aircraft.description import Control, Description, Propeller, Surface
from hingeline.aircraft.planform import Planform, Strip, strips_of
from hingeline.common.arrays import Floats

_TURN = np.linspace(0.0, 2 * np.pi, 32, endpoint=False)
_AFT, _RIGHT, _UP = np.eye(3)
_ALONG_CHORD = np.array([0.0, 0.03, 0.12, 0.3, 0.6, 1.0])
_HALF_THICKNESS = np.array([0.0, 0.24, 0.42, 0.5, 0.38, 0.0])
_HIGH_LIFT, _DRAG = ("flap", "le_flap"), ("spoiler", "airbrake")


class Shape(NamedTuple):
    style: str
    solids: Sequence[Floats]
    """Each is the convex hull of its points."""
    details: Sequence[tuple[str, Floats]] = ()
    """Outlines that lie on it, each with its style."""

    def mirrored(self) -> "Shape":
        flip = np.array([1.0, -1.0, 1.0])
        return Shape(self.style, [s * flip for s in self.solids], [(style, d * flip) for style, d in self.details])


def shapes_of(description: Description) -> list[Shape]:
    strips = strips_of(description)
    found = [(_surface(surface, strips), surface.mirrored) for surface in description.surfaces]
    rings = [
        _ring(np.array([s.aft_m, 0.0, s.up_m]), _RIGHT * s.width_m / 2, _UP * s.height_m / 2)
        for s in description.fuselage.stations
    ]
    if len(rings) > 1:
        found.append((Shape("body", [np.vstack(pair) for pair in pairwise(rings)]), False))
    for engine in description.engines:
        tilt, radius = np.radians(engine.tilt_deg), engine.diameter_m / 2
        ahead, above = np.sin(tilt) * _UP - np.cos(tilt) * _AFT, np.cos(tilt) * _UP + np.sin(tilt) * _AFT
        disc = _ring(np.array(engine.position_m), _RIGHT * radius, above * radius)
        length = radius * (0.04 if isinstance(engine, Propeller) else 3.0)
        found.append((Shape("engine", [np.vstack([disc, disc + length * ahead])]), engine.mirrored))
    for wheel in description.wheels:
        radius = wheel.radius_m
        rim = _ring(wheel.contact_m + _UP * radius, _AFT * radius, _UP * radius)
        found.append(
            (Shape("wheel", [np.vstack([rim - 0.3 * radius * _RIGHT, rim + 0.3 * radius * _RIGHT])]), wheel.mirrored)
        )
    return [side for shape, mirrored in found for side in ([shape, shape.mirrored()] if mirrored else [shape])]


def _ring(centre: Floats, one_way: Floats, other_way: Floats) -> Floats:
    return np.asarray(centre + np.outer(np.cos(_TURN), one_way) + np.outer(np.sin(_TURN), other_way))


def _surface(surface: Surface, strips: Sequence[Strip]) -> Shape:
    outline = Planform(surface)
    edges = sorted({share for strip in strips if strip.surface is surface for share in strip.span})
    details = [(_style(control), _control(outline, control)) for control in surface.controls]
    details += [("seam", _points(outline, [(share, 0.0), (share, 1.0)])) for share in edges]
    return Shape("panel", list(_skin(surface)), details)


def _skin(surface: Surface) -> Iterator[Floats]:
    for pair in pairwise(surface.sections):
        normal = np.cross(_AFT, np.subtract(pair[1].leading_edge_m, pair[0].leading_edge_m))
        thick = np.outer(_HALF_THICKNESS, normal * surface.aerofoil.thickness / (np.linalg.norm(normal) or 1.0))
        yield np.vstack(
            [
                s.leading_edge_m + s.chord_m * (np.outer(_ALONG_CHORD, _AFT) + face * thick)
                for s in pair
                for face in (-1, 1)
            ]
        )


def _control(outline: Planform, control: Control) -> Floats:
    share = control.chord_share
    back = share if control.kind == "le_flap" else max(0.7, share) if control.kind in _DRAG else 1.0
    along = np.linspace(*control.span, 16)
    return _points(outline, [*((s, back - share) for s in along), *((s, back) for s in along[::-1])])


def _style(control: Control) -> str:
    return "flap" if control.kind in _HIGH_LIFT else "spoiler" if control.kind in _DRAG else "control"


def _points(outline: Planform, places: Sequence[tuple[float, float]]) -> Floats:
    return np.asarray(np.array([outline.point(*place) for place in places]) @ BODY_FROM_DRAWING)
