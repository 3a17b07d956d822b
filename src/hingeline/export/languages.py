"""An aircraft's source files in each language: a readable interface, from a template, over the generated routines."""

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from hingeline.common.errors import HingelineError
from hingeline.compiler.source_code import CSHARP, JAVASCRIPT, C, Dialect, float_literal, source_code
from hingeline.compiler.specialise import FlatProgram
from hingeline.export.members import Member, members_of, public_members
from hingeline.export.posing import CONVENTIONS
from hingeline.export.program import START_DEFAULTS, FlightProgram
from hingeline.export.snapshots import snapshot_header, variable_keys

_TEMPLATES = files("hingeline.export") / "templates"
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_C_WORDS = frozenset(
    [
        "asm",
        "auto",
        "bool",
        "case",
        "catch",
        "char",
        "const",
        "default",
        "delete",
        "do",
        "double",
        "enum",
        "explicit",
        "export",
        "extern",
        "false",
        "far",
        "float",
        "friend",
        "goto",
        "inline",
        "int",
        "long",
        "namespace",
        "near",
        "new",
        "operator",
        "private",
        "protected",
        "public",
        "register",
        "restrict",
        "short",
        "signed",
        "sizeof",
        "static",
        "struct",
        "switch",
        "template",
        "this",
        "throw",
        "true",
        "typedef",
        "union",
        "unsigned",
        "using",
        "virtual",
        "void",
        "volatile",
    ]
)
"""Keywords of C and C++, and macros of Windows, that Python allows as names."""


class Language(NamedTuple):
    dialect: Dialect
    files: tuple[str, ...]
    constants: str
    """A format string that declares the table `K`."""
    hash_file: str
    text: Callable[[str], str]
    """A string's literal."""
    declare: Callable[[str, list[Member]], dict[str, str]]
    """The templates' blanks for one group of members."""


def _json_text(text: str) -> str:
    """ASCII on one line, so it is also safe in a line comment and in a page's script."""
    return json.dumps(text).replace("<", "\\u003c")


def _c_text(text: str) -> str:
    escaped = (
        chr(x) if chr(x).isascii() and (chr(x).isalnum() or chr(x) in " _-.") else f"\\{x:03o}"
        for x in text.encode(errors="replace")
    )
    return f'"{"".join(escaped)}"'


def _commented(member: Member, comment: str, declaration: str) -> str:
    return (comment.format(member.description) + "\n") * bool(member.description) + declaration


def _declare_javascript(group: str, members: list[Member]) -> dict[str, str]:
    rows = (f"[{_json_text(m.name)}, {m.slot}, {m.size}, {str(m.is_bool).lower()}]," for m in members)
    types = (
        _commented(m, "/** {} */", f"get {m.name}(): Float64Array;\nset {m.name}(values: ArrayLike<number>);")
        if m.size
        else _commented(m, "/** {} */", f"{m.name}: {'boolean' if m.is_bool else 'number'};")
        for m in members
    )
    return {group: "\n".join(rows), f"{group}_types": "\n".join(types)}


def _declare_c(group: str, members: list[Member]) -> dict[str, str]:
    names = [member.name + "_" * (member.name in _C_WORDS) for member in members]
    fields = (
        _commented(m, "// {}", f"double {name}{f'[{m.size}]' * bool(m.size)};")
        for m, name in zip(members, names, strict=True)
    )
    places = (f"X({group}.{name}, {m.slot}) \\" for m, name in zip(members, names, strict=True))
    return {group: "\n".join(fields), f"{group}_places": "\n".join(places)}


def _declare_csharp(group: str, members: list[Member]) -> dict[str, str]:
    def declaration(m: Member) -> str:
        if m.size:
            return f"public readonly Numbers @{m.name};"
        kind, read, written = ("bool", " != 0", " ? 1 : 0") if m.is_bool else ("double", "", "")
        setter = f" set {{ m[{m.slot}] = value{written}; }}" * (group != "instruments")
        return f"public {kind} @{m.name} {{ get {{ return m[{m.slot}]{read}; }}{setter} }}"

    lines = [_commented(m, "/// <summary>{}</summary>", declaration(m)) for m in members]
    lists = [f"  {m.name} = new Numbers(m, {m.slot}, {m.size});" for m in members if m.size]
    lines += ["", "readonly double[] m;", f"internal {group.title()}(double[] m) {{", "  this.m = m;", *lists, "}"]
    return {group: "\n".join(lines)}


LANGUAGES = {
    "js": Language(
        JAVASCRIPT,
        ("aircraft.mjs", "aircraft.d.mts"),
        "const K = Float64Array.from([\n{}\n]);",
        "hash_bits.mjs",
        _json_text,
        _declare_javascript,
    ),
    "c": Language(
        C, ("aircraft.c", "aircraft.h"), "static const double K[] = {{\n{}\n}};", "hash_bits.c", _c_text, _declare_c
    ),
    "csharp": Language(
        CSHARP,
        ("Aircraft.cs",),
        "static readonly double[] K = {{\n{}\n}};",
        "hash_bits.cs",
        _json_text,
        _declare_csharp,
    ),
}


def check_prefix(prefix: str | None) -> None:
    if prefix is not None and not _IDENTIFIER.fullmatch(prefix):
        raise HingelineError(
            f"{prefix!r} cannot be a name in code. Use a letter and then letters, digits and _, like spitfire."
        )


def generated_code(program: FlatProgram, language: Language) -> tuple[str, int]:
    """The routines with all that they need, and how many variables they use."""
    functions, count = source_code(program, language.dialect)
    constants = language.constants.format(_numbers(program.constants.numbers().tolist() or [0.0], language.dialect))
    return "\n\n".join([constants, _template(language.hash_file).strip(), functions]), count


def source_files(program: FlightProgram, language: Language, prefix: str | None = None) -> dict[str, str]:
    physics, dialect, slot_of = program.simulation.physics, language.dialect, program.variables.slot_of
    for name in (*physics.axes, *physics.states):
        if not _IDENTIFIER.fullmatch(name):
            raise HingelineError(f"The flight model's '{name}' cannot be exported. Name it in ASCII, from a letter.")
    code, count = generated_code(program, language)
    header = snapshot_header(program)
    lists = {
        "part": [part.name for part in program.aircraft.parts],
        "engine": program.simulation.engine_names,
        "node": list(program.node_names.values()),
        "weight": [key.node_name for key in program.shape_keys],
    }
    blanks: dict[str, object] = {
        "notice": _notice(program),
        "name": language.text(program.aircraft.name),
        "prefix": prefix or "aircraft",
        "PREFIX": (prefix or "aircraft").upper(),
        "Prefix": prefix[0].upper() + prefix[1:] if prefix else "Hingeline",
        "generated": code,
        "variable_count": count,
        "snapshot_size": header[-1],
        "snapshot_header": _numbers(header, dialect),
        "keys": _numbers(variable_keys(program), dialect),
        "initial": _numbers(program.variables.numbers()[: program.lasting_size], dialect),
        "max_throttle": float(program.simulation.max_throttle),
        "stall_speed": float(program.simulation.stall_speed),
        "node_indices": ", ".join(map(str, program.node_names)),
        "node_indices_each": "".join(f"{node}, " for node in program.node_names),
        "poses": slot_of(program.poses),
        "weights": slot_of(program.weights) or 0,
        "weight_indices": "".join(f"{key.node}, " for key in program.shape_keys),
        "weight_keys": "".join(f"{key.number}, " for key in program.shape_keys),
        "engine_from_ned": _numbers(np.ravel([axes.from_ned(np.eye(3)).T for axes in CONVENTIONS]), dialect),
        "start_defaults": ", ".join(f"{name}: {float_literal(x, dialect)}" for name, x in START_DEFAULTS.items()),
    }
    for kind, names in lists.items():
        blanks |= {f"{kind}_count": len(names), f"{kind}_names": "".join(f"{language.text(x)}, " for x in names)}
    for group, members in public_members(program).items():
        blanks |= language.declare(group, members)
    for group, arrays in (("clock", program.views.clock), ("start", program.views.start), ("axes", program.axes)):
        blanks |= {f"{group}.{member.name}": member.slot for member in members_of(program, arrays)}
    return {name: fill(_template(name), blanks) for name in language.files}


def _notice(program: FlightProgram) -> str:
    aircraft, physics = program.aircraft, program.simulation.physics
    sources = ", ".join(_json_text(path.name) for path in aircraft.sources) or "a built-in description"
    return (
        f"// {_json_text(aircraft.name)}, exported by Hingeline {version('hingeline')} from {sources},\n"
        f"// with the flight model {_json_text(type(physics).__name__)}. To change how it flies, export it again.\n"
        "// You may use, change and ship this file freely, with no notice and no warranty."
    )


def _numbers(values: Iterable[float], dialect: Dialect) -> str:
    return textwrap.fill(" ".join(f"{float_literal(x, dialect)}," for x in values), 116, break_on_hyphens=False)


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text("utf-8")


def fill(template: str, blanks: Mapping[str, object]) -> str:
    """Replaces each {{name}}, in one pass, so that a user's text is never searched. Later lines keep its indent."""

    def filled(match: re.Match[str]) -> str:
        indent = match[1] or ""
        return textwrap.indent(str(blanks[match[2]]), indent) if indent else str(blanks[match[2]])

    return re.sub(r"(?m)(^ +)?\{\{([\w.]+)\}\}", filled, template)
