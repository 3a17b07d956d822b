"""Read a .mass file: the units of an AVL model, and its masses."""

import math
import re
from dataclasses import dataclass

import numpy as np

from hingeline.aircraft.sections.rows import cells_of, leading_numbers
from hingeline.common.arrays import Floats
from hingeline.common.errors import suggestion
from hingeline.common.toml import SchemaError

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
_KILOGRAMS = {"kg": 1.0, "g": 0.001, "slug": 14.593903, "lb": 0.45359237, "oz": 0.028349523}
_SYMBOLS = {
    "meter": "m", "metre": "m", "feet": "ft", "foot": "ft", "inch": "in", "inche": "in",
    "kilogram": "kg", "gram": "g", "lbm": "lb", "pound": "lb", "ounce": "oz",
}  # fmt: skip
_GRAVITY_FT_S2 = 32.2
_COLUMNS = 10  # mass, x, y, z, Ixx, Iyy, Izz, Ixy, Ixz, Iyz


@dataclass(frozen=True)
class MassFile:
    """In SI, and AVL's axes."""

    metres_per_unit: float | None = None
    """None if the file does not say. Lengths are then as written."""
    mass_kg: float = 0.0
    centre: Floats | None = None
    """In the geometry's unit."""
    inertia: Floats | None = None
    """The tensor about the centre, in kilograms and the geometry's unit."""


def read_mass(text: str) -> MassFile:
    settings: dict[str, tuple[float, str, str]] = {}
    rows, factors, addends = [], np.ones(_COLUMNS), np.zeros(_COLUMNS)
    for number, line in enumerate((re.split("[#!]", line)[0].strip() for line in text.split("\n")), start=1):
        key, equals, value = line.partition("=")
        cells = cells_of(value if equals else re.sub(r"^[*+]", "", line))
        numbers = leading_numbers(cells)[:_COLUMNS]
        if equals and numbers:
            settings[key.strip().lower()] = numbers[0], "".join(cells[1:2]).lower(), f"line {number}"
        elif line.startswith("*"):
            factors = np.r_[numbers, np.ones(_COLUMNS - len(numbers))]
        elif line.startswith("+"):
            addends = np.r_[numbers, np.zeros(_COLUMNS - len(numbers))]
        elif len(numbers) >= 4:
            rows.append(factors * np.r_[numbers, np.zeros(_COLUMNS - len(numbers))] + addends)
        elif equals or numbers or len(leading_numbers(cells[1:])) >= 3:
            wanted = "a number and a unit, as in Lunit = 0.0254 m" if equals else "a mass, x, y and z"
            raise SchemaError(f"line {number}", f"{line[:60]!r} is not understood. Give {wanted}.")
    # Where units have no names, gravity tells the two usual systems apart.
    gravity = settings["g"][0] if "g" in settings else math.nan
    length, mass = ("ft", "slug") if math.isclose(gravity, _GRAVITY_FT_S2, rel_tol=0.02) else ("m", "kg")
    metres = _unit(settings.get("lunit"), METRES, length) if settings.keys() & {"lunit", "g"} else None
    table = np.reshape(rows, (-1, _COLUMNS))
    table[:, [0, *range(4, _COLUMNS)]] *= _unit(settings.get("munit"), _KILOGRAMS, mass)
    masses, points = table[:, 0], table[:, 1:4]
    if masses.sum() <= 0:
        return MassFile(metres)
    centre = masses @ points / masses.sum()
    second_moments = (points - centre).T * masses @ (points - centre)
    xx, yy, zz, xy, xz, yz = table[:, 4:].sum(axis=0)
    own = np.array([[xx, -xy, -xz], [-xy, yy, -yz], [-xz, -yz, zz]])
    return MassFile(metres, float(masses.sum()), centre, own + np.trace(second_moments) * np.eye(3) - second_moments)


def _unit(setting: tuple[float, str, str] | None, known: dict[str, float], unnamed: str) -> float:
    size, name, place = setting or (1.0, "", "")
    name = _SYMBOLS.get(singular := name.rstrip(".").removesuffix("s"), singular) or unnamed
    if name not in known:
        raise SchemaError(place, f"The unit {name[:20]!r} is not known. {suggestion(name[:20], known)}")
    if size <= 0:
        raise SchemaError(place, f"A unit cannot be {size:g}. Give its size.")
    return size * known[name]
