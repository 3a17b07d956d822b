"""A moving part of a model, and a node that was rejected as one."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from hingeline.common.arrays import Floats, Triple
from hingeline.common.geometry import unit

Side = Literal["left", "right", "centre"]
Unit = Literal["deg", "rad", "m", "normalized"]
Motion = Literal["rotation", "translation", "clip"]

ASSUMED = "assumed"
"""An extra of the legs and doors that were hinged from their names alone."""


@dataclass(frozen=True)
class Hinge:
    """A line in the file's world axes and units, as the model was loaded. The axis has unit length."""

    point: Triple = (0.0, 0.0, 0.0)
    axis: Triple = (1.0, 0.0, 0.0)


@dataclass(frozen=True)
class Part:
    """One thing that moves. From the loaded pose it turns right-handed about its hinge, or slides along it.

    A part whose motion is "clip" plays an animation instead, from its start at 0 to its end at 1.
    """

    name: str
    kind: str
    side: Side = "centre"
    min: float = 0.0
    max: float = 0.0
    rest: float = 0.0
    unit: Unit = "deg"
    sense: int = 1
    """1 if a rising value moves it in its kind's usual direction, else -1.

    That is trailing edge down, to the right for a rudder, and up for gear. Gear whose direction is unknown has 0, and
    does not move.
    """
    source: str = "description"
    nodes: tuple[int, ...] = ()
    hinge: Hinge = Hinge()
    motion: Motion = "rotation"
    deg_per_unit: float = 1.0
    clip: int | None = None
    group: str = ""
    extras: Mapping[str, Any] = field(default_factory=dict)
    clip_seconds: float = 0.0
    """How long a "clip" part takes from start to end."""
    left_to_clip: int | None = None
    """The driven clip that animates this part's nodes. The mixing then leaves the part at rest."""
    radius: float = 0.0
    """A wheel's, in the file's units."""
    why: str = ""
    """How it was recognised, in words for the user."""
    positive: str = ""
    """What a rising value does, such as "trailing_edge_down": in its author's words, if it has any."""
    rate: float | None = None
    """How fast it may move, in its unit a second. None for its kind's usual rate, or its clip's own."""

    @property
    def is_manual_clip(self) -> bool:
        """Whether it is a clip that no control plays. At rest, it leaves its nodes alone."""
        return self.motion == "clip" and self.kind == "other"

    @property
    def si_per_unit(self) -> float:
        """From the part's own unit to a simulation's: radians for a turn, metres for a slide, 0 to 1 for a clip."""
        if self.unit == "deg":
            return math.radians(1.0)
        if self.unit == "normalized" and self.motion == "rotation":
            return math.radians(self.deg_per_unit)
        return 1.0

    @property
    def roll_sense(self) -> float:
        """Which way its trailing edge goes to roll right: 1 on the left, for down, and -1 on the right."""
        return {"left": 1.0, "right": -1.0, "centre": 0.0}[self.side]

    def deflect(self, share: Any) -> Any:
        """The value at a fraction of its throw, from -1 to 1 in its kind's usual direction. Takes arrays too."""
        neutral, share = min(max(0.0, self.min), self.max), np.clip(share * self.sense, -1.0, 1.0)
        return neutral + share * np.where(share > 0.0, self.max - neutral, neutral - self.min)

    def travel(self, share: Any) -> Any:
        """The value at a fraction of its travel, from 0 to 1 in its kind's usual direction. Takes arrays too."""
        start, end = (self.max, self.min) if self.sense < 0 else (self.min, self.max)
        return start + np.clip(share, 0.0, 1.0) * (end - start)


@dataclass(frozen=True)
class Skipped:
    """A node that looked like a part, and why it was rejected."""

    node: int
    name: str
    why: str
    may_hold_several: str | None = None
    """Its kind, if it may have been rejected only because it is several parts in one mesh."""


def has_authored_gear(parts: Iterable[Part]) -> bool:
    """Whether the model's author made its gear retract, by a clip, extras or overrides."""
    return any(part.kind == "gear" and ASSUMED not in part.extras for part in parts)


def make_hinge(point: Floats, axis: Floats) -> Hinge:
    """A `Hinge` from arrays, with its axis normalized and no negative zeros."""
    x, y, z = (point + 0.0).tolist()
    i, j, k = (unit(axis) + 0.0).tolist()
    return Hinge((x, y, z), (i, j, k))
