"""Find known words in a name, whatever its letter case, accents and separators, and in compounds."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

_TOKEN = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MAX_NAME_LENGTH = 200
_DISTINCTIVE_LENGTH = 6
"""A word this long counts inside any compound. "slat" in "translate" and "ail" in "detail" do not."""


def tokens(name: str) -> list[str]:
    """The runs of letters, in lower case and without accents: "LH.uSpdBrk2" gives lh, u, spd, brk."""
    plain = unicodedata.normalize("NFKD", name[-_MAX_NAME_LENGTH:].replace("ß", "ss"))
    return [token.lower() for token in _TOKEN.findall("".join(c for c in plain if not unicodedata.combining(c)))]


class Lexicon:
    """Maps spellings to meanings.

    Words listed under "unmistakable" count inside any compound, and those under "misspelt" count with a letter wrong.
    """

    def __init__(self, spellings: Mapping[str, Iterable[str]]) -> None:
        self._meanings: dict[str, set[str]] = {}
        self._phrases: set[tuple[str, ...]] = set()
        for meaning, words in spellings.items():
            for word in words:
                self._meanings.setdefault("".join(tokens(word)), set()).add(meaning)
                self._phrases.add(tuple(tokens(word)))
        self._longest = max(map(len, self._meanings))
        self._misspelt = list(spellings.get("misspelt", ()))
        self._split_tokens: dict[str, list[str]] = {}

    def meanings(self, name: str) -> set[str]:
        found: set[str] = set()
        rest = tokens(name)
        while rest:
            # A spelling of several words, such as "leading edge", is read before its words are.
            count = next((n for n in (4, 3, 2) if self._is_phrase(rest[:n])), 1)
            token, rest = "".join(rest[:count]), rest[count:]
            if token not in self._split_tokens:
                self._split_tokens[token] = self._corrected(token, self._split_compound(token))
            found.update(*(self._meanings[word] for word in self._split_tokens[token]))
        return found

    def _is_phrase(self, words: list[str]) -> bool:
        return tuple(words) in self._phrases or (min(map(len, words)) >= 3 and "".join(words) in self._meanings)

    def _corrected(self, token: str, words: list[str]) -> list[str]:
        if len(token) < _DISTINCTIVE_LENGTH or sum(map(len, words)) >= len(token) - 1:
            return words
        return get_close_matches(token, self._misspelt, n=1, cutoff=0.85) or words

    def _split_compound(self, token: str) -> list[str]:
        """The fewest known words that cover the most of a token, by dynamic programming."""
        if token in self._meanings:
            return [token]
        best: list[tuple[int, int, list[str]]] = [(0, 0, [])]
        for end in range(1, len(token) + 1):
            strays, count, words = best[-1]
            options = [(strays + 1, count, words)]
            # Shortest first, and never a word that borrows its first letter: "jetaileron" holds no "taileron".
            for start in reversed(range(max(0, end - self._longest), end)):
                strays, count, words = best[start]
                borrows = strays and end - start > _DISTINCTIVE_LENGTH and token[start + 1 : end] in self._meanings
                if token[start:end] in self._meanings and not borrows:
                    options.append((strays, count + 1, [*words, token[start:end]]))
            best.append(min(options, key=lambda option: option[0] + 0.9 * option[1]))
        strays, _, words = best[-1]
        loose = strays + sum(len(word) == 1 for word in words)
        shortest = 1 if strays == 0 and loose <= 1 else 4 if loose <= 2 else _DISTINCTIVE_LENGTH
        if not any(len(word) >= 3 for word in words):
            return []
        keeps_initials = strays <= 1 and shortest <= 4
        return [
            word
            for word in words
            if len(word) >= shortest or (len(word) <= 2 and keeps_initials) or "unmistakable" in self._meanings[word]
        ]
