"""The cells of a CSV file, as spreadsheets in any country save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from hingeline.common.errors import HingelineError
from hingeline.common.toml import decode_text, read_limited

MOST_BYTES = 32_000_000
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 30
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,\s'])\d{3}(?!\1)[.,]\d+|[1-9]\d{0,2}([\s'])\d{3}")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class CsvRow(NamedTuple):
    number: int
    cells: list[str]


def _first_record(text: str, separator: str) -> tuple[list[str], int]:
    """Its cells, and how many lines they take: a heading in quotes may be wrapped."""
    reader = csv.reader(io.StringIO(text[:100_000]), delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])], reader.line_num


class CsvTable:
    def __init__(self, path: Path, is_header: Callable[[list[str]], bool], header_wanted: str) -> None:
        """Lines above the header, such as a title or `sep=;`, are passed over."""
        self.path, self._text = path, decode_text(read_limited(path, "a CSV file of controls", MOST_BYTES))
        if "\0" in self._text:
            raise HingelineError(f"{path} is not a text file. Save the sheet as CSV.")
        for skipped in range(_MOST_TITLE_LINES):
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

    def lines(self) -> Iterator[CsvRow]:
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

    def fault(self, line: CsvRow, column: int, text: str) -> HingelineError:
        name = self.header.cells[column][:40] if column < len(self.header.cells) else ""
        place = f"line {line.number}, column {column + 1}" + f" ({' '.join(name.split())})" * bool(name)
        return HingelineError(f"{self.path}, {place}: {text}")
