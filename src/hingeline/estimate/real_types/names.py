"""Find real types in names as people write them: "plane-777", "AT75", "c172sp" or "Spitfire Mk IX"."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from hingeline.common.errors import HingelineError, UserMessage
from hingeline.estimate.real_types.table import AircraftType, real_types
from hingeline.gltf.document import Document
from hingeline.gltf.parse import json_list, json_member

_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_HASH = re.compile(r"[a-f\d]{8,}|tmp\w{6,}", re.IGNORECASE)
_MAX_TOKENS_IN_ALIAS = 7
_MIN_LETTERS_INSIDE_WORD = 8  # as "spitfire" is in "myspitfiremk"
_MAX_NAME_LENGTH, _MAX_INNER_NAMES = 120, 2000
_GENERIC_FOLDER = re.compile(r"(3d)?(source|src|models?|mesh(es)?|export|gl(tf|b)\d?|obj|fbx|dae|stl|files?)")


@dataclass(frozen=True)
class ModelNames:
    """The texts that may say what a model shows."""

    titles: tuple[str, ...] = ()
    """Of the file and the asset."""
    folder: str = ""
    inner: tuple[str, ...] = ()
    """Of its scenes, nodes, meshes, materials and images, where a match is often chance."""

    @property
    def says_radio_control(self) -> bool:
        return any("rc" in _tokens(title) for title in self.titles)


@dataclass(frozen=True)
class NameMatch:
    real: AircraftType
    text: str
    """The name that says most."""
    evidence: float
    """How many letters of the type's aliases were found. Those of a folder or an inner name count for less."""
    is_titled: bool
    """Whether the file, its folder or the asset is named so."""


def model_names(path: Path, document: Document) -> ModelNames:
    whole = path.resolve()
    folders = [folder.name for folder in whole.parents[:3] if not _GENERIC_FOLDER.fullmatch(_compact(folder.name))]
    titles = [whole.name if whole.is_dir() else whole.stem, Path(document.name).stem]
    titles.append(json_member(document.json, "asset", "extras", "title"))
    lists = ("scenes", "nodes", "meshes", "materials", "images")
    inner = (json_member(item, "name") for key in lists for item in json_list(document.json, key))
    return ModelNames(_texts(titles), "".join(folders[:1]), _texts(inner)[:_MAX_INNER_NAMES])


def types_in(names: ModelNames) -> list[NameMatch]:
    """Every type that one of the names could mean."""
    sources = [*((title, 1.0) for title in names.titles), (names.folder, 0.7), *((text, 0.4) for text in names.inner)]
    found: dict[AircraftType, dict[str, tuple[float, str, bool]]] = defaultdict(dict)
    for text, weight in sources:
        is_title = weight > 0.5
        for alias in _aliases_in(text):
            # "Cube.172" and "F_1" are a program's or an artist's numbering, and "Zero" may be any part.
            if is_title or (len(alias) > (4 if alias.isalpha() else 2) and not alias.isdigit()):
                for real in _types_by_alias()[alias]:
                    found[real].setdefault(alias, (weight * len(alias), text, is_title))
    matches = []
    for real, by_alias in found.items():
        evidence, _, is_titled = zip(*by_alias.values(), strict=True)
        matches.append(NameMatch(real, max(by_alias.values())[1], sum(evidence), any(is_titled)))
    # A maker's name alone stands for its best-known type, unless another is named.
    precise = [match for match in matches if set(found[match.real]) != {_compact(match.real.name.split()[0])}]
    return precise if any(match.is_titled for match in precise) else matches


def types_named(typed: str) -> list[AircraftType]:
    """What the user may mean by `like`: one type, or the variants of a family. Raises an error if there is none."""
    if exact := [real for real in real_types() if _compact(real.name) == _compact(typed)]:
        return exact
    number = set(re.findall(r"\d+", typed)[:1])  # so that "Cessna 173" is not taken for the usual Cessna
    matches = [m for m in types_in(ModelNames((typed,))) if number <= set(_tokens(f"{m.real.name} {m.real.aliases}"))]
    if matches:
        return [match.real for match in matches if match.evidence == max(each.evidence for each in matches)]
    close = get_close_matches(_compact(typed), _types_by_alias(), n=6)
    likely = list(dict.fromkeys(repr(_types_by_alias()[alias][0].name) for alias in close))[:3]
    guess = f"Did you mean {' or '.join(likely)}?" if likely else "Give one such as 'Cessna 172' or 'A320'."
    cause = f"is {typed!r}, which is no type that Hingeline knows."
    raise HingelineError(UserMessage(cause, guess, "Or give 'none', to go by the shape alone.", option="like"))


@cache
def _types_by_alias() -> dict[str, list[AircraftType]]:
    index = defaultdict(list)
    for real in real_types():
        for alias in dict.fromkeys([_compact(real.name), *real.aliases.split()]):
            index[alias].append(real)
    return dict(index)


@cache
def _long_words() -> re.Pattern[str]:
    words = (alias for alias in _types_by_alias() if alias.isalpha() and len(alias) >= _MIN_LETTERS_INSIDE_WORD)
    return re.compile("|".join(sorted(words, key=len, reverse=True)))


def _aliases_in(text: str) -> Iterator[str]:
    """An alias must be a run of whole tokens, so that "F-16" holds no F-1, or else a long word."""
    tokens = _tokens(text)
    for start, token in enumerate(tokens):
        ends = range(start + 1, min(start + _MAX_TOKENS_IN_ALIAS, len(tokens)) + 1)
        yield from filter(_types_by_alias().__contains__, ("".join(tokens[start:end]) for end in ends))
        yield from _long_words().findall(token)


def _tokens(text: str) -> list[str]:
    """Runs of letters or of digits, in lower case without accents, split also where a capital starts a word."""
    words = (_TOKEN.findall(word) for word in re.split(r"[^A-Za-z\d]+", _without_accents(text)))
    return [token.lower() for word in words if not _HASH.fullmatch("".join(word)) for token in word]


def _compact(text: str) -> str:
    return re.sub(r"[^a-z\d]", "", _without_accents(text).lower())


def _without_accents(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def _texts(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(value[:_MAX_NAME_LENGTH] for value in values if isinstance(value, str) and value))
