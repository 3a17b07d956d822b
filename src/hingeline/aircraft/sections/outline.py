"""An aerofoil's outline, from a file of coordinates or from a NACA name."""

import math
import re
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.sections.rows import DataError, cells_of, leading_numbers, lines_of
from hingeline.common.arrays import Floats

GLAUERT_ANGLES = np.linspace(0.0, np.pi, 81)
CHORD_SHARES = (1 - np.cos(GLAUERT_ANGLES)) / 2

_MIN_POINTS = 7
_DECIMAL_START = re.compile(r"[+-]?\d*\.\d", re.ASCII)
_NACA = re.compile(r"(?:naca[\s_-]*)?(\d[\da()_,\s-]*)", re.IGNORECASE | re.ASCII)
_SIX_SERIES = re.compile(r"6[3-7](?:[_,]?\d|\(\d+\))?[a-]?(\d)(\d\d)")
# By a five-digit name's second and third digits: m, k1 and k2 / k1 for a design lift of 0.3 (NACA Report 537).
_FIVE_DIGIT_LINES = {
    "10": (0.0580, 361.4, 0.0), "20": (0.1260, 51.64, 0.0), "30": (0.2025, 15.957, 0.0), "40": (0.2900, 6.643, 0.0),
    "50": (0.3910, 3.230, 0.0), "21": (0.1300, 51.99, 0.000764), "31": (0.2170, 15.793, 0.00677),
    "41": (0.3180, 6.520, 0.0303), "51": (0.4410, 3.191, 0.1355),
}  # fmt: skip
_UNIFORM_LOAD_SHARE = 0.8  # the 6A sections' own; the boundary layer unloads the others' trailing edges as much


class Outline(NamedTuple):
    """The mean line's height and the thickness at each of `CHORD_SHARES`, as shares of the chord."""

    mean_line: Floats
    thickness: Floats
    leading_edge: float = 0.0
    chord: float = 1.0
    """In the file's own units."""


def read_outline(text: str) -> Outline:
    """Selig's layout goes round from the trailing edge; Lednicer's gives each side from the leading edge."""
    rows = [(number, cells_of(line)) for number, line in enumerate(lines_of(text), start=1)]
    points = _points_by_line(rows)
    first, last = min(points, default=0), max(points, default=0)
    for number, cells in rows[max(first - 2, 0) : last + 1] if points else ():
        if first < number < last:
            is_mistyped = any(leading_numbers([cell]) for cell in cells) and "......" not in cells
        else:  # a title or a note may stand beside the points
            is_mistyped = len(cells) == 2 and all(map(_DECIMAL_START.match, cells))
        if is_mistyped and number not in points:
            raise DataError(f"Line {number} is not a point: {' '.join(cells)[:60]!r}. Give x and y on each line.")
    pairs = list(points.values())
    if pairs and all(count.is_integer() and count > 2 for count in pairs[0]):  # Lednicer's counts
        pairs = pairs[1:]
    return outline_through(np.reshape(pairs, (-1, 2)))


def _points_by_line(rows: list[tuple[int, list[str]]]) -> dict[int, list[float]]:
    """A curve for a CAD program has three coordinates, of which one never changes."""
    numbers = {line: found for line, cells in rows if len(found := leading_numbers(cells)) == len(cells)}
    pairs, triples = ({line: found for line, found in numbers.items() if len(found) == size} for size in (2, 3))
    if len(triples) <= len(pairs):
        return pairs
    varies = np.ptp(list(triples.values()), axis=0) > 0
    if varies.sum() != 2:
        raise DataError("It has three columns of numbers. Give only x and y, or head a polar's alpha, CL and CD.")
    return {line: np.compress(varies, found).tolist() for line, found in triples.items()}


def outline_through(points: Floats) -> Outline:
    if len(points) < _MIN_POINTS or not np.ptp(points[:, 0]):
        raise DataError(
            "It holds neither an aerofoil's coordinates nor a polar. "
            f"Give at least {_MIN_POINTS} lines of x and y, or columns headed alpha, CL and CD."
        )
    x = (points[:, 0] - points[:, 0].min()) / np.ptp(points[:, 0])
    jump, turn = int(np.abs(np.diff(x)).argmax()), int(np.abs(x - x[0]).argmax())
    is_loop = abs(x[jump + 1] - x[jump]) < 0.9 or jump in (0, len(x) - 2)
    cuts = (slice(turn + 1), slice(turn, None)) if is_loop else (slice(jump + 1), slice(jump + 1, None))
    for side in (x[cut] for cut in cuts):
        if np.ptp(side) < 0.97:
            raise DataError("One side does not run the whole chord. Check that the file is complete.")
        if np.abs(np.diff(side)).sum() > 1.05:
            raise DataError("The points double back. Give one element, in order along each side.")
    sides = [points[cut][np.argsort(x[cut], kind="stable")] for cut in cuts]
    front = points[:, 0].min()
    chord = min(side[-1, 0] for side in sides) - front
    # A round nose is a straight line against the root of x.
    one, other = (np.interp(np.sqrt(CHORD_SHARES * chord), np.sqrt(side[:, 0] - front), side[:, 1]) for side in sides)
    return Outline((one + other) / (2 * chord), np.abs(one - other) / chord, float(front), float(chord))


def is_naca_name(name: str) -> bool:
    return bool(_NACA.fullmatch(name.strip()))


def naca_outline(name: str) -> Outline:
    """A 6-series section has the four-digit thickness form, on a mean line of its design lift."""
    x, digits = CHORD_SHARES, re.sub(r"^naca[_-]*", "", re.sub(r"\s", "", name.lower()))
    if re.fullmatch(r"00\d\d|\d[1-9]\d\d|[1-9]0\d\d", digits):
        camber, crest = int(digits[0]) / 100, int(digits[1]) / 10
        mean_line = camber * (1 - ((x - crest) / np.where(x < crest, crest, 1 - crest)) ** 2) * (crest > 0)
    elif six_series := _SIX_SERIES.fullmatch(digits):
        mean_line = int(six_series[1]) / 10 * _uniformly_loaded_line(x, _UNIFORM_LOAD_SHARE)
    elif re.fullmatch(r"\d{5}", digits) and digits[1:3] in _FIVE_DIGIT_LINES:
        m, k1, k_ratio = _FIVE_DIGIT_LINES[digits[1:3]]
        cubic = np.where(x < m, 1.0, k_ratio) * (x - m) ** 3 - k_ratio * (1 - m) ** 3 * x + m**3 * (1 - x)
        mean_line = int(digits[0]) / 2 * k1 / 6 * cubic
    else:
        raise DataError(
            "This is no NACA name that is known. Write one like 2412, 23012 or 64-212, or give a .dat file."
        )
    return Outline(mean_line, int(digits[-2:]) / 100 * four_digit_thickness(x))


def four_digit_thickness(x: Floats) -> Floats:
    """Over its maximum, with a closed trailing edge."""
    return np.asarray(10 * (0.2969 * np.sqrt(x) - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4))


def _uniformly_loaded_line(x: Floats, a: float) -> Floats:
    """For a design lift of 1, whose load falls away behind `a` (Abbott and von Doenhoff, eq. 4.26)."""

    def term(u: Floats | float) -> Floats:
        return np.asarray(np.square(u) * (np.log(np.maximum(np.abs(u), 1e-12)) / 2 - 0.25))

    line = (term(a - x) - term(1 - x)) / (1 - a) - x * np.log(np.maximum(x, 1e-12))
    return np.asarray((line - line[0] * (1 - x) - line[-1] * x) / (2 * math.pi * (a + 1)))


def thin_aerofoil(mean_line: Floats) -> tuple[float, float]:
    """The zero-lift angle in radians from the x axis, and Cm about the quarter chord, by Glauert's integrals."""
    slopes = np.diff(mean_line) / np.diff(CHORD_SHARES)
    by_one, by_cos, by_cos2 = (
        float(slopes @ np.diff(integral))
        for integral in (GLAUERT_ANGLES, np.sin(GLAUERT_ANGLES), np.sin(2 * GLAUERT_ANGLES) / 2)
    )
    return (by_one - by_cos) / math.pi, (by_cos2 - by_cos) / 2
