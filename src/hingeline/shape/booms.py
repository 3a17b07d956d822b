"""Tail booms beside the fuselage."""

from dataclasses import dataclass

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.layout import Layout
from hingeline.shape.slices import AFT, Cut


@dataclass(frozen=True, eq=False)
class Boom:
    """The right one of a pair."""

    front: Floats
    length: float
    diameter: float


def find_booms(spanwise: list[list[Cut]], step: float, layout: Layout) -> tuple[Boom, ...]:
    """Whatever runs from the wing back to the tail, with open air between it and the centreline."""
    tail = layout.tailplane or next(iter(layout.fins), None)
    if tail is None:
        return ()
    wing, pieces, is_open = layout.wing, list[Cut](), False
    for cuts in spanwise:
        edges, chords = wing.at(np.array([cut.station for cut in cuts]))
        backs, front = edges[:, AFT] + chords, tail.leading_edges[:, AFT].min()
        linking = [
            c
            for c, back in zip(cuts, backs, strict=True)
            if c.front < back < front - 0.5 * wing.mean_chord and c.back > front
        ]
        if pieces and not linking:
            break
        is_open = is_open or not linking
        pieces += linking[:1] if is_open else []
    if not pieces or pieces[0].station < 2 * len(pieces) * step or pieces[0].station < 0.12 * wing.span:
        return ()
    front, back = min(cut.front for cut in pieces), max(cut.back for cut in pieces)
    middle = pieces[len(pieces) // 2]
    right = 0.5 * (pieces[0].station + pieces[-1].station)
    return (Boom(np.array([front, right, middle.front_level]), back - front, len(pieces) * step),)
