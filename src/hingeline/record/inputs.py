"""Reads timed controls from a CSV file, as spreadsheets in any locale save it."""

import csv
import io
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from hingeline.common.errors import HingelineError
from hingeline.common.toml import decode_text, read_limited
from hingeline.record.flight_log import COLUMNS, CONTROLS, IDENTITY_COLUMNS, VARIANT_PREFIX, is_log_column
from hingeline.scene.sample import CONTROL_RANGES

MAX_BYTES = 32_000_000
_SEPARATORS = ",;\t|"
_MAX_TITLE_LINES = 30
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,\s'])\d{3}(?!\1)[.,]\d+|[1-9]\d{0,2}([\s'])\d{3}")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

_TIME = "time_s"
_TIME_NAMES = ("time_s", "time", "t", "t_s", "seconds", "time_sec", "time_seconds")
_SYNONYMS = {"elevator": "pitch", "aileron": "roll", "rudder": "yaw", "power": "throttle"}
_SYNONYMS |= {"left_brake": "brake_left", "right_brake": "brake_right"}
_RANGES = CONTROL_RANGES | {"throttle": (0.0, 1.1), _TIME: (0.0, 1e9)}
_VARIANT_RANGE = (-1e9, 1e9)
_SWITCHES = {"true": 1.0, "on": 1.0, "false": 0.0, "off": 0.0}
_GEAR = _SWITCHES | {"down": 1.0, "up": 0.0}
_TIME_TOLERANCE_S = 1e-4  # times are often rounded, and must still fall on their step


class CsvRow(NamedTuple):
    number: int
    """Of its first line in the file."""
    cells: list[str]


def _first_record(text: str, separator: str) -> tuple[list[str], int]:
    """Its cells, and how many lines they take: a heading in quotes may be wrapped."""
    reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])], reader.line_num


class CsvTable:
    """The cells of a CSV file, whatever its separator and decimal mark."""

    def __init__(self, path: Path, is_header: Callable[[list[str]], bool], header_wanted: str) -> None:
        """Lines above the header, such as a title or `sep=;`, are passed over."""
        self.path, self._text = path, decode_text(read_limited(path, "a CSV file of controls", MAX_BYTES))
        if "\0" in self._text:
            raise HingelineError(f"{path} is not a text file. Save the sheet as CSV.")
        for skipped in range(_MAX_TITLE_LINES):
            records = {mark: _first_record(self._text, mark) for mark in _SEPARATORS}
            self._separator = max(records, key=lambda mark: len(records[mark][0]))
            names, line_count = records[self._separator]
            if is_header(names):
                self.header, self._lines_above = CsvRow(skipped + 1, names), skipped + line_count
                self._text = "".join(self._text.split("\n", line_count)[line_count:])
                break
            self._text = self._text.partition("\n")[2]
        else:
            raise HingelineError(
                f"{path} has no header that names a time in seconds. Begin it with a line such as: {header_wanted}"
            )
        has_comma = self._separator != "," and re.search(r"\b0,\d|\d,(\d{1,2}|\d{4,})\b", self._text)
        has_point = re.search(r"\b0\.\d|\d\.(\d{1,2}|\d{4,})\b", self._text)
        self._decimal_marks = "," * bool(has_comma) + "." * bool(has_point or self._separator == ",")

    def rows(self) -> Iterator[CsvRow]:
        """Below the header, without blank lines and # comments."""
        reader = csv.reader(io.StringIO(self._text), delimiter=self._separator, skipinitialspace=True, strict=True)
        number = self._lines_above + 1
        try:
            for cells in reader:
                cells = [cell.strip() for cell in cells]
                if any(cells) and not cells[0].startswith("# "):
                    yield CsvRow(number, cells)
                number = self._lines_above + reader.line_num + 1
        except csv.Error as error:
            raise HingelineError(f"{self.path}, line {number}: {error}. Check its quotation marks.") from None

    def number(self, cell: str) -> float:
        """Raises ValueError, with the end of a sentence that starts with the cell."""
        text = cell.lower().replace("\N{MINUS SIGN}", "-")
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1] or grouped[2], "")
        if not _NUMBER.fullmatch(text):
            raise ValueError("is not a number. Write one such as 0.5, with no unit")
        if _MAY_BE_THOUSANDS.fullmatch(text) and text[-4] not in self._decimal_marks:
            raise ValueError("could be in thousands. Write it with no thousands separator, or with a fourth decimal")
        return float(text.replace(",", "."))

    def error_at(self, row: CsvRow, column: int, text: str) -> HingelineError:
        name = self.header.cells[column][:40] if column < len(self.header.cells) else ""
        place = f"line {row.number}, column {column + 1}" + f" ({' '.join(name.split())})" * bool(name)
        return HingelineError(f"{self.path}, {place}: {text}")


@dataclass
class ControlSeries:
    times_s: list[float] = field(default_factory=list)
    values: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class TimedInputs:
    controls: dict[str, ControlSeries]
    unused: list[str]
    """The columns that were not understood."""

    @property
    def first_s(self) -> float:
        return min(series.times_s[0] for series in self.controls.values())

    def at(self, time_s: float, interpolates: bool) -> Iterator[tuple[str, float]]:
        """Each control's name and value at that time. One whose first value comes later is left out."""
        for name, series in self.controls.items():
            if not (after := bisect_right(series.times_s, time_s + _TIME_TOLERANCE_S)):
                continue
            value = series.values[after - 1]
            if interpolates and after < len(series.values):
                start_s, end_s = series.times_s[after - 1 : after + 1]
                value += (series.values[after] - value) * max(time_s - start_s, 0.0) / (end_s - start_s)
            yield name, value


def read_inputs(path: Path, axes: Sequence[str] = ()) -> TimedInputs:
    """`axes` are the controls that the flight model adds."""
    table = CsvTable(path, _is_header, "time_s,pitch,roll,throttle")
    columns, unused = _find_columns(table, axes)
    time_column, last_s = columns.pop(_TIME), 0.0
    controls = {name: ControlSeries() for name in columns}
    width = max(column for column, name in enumerate(table.header.cells) if name) + 1
    for row in _rows_of_one_flight(table):
        if extra := next((column for column in range(width, len(row.cells)) if row.cells[column]), 0):
            raise table.error_at(row, extra, "this cell has no heading. With decimal commas, separate by semicolons.")
        row.cells.extend([""] * (width - len(row.cells)))
        if not row.cells[time_column]:
            raise table.error_at(row, time_column, "the time is missing. Give each row its time in seconds.")
        if (time_s := _parse_cell(table, row, time_column, _TIME)) < last_s:
            raise table.error_at(
                row, time_column, f"{time_s:g} s comes after {last_s:g} s. Put the rows in order of time."
            )
        last_s = time_s
        for name, column in columns.items():
            if row.cells[column]:
                controls[name].times_s.append(time_s)
                controls[name].values.append(_parse_cell(table, row, column, name))
    if not (filled := {name: series for name, series in controls.items() if series.values}):
        raise HingelineError(
            f"{path} sets no control. Add rows with a time and any of: {', '.join([*CONTROLS, *axes])}."
        )
    return TimedInputs(filled, unused)


def _rows_of_one_flight(table: CsvTable) -> Iterator[CsvRow]:
    """Refuses an export of several pilots or restarts, whose rows would otherwise be flown as one flight."""
    names = [_normalise_heading(heading) for heading in table.header.cells]
    keys: list[str] = [name for name in ("pilot", "flight") if name in names]
    if not keys and "pilot_name" in names:
        keys = ["pilot_name"]
    first: dict[str, str] = {}
    for row in table.rows():
        for key, column in ((key, names.index(key)) for key in keys):
            cell = row.cells[column] if column < len(row.cells) else ""
            is_identity = key == "pilot_name" or re.fullmatch(r"\d+([.,]0*)?", cell)  # and not the user's own notes
            if is_identity and first.setdefault(key, cell) != cell:
                raise table.error_at(
                    row,
                    column,
                    f"{cell[:40]!r} follows {first[key][:40]!r}, so the sheet holds several flights. "
                    "Keep the rows of one pilot's one flight.",
                )
        yield row


def _normalise_heading(heading: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", heading.lower()))
    return _TIME if name in _TIME_NAMES else name


def _is_header(cells: list[str]) -> bool:
    return _TIME in map(_normalise_heading, cells)


def _find_columns(table: CsvTable, axes: Sequence[str]) -> tuple[dict[str, int], list[str]]:
    """The indices of the time and the controls by name, and the headings that are not used."""
    columns: dict[str, int] = {}
    unused = []
    is_log = len(COLUMNS.keys() & map(_normalise_heading, table.header.cells)) > len(COLUMNS) / 2
    own = {_normalise_heading(prefix + axis): axis for axis in axes for prefix in ("", VARIANT_PREFIX)}
    for column, heading in enumerate(table.header.cells):
        name = _normalise_heading(heading)
        name = name if name in _RANGES else own.get(name, name)
        if name in columns:
            raise table.error_at(table.header, column, f"column {columns[name] + 1} has the same name. Remove one.")
        if name in _RANGES or name in axes:
            columns[name] = column
        elif name in IDENTITY_COLUMNS or is_log_column(name):
            if not is_log:  # a 'pitch (deg)' of the user's own was meant to do something
                unused.append(heading)
        elif name:
            if meant := _SYNONYMS.get(name) or next(iter(get_close_matches(name, [*CONTROLS, *axes], 1, 0.75)), None):
                raise table.error_at(table.header, column, f"there is no such control. Did you mean '{meant}'?")
            unused.append(heading)
    return columns, unused


def _parse_cell(table: CsvTable, row: CsvRow, column: int, name: str) -> float:
    cell, (low, high) = row.cells[column], _RANGES.get(name, _VARIANT_RANGE)
    words = _GEAR if name == "gear" else _SWITCHES if "brake" in name or name not in _RANGES else {}
    if cell.lower() in words:
        return words[cell.lower()]
    is_percent = name != _TIME and (cell.endswith("%") or "%" in table.header.cells[column])
    try:
        value = table.number(cell.removesuffix("%").rstrip()) / 100 if is_percent else table.number(cell)
    except ValueError as error:
        or_words = f", or one of: {', '.join(words)}" * bool(words)
        raise table.error_at(row, column, f"{cell[:40]!r} {error}{or_words}.") from None
    if not low <= value <= high:
        percent = "" if name not in CONTROLS else f", or from {low:.0%} to {high:.0%}"
        raise table.error_at(row, column, f"{cell[:40]} is out of range. Give from {low:g} to {high:,.10g}{percent}.")
    return value
