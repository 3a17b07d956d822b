"""Timed controls, read from a CSV file."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from hingeline.common.errors import HingelineError
from hingeline.record.csv_table import CsvRow, CsvTable
from hingeline.record.flight_log import COLUMNS, CONTROLS, IDENTITY_COLUMNS, PART_PREFIX

_TIME = "time_s"
_TIME_NAMES = ("time_s", "time", "t", "t_s", "seconds", "time_sec", "time_seconds")
_OTHER_NAMES = {"elevator": "pitch", "aileron": "roll", "rudder": "yaw", "power": "throttle"}
_RANGES = dict.fromkeys(CONTROLS, (0.0, 1.0)) | dict.fromkeys(("pitch", "roll", "yaw", "trim"), (-1.0, 1.0))
_RANGES |= {"throttle": (0.0, 1.1), _TIME: (0.0, 1e9)}
_SWITCHES = {"true": 1.0, "on": 1.0, "false": 0.0, "off": 0.0}
_GEAR = _SWITCHES | {"down": 1.0, "up": 0.0}
_EARLY_S = 1e-4  # times are often rounded, and must still fall on their step


@dataclass
class Series:
    times_s: list[float] = field(default_factory=list)
    values: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class TimedInputs:
    controls: dict[str, Series]
    unused: list[str]
    """The columns that were not understood."""

    @property
    def first_s(self) -> float:
        return min(series.times_s[0] for series in self.controls.values())

    def at(self, time_s: float, interpolates: bool) -> Iterator[tuple[str, float]]:
        """The controls that have had their first value."""
        for name, series in self.controls.items():
            if not (after := bisect_right(series.times_s, time_s + _EARLY_S)):
                continue
            value = series.values[after - 1]
            if interpolates and after < len(series.values):
                start_s, end_s = series.times_s[after - 1 : after + 1]
                value += (series.values[after] - value) * max(time_s - start_s, 0.0) / (end_s - start_s)
            yield name, value


def read_inputs(path: Path) -> TimedInputs:
    sheet = CsvTable(path, _is_header, "time_s,pitch,roll,throttle")
    columns, unused = _columns(sheet)
    time_column, last_s = columns.pop(_TIME), 0.0
    controls = {name: Series() for name in columns}
    width = max(column for column, name in enumerate(sheet.header.cells) if name) + 1
    for line in _lines_of_one_flight(sheet):
        if extra := next((column for column in range(width, len(line.cells)) if line.cells[column]), 0):
            raise sheet.fault(line, extra, "this cell has no heading. With decimal commas, separate by semicolons.")
        line.cells.extend([""] * (width - len(line.cells)))
        if not line.cells[time_column]:
            raise sheet.fault(line, time_column, "the time is missing. Give each row its time in seconds.")
        if (time_s := _value(sheet, line, time_column, _TIME)) < last_s:
            raise sheet.fault(
                line, time_column, f"{time_s:g} s comes after {last_s:g} s. Put the rows in order of time."
            )
        last_s = time_s
        for name, column in columns.items():
            if line.cells[column]:
                controls[name].times_s.append(time_s)
                controls[name].values.append(_value(sheet, line, column, name))
    if not (filled := {name: series for name, series in controls.items() if series.values}):
        raise HingelineError(f"{path} sets no control. Add rows with a time and any of: {', '.join(CONTROLS)}.")
    return TimedInputs(filled, unused)


def _lines_of_one_flight(sheet: CsvTable) -> Iterator[CsvRow]:
    """An export holds the rows of all its pilots and restarts together, in order of time."""
    names = [_plain(heading) for heading in sheet.header.cells]
    keys: list[str] = [name for name in ("pilot", "flight") if name in names] or ["pilot_name"] * (
        "pilot_name" in names
    )
    first: dict[str, str] = {}
    for line in sheet.lines():
        for key, column in ((key, names.index(key)) for key in keys):
            cell = line.cells[column] if column < len(line.cells) else ""
            is_identity = key == "pilot_name" or re.fullmatch(r"\d+([.,]0*)?", cell)  # and not a remark of one's own
            if is_identity and first.setdefault(key, cell) != cell:
                raise sheet.fault(
                    line,
                    column,
                    f"{cell[:40]!r} follows {first[key][:40]!r}, so the sheet holds several flights. "
                    "Keep the rows of one pilot's one flight.",
                )
        yield line


def _plain(heading: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", heading.lower()))
    return _TIME if name in _TIME_NAMES else name


def _is_header(cells: list[str]) -> bool:
    return _TIME in map(_plain, cells)


def _columns(sheet: CsvTable) -> tuple[dict[str, int], list[str]]:
    columns: dict[str, int] = {}
    unused = []
    is_log = len(COLUMNS.keys() & map(_plain, sheet.header.cells)) > len(COLUMNS) / 2
    for column, heading in enumerate(sheet.header.cells):
        if (name := _plain(heading)) in columns:
            raise sheet.fault(sheet.header, column, f"column {columns[name] + 1} has the same name. Remove one.")
        if name in _RANGES:
            columns[name] = column
        elif name in (*COLUMNS, *IDENTITY_COLUMNS) or name.startswith(PART_PREFIX):
            if not is_log:  # a 'pitch (deg)' of the user's own was meant to do something
                unused.append(heading)
        elif name:
            if meant := _OTHER_NAMES.get(name) or next(iter(get_close_matches(name, CONTROLS, 1, 0.75)), None):
                raise sheet.fault(sheet.header, column, f"there is no such control. Did you mean '{meant}'?")
            unused.append(heading)
    return columns, unused


def _value(sheet: CsvTable, line: CsvRow, column: int, name: str) -> float:
    cell, (low, high) = line.cells[column], _RANGES[name]
    words = _GEAR if name == "gear" else _SWITCHES if name in ("brake", "airbrake") else {}
    if cell.lower() in words:
        return words[cell.lower()]
    is_percent = name != _TIME and (cell.endswith("%") or "%" in sheet.header.cells[column])
    try:
        value = sheet.number(cell.removesuffix("%").rstrip()) / 100 if is_percent else sheet.number(cell)
    except ValueError as error:
        or_words = f", or one of: {', '.join(words)}" * bool(words)
        raise sheet.fault(line, column, f"{cell[:40]!r} {error}{or_words}.") from None
    if not low <= value <= high:
        percent = "" if name == _TIME else f", or from {low:.0%} to {high:.0%}"
        raise sheet.fault(line, column, f"{cell[:40]} is out of range. Give from {low:g} to {high:,.10g}{percent}.")
    return value
