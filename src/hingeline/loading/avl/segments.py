"""Cut AVL's surfaces at their sections, pair the two sides, and join the pieces again from root to tip.

So a wing comes out the same whether it is duplicated, given in halves or from tip to tip, or in several surfaces.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.loading.avl.geometry import AvlBlock, AvlControl, AvlSection

_MIRROR = np.array([1.0, -1.0, 1.0])
_STEEPEST_WING_DEG = 62.0
_SAME_PLACE, _TOUCHING = 1e-3, 0.05  # in chords


@dataclass(frozen=True)
class Segment:
    """The piece between two sections. Its upper side is to the left of the way from `start` to `end`, seen from behind.

    Its controls' gains are positive for a trailing edge that moves away from that side.
    """

    block: AvlBlock
    start: AvlSection
    end: AvlSection
    controls: tuple[AvlControl, ...]
    mirrored: bool = False

    @property
    def step(self) -> Floats:
        """Right and up."""
        return (self.end.leading_edge - self.start.leading_edge)[1:]

    @property
    def length(self) -> float:
        return math.hypot(*self.step)

    @property
    def chord(self) -> float:
        return (self.start.chord + self.end.chord) / 2

    @property
    def right(self) -> float:
        return float(self.start.leading_edge[1] + self.end.leading_edge[1]) / 2

    @property
    def is_steep(self) -> bool:
        return bool(abs(self.step[0]) < self.length * math.cos(math.radians(_STEEPEST_WING_DEG)))

    def reversed(self) -> "Segment":
        """The same piece, from its other end."""
        controls = tuple(replace(control, gain=-control.gain) for control in self.controls)
        return replace(self, start=_inverted(self.end), end=_inverted(self.start), controls=controls)

    def image(self, plane_y: float) -> "Segment":
        start, end = (
            replace(section, leading_edge=section.leading_edge * _MIRROR + [0.0, 2 * plane_y, 0.0])
            for section in (self.end, self.start)
        )
        controls = tuple(replace(control, gain=control.gain * control.duplicate_sign) for control in self.controls)
        return replace(self, start=start, end=end, controls=controls)


def _inverted(section: AvlSection) -> AvlSection:
    outline = section.outline and section.outline._replace(mean_line=-section.outline.mean_line)
    return replace(section, incidence_deg=-section.incidence_deg, outline=outline)


def placed_sections(block: AvlBlock, metres_per_unit: float) -> list[AvlSection]:
    """Scaled, moved and turned as their surface says, in metres."""
    return [
        replace(
            section,
            leading_edge=(section.leading_edge * block.scale + block.offset) * metres_per_unit,
            chord=float(section.chord * block.scale[0] * metres_per_unit),
            incidence_deg=section.incidence_deg + block.incidence_deg,
            drag_polar=section.drag_polar or block.drag_polar,
        )
        for section in block.sections
    ]


def segments_of(block: AvlBlock, metres_per_unit: float, is_half: bool) -> Iterator[Segment]:
    """With their images."""
    plane_y = 0.0 if is_half else None if block.duplicate_y is None else block.duplicate_y * metres_per_unit
    for start, end in pairwise(placed_sections(block, metres_per_unit)):
        whole = Segment(block, start, end, tuple(_controls_between(start, end)))
        if whole.chord <= 0 or whole.length < _SAME_PLACE * whole.chord:
            continue
        for segment in _split_at_centreline(whole):
            yield segment
            if plane_y is not None and abs(segment.right - plane_y) > _SAME_PLACE * segment.chord:
                yield segment.image(plane_y)


def _controls_between(start: AvlSection, end: AvlSection) -> Iterator[AvlControl]:
    """Those that both sections declare."""
    at_end = {(control.name, control.hinge < 0): control for control in end.controls}
    for one in start.controls:
        if (other := at_end.get((one.name, one.hinge < 0))) and (gain := (one.gain + other.gain) / 2):
            hinge = (one.hinge * start.chord + other.hinge * end.chord) / (start.chord + end.chord or 1.0)
            is_reversed = np.dot(one.hinge_axis[1:], (end.leading_edge - start.leading_edge)[1:]) < 0
            yield replace(one, gain=-gain if is_reversed else gain, hinge=hinge)


def _split_at_centreline(segment: Segment) -> list[Segment]:
    start, end = segment.start, segment.end
    y0, y1 = start.leading_edge[1], end.leading_edge[1]
    if y0 * y1 >= 0 or min(abs(y0), abs(y1)) < _SAME_PLACE * segment.chord:
        return [segment]
    share = float(y0 / (y0 - y1))
    middle = replace(
        start,
        leading_edge=start.leading_edge + share * (end.leading_edge - start.leading_edge),
        chord=start.chord + share * (end.chord - start.chord),
        incidence_deg=start.incidence_deg + share * (end.incidence_deg - start.incidence_deg),
    )
    return [replace(segment, end=middle), replace(segment, start=middle)]


def paired(segments: list[Segment]) -> list[Segment]:
    """Each piece on the right whose image is there too stands for both."""
    left = [segment for segment in segments if segment.right < -_SAME_PLACE * segment.chord]
    twins = [segment.image(0.0) for segment in left]
    twin_ends = np.reshape([_ends(twin) for twin in twins], (-1, 2, 4))
    found, used = [], set()
    for segment in (segment for segment in segments if segment.right >= -_SAME_PLACE * segment.chord):
        ends = _ends(segment)
        gaps = np.minimum(*(np.abs(twin_ends - each).max(axis=(1, 2)) for each in (ends, ends[::-1])))
        if (index := next((i for i in np.flatnonzero(gaps < 0.01 * segment.chord) if i not in used), None)) is None:
            found.append(segment)
            continue
        used.add(index)
        twin = left[index] if twins[index].step @ segment.step > 0 else left[index].reversed()
        gains = {control.name: control.gain for control in twin.controls}
        controls = (replace(each, duplicate_sign=gains.get(each.name, 0.0) / each.gain) for each in segment.controls)
        found.append(replace(segment, controls=tuple(controls), mirrored=True))
    return found + [segment for index, segment in enumerate(left) if index not in used]


def _ends(segment: Segment) -> Floats:
    return np.array([[*section.leading_edge, section.chord] for section in (segment.start, segment.end)])


def chains(segments: Iterable[Segment]) -> Iterator[list[Segment]]:
    """Runs of pieces that meet end to end. A fin's keeps the file's direction, and any other runs to the right."""
    left = [each.reversed() if not each.is_steep and each.step[0] < 0 else each for each in segments]
    while left:
        chain = [left.pop(0)]
        for _ in range(2):  # onward from its end, then from its start
            while found := _next_piece(chain[-1], left):
                chain.append(found[1])
                del left[found[0]]
            chain = [segment.reversed() for segment in chain[::-1]]
        yield chain


def _next_piece(last: Segment, segments: list[Segment]) -> tuple[int, Segment] | None:
    for index, segment in enumerate(segments):
        if touches(last.end, segment.start) or touches(last.end, segment.end):
            onward = segment if segment.step @ last.step > 0 else segment.reversed()
            is_alike = (onward.mirrored, onward.is_steep) == (last.mirrored, last.is_steep)
            is_gap_small = math.dist(last.end.leading_edge[1:], onward.start.leading_edge[1:]) < onward.length / 2
            if is_alike and is_gap_small and touches(last.end, onward.start):
                return index, onward
    return None


def touches(one: AvlSection, other: AvlSection) -> bool:
    """Whether they are in one place seen from the front, and overlap seen from above."""
    (x0, *place), (x1, *other_place) = one.leading_edge.tolist(), other.leading_edge.tolist()
    overlap = min(x0 + one.chord, x1 + other.chord) - max(x0, x1)
    is_near = math.dist(place, other_place) < _TOUCHING * max(one.chord, other.chord)
    return is_near and overlap > min(one.chord, other.chord) / 2
