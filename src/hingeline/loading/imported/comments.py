"""The comments of a description, by the place that each belongs to."""

import re
from collections import defaultdict
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Comment, Item, Table

from hingeline.common.schema import Fault, spelling
from hingeline.loading.imported.tables import Place, is_rows, item_key, leaves

END: Place = ("record",)

_WORD = "measured|estimated|given"
_MARK = re.compile(rf"#\s*({_WORD})((?:; \w+ (?:{_WORD})\b)*)\s*(?:$|[#,;:.-]\s*)", re.IGNORECASE | re.ASCII)
_TOKEN = re.compile(r'''"""(?s:.*?)"""|"(?:\\.|[^"\\])*"|'[^']*'|#.*|[{}\n]''')


class Comments:
    def __init__(self, text: str = "") -> None:
        self.above: dict[Place, list[str]] = defaultdict(list)
        self.beside: dict[Place, str] = {}
        """What follows the mark, if there is one."""
        self.marks: dict[Place, str] = {}
        self._waiting: list[str] = []
        try:
            self._read(tomlkit.parse(_with_plain_spaces(text)), ())
        except TOMLKitError as error:
            raise Fault("", f"Its comments cannot be kept: {error}. Put each table's keys together.") from None
        self._arrive(END)

    def _read(self, container: Container, place: Place) -> None:
        for key, item in container.body:
            if isinstance(item, Comment):
                self._waiting.append(item.trivia.comment)
            if key is None:
                continue
            here = (*place, spelling(key.key))
            if isinstance(item, AoT):
                for index, table in enumerate(item.body):
                    self._read_table(table, (*here, item_key(here, index, _spelt(table.unwrap()))))
            elif isinstance(item, Table):
                self._read_table(item, here)
            else:
                self._read_value(item, here)

    def _read_table(self, table: Table, place: Place) -> None:
        if not table.is_super_table():
            self._arrive(place)
            self._note(place, table.unwrap(), table.trivia.comment)
        self._read(table.value, place)

    def _read_value(self, item: Item, place: Place) -> None:
        """tomlkit does not show the comments inside a list, so they are picked from its text."""
        self._arrive(place)
        value = item.unwrap()
        self._note(place, value, item.trivia.comment)
        rows = iter(enumerate(value if is_rows(value) else ()))
        depth, on_line = 0, None
        for token in _TOKEN.findall(item.as_string()):
            depth += (token == "{") - (token == "}")
            if token == "{" and depth == 1 and (numbered := next(rows, None)):
                index, row = numbered
                on_line = (*place, item_key(place, index, _spelt(row))), row
                self._arrive(on_line[0])
            elif token == "\n":
                on_line = None
            elif token.startswith("#") and on_line:
                self._note(*on_line, token)
            elif token.startswith("#"):
                self._waiting.append(token)
        self._arrive(place)

    def _arrive(self, place: Place) -> None:
        self.above[place] += self._waiting
        self._waiting = []

    def _note(self, place: Place, value: Any, comment: str) -> None:
        """A mark stands for every value on its line, or in the table that it heads, but for those that it names."""
        if match := _MARK.match(re.sub(r"^#\xa0", "# ", comment)):
            named = dict(exception.split() for exception in match[2].lower().split("; ")[1:])
            for leaf, _ in leaves(_spelt(value), place):
                if self.marks.get(leaf) != "given":
                    self.marks[leaf] = named.get(str(leaf[-1]), match[1].lower())
            comment = f"# {comment[match.end() :]}" if comment[match.end() :] else ""
        elif re.match(r"#\s*given\b", comment, re.IGNORECASE):
            self._note(place, value, "# given")
        if comment:
            self.beside[place] = comment


def quoted_texts(text: str) -> list[str]:
    """The strings of a TOML text, with their quotes."""
    return [token for token in _TOKEN.findall(text) if token[0] in "\"'"]


def _with_plain_spaces(text: str) -> str:
    """But for within a comment's words, where a no-break space may be one byte of another code page's letter."""
    pattern = rf"{_TOKEN.pattern}|\xa0"
    return re.sub(pattern, lambda found: found[0] if found[0][0] == "#" else found[0].replace("\xa0", " "), text)


def _spelt(value: Any) -> Any:
    if isinstance(value, dict):
        return {spelling(key): _spelt(inner) for key, inner in value.items()}
    return [_spelt(item) for item in value] if isinstance(value, list) else value
