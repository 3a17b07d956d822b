"""HTML and SVG as a tree, in which text can only ever be text."""

import unicodedata
from collections.abc import Iterable
from xml.etree.ElementTree import Element

import numpy as np

from hingeline.common.arrays import Floats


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
    """Each run is rows of x and y."""
    lines = ("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in run) + "Z" * closed for run in runs if len(run))
    return tag("path", d="".join(lines), class_=style)


def segment(start: Iterable[float], end: Iterable[float], style: str) -> Element:
    return path([np.array([[*start], [*end]])], style)


def legend(keys: Iterable[tuple[Element, str]]) -> Element:
    """Each sample is drawn about the origin."""
    items = (tag("li", tag("svg", sample, viewBox="-11 -8 22 16", aria_hidden="true"), name) for sample, name in keys)
    return tag("ul", *items, class_="legend")


def _text(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:.1f}"
    return "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in value)
