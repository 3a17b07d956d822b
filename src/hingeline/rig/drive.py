"""A drive: which parts it takes, and where it sends them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from hingeline.common.errors import HingelineError, suggestion
from hingeline.rig.inputs import checked_inputs
from hingeline.rig.kinds import KINDS
from hingeline.rig.mixing import Inputs
from hingeline.rig.part import Part, Side

DriveFunction = Callable[[Part, Inputs], Any]
"""Gives a part's value in its own unit; for a part that spins, that much a second."""
Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Selector:
    """A part is taken if it meets every condition that is given."""

    parts: frozenset[str] | None = None
    group: frozenset[str] | None = None
    kinds: frozenset[str] | None = None
    side: str | None = None

    @property
    def specificity(self) -> float:
        ranks = ((3.0, self.parts), (2.0, self.group), (1.0, self.kinds))
        return next((rank for rank, names in ranks if names is not None), 0.0) + (0.5 if self.side else 0.0)

    def takes(self, part: Part) -> bool:
        conditions = ((part.name, self.parts), (part.group, self.group), (part.kind, self.kinds))
        return self.side in (None, part.side) and all(names is None or own in names for own, names in conditions)


def selector(among: Sequence[Part], parts: Names, group: Names, kinds: Names, side: str | None) -> Selector:
    """A kind that this model lacks is no mistake, so that one set of drives can serve many models."""
    side = "centre" if side == "center" else side
    known_names("side", side, get_args(Side))
    return Selector(
        known_names("part", parts, [part.name for part in among]),
        known_names("group", group, sorted({part.group for part in among} - {""})),
        known_names("kind", kinds, sorted({*KINDS, *(part.kind for part in among)})),
        side,
    )


def known_names(what: str, given: Names, known: Sequence[str]) -> frozenset[str] | None:
    if given is None:
        return None
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in names:
        if name not in known:
            raise HingelineError(f"There is no {what} {name!r}. {name_suggestion(str(name), known)}")
    return frozenset(names)


def name_suggestion(typed: str, known: Iterable[str]) -> str:
    """For names in any letter case, of which there may be too many to list."""
    spelt = {name.lower(): name for name in known if name}
    mend = suggestion(typed[:200], spelt)
    if mend.startswith("Did you mean '"):
        return f"Did you mean {spelt[mend[len('Did you mean ') + 1 : -2]]!r}?"
    listed = ", ".join(map(repr, list(spelt.values())[:12])) + (" and more" if len(spelt) > 12 else "")
    return f"Choose from: {listed}." if spelt else mend


class Drive:
    """Made by `Drives.add`. Use it in a `with` block to dispose of it at the end."""

    def __init__(self, selects: Selector, function: DriveFunction | None, clips: bool, stack: list["Drive"]) -> None:
        self.selects, self.function, self._stack = selects, function, stack
        self.clips = clips
        """Whether it plays the clips among the parts that it selects."""
        self.own_inputs: dict[str, float] = {}

    def set(self, **inputs: float) -> None:
        """Give this drive inputs of its own. For the others it follows the pilot."""
        self.own_inputs |= checked_inputs(inputs)

    def dispose(self) -> None:
        """Hand its parts to the next drive that takes them, or back to rest."""
        if self in self._stack:
            self._stack.remove(self)

    def takes(self, part: Part) -> bool:
        return (self.clips or part.motion != "clip") and self.selects.takes(part)

    def __enter__(self) -> "Drive":
        return self

    def __exit__(self, *_: object) -> None:
        self.dispose()
