"""Rows of numbers in a text file, as Fortran programs, spreadsheets and people write them."""

import re

from hingeline.common.toml import LARGEST_NUMBER

EMPTY_CELL = "?"
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([ed][+-]?\d+)?", re.IGNORECASE | re.ASCII)
_DECIMAL_COMMAS = re.compile(r"[+-]?\d+(,\d+)?(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_ACCOUNTING_NEGATIVE = re.compile(r"\((\d[\d.]*(?:,\d+)?|\.\d+)\)", re.ASCII)


class DataError(Exception):
    """Why a data file cannot be used, and the remedy. The caller adds the file's name."""


def lines_of(text: str) -> list[str]:
    """A spreadsheet writes -0.5 as (0.5). NACA's tables bracket a number that keeps its sign, as in (-0.0013)."""
    lines = text.split("\n")
    if re.search(r"\([-\N{MINUS SIGN}][\d.]+\)", text):
        return lines
    return [_ACCOUNTING_NEGATIVE.sub(r"-\1", line) if leading_numbers(cells_of(line)) else line for line in lines]


def cells_of(line: str) -> list[str]:
    """Without any comment. Commas part the cells, unless something else does and each could be a decimal comma."""
    line = re.split("[#!]", line, maxsplit=1)[0].replace("\N{MINUS SIGN}", "-").replace('","', ";")
    cells = re.findall(r'[^\s;|"()]+', line)
    if len(cells) > 1 and all(cell == EMPTY_CELL or _DECIMAL_COMMAS.fullmatch(cell) for cell in cells):
        return [cell.replace(",", ".") for cell in cells]
    return [part for cell in cells for part in cell.split(",") if part]


def columns_of(line: str) -> list[str]:
    """As `cells_of`, but a spreadsheet's empty cells keep their places."""
    return cells_of(re.sub(r"(?:^|(?<=[,;])) *(?=[,;])", EMPTY_CELL, line))


def leading_numbers(cells: list[str]) -> list[float]:
    """The cells up to the first that is no number."""
    numbers = []
    for cell in cells:
        if not _NUMBER.fullmatch(cell) or not abs(number := float(cell.lower().replace("d", "e"))) <= LARGEST_NUMBER:
            break
        numbers.append(number)
    return numbers
