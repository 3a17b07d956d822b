"""The aircraft from above, the front and the side, to one scale."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial import ConvexHull

from hingeline.aircraft.description import Description
from hingeline.analysis.page.markup import legend, path, segment, svg, tag
from hingeline.analysis.page.shapes import Shape, shapes_of
from hingeline.analysis.report import Report
from hingeline.common.arrays import Floats

_WIDTH, _MARGIN, _DIMENSION_HEIGHT = 440.0, 12.0, 26.0
# From [aft, right, up] to the picture's right, its down, and toward the viewer.
_VIEWS = {
    "From above": np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]]),
    "From the front": np.array([[0.0, -1, 0], [0, 0, -1], [-1, 0, 0]]),
    "From the left": np.array([[1.0, 0, 0], [0, 0, -1], [0, -1, 0]]),
}
_NAMES = {
    "panel": "Panel",
    "control": "Control",
    "flap": "Flap or slat",
    "spoiler": "Spoiler",
    "body": "Fuselage",
    "engine": "Engine",
    "wheel": "Wheel",
}


def three_view(description: Description, report: Report) -> Element | None:
    if not (shapes := shapes_of(description)):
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
        for style, name in _NAMES.items()
        if style in used
    ]
    caption = "What the flight model sees, to one scale. The air's forces are found on each panel."
    return tag("figure", tag("div", *views, class_="views"), legend(swatches + keys), tag("figcaption", caption))


def _view(name: str, shapes: list[Shape], points: dict[str, Floats], corners: Floats, scale: float) -> Element:
    axes = _VIEWS[name]
    seen = scale * corners @ axes[:2].T
    low, (width, height) = seen.min(axis=0), np.ptp(seen, axis=0)
    shift = np.array([(_WIDTH - width) / 2, _MARGIN]) - low

    def placed(drawing: Floats) -> Floats:
        return np.asarray(scale * drawing @ axes[:2].T + shift)

    drawn = []
    for shape in sorted(shapes, key=lambda shape: float((np.vstack(shape.solids) @ axes[2]).mean())):
        hulls = [_hull(placed(solid)) for solid in shape.solids]
        # The fill covers the inner half of each stroke, which leaves one outline around all the solids.
        skin = tag("g", path(hulls, "edge", closed=True), path(hulls, "fill", closed=True), class_=shape.style)
        drawn += [skin, *(path([placed(outline)], style, closed=True) for style, outline in shape.details)]
    for style, point in points.items():
        if name != "From the front" or style == "centre-of-mass":
            drawn.append(tag("g", _symbol(style), transform="translate({:.1f} {:.1f})".format(*placed(point))))
    bottom = height + 2 * _MARGIN
    if name != "From above":
        drawn += _dimension(width, bottom, f"{width / scale:.3g} m")
        bottom += _DIMENSION_HEIGHT
    return svg(name, _WIDTH, bottom, *drawn)


def _hull(points: Floats) -> Floats:
    """The joggle lets a solid be seen edge on."""
    return points[ConvexHull(points, qhull_options="QJ").vertices]


def _dimension(width: float, y: float, label: str) -> Iterator[Element]:
    left, right = (_WIDTH - width) / 2, (_WIDTH + width) / 2
    yield segment((left, y), (right, y), "zero")
    yield from (segment((x, y - 5), (x, y + 5), "zero") for x in (left, right))
    yield tag("text", label, x=_WIDTH / 2, y=y + 16, class_="tick middle")


def _symbol(style: str) -> Element:
    if style == "neutral-point":
        return tag("path", d="M0-4.5 4.5 0 0 4.5-4.5 0Z", class_=style)
    return tag("g", tag("circle", r=5), tag("path", d="M-5 0A5 5 0 0 1 0-5V5A5 5 0 0 0 5 0Z"), class_=style)
