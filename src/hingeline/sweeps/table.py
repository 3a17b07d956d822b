"""A study's results."""

import os
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from hingeline.common.errors import HingelineError
from hingeline.common.files import OutputFormat, as_path, guarded_output
from hingeline.common.text import printable
from hingeline.record.flight_log import csv_writer, escape_formula
from hingeline.sweeps.columns import Columns

MOST_CSV_COLUMNS = 16_384  # a spreadsheet's width
_CELLS_AT_ONCE = 100_000
_ROWS_SHOWN_AT_EACH_END = 5
_WIDEST_CELL = 30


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
        if not 0 < width <= MOST_CSV_COLUMNS:
            raise HingelineError(
                f"A CSV file takes 1 to {MOST_CSV_COLUMNS:,} columns, not {width:,}. Use numpy.savez(path, **table)."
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
            cells = [_shown(cell) for cell in (name, *shown)]
            columns.append([cell.rjust(max(map(len, cells))) for cell in cells])
        lines = ["  ".join(cells) for cells in zip(*columns, strict=False)]
        return "\n".join([*lines, f"{rows:,} case{'s' * (rows != 1)}"])


def _csv_cells(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "b":
        values = values.astype(np.int8)
    return [escape_formula(cell) if isinstance(cell, str) else cell for cell in values.tolist()]


def _shown(cell: Any) -> str:
    if np.ndim(cell):
        is_short = np.ndim(cell) == 1 and len(cell) <= 4
        return f"[{' '.join(map(_shown, cell))}]" if is_short else f"[{'x'.join(map(str, np.shape(cell)))} values]"
    text = f"{cell:.5g}" if isinstance(cell, float | np.inexact) else str(cell)
    text = printable(text)
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."
