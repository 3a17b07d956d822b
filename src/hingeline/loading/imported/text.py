"""The comments of a description, by the place that each belongs to."""

import re
import textwrap
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Comment, Item, Table

from hingeline.aircraft.description import FORMAT_VERSION
from hingeline.common.errors import COMMAND_LINE
from hingeline.common.toml import SchemaError, canonical_spelling
from hingeline.loading.imported.overlay import record_lines
from hingeline.loading.imported.tables import NAMED_LISTS, KeyPath, Tables, is_rows, item_key, leaves

END: KeyPath = ("record",)

_WORD = "measured|estimated|given"
_MARK = re.compile(rf"#\s*({_WORD})((?:; \w+ (?:{_WORD})\b)*)\s*(?:$|[#,;:.-]\s*)", re.IGNORECASE | re.ASCII)
_TOKEN = re.compile(r'''"""(?s:.*?)"""|"(?:\\.|[^"\\])*"|'[^']*'|#.*|[{}\n]''')


class UserComments:
    def __init__(self, text: str = "") -> None:
        self.above: dict[KeyPath, list[str]] = defaultdict(list)
        self.beside: dict[KeyPath, str] = {}
        """What follows the mark, if there is one."""
        self.marks: dict[KeyPath, str] = {}
        self._waiting: list[str] = []
        try:
            self._read(tomlkit.parse(_with_plain_spaces(text)), ())
        except TOMLKitError as error:
            raise SchemaError("", f"Its comments cannot be kept: {error}. Put each table's keys together.") from None
        self._arrive(END)

    def _read(self, container: Container, place: KeyPath) -> None:
        for key, item in container.body:
            if isinstance(item, Comment):
                self._waiting.append(item.trivia.comment)
            if key is None:
                continue
            here = (*place, canonical_spelling(key.key))
            if isinstance(item, AoT):
                for index, table in enumerate(item.body):
                    self._read_table(table, (*here, item_key(here, index, _spelt(table.unwrap()))))
            elif isinstance(item, Table):
                self._read_table(item, here)
            else:
                self._read_value(item, here)

    def _read_table(self, table: Table, place: KeyPath) -> None:
        if not table.is_super_table():
            self._arrive(place)
            self._note(place, table.unwrap(), table.trivia.comment)
        self._read(table.value, place)

    def _read_value(self, item: Item, place: KeyPath) -> None:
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

    def _arrive(self, place: KeyPath) -> None:
        self.above[place] += self._waiting
        self._waiting = []

    def _note(self, place: KeyPath, value: Any, comment: str) -> None:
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
        return {canonical_spelling(key): _spelt(inner) for key, inner in value.items()}
    return [_spelt(item) for item in value] if isinstance(value, list) else value


_WIDEST_ALIGNED = 100


@dataclass(frozen=True)
class _Line:
    place: KeyPath | None
    text: str
    mark: str = ""


def format_description(
    tables: Tables,
    marks: Mapping[KeyPath, str],
    dropped: Iterable[KeyPath],
    guide: Mapping[KeyPath, list[str]],
    own: UserComments,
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
    return "\n".join([*text, 'digests = """', *record_lines(tables, given, dropped, filter(None, ours)), '"""', ""])


def _table(table: Tables, place: KeyPath, marks: Mapping[KeyPath, str]) -> list[_Line]:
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
            values.append(_Line(here, f"{key} = {_toml_value(value)}", marks[here]))
    return values + listed + blocks


def _row(row: Tables, place: KeyPath, marks: Mapping[KeyPath, str]) -> _Line:
    by_key = {leaf[-1]: marks[leaf] for leaf, _ in leaves(row, place)}
    usual = Counter(by_key.values()).most_common(1)[0][0]
    mark = "; ".join([usual, *(f"{key} {mark}" for key, mark in by_key.items() if mark != usual)])
    return _Line(place, f"    {{ {', '.join(f'{key} = {_toml_value(value)}' for key, value in row.items())} }},", mark)


def _toml_value(value: Any) -> str:
    return _escaped(tomlkit.item("none" if value is None else value).as_string())


def _escaped(text: str) -> str:
    """Escaped as in a TOML string, so that nothing unseen can end a line or be changed by an editor."""
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)


def _within(text: str, encoding: str) -> str:
    """With an escape for each letter that the encoding lacks."""
    return "".join(letter if letter.encode(encoding, "ignore") else f"\\U{ord(letter):08x}" for letter in text)


def _plain(comment: str) -> str:
    return unicodedata.normalize("NFKC", comment).replace("°", " deg")


def _names_item(place: KeyPath, index: int) -> bool:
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


def _rehomed(own: UserComments, places: list[KeyPath]) -> dict[KeyPath, list[str]]:
    """A comment whose line has gone moves to the first line of the nearest table that is left."""
    above: dict[KeyPath, list[str]] = {}
    stranded = [(place, [comment]) for place, comment in own.beside.items() if place not in places]
    for place, comments in [*own.above.items(), *stranded]:
        homes = (line for size in range(len(place), 0, -1) for line in places if line[:size] == place[:size])
        above.setdefault(next(homes, END), []).extend(comments)
    return above


_WIDTH = 114

_GUIDE: dict[KeyPath, str] = {
    ("version",): """\
An aircraft for Hingeline, imported from a glTF model. Give this file to any command in the model's place.
Each value is measured on the mesh, estimated from what is usual, or given by you.
Points are [aft, right, up] in metres. A mirrored item is given on the right, and stands for its twin too.

Change a value, and it is used as it stands. Delete a key, or a whole table or list, and it is estimated again.
Add or delete the items of a list freely. For none at all, write controls = [], engines = [] or wheels = [].
'hingeline import THIS_FILE --refresh' estimates all again but what you gave, changed, added or removed.
""",
    ("pitch_share",): "How much of an elevon's, stabilator's or ruddervator's throw goes to pitch.",
    ("automatic_slats",): "Whether leading-edge flaps follow the angle of attack, or only the flap lever.",
    ("model",): "The mesh to draw, and how it is set among the points below.",
    ("model", "forward"): "Refresh after changing anything in this table, so that the rest follows.",
    ("model", "engine"): '"prop", "jet" or "none". With the size, it picks the class that the estimates follow.',
    ("model", "levelling_deg"): "Right wing up, nose up, nose left.",
    ("mass",): "The aircraft as flown. A mesh cannot show its mass, so this is the figure most worth correcting.",
    ("mass", "centre_m"): "Further forward is more stable, and heavier on the stick.",
    ("mass", "inertia_kg_m2"): "In roll, pitch and yaw. Delete it when you change the mass, and it follows.",
    ("surfaces",): "The lifting surfaces, each with its sections from root to tip.",
    (
        "surfaces",
        "aerofoil",
        "thickness",
    ): "Thickness and camber are shares of the chord. Lift and drag are coefficients.",
    ("surfaces", "controls"): "A control of the surface above. Its span runs from the root (0) to the tip (1).",
    ("surfaces", "controls", "parts"): "The model's own parts that it follows: left then right, or one for both.",
    ("fuselage", "stations"): "Oval cross-sections, from nose to tail.",
    ("fuselage", "drag_area_m2"): "Drag over dynamic pressure of all but the lifting surfaces and the wheels.",
    ("engines",): "Power or thrust is each engine's, at sea level.",
    ("wheels",): "Each contact_m is the bottom of a tyre, gear down and unloaded.",
}
_HANDBOOK = """\
If you have published figures, give any of them, and the aircraft is fitted to them when it loads.
They are at the mass above, at sea level. A knot is 0.5144 m/s. These are only examples:
[handbook]
stall_speed_m_s = 26.0
stall_speed_flaps_m_s = 24.0
top_speed_m_s = 63.0
best_climb_m_s = 3.7
best_glide_ratio = 9.0

"""
_RECORD = "By these digests, --refresh tells your changes from what was written here. Leave them as they are."


def guide_comments(tables: Tables, notes: tuple[str, ...], span_m: float) -> dict[KeyPath, list[str]]:
    """The lines that go above the first of each key. An empty one is left blank."""
    lines = {place: text.split("\n") for place, text in _GUIDE.items()}
    if notes:
        lines["version",] += [
            *(line for note in notes for line in textwrap.wrap(COMMAND_LINE.render(note), _WIDTH)),
            "",
        ]
    if "span_m" not in tables["model"]:
        lines["model", "metres_per_unit"] = [
            f"To resize it, add span_m = {span_m:.4g} with its true span, and refresh."
        ]
    lines["record",] = (("" if "handbook" in tables else _HANDBOOK) + _RECORD).split("\n")
    return lines
