"""A three-view drawing of the description: from above, the front and the side, to one scale."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial import ConvexHull

from hingeline.aircraft.aircraft import BODY_FROM_DRAWING
from hingeline.aircraft.description import Control, Description, Surface
from hingeline.aircraft.engines import Propeller
from hingeline.aircraft.planform import Planform, Strip, strips_of
from hingeline.analysis.report import Report
from hingeline.analysis.svg import legend, path, segment, svg, tag
from hingeline.common.arrays import Floats

_RING_ANGLES = np.linspace(0.0, 2 * np.pi, 32, endpoint=False)
_AFT, _RIGHT, _UP = np.eye(3)
_ALONG_CHORD = np.array([0.0, 0.03, 0.12, 0.3, 0.6, 1.0])
_HALF_THICKNESS = np.array([0.0, 0.24, 0.42, 0.5, 0.38, 0.0])
_HIGH_LIFT, _DRAG = ("flap", "le_flap"), ("spoiler", "airbrake")

_WIDTH, _MARGIN, _DIMENSION_HEIGHT = 440.0, 12.0, 26.0
# From [aft, right, up] to the picture's right, its down, and toward the viewer.
_VIEWS = {
    "From above": np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]]),
    "From the front": np.array([[0.0, -1, 0], [0, 0, -1], [-1, 0, 0]]),
    "From the left": np.array([[1.0, 0, 0], [0, 0, -1], [0, -1, 0]]),
}
_LEGEND_NAMES = {
    "panel": "Panel",
    "control": "Control",
    "flap": "Flap or slat",
    "spoiler": "Spoiler",
    "body": "Fuselage",
    "engine": "Engine",
    "wheel": "Wheel",
}


class DrawnShape(NamedTuple):
    """One component as convex solids, in the drawing's [aft, right, up] metres."""

    style: str
    solids: Sequence[Floats]
    """Each is the convex hull of its points."""
    details: Sequence[tuple[str, Floats]] = ()
    """Outlines that lie on it, each with its style."""

    def mirrored(self) -> "DrawnShape":
        flip = np.array([1.0, -1.0, 1.0])
        return DrawnShape(self.style, [s * flip for s in self.solids], [(style, d * flip) for style, d in self.details])


def _shapes(description: Description) -> list[DrawnShape]:
    strips = strips_of(description)
    found = [(_surface_shape(surface, strips), surface.mirrored) for surface in description.surfaces]
    rings = [
        _ring(np.array([s.aft_m, 0.0, s.up_m]), _RIGHT * s.width_m / 2, _UP * s.height_m / 2)
        for s in description.fuselage.stations
    ]
    if len(rings) > 1:
        found.append((DrawnShape("body", [np.vstack(pair) for pair in pairwise(rings)]), False))
    for engine in description.engines:
        tilt, radius = np.radians(engine.tilt_deg), engine.diameter_m / 2
        ahead, above = np.sin(tilt) * _UP - np.cos(tilt) * _AFT, np.cos(tilt) * _UP + np.sin(tilt) * _AFT
        disc = _ring(np.array(engine.position_m), _RIGHT * radius, above * radius)
        length = radius * (0.04 if isinstance(engine, Propeller) else 3.0)
        found.append((DrawnShape("engine", [np.vstack([disc, disc + length * ahead])]), engine.mirrored))
    for wheel in description.wheels:
        radius = wheel.radius_m
        rim = _ring(wheel.contact_m + _UP * radius, _AFT * radius, _UP * radius)
        found.append(
            (
                DrawnShape("wheel", [np.vstack([rim - 0.3 * radius * _RIGHT, rim + 0.3 * radius * _RIGHT])]),
                wheel.mirrored,
            )
        )
    return [side for shape, mirrored in found for side in ([shape, shape.mirrored()] if mirrored else [shape])]


def _ring(centre: Floats, one_way: Floats, other_way: Floats) -> Floats:
    return np.asarray(centre + np.outer(np.cos(_RING_ANGLES), one_way) + np.outer(np.sin(_RING_ANGLES), other_way))


def _surface_shape(surface: Surface, strips: Sequence[Strip]) -> DrawnShape:
    outline = Planform(surface)
    edges = sorted({share for strip in strips if strip.surface is surface for share in strip.span})
    details = [(_control_style(control), _control_outline(outline, control)) for control in surface.controls]
    details += [("seam", _planform_points(outline, [(share, 0.0), (share, 1.0)])) for share in edges]
    return DrawnShape("panel", list(_surface_solids(surface)), details)


def _surface_solids(surface: Surface) -> Iterator[Floats]:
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


def _control_outline(outline: Planform, control: Control) -> Floats:
    share = control.chord_share
    back = share if control.kind == "le_flap" else max(0.7, share) if control.kind in _DRAG else 1.0
    along = np.linspace(*control.span, 16)
    return _planform_points(outline, [*((s, back - share) for s in along), *((s, back) for s in along[::-1])])


def _control_style(control: Control) -> str:
    return "flap" if control.kind in _HIGH_LIFT else "spoiler" if control.kind in _DRAG else "control"


def _planform_points(outline: Planform, places: Sequence[tuple[float, float]]) -> Floats:
    return np.asarray(np.array([outline.point(*place) for place in places]) @ BODY_FROM_DRAWING)


def three_view(description: Description, report: Report) -> Element | None:
    if not (shapes := _shapes(description)):
        return None
    centre = np.array(description.mass.centre_m)
    points = {"centre-of-mass": centre}
    keys = [(_symbol("centre-of-mass"), "Centre of mass")]
    if report.static_margin is not None:
        behind = report.static_margin * report.geometry.mean_chord_m
        points["neutral-point"] = centre + np.array([behind, 0.0, 0.0])
        where = f"{abs(behind):.2g} m {'behind' if behind >= 0 else 'ahead of'} it"
        keys.append((_symbol("neutral-point"), f"Neutral point, {where}"))
    corners = np.vstack([solid for shape in shapes for solid in shape.solids])
    scale = (_WIDTH - 2 * _MARGIN) / max(float(np.ptp(corners, axis=0).max()), 1e-6)
    views = [tag("div", tag("h3", name), _view(name, shapes, points, corners, scale)) for name in _VIEWS]
    used = {shape.style for shape in shapes} | {style for shape in shapes for style, _ in shape.details}
    swatches = [
        (tag("rect", x=-8, y=-5, width=16, height=10, class_=f"swatch {style}"), name)
        for style, name in _LEGEND_NAMES.items()
        if style in used
    ]
    caption = "What the flight model sees, to one scale. The air's forces are found on each panel."
    return tag("figure", tag("div", *views, class_="views"), legend(swatches + keys), tag("figcaption", caption))


def _view(name: str, shapes: list[DrawnShape], points: dict[str, Floats], corners: Floats, scale: float) -> Element:
    axes = _VIEWS[name]
    seen = scale * corners @ axes[:2].T
    low, (width, height) = seen.min(axis=0), np.ptp(seen, axis=0)
    shift = np.array([(_WIDTH - width) / 2, _MARGIN]) - low

    def to_pixels(drawing: Floats) -> Floats:
        return np.asarray(scale * drawing @ axes[:2].T + shift)

    drawn = []
    for shape in sorted(shapes, key=lambda shape: float((np.vstack(shape.solids) @ axes[2]).mean())):
        hulls = [_hull(to_pixels(solid)) for solid in shape.solids]
        # The fill covers the inner half of each stroke, which leaves one outline around all the solids.
        skin = tag("g", path(hulls, "edge", closed=True), path(hulls, "fill", closed=True), class_=shape.style)
        drawn += [skin, *(path([to_pixels(outline)], style, closed=True) for style, outline in shape.details)]
    for style, point in points.items():
        if name != "From the front" or style == "centre-of-mass":
            drawn.append(tag("g", _symbol(style), transform="translate({:.1f} {:.1f})".format(*to_pixels(point))))
    bottom = height + 2 * _MARGIN
    if name != "From above":
        drawn += _dimension_line(width, bottom, f"{width / scale:.3g} m")
        bottom += _DIMENSION_HEIGHT
    return svg(name, _WIDTH, bottom, *drawn)


def _hull(points: Floats) -> Floats:
    """The convex hull in two dimensions. Qhull's joggle option copes with a flat solid that is seen edge on."""
    return points[ConvexHull(points, qhull_options="QJ").vertices]


def _dimension_line(width: float, y: float, label: str) -> Iterator[Element]:
    left, right = (_WIDTH - width) / 2, (_WIDTH + width) / 2
    yield segment((left, y), (right, y), "zero")
    yield from (segment((x, y - 5), (x, y + 5), "zero") for x in (left, right))
    yield tag("text", label, x=_WIDTH / 2, y=y + 16, class_="tick middle")


def _symbol(style: str) -> Element:
    if style == "neutral-point":
        return tag("path", d="M0-4.5 4.5 0 0 4.5-4.5 0Z", class_=style)
    return tag("g", tag("circle", r=5), tag("path", d="M-5 0A5 5 0 0 1 0-5V5A5 5 0 0 0 5 0Z"), class_=style)
