"""The TOML text of an imported description: reading the user's comments, and writing it with them and our own."""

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

_MARK_WORDS = "measured|estimated|given"
_MARK = re.compile(
    rf"#\s*({_MARK_WORDS})((?:; \w+ (?:{_MARK_WORDS})\b)*)\s*(?:$|[#,;:.-]\s*)", re.IGNORECASE | re.ASCII
)
_TOKEN = re.compile(r'''"""(?s:.*?)"""|"(?:\\.|[^"\\])*"|'[^']*'|#.*|[{}\n]''')

_MAX_ALIGNED_WIDTH = 100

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
    ("model", "like"): 'The real type that it shows, whose size, mass, engines and speeds it gets; or "none".',
    ("model", "levelling_deg"): "Right wing up, nose up, nose left.",
    ("mass",): "The aircraft as flown. A mesh cannot show its mass, so this is the figure most worth correcting.",
    ("mass", "centre_m"): "Further forward is more stable, and heavier on the stick.",
    ("mass", "inertia_kg_m2"): "In roll, pitch and yaw. Delete it when you change the mass, and it follows.",
    ("surfaces",): "The lifting surfaces, each with its sections from root to tip.",
    ("surfaces", "aerofoil", "thickness"): (
        "Thickness and camber are shares of the chord. Lift and drag are coefficients."
    ),
    ("surfaces", "controls"): "A control of the surface above. Its span runs from the root (0) to the tip (1).",
    ("surfaces", "controls", "parts"): "The model's own parts that it follows: left then right, or one for both.",
    ("fuselage", "stations"): "Oval cross-sections, from nose to tail.",
    ("fuselage", "drag_area_m2"): "Drag over dynamic pressure of all but the lifting surfaces and the wheels.",
    ("engines",): "Power or thrust is each engine's, at sea level.",
    ("wheels",): "Each contact_m is the bottom of a tyre, gear down and unloaded.",
}
_HANDBOOK = """\
If you have published figures, give any of them, and it is fitted to them, in place of its type's.
They are at the mass above, at sea level. A knot is 0.5144 m/s. These are only examples:
[handbook]
stall_speed_m_s = 26.0
stall_speed_flaps_m_s = 24.0
top_speed_m_s = 63.0
best_climb_m_s = 3.7
best_glide_ratio = 9.0

"""
_RECORD = "By these digests, --refresh tells your changes from what was written here. Leave them as they are."


class UserComments:
    """The comments in a description's text, by the key path that each belongs to."""

    def __init__(self, text: str = "") -> None:
        self.above: dict[KeyPath, list[str]] = defaultdict(list)
        self.beside: dict[KeyPath, str] = {}
        """The comment at the end of a line, without its mark."""
        self.marks: dict[KeyPath, str] = {}
        """Each value's mark: "measured", "estimated" or "given"."""
        self._pending: list[str] = []
        try:
            self._read(tomlkit.parse(_with_plain_spaces(text)), ())
        except TOMLKitError as error:
            raise SchemaError("", f"Its comments cannot be kept: {error}. Put each table's keys together.") from None
        self._attach_pending(END)

    def _read(self, container: Container, key_path: KeyPath) -> None:
        for key, item in container.body:
            if isinstance(item, Comment):
                self._pending.append(item.trivia.comment)
            if key is None:
                continue
            here = (*key_path, canonical_spelling(key.key))
            if isinstance(item, AoT):
                for index, table in enumerate(item.body):
                    self._read_table(table, (*here, item_key(here, index, _canonical_keys(table.unwrap()))))
            elif isinstance(item, Table):
                self._read_table(item, here)
            else:
                self._read_value(item, here)

    def _read_table(self, table: Table, key_path: KeyPath) -> None:
        if not table.is_super_table():
            self._attach_pending(key_path)
            self._read_trailing_comment(key_path, table.unwrap(), table.trivia.comment)
        self._read(table.value, key_path)

    def _read_value(self, item: Item, key_path: KeyPath) -> None:
        """tomlkit does not show the comments inside a list, so they are picked from its text."""
        self._attach_pending(key_path)
        value = item.unwrap()
        self._read_trailing_comment(key_path, value, item.trivia.comment)
        rows = iter(enumerate(value if is_rows(value) else ()))
        depth, on_line = 0, None
        for token in _TOKEN.findall(item.as_string()):
            depth += (token == "{") - (token == "}")
            if token == "{" and depth == 1 and (numbered := next(rows, None)):
                index, row = numbered
                on_line = (*key_path, item_key(key_path, index, _canonical_keys(row))), row
                self._attach_pending(on_line[0])
            elif token == "\n":
                on_line = None
            elif token.startswith("#") and on_line:
                self._read_trailing_comment(*on_line, token)
            elif token.startswith("#"):
                self._pending.append(token)
        self._attach_pending(key_path)

    def _attach_pending(self, key_path: KeyPath) -> None:
        self.above[key_path] += self._pending
        self._pending = []

    def _read_trailing_comment(self, key_path: KeyPath, value: Any, comment: str) -> None:
        """A mark applies to every value on its line or in the table that it heads, except those that it names."""
        if match := _MARK.match(re.sub(r"^#\xa0", "# ", comment)):
            named = dict(exception.split() for exception in match[2].lower().split("; ")[1:])
            for leaf, _ in leaves(_canonical_keys(value), key_path):
                if self.marks.get(leaf) != "given":
                    self.marks[leaf] = named.get(str(leaf[-1]), match[1].lower())
            comment = f"# {comment[match.end() :]}" if comment[match.end() :] else ""
        elif re.match(r"#\s*given\b", comment, re.IGNORECASE):
            self._read_trailing_comment(key_path, value, "# given")
        if comment:
            self.beside[key_path] = comment


def _with_plain_spaces(text: str) -> str:
    """Replace no-break spaces, except in comments, where one may be a byte of another code page's character."""
    pattern = rf"{_TOKEN.pattern}|\xa0"
    return re.sub(pattern, lambda found: found[0] if found[0][0] == "#" else found[0].replace("\xa0", " "), text)


def _canonical_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {canonical_spelling(key): _canonical_keys(inner) for key, inner in value.items()}
    return [_canonical_keys(item) for item in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class _TomlLine:
    key_path: KeyPath | None
    text: str
    mark: str = ""


def format_description(
    tables: Tables,
    marks: Mapping[KeyPath, str],
    dropped: Iterable[KeyPath],
    guide: Mapping[KeyPath, list[str]],
    user_comments: UserComments,
    encoding: str,
) -> str:
    """The whole file. `guide` has our comments, by the keys that they stand above.

    In a legacy code page only the user's own text goes beyond ASCII, since their editor may be set to any code page.
    """
    lines = [_TomlLine(("version",), f"version = {FORMAT_VERSION}"), *_table_lines(tables, (), marks)]
    lines += [_TomlLine(None, ""), _TomlLine(END, "[record]")]
    if encoding != "utf_8":
        lines = [
            replace(line, text=_escape_outside(line.text, encoding if "given" in line.mark else "ascii"))
            for line in lines
        ]
        guide = {
            key_path: [_escape_outside(_ascii_friendly(sentence), "ascii") for sentence in texts]
            for key_path, texts in guide.items()
        }
    above = _comments_above(user_comments, [line.key_path for line in lines if line.key_path])
    unused_guide = dict(guide)
    text, ours = [], []
    for line, beside in zip(lines, _aligned_marks(lines), strict=True):
        if line.key_path:
            indent = line.text[: -len(line.text.lstrip())]
            kind = tuple(key for index, key in enumerate(line.key_path) if not _is_item_name(line.key_path, index))
            explained = [
                f"# {_escaped(sentence)}".rstrip() if sentence else "" for sentence in unused_guide.pop(kind, [])
            ]
            ours += explained
            theirs = [comment for comment in above.get(line.key_path, []) if comment not in explained]
            comments = [*theirs, *explained] if kind in (END, ("version",)) else [*explained, *theirs]
            text += [indent + comment for comment in comments]
        text.append(
            line.text
            + beside
            + (f"  {user_comments.beside[line.key_path]}" if line.key_path in user_comments.beside else "")
        )
    given = {key_path for key_path, mark in marks.items() if mark == "given"}
    return "\n".join([*text, 'digests = """', *record_lines(tables, given, dropped, filter(None, ours)), '"""', ""])


def marked_lines(tables: Tables, marks: Mapping[KeyPath, str]) -> list[str]:
    """The tables as TOML, with each value's mark and no other comment."""
    lines = _table_lines(tables, (), marks)
    return [line.text + mark for line, mark in zip(lines, _aligned_marks(lines), strict=True)]


def _table_lines(table: Tables, key_path: KeyPath, marks: Mapping[KeyPath, str]) -> list[_TomlLine]:
    """Values come first, as TOML requires. Nested tables take dotted keys, so that a list's item stays one block."""
    values: list[_TomlLine] = []
    listed: list[_TomlLine] = []
    blocks: list[_TomlLine] = []
    for key, value in table.items():
        here = (*key_path, key)
        header = ".".join(str(name) for index, name in enumerate(here) if not _is_item_name(here, index))
        if isinstance(value, dict) and not key_path:
            blocks += [_TomlLine(None, ""), _TomlLine(here, f"[{header}]"), *_table_lines(value, here, marks)]
        elif isinstance(value, dict):
            values += [
                _TomlLine(line.key_path, f"{key}.{line.text}", line.mark) for line in _table_lines(value, here, marks)
            ]
        elif is_rows(value) and key in NAMED_LISTS:
            for index, item in enumerate(value):
                at = (*here, item_key(here, index, item))
                blocks += [_TomlLine(None, ""), _TomlLine(at, f"[[{header}]]"), *_table_lines(item, at, marks)]
        elif is_rows(value):
            rows = [_row_line(row, (*here, index), marks) for index, row in enumerate(value)]
            listed += [_TomlLine(here, f"{key} = ["), *rows, _TomlLine(None, "]")]
        else:
            values.append(_TomlLine(here, f"{key} = {_toml_value(value)}", marks[here]))
    return values + listed + blocks


def _row_line(row: Tables, key_path: KeyPath, marks: Mapping[KeyPath, str]) -> _TomlLine:
    by_key = {leaf[-1]: marks[leaf] for leaf, _ in leaves(row, key_path)}
    usual = Counter(by_key.values()).most_common(1)[0][0]
    mark = "; ".join([usual, *(f"{key} {mark}" for key, mark in by_key.items() if mark != usual)])
    return _TomlLine(key_path, f"    {_toml_value(row)},", mark)


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml_value(item)}' for key, item in value.items())} }}"
    return _escaped(tomlkit.item("none" if value is None else value).as_string())


def _escaped(text: str) -> str:
    """Escape unprintable characters as TOML does, so that none can end a line or be changed by an editor."""
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in text)


def _escape_outside(text: str, encoding: str) -> str:
    """Escape each character that the encoding lacks."""
    return "".join(letter if letter.encode(encoding, "ignore") else f"\\U{ord(letter):08x}" for letter in text)


def _ascii_friendly(comment: str) -> str:
    return unicodedata.normalize("NFKC", comment).replace("°", " deg")


def _is_item_name(key_path: KeyPath, index: int) -> bool:
    """Whether that element of the path names a list's item, and is not a key."""
    is_key = True
    for key in key_path[:index]:
        is_key = not (is_key and key in NAMED_LISTS)
    return not is_key


def _aligned_marks(lines: list[_TomlLine]) -> list[str]:
    """The mark to append to each line, padded so that neighbouring lines have theirs in one column."""
    besides: list[str] = []
    run: list[_TomlLine] = []
    for line in [*lines, _TomlLine(None, "")]:
        if line.mark:
            run.append(line)
            continue
        width = max((len(marked.text) for marked in run if len(marked.text) <= _MAX_ALIGNED_WIDTH), default=0)
        besides += [f"{' ' * (width - len(marked.text))}  # {marked.mark}" for marked in run] + [""]
        run = []
    return besides[:-1]


def _comments_above(user_comments: UserComments, key_paths: list[KeyPath]) -> dict[KeyPath, list[str]]:
    """The user's comments above each line. One whose line has gone moves to the nearest table that is left."""
    above: dict[KeyPath, list[str]] = {}
    orphaned = [
        (key_path, [comment]) for key_path, comment in user_comments.beside.items() if key_path not in key_paths
    ]
    for key_path, comments in [*user_comments.above.items(), *orphaned]:
        nearest = (line for size in range(len(key_path), 0, -1) for line in key_paths if line[:size] == key_path[:size])
        above.setdefault(next(nearest, END), []).extend(comments)
    return above


def guide_comments(tables: Tables, notes: tuple[str, ...], span_m: float) -> dict[KeyPath, list[str]]:
    """Our explanatory comments, by the key above whose first occurrence they go. An empty one is a blank line."""
    lines = {key_path: text.split("\n") for key_path, text in _GUIDE.items()}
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
