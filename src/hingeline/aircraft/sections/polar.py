"""Read a polar as XFOIL, XFLR5 or a spreadsheet saves it, and fit the section law to it."""

import math
import re
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.sections.rows import DataError, columns_of, leading_numbers, lines_of
from hingeline.common.arrays import Floats

Figures = dict[str, float]
"""By the keys of `Aerofoil`, and `negative_plateau_deg` and `positive_plateau_deg`. What is not known is left out."""

_ALPHA_HEADINGS = {"alpha", "alfa", "aoa", "\N{GREEK SMALL LETTER ALPHA}"}
_REYNOLDS = re.compile(
    r"\bRe(?:ynolds)?(?: number)?[\s=:,;\"]+(\d[\d.,]*(?: \d{3}\b)*(?: ?e ?[+-]?\d+|[km]\b| million)?)", re.IGNORECASE
)
_LEAST_REYNOLDS = 1e3
_MACH = re.compile(r"\bMach[\s=:,;\"]+(0[.,]\d+)", re.IGNORECASE)
_MIN_ROWS, _MAX_ALPHA_DEG = 5, 30.0
_STALL_DROP = 0.08  # in Cl: a later, higher peak is a flat plate's
_STALLING_SLOPE_SHARE = 0.35
_MAX_PLATEAU_DEG = 15.0


class Polar(NamedTuple):
    reynolds: float | None
    alpha: Floats
    """In radians, rising."""
    cl: Floats
    cd: Floats
    cm: Floats | None = None
    mach: float = 0.0


def read_polar(text: str) -> Polar | None:
    """None for a file with no polar's headings."""
    lines = lines_of(text)
    for start, line in enumerate(lines, start=1):  # noqa: B007
        cells = columns_of(re.sub(r"[(\[][^()[\]]*[)\]]|_deg|°", "", line.lower()).lstrip("# "))
        headings = ["alpha" if cell in _ALPHA_HEADINGS else cell.replace("_", "") for cell in cells]
        if {"alpha", "cl"} <= set(headings):
            break
    else:
        return None
    if {"cdi", "icd"} & set(headings):
        raise DataError("This is a whole wing's polar, with induced drag. Export the aerofoil's own.")
    if "cd" not in headings:
        raise DataError("This polar has no column headed CD. Export it with its drag.")
    columns = [headings.index(name) for name in ("alpha", "cl", "cd", "cm") if name in headings]
    rows = []
    for number, cells in enumerate(map(columns_of, lines[start:]), start=start + 1):
        if len(row := leading_numbers([cells[column] for column in columns if column < len(cells)])) == len(columns):
            rows.append(row)
        elif rows and {"re", "reynolds"} & {cell.lower() for cell in cells}:
            raise DataError(f"A second polar starts at line {number}. Give each a file of its own.")
        elif len(cells) > 1 and any(leading_numbers([cell]) for cell in cells[:2]):
            raise DataError(f"Line {number} lacks a number: {' '.join(cells)[:60]!r}. Mend or delete it.")
    table = np.reshape(rows, (-1, len(columns)))
    table = table[np.unique(table[:, 0], return_index=True)[1]]
    alpha_deg, cl, cd, *cm = table[np.abs(table[:, 0]) <= _MAX_ALPHA_DEG].T
    if len(cl) < _MIN_ROWS:
        raise DataError(f"This polar has {len(cl)} angles within {_MAX_ALPHA_DEG:g}°. Give at least {_MIN_ROWS}.")
    if cd.min() <= 0:
        raise DataError("This polar has no drag, so it is inviscid. Run it with a Reynolds number.")
    header = "\n".join(lines[:start])
    reynolds, mach = (_number_in(header, pattern) for pattern in (_REYNOLDS, _MACH))
    if reynolds and reynolds < _LEAST_REYNOLDS:
        raise DataError(f"Its Reynolds number reads as {reynolds:g}. Write it like Re = 200000.")
    return Polar(reynolds, np.radians(alpha_deg), cl, cd, cm[0] if cm else None, mach or 0.0)


def _number_in(header: str, pattern: re.Pattern[str]) -> float | None:
    """A comma is a decimal one beside an exponent or after a lone 0, and otherwise groups thousands."""
    if not (found := pattern.search(header)):
        return None
    text = re.sub("million|m", "e6", found[1].lower().replace(" ", "").rstrip(",.")).replace("k", "e3")
    numbers = leading_numbers([text.replace(",", "." if "e" in text or text.startswith("0,") else "")])
    return numbers[0] if numbers else None


def fit_polar(polar: Polar) -> Figures:
    """Least squares below the stall. A lift limit is left out if the polar stops short of it."""
    least_drag = int(polar.cd.argmin())
    first = least_drag - _first_peak(-polar.cl[least_drag::-1])
    last = least_drag + _first_peak(polar.cl[least_drag:])
    alpha, cl, cd = (column[first : last + 1] for column in (polar.alpha, polar.cl, polar.cd))
    if len(cl) < 3:
        raise DataError("Its lift does not rise with the angle of attack. Check the columns' headings.")

    def between(low_share: float, high_share: float) -> Floats:
        """Weights of 1 over that part of the range of lift. Inverted flight matters little, so it has none."""
        low, high = cl[0] + np.ptp(cl) * np.array([low_share, high_share])
        is_within = (cl >= max(low, -0.2)) & (cl <= high)
        return np.asarray(is_within | (is_within.sum() < 3), float)

    linear = between(0.15, 0.8)
    basis = np.column_stack([np.sin(alpha), np.cos(alpha)])
    by_sine, by_cosine = np.linalg.lstsq(basis * linear[:, None], cl * linear)[0]
    slope, zero_lift = math.hypot(by_sine, by_cosine), -math.atan2(by_cosine, by_sine)
    incompressible = math.sqrt(1 - polar.mach**2)  # Prandtl-Glauert, which the flight model applies again
    figures = {"lift_slope": slope * incompressible, "zero_lift_deg": math.degrees(zero_lift)}
    if polar.cm is not None:
        figures["cm0"] = float(np.average(polar.cm[first : last + 1], weights=linear)) * incompressible
    for limit, plateau, peak, inward in (("min_lift", "negative", first, 1), ("max_lift", "positive", last, -1)):
        if _has_stalled(polar, peak, inward, slope):
            figures[limit] = float(polar.cl[peak])
            beyond = inward * (polar.cl[peak] / slope - math.sin(polar.alpha[peak] - zero_lift))
            figures[f"{plateau}_plateau_deg"] = float(np.clip(math.degrees(beyond), 0.0, _MAX_PLATEAU_DEG))
    return figures | _fit_drag(cl, cd, between(0.2, 0.9))


def _first_peak(cl: Floats) -> int:
    has_fallen = np.maximum.accumulate(cl) - cl > _STALL_DROP
    return int(cl[: has_fallen.argmax() if has_fallen.any() else None].argmax())


def _has_stalled(polar: Polar, peak: int, inward: int, slope: float) -> bool:
    """Whether the lift has turned, or nearly stopped growing over the last degree or more."""
    if polar.cl[peak] * inward >= 0:
        return False
    before = polar.alpha[peak] + inward * math.radians(1.0)
    last_slope = abs(polar.cl[peak] - np.interp(before, polar.alpha, polar.cl)) / math.radians(1.0)
    return 0 < peak < len(polar.cl) - 1 or bool(last_slope < _STALLING_SLOPE_SHARE * slope)


def _fit_drag(cl: Floats, cd: Floats, weights: Floats) -> Figures:
    """The parabola of least relative error whose vertex lies among the points."""
    fits = []
    for vertex in np.linspace(cl[weights > 0].min(), cl[weights > 0].max(), 41):
        basis = np.column_stack([np.ones_like(cl), (cl - vertex) ** 2]) * (weights / cd)[:, None]
        least, rise = np.maximum(np.linalg.lstsq(basis, weights)[0], [cd.min() / 2, 0.0])
        fits.append((float(np.linalg.norm(basis @ [least, rise] - weights)), least, vertex, rise / least))
    return dict(zip(("drag", "min_drag_lift", "drag_rise"), map(float, min(fits)[1:]), strict=True))
