"""HTML and SVG as an element tree, in which a user's text cannot become markup, and a line chart drawn with it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.common.text import printable

_WIDTH, _HEIGHT = 440.0, 310.0
_LEFT, _RIGHT, _TOP, _BOTTOM = 56.0, 424.0, 10.0, 266.0
_LETTER_WIDTH, _LETTER_HEIGHT = 6.3, 12.0


def tag(name: str, /, *children: Element | str, **attributes: str | float) -> Element:
    """An attribute's underscores become hyphens, and a last one is dropped: `class_`, `aria_label`."""
    element = Element(name, {key.rstrip("_").replace("_", "-"): _text(value) for key, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + _text(child)
        else:
            element.text = (element.text or "") + _text(child)
    return element


def svg(label: str, width: float, height: float, *children: Element) -> Element:
    return tag("svg", *children, viewBox=f"0 0 {width:.0f} {height:.0f}", role="img", aria_label=label)


def path(runs: Iterable[Floats], style: str, closed: bool = False) -> Element:
    """An SVG path of several polylines, each given as rows of x and y."""
    lines = ("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in run) + "Z" * closed for run in runs if len(run))
    return tag("path", d="".join(lines), class_=style)


def segment(start: Iterable[float], end: Iterable[float], style: str) -> Element:
    return path([np.array([[*start], [*end]])], style)


def legend(keys: Iterable[tuple[Element, str]]) -> Element:
    """A legend of samples and their names. Each sample is drawn about the origin."""
    items = (tag("li", tag("svg", sample, viewBox="-11 -8 22 16", aria_hidden="true"), name) for sample, name in keys)
    return tag("ul", *items, class_="legend")


def _text(value: str | float) -> str:
    return printable(value, " ") if isinstance(value, str) else f"{value:.1f}"


class ChartAxis(NamedTuple):
    label: str
    low: float
    high: float

    def ticks(self) -> Floats:
        """Round values that cover the range, in steps of 1, 2 or 5 times a power of ten."""
        least = (self.high - self.low or 1.0) / 7
        power = 10.0 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        first, last = math.floor(self.low / step + 1e-9), math.ceil(self.high / step - 1e-9)
        return step * np.arange(first, max(last, first + 1) + 1, dtype=float)


class Curve(NamedTuple):
    """A line through points. It breaks where a value is NaN."""

    label: str
    x: Floats
    y: Floats
    style: str = "first"


class Marker(NamedTuple):
    label: str
    x: float
    y: float
    style: str = "first"


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    x: ChartAxis
    y: ChartAxis
    lines: Sequence[Curve] = ()
    marks: Sequence[Marker] = ()
    shades_growth: bool = False
    """Tints the right half of the complex plane."""

    def to_pixels(self, x: Floats | float, y: Floats | float) -> Floats:
        """Data coordinates as rows of x and y in the picture."""
        (left, *_, right), (bottom, *_, top) = self.x.ticks(), self.y.ticks()
        across, up = (np.asarray(x) - left) / (right - left), (np.asarray(y) - bottom) / (top - bottom)
        return np.column_stack([_LEFT + across * (_RIGHT - _LEFT), _BOTTOM + up * (_TOP - _BOTTOM)])


def figure(chart: Chart) -> Element:
    width, height = _RIGHT - _LEFT, _BOTTOM - _TOP
    box = {"x": _LEFT, "y": _TOP, "width": width, "height": height}
    curves = [path(_unbroken_runs(chart.to_pixels(line.x, line.y)), f"curve {line.style}") for line in chart.lines]
    if chart.shades_growth:
        curves.insert(0, tag("rect", **box | {"x": float(chart.to_pixels(0.0, 0.0)[0, 0])}, class_="growing"))
    clipped = tag("svg", *curves, **box, viewBox=f"{_LEFT} {_TOP} {width} {height}")
    picture = svg(
        chart.title, _WIDTH, _HEIGHT, *_axes(chart), clipped, tag("rect", **box, class_="frame"), *_markers(chart)
    )
    keys = [(segment((-10, 0), (10, 0), f"curve {line.style}"), line.label) for line in chart.lines if line.label]
    below = [legend(keys)] if len(keys) > 1 else []
    return tag("figure", tag("h3", chart.title), picture, *below, tag("figcaption", chart.caption))


def _unbroken_runs(points: Floats) -> Iterator[Floats]:
    for run in np.split(points, np.flatnonzero(~np.isfinite(points).all(axis=1))):
        yield run[np.isfinite(run).all(axis=1)]


def _axes(chart: Chart) -> Iterator[Element]:
    for value in chart.x.ticks():
        x = chart.to_pixels(value, 0.0)[0, 0]
        yield segment((x, _TOP), (x, _BOTTOM), "grid" if value else "zero")
        yield tag("text", _number(value), x=x, y=_BOTTOM + 16, class_="tick middle")
    for value in chart.y.ticks():
        y = chart.to_pixels(0.0, value)[0, 1]
        yield segment((_LEFT, y), (_RIGHT, y), "grid" if value else "zero")
        yield tag("text", _number(value), x=_LEFT - 6, y=y + 4, class_="tick end")
    yield tag("text", chart.x.label, x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 7, class_="middle")
    yield tag("text", chart.y.label, x=-(_TOP + _BOTTOM) / 2, y=13, transform="rotate(-90)", class_="middle")


def _number(value: float) -> str:
    return f"{value + 0.0:,.6g}".replace("-", "−")


def _markers(chart: Chart) -> Iterator[Element]:
    """The markers, each with its label placed where it overlaps least."""
    spots = [chart.to_pixels(mark.x, mark.y)[0] for mark in chart.marks]
    lines = [run for line in chart.lines for run in _unbroken_runs(chart.to_pixels(line.x, line.y))]
    along = np.vstack([np.empty((0, 2)), *(np.linspace(run[:-1], run[1:], 8).reshape(-1, 2) for run in lines)])
    taken = [np.array([*(spot - 4), *(spot + 4)]) for spot in spots]

    def cost(box: Floats) -> float:
        outside = box[0] < _LEFT or box[2] > _RIGHT or box[1] < _TOP or box[3] > _BOTTOM
        overlaps = sum(bool((box[:2] < other[2:]).all() and (other[:2] < box[2:]).all()) for other in taken)
        crossed = ((box[:2] < along) & (along < box[2:])).all(axis=1).any()
        return float(4 * outside + 3 * overlaps + crossed)

    for mark, spot in zip(chart.marks, spots, strict=True):
        yield tag("circle", cx=spot[0], cy=spot[1], r=3.8, class_=f"mark {mark.style}")
        if mark.label:
            size = np.array([_LETTER_WIDTH * len(mark.label), _LETTER_HEIGHT])
            directions = np.array([(0, -1), (1, -1), (-1, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (0, 1)])
            centres = [spot + direction * (size / 2 + gap) for gap in (6, 20) for direction in directions]
            box = min((np.array([*(centre - size / 2), *(centre + size / 2)]) for centre in centres), key=cost)
            taken.append(box)
            nearest = np.clip(spot, box[:2] - 1, box[2:] + 1)
            if (distance := math.dist(nearest, spot)) > 12:
                yield segment(spot + (nearest - spot) * 5 / distance, nearest, "zero")
            yield tag("text", mark.label, x=(box[0] + box[2]) / 2, y=box[3] - 2, class_="label middle")
