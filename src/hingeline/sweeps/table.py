"""A sweep's table: named arrays with a row for each case, the checks on a column, and its CSV file."""

import os
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat, as_path, guarded_output
from hingeline.common.text import printable
from hingeline.record.flight_log import csv_writer, escape_formula

MAX_CSV_COLUMNS = 16_384  # a spreadsheet's width
_CELLS_AT_ONCE = 100_000
_ROWS_SHOWN_AT_EACH_END = 5
_WIDEST_CELL = 30

Columns = dict[str, NDArray[Any]]


def as_dict(what: str, given: Any) -> dict[str, Any]:
    """A dictionary, a named tuple or a data frame, as a dictionary."""
    if hasattr(given, "_asdict"):
        given = given._asdict()
    if not (isinstance(given, Mapping) or hasattr(given, "columns")):
        raise HingelineError(f"{what} must be a dictionary from names to values, not a {type(given).__name__}.")
    for name in given:
        if not (isinstance(name, str) and name):
            raise HingelineError(f"{what} must have text for its names, not {name!r}.")
    return {name: given[name] for name in given}


def as_column(what: str, values: Any, rows: int | None = None) -> NDArray[Any]:
    """A checked array with a row for each case. It is always a copy, since a simulation's arrays go on changing."""
    if np.ma.is_masked(values):  # np.array would drop the mask, and keep whatever lay under it
        raise HingelineError(f"{what} has masked values. Give them a value, as with .filled(numpy.nan).")
    try:
        array = np.array(values, order="C")
        if array.dtype.kind in "OT":  # as data frames hold text
            array = np.array(array.tolist())
    except ValueError:
        raise HingelineError(f"{what} has rows of different lengths. Pad them to one length.") from None
    if array.dtype.kind not in "biufcU":
        raise HingelineError(
            f"{what} must hold numbers, booleans or text. In place of an object, give its name or index."
        )
    if not array.ndim or not len(array) or rows not in (None, len(array)):
        wanted = "a list of one or more values" if rows is None else f"one value for each of the {rows:,} cases"
        raise HingelineError(f"{what} needs {wanted}, but has {len(array) if array.ndim else 'a lone value'}.")
    return array


def take_rows(columns: Columns, chosen: NDArray[Any]) -> Columns:
    return {name: values[chosen] for name, values in columns.items()}


def _is_as_written(stream: BinaryIO) -> bool:
    header = stream.readline(1 << 24)
    return header.startswith(b"case,seed,") and header.endswith(b"\r\n")


_CSV = OutputFormat("a sweep's table", _is_as_written)


class SweepTable(dict[str, NDArray[Any]]):
    """A dictionary of arrays with a row for each case, in order: "case", "seed", the inputs and then the outputs."""

    def write_csv(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Numbers keep every digit, booleans are 0 or 1, and a column of vectors becomes `name[0]`, `name[1]`...

        `force` replaces a file that is not an unchanged table of Hingeline's.
        """
        file, flat = as_path(path, "path"), self._flattened()
        step = max(_CELLS_AT_ONCE // len(flat), 1)
        with (
            guarded_output(file, _CSV, force=force) as stream,
            csv_writer(stream, [escape_formula(name) for name in flat]) as writer,
        ):
            for start in range(0, self._rows(), step):
                cells = [_csv_cells(values[start : start + step]) for values in flat.values()]
                writer.writer.writerows(zip(*cells, strict=True))

    def _rows(self) -> int:
        return len(next(iter(self.values()), ()))

    def _flattened(self) -> Columns:
        flat, width = {}, sum(np.prod(np.shape(values)[1:], dtype=int) for values in self.values())
        if not 0 < width <= MAX_CSV_COLUMNS:
            raise HingelineError(
                f"A CSV file takes 1 to {MAX_CSV_COLUMNS:,} columns, not {width:,}. Use numpy.savez(path, **table)."
            )
        for name, values in self.items():
            if np.shape(values)[:1] != (self._rows(),):
                raise HingelineError(f"The column {name!r} needs one value for each of the {self._rows():,} cases.")
            for index in np.ndindex(np.shape(values)[1:]):
                flat[name + "".join(f"[{place}]" for place in index)] = np.asarray(values)[:, *index]
        if len(flat) < width:
            raise HingelineError("A column has the name that part of another takes, such as 'x[0]'. Rename it.")
        return flat

    def __repr__(self) -> str:
        rows, end = self._rows(), _ROWS_SHOWN_AT_EACH_END
        columns = []
        for name, values in self.items():
            shown = [*values[:end], "...", *values[-end:]] if rows > 4 * end else values
            cells = [_cell_text(cell) for cell in (name, *shown)]
            columns.append([cell.rjust(max(map(len, cells))) for cell in cells])
        lines = ["  ".join(cells) for cells in zip(*columns, strict=False)]
        return "\n".join([*lines, f"{rows:,} case{'s' * (rows != 1)}"])


def _csv_cells(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "b":
        values = values.astype(np.int8)
    return [escape_formula(cell) if isinstance(cell, str) else cell for cell in values.tolist()]


def _cell_text(cell: Any) -> str:
    if np.ndim(cell):
        is_short = np.ndim(cell) == 1 and len(cell) <= 4
        return f"[{' '.join(map(_cell_text, cell))}]" if is_short else f"[{'x'.join(map(str, np.shape(cell)))} values]"
    text = f"{cell:.5g}" if isinstance(cell, float | np.inexact) else str(cell)
    text = printable(text)
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."
