"""The fuselage and nacelles of an AVL model. Besides BODY, authors draw them as long flat surfaces and as rings."""

import math
from typing import NamedTuple

import numpy as np

from hingeline.aircraft.description import Station
from hingeline.aircraft.sections.outline import CHORD_SHARES
from hingeline.common.arrays import Floats, Triple
from hingeline.estimate.rounding import round_figures, round_point
from hingeline.loading.avl.geometry import AvlBlock
from hingeline.loading.avl.segments import placed_sections

_MIN_FINENESS = 4.0  # a flat surface's chord over its span, where a very slender delta has 3
_MIN_LENGTH_SHARE = 0.5  # of the aircraft's length, which a strake or a dorsal fin has not
_STATION_SHARES = CHORD_SHARES[::5]


class RingNacelle(NamedTuple):
    exit_m: Triple
    diameter_m: float


def ring_nacelle(block: AvlBlock, metres_per_unit: float) -> RingNacelle | None:
    """A surface that closes on itself, and is longer than it is wide."""
    sections = placed_sections(block, metres_per_unit)
    edges = np.array([section.leading_edge for section in sections])
    low, high, chord = edges.min(axis=0), edges.max(axis=0), max(section.chord for section in sections)
    width, height = (high - low)[1:]
    if math.dist(edges[0, 1:], edges[-1, 1:]) >= 0.05 * min(width, height) or max(width, height) > chord:
        return None
    exit_m = (low + high) / 2 + [chord, 0.0, 0.0]
    return RingNacelle(round_point(exit_m * [1.0, np.sign(exit_m[1]), 1.0]), round_figures((width + height) / 2))


def is_flat_body(block: AvlBlock, aircraft_length: float) -> bool:
    """Whether a surface is the fuselage's plan or side view. The length is in the file's unit."""
    sections = placed_sections(block, 1.0)
    chord, edges = max(each.chord for each in sections), np.array([each.leading_edge[1:] for each in sections])
    span = max(np.ptp(edges[:, 1]), 2 * np.abs(edges[:, 0]).max())
    return chord > _MIN_FINENESS * span and ("NOWA" in block.flags or chord > _MIN_LENGTH_SHARE * aircraft_length)


def fuselage_stations(blocks: list[AvlBlock], metres_per_unit: float) -> tuple[Station, ...]:
    """Round the bodies and flat views on the centreline. Where only one view is given, it is as wide as it is high."""
    if not blocks:
        return ()
    outlines = np.concatenate([_edges(block, metres_per_unit) for block in blocks])
    aft = outlines[:, :, 0].min() + np.ptp(outlines[:, :, 0]) * _STATION_SHARES
    stations = []
    for x in aft:
        start, end = outlines[:, 0], outlines[:, 1]
        shares = (x - start[:, 0]) / np.where(end[:, 0] == start[:, 0], 1e-12, end[:, 0] - start[:, 0])
        cut = (start + shares[:, None] * (end - start))[np.abs(shares - 0.5) < 0.5 + 1e-6]
        if len(cut):
            width, height = 2 * np.abs(cut[:, 1]).max(), np.ptp(cut[:, 2])
            stations.append((x, (cut[:, 2].min() + cut[:, 2].max()) / 2, width, height))
    table = np.array(stations)
    if table[:, 2:].max(axis=0).min() < 0.1 * table[:, 2:].max():
        table[:, 2:] = table[:, 2:].max(axis=1, keepdims=True)
    return tuple(
        Station(aft_m=round(x, 6), up_m=round(up, 6), width_m=round_figures(width), height_m=round_figures(height))
        for x, up, width, height in table.tolist()
    )


def _edges(block: AvlBlock, metres_per_unit: float) -> Floats:
    """(edges, 2 ends, 3): the straight lines of a block's outlines."""
    if outline := block.outline:
        x, radius = outline.leading_edge + outline.chord * CHORD_SHARES, outline.chord * outline.thickness / 2
        axis = outline.chord * outline.mean_line
        lines = [np.column_stack([x, radius, axis + side * radius]) for side in (1, -1)]
        lines = [(line * block.scale + block.offset) * metres_per_unit for line in lines]
    else:
        sections = placed_sections(block, metres_per_unit)
        trailing = [section.leading_edge + np.array([section.chord, 0.0, 0.0]) for section in sections[::-1]]
        lines = [np.array([*(section.leading_edge for section in sections), *trailing, sections[0].leading_edge])]
    return np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in lines])
