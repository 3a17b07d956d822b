"""The kinds of part: their default limits and rates, and how a name is parsed for a kind and a side."""

import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal, get_args

from hingeline.rig.part import Side
from hingeline.shape.lexicon import Lexicon

Kind = Literal[
    "aileron", "elevator", "rudder", "elevon", "ruddervator", "stabilator", "canard", "flap", "le_flap", "spoiler",
    "airbrake", "drag_rudder", "nozzle_pitch", "nozzle_yaw", "nozzle_petal", "gear", "gear_door", "gear_lever",
    "stick_pitch", "stick_roll", "pedal", "throttle_lever", "propeller", "wheel", "other",
]  # fmt: skip
KINDS: tuple[str, ...] = get_args(Kind)

DEFAULT_LIMITS_DEG = {
    "aileron": (-25.0, 25.0),
    "elevator": (-25.0, 25.0),
    "stabilator": (-25.0, 25.0),
    "canard": (-25.0, 25.0),
    "elevon": (-30.0, 30.0),
    "rudder": (-30.0, 30.0),
    "ruddervator": (-30.0, 30.0),
    "flap": (0.0, 40.0),
    "le_flap": (-3.0, 25.0),
    "airbrake": (0.0, 60.0),
    "spoiler": (0.0, 60.0),
    "drag_rudder": (0.0, 50.0),
}

FALLBACK_LIMITS_DEG = (-25.0, 25.0)
"""For a kind that has no limits of its own."""

RATES_DEG_S = {
    "aileron": 80.0,
    "rudder": 80.0,
    "spoiler": 80.0,
    "elevator": 60.0,
    "elevon": 60.0,
    "stabilator": 60.0,
    "ruddervator": 60.0,
    "canard": 60.0,
    "drag_rudder": 60.0,
    "gear_door": 60.0,
    "airbrake": 40.0,
    "nozzle_pitch": 40.0,
    "nozzle_yaw": 40.0,
    "le_flap": 30.0,
    "gear": 30.0,
    "nozzle_petal": 20.0,
    "flap": 10.0,
}
"""A kind that is not listed, such as a cockpit control, moves at once."""

SURFACES = frozenset(DEFAULT_LIMITS_DEG)
PITCHING = frozenset({"elevator", "stabilator", "elevon", "canard", "ruddervator"})
SPINNING = frozenset({"propeller", "wheel"})
GEAR = frozenset({"gear", "gear_door"})
ONE_WAY = frozenset({"flap", "le_flap", "airbrake", "spoiler", "drag_rudder"})


_SIDES: tuple[Side, ...] = ("left", "right", "centre")


@dataclass(frozen=True)
class ParsedName:
    kind: str | None = None
    side: Side | None = None
    meanings: frozenset[str] = frozenset()
    """The keys of vocabulary.toml whose words occur in the name."""

    def mentions(self, *meanings: str) -> bool:
        """Whether the name has any of these meanings."""
        return not self.meanings.isdisjoint(meanings)


@lru_cache(maxsize=4096)
def parse_name(name: str) -> ParsedName:
    lexicon, kinds = _vocabulary()
    meanings = frozenset(lexicon.meanings(name))
    kind = next((kind for kind, needed in kinds if needed <= meanings), None)
    return ParsedName(kind, next((side for side in _SIDES if side in meanings), None), meanings)


@cache
def _vocabulary() -> tuple[Lexicon, list[tuple[str, frozenset[str]]]]:
    table = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
    kinds = [(kind, frozenset(entry.split())) for kind, entries in table["kinds"] for entry in entries]
    return Lexicon(table["meanings"]), kinds
