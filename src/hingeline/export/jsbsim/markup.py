"""JSBSim's markup language: elements, functions, tables and names, and their layout as text."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import numpy as np
from numpy.typing import ArrayLike

from hingeline.common.text import printable

FOOT, POUND, POUND_FORCE, SLUG_PER_FT3 = 0.3048, 0.45359237, 4.4482216, 515.37882
"""In SI."""

_WIDTH, _INDENT, _COMMENT = 120, "  ", "!--"
_LONGEST_NAME = 48
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    children: tuple["Tag | str", ...]
    """Each string is one line of text."""


Operand = Tag | str | float
"""A string is the name of a property."""


def number(value: float) -> str:
    return f"{value + 0.0:.7g}"


def tag(name: str, /, *children: Tag | str | float, **attributes: str) -> Tag:
    return Tag(name, attributes, tuple(each if isinstance(each, Tag | str) else number(each) for each in children))


def comment(text: str) -> Tag:
    return tag(_COMMENT, re.sub("-(?=-)", "- ", text))


def triplet(name: str, values: Iterable[float], /, **attributes: str) -> Tag:
    return tag(name, *(tag(axis, round(value, 9)) for axis, value in zip("xyz", values, strict=True)), **attributes)


def operand(value: Operand) -> Tag:
    return value if isinstance(value, Tag) else tag("property" if isinstance(value, str) else "value", value)


def operation(name: str, *operands: Operand) -> Tag:
    return tag(name, *map(operand, operands))


def _operands_of(name: str, value: Operand) -> Sequence[Operand]:
    return value.children if isinstance(value, Tag) and value.name == name else [value]


def _folded(name: str, identity: float, operands: Sequence[Operand]) -> Operand:
    """JSBSim warns of a sum or a product of one operand."""
    flat = (x for each in operands for x in _operands_of(name, each))
    kept = [each for each in flat if each != identity] or [identity]
    return operation(name, *kept) if kept[1:] else kept[0]


def product(*operands: Operand) -> Operand:
    return 0.0 if 0.0 in operands else _folded("product", 1.0, operands)


def total(*operands: Operand) -> Operand:
    return _folded("sum", 0.0, operands)


def difference(first: Operand, second: Operand) -> Tag:
    return operation("difference", first, second)


def quotient(first: Operand, second: Operand) -> Tag:
    return operation("quotient", first, second)


def clipped(value: Operand, low: float, high: float) -> Tag:
    return operation("min", operation("max", value, low), high)


def function(name: str, description: str, value: Operand, **attributes: str) -> Tag:
    return tag("function", tag("description", description), operand(value), name=name, **attributes)


def fcs_function(name: str, value: Operand, *others: Tag) -> Tag:
    return tag("fcs_function", tag("function", operand(value)), *others, name=name)


def table_data(breakpoints: Sequence[ArrayLike], values: ArrayLike) -> Tag:
    """Over one variable, or over a row's and a column's."""
    keys = [_distinct_numbers(np.ravel(points).tolist()) for points in breakpoints]
    body = np.reshape(values, (len(keys[0]), -1)).tolist()
    rows = [["", *header] for header in keys[1:]]
    rows += [[key, *(f"{x + 0.0:.6g}" for x in row)] for key, row in zip(keys[0], body, strict=True)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return tag("tableData", *("  ".join(map(str.rjust, row, widths)) for row in rows))


def _distinct_numbers(points: list[float]) -> list[str]:
    short = list(map(number, points))
    return short if len(set(short)) == len(short) else list(map(repr, points))


def table(variables: Sequence[str], breakpoints: Sequence[ArrayLike], values: ArrayLike) -> Tag:
    """Linear between its breakpoints, and constant past them. Over three or more variables, it is a table of tables."""
    if len(variables) > 2:
        inner = (table(variables[1:], breakpoints[1:], layer) for layer in np.asarray(values))
        pairs = zip(np.ravel(breakpoints[0]).tolist(), inner, strict=True)
        return operation("interpolate1d", variables[0], *(each for pair in pairs for each in pair))
    lookups = (tag("independentVar", name, lookup=x) for name, x in zip(variables, ("row", "column"), strict=False))
    return tag("table", *lookups, table_data(breakpoints, values))


def safe_names(names: Iterable[str], fallback: str) -> list[str]:
    """Each is fit for a property, and for a file on any system. No two are alike, in any letter case."""
    found: dict[str, str] = {}
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall("[A-Za-z0-9]+", letters))[:_LONGEST_NAME] or fallback
        stem = f"{fallback}_{stem}" if stem[0].isdigit() or _WINDOWS_DEVICE.fullmatch(stem) else stem
        safe, count = stem, 1
        while safe.lower() in found:
            safe = f"{stem}_{(count := count + 1)}"
        found[safe.lower()] = safe
    return list(found.values())


def document(root: Tag) -> bytes:
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *_lines(root, ""), ""]).encode()


def _lines(node: Tag | str, indent: str) -> list[str]:
    """An element takes one line if it fits."""
    if isinstance(node, str):
        return [indent + escape(printable(node, " "))]
    if node.name == _COMMENT:
        text = f"<!-- {printable(str(node.children[0]), ' ')} -->"
        return textwrap.wrap(
            text, _WIDTH, initial_indent=indent, subsequent_indent=indent + " " * 5, break_on_hyphens=False
        )
    attributes = "".join(f" {key}={quoteattr(printable(text, ' '))}" for key, text in node.attributes.items())
    start, end = f"{indent}<{node.name}{attributes}>", f"</{node.name}>"
    inner = [line for child in node.children for line in _lines(child, indent + _INDENT)]
    joined = start + " ".join(map(str.strip, inner)) + end
    is_one_text = len(inner) == 1 and isinstance(node.children[0], str)
    fits = len(joined) <= _WIDTH and "tableData" not in joined
    return [joined] if is_one_text or fits else [start, *inner, indent + end]
