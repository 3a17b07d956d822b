"""What a name says about a part."""

import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from hingeline.rig.part import Side
from hingeline.shape.words import Lexicon

_SIDES: tuple[Side, ...] = ("left", "right", "centre")


@dataclass(frozen=True)
class Reading:
    kind: str | None = None
    side: Side | None = None
    meanings: frozenset[str] = frozenset()
    """The keys of vocabulary.toml that the name holds."""

    def says(self, *meanings: str) -> bool:
        """Whether it holds any of these."""
        return not self.meanings.isdisjoint(meanings)


@lru_cache(maxsize=4096)
def read_name(name: str) -> Reading:
    lexicon, kinds = _vocabulary()
    meanings = frozenset(lexicon.meanings(name))
    kind = next((kind for kind, needed in kinds if needed <= meanings), None)
    return Reading(kind, next((side for side in _SIDES if side in meanings), None), meanings)


@cache
def _vocabulary() -> tuple[Lexicon, list[tuple[str, frozenset[str]]]]:
    table = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
    kinds = [(kind, frozenset(entry.split())) for kind, entries in table["kinds"] for entry in entries]
    return Lexicon(table["meanings"]), kinds
