"""Read a propeller's measured coefficients and its blade's shape from the files that an aircraft's file names."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hingeline.aircraft.nearby_files import NearbyFiles
from hingeline.aircraft.propeller_sizing import loaded_rpm
from hingeline.aircraft.sections.rows import DataError, cells_of, columns_of, leading_numbers, lines_of
from hingeline.common.toml import SchemaError, item_path

Row = dict[str, float]
_HEADINGS = {
    **{name: name for name in ("j", "ct", "cp", "cq", "rpm", "r/r", "c/r", "beta")},
    **{"rr": "r/r", "cr": "c/r", "twist": "beta", "\N{GREEK SMALL LETTER BETA}": "beta"},
}
_BLOCK_RPM = re.compile(r"\bprop rpm\s*=\s*(\d{1,6})", re.IGNORECASE)
_SAME_RPM = 0.04  # a wind tunnel holds a run's rpm this closely
_LEAST_RPM = 100  # any less is the part before a thousands separator
_MIN_ROWS, _MAX_ROWS = 3, 2000


def resolve_propellers(tables: dict[str, Any], files: NearbyFiles | None) -> None:
    """In validated tables, replace each `coefficients_file` and `blade_file` with the rows that it holds."""
    cells = (tables.get("battery") or {}).get("cells", 0)
    for index, engine in enumerate(tables.get("engines", ())):
        rpm = engine.get("max_rpm") or loaded_rpm(engine.get("kv_rpm_v") or 0.0, cells)
        readers: dict[str, Callable[[str, float], list[list[float]]]] = {"coefficients": _coefficients, "blade": _blade}
        for key, read in readers.items():
            place = f"{item_path('engines', index, engine.get('name'))}.{key}_file"
            if not (names := engine.pop(f"{key}_file", None)):
                continue
            if files is None:
                raise SchemaError(place, f"It is read only from a .toml file. Give the rows as {key}.")
            if engine.get(key):
                raise SchemaError(place, f"The rows are also given as {key}. Leave one of them out.")
            engine[key] = []
            for name in [names] if isinstance(names, str) else names:
                try:
                    engine[key] += read(files.text(name, place), rpm)
                except DataError as error:
                    raise SchemaError(place, f"{name[:200]!r}: {error}") from None
            if not _MIN_ROWS <= len(engine[key]) <= _MAX_ROWS:
                raise SchemaError(place, f"It has {len(engine[key])} rows. Give {_MIN_ROWS} to {_MAX_ROWS:,}.")


def _coefficients(text: str, rpm: float) -> list[list[float]]:
    """J, CT and CP, as UIUC or APC publish them. Of several rpm, it takes the nearest. A static test has a J of 0."""
    rows = list(_rows(text, ("j", "ct", "cp")))
    if not rows or not all("ct" in row and row.keys() & {"cp", "cq"} and row.keys() & {"j", "rpm"} for row in rows):
        raise DataError("It has no columns headed J, CT and CP. Add those headings above them.")
    if (least := min(row.get("rpm", math.inf) for row in rows)) < _LEAST_RPM:
        raise DataError(f"It has a row at {least:g} rpm. Write each rpm in plain digits, like 5000, or delete the row.")
    tested = np.array([row.get("rpm", 1.0) for row in rows])
    if not rpm and "j" in rows[0] and tested.max() > (1 + 2 * _SAME_RPM) * tested.min():
        raise DataError("It has tables for several rpm. Give the engine's max_rpm, to choose one.")
    nearest = tested[np.abs(tested - (rpm or tested.max())).argmin()]
    return [
        [row.get("j", 0.0), row["ct"], row["cp"] if "cp" in row else math.tau * row["cq"]]
        for row, its_rpm in zip(rows, tested, strict=True)
        if abs(its_rpm - nearest) <= _SAME_RPM * nearest
    ]


def _blade(text: str, _rpm: float) -> list[list[float]]:
    columns = "r/r", "c/r", "beta"
    rows = list(_rows(text, columns))
    if not rows or not all(row.keys() >= set(columns) for row in rows):
        raise DataError("It has no columns headed r/R, c/R and beta. Add those headings above them.")
    return [[row[name] for name in columns] for row in rows]


def _rows(text: str, usual: tuple[str, ...]) -> Iterator[Row]:
    """Each row of numbers, by the headings above it. A file of numbers alone has the usual columns."""
    lines, block = lines_of(text), Row()
    has_words = any(cells and not leading_numbers(cells) for cells in map(cells_of, lines))
    columns = {} if has_words or any(map(_columns, lines)) else {name: n for n, name in enumerate(usual)}
    for number, line in enumerate(lines, start=1):
        if found := _BLOCK_RPM.search(line):
            block = {"rpm": float(found[1])}
        elif headed := _columns(line):
            columns = headed
        else:
            cells = columns_of(line)
            row = {name: x for name, column in columns.items() for x in leading_numbers(cells[column : column + 1])}
            if row and len(row) == len(columns):
                yield block | row
            elif len(row) > 1 and not block:  # APC's tables end with rows that did not converge
                raise DataError(f"Line {number} lacks a number: {line.strip()[:60]!r}. Mend or delete it.")


def _columns(line: str) -> dict[str, int]:
    """The place of each known heading, if it is a line of them."""
    words = re.sub(r"[(\[][^()[\]]*[)\]]|_deg|°|_", "", line.lower()).replace("advance ratio", "j").lstrip("# ")
    found = {_HEADINGS[cell]: n for n, cell in enumerate(columns_of(words)) if cell in _HEADINGS}
    return found if len(found) >= 3 and "=" not in line else {}
