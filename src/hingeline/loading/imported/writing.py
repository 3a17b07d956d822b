"""The text of an imported description."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import tomlkit

from hingeline.aircraft.description import FORMAT_VERSION
from hingeline.common.text import printable
from hingeline.loading.imported.comments import END, Comments
from hingeline.loading.imported.record import record_of
from hingeline.loading.imported.tables import NAMED_LISTS, Place, Tables, is_rows, item_key, leaves

_WIDEST_ALIGNED = 100


@dataclass(frozen=True)
class _Line:
    place: Place | None
    text: str
    mark: str = ""


def written(
    tables: Tables,
    marks: Mapping[Place, str],
    dropped: Iterable[Place],
    guide: Mapping[Place, list[str]],
    own: Comments,
    encoding: str,
) -> str:
    """`guide` has our comments, by the keys that they stand above, and `own` the user's.

    In a code page only the user's own text goes beyond ASCII, since their editor may be set to any code page.
    """
    lines = [_Line(("version",), f"version = {FORMAT_VERSION}"), *_table(tables, (), marks)]
    lines += [_Line(None, ""), _Line(END, "[record]")]
    if encoding != "utf_8":
        lines = [
            replace(line, text=_within(line.text, encoding if "given" in line.mark else "ascii")) for line in lines
        ]
        guide = {place: [_within(_plain(said), "ascii") for said in texts] for place, texts in guide.items()}
    above = _rehomed(own, [line.place for line in lines if line.place])
    unsaid = dict(guide)
    text, ours = [], []
    for line, beside in zip(lines, _aligned_marks(lines), strict=True):
        if line.place:
            indent = line.text[: -len(line.text.lstrip())]
            kind = tuple(key for index, key in enumerate(line.place) if not _names_item(line.place, index))
            explained = [f"# {_escaped(said)}".rstrip() if said else "" for said in unsaid.pop(kind, [])]
            ours += explained
            theirs = [comment for comment in above.get(line.place, []) if comment not in explained]
            comments = [*theirs, *explained] if kind in (END, ("version",)) else [*explained, *theirs]
            text += [indent + comment for comment in comments]
        text.append(line.text + beside + (f"  {own.beside[line.place]}" if line.place in own.beside else ""))
    given = {place for place, mark in marks.items() if mark == "given"}
    return "\n".join([*text, 'digests = """', *record_of(tables, given, dropped, filter(None, ours)), '"""', ""])


def _table(table: Tables, place: Place, marks: Mapping[Place, str]) -> list[_Line]:
    """Values first, as TOML asks. Tables below the top one take dotted keys, so that an item stays one block."""
    values: list[_Line] = []
    listed: list[_Line] = []
    blocks: list[_Line] = []
    for key, value in table.items():
        here = (*place, key)
        header = ".".join(str(name) for index, name in enumerate(here) if not _names_item(here, index))
        if isinstance(value, dict) and not place:
            blocks += [_Line(None, ""), _Line(here, f"[{header}]"), *_table(value, here, marks)]
        elif isinstance(value, dict):
            values += [_Line(line.place, f"{key}.{line.text}", line.mark) for line in _table(value, here, marks)]
        elif is_rows(value) and key in NAMED_LISTS:
            for index, item in enumerate(value):
                at = (*here, item_key(here, index, item))
                blocks += [_Line(None, ""), _Line(at, f"[[{header}]]"), *_table(item, at, marks)]
        elif is_rows(value):
            rows = [_row(row, (*here, index), marks) for index, row in enumerate(value)]
            listed += [_Line(here, f"{key} = ["), *rows, _Line(None, "]")]
        else:
            values.append(_Line(here, f"{key} = {_spelt(value)}", marks[here]))
    return values + listed + blocks


def _row(row: Tables, place: Place, marks: Mapping[Place, str]) -> _Line:
    by_key = {leaf[-1]: marks[leaf] for leaf, _ in leaves(row, place)}
    usual = Counter(by_key.values()).most_common(1)[0][0]
    mark = "; ".join([usual, *(f"{key} {mark}" for key, mark in by_key.items() if mark != usual)])
    return _Line(place, f"    {{ {', '.join(f'{key} = {_spelt(value)}' for key, value in row.items())} }},", mark)


def _spelt(value: Any) -> str:
    return _escaped(tomlkit.item("none" if value is None else value).as_string())


def _escaped(text: str) -> str:
    """Escaped as in a TOML string, so that nothing unseen can end a line or be changed by an editor."""
    return printable(text, lambda letter: f"\\U{ord(letter):08x}")


def _within(text: str, encoding: str) -> str:
    """With an escape for each letter that the encoding lacks."""
    return "".join(letter if letter.encode(encoding, "ignore") else f"\\U{ord(letter):08x}" for letter in text)


def _plain(comment: str) -> str:
    return unicodedata.normalize("NFKC", comment).replace("°", " deg")


def _names_item(place: Place, index: int) -> bool:
    is_key = True
    for key in place[:index]:
        is_key = not (is_key and key in NAMED_LISTS)
    return not is_key


def _aligned_marks(lines: list[_Line]) -> list[str]:
    """Each run of marked lines has its marks in one column."""
    besides: list[str] = []
    run: list[_Line] = []
    for line in [*lines, _Line(None, "")]:
        if line.mark:
            run.append(line)
            continue
        width = max((len(marked.text) for marked in run if len(marked.text) <= _WIDEST_ALIGNED), default=0)
        besides += [f"{' ' * (width - len(marked.text))}  # {marked.mark}" for marked in run] + [""]
        run = []
    return besides[:-1]


def _rehomed(own: Comments, places: list[Place]) -> dict[Place, list[str]]:
    """A comment whose line has gone moves to the first line of the nearest table that is left."""
    above: dict[Place, list[str]] = {}
    stranded = [(place, [comment]) for place, comment in own.beside.items() if place not in places]
    for place, comments in [*own.above.items(), *stranded]:
        homes = (line for size in range(len(place), 0, -1) for line in places if line[:size] == place[:size])
        above.setdefault(next(homes, END), []).extend(comments)
    return above
