"""Follow aerofoil-like cuts from slice to slice, and across whatever interrupts them, into sheets."""

from collections.abc import Sequence

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.shape.slices import Cut

Sheet = list[Cut]
"""The clean cuts of one flat thing, by rising station. Stations that a nacelle or a strut spoils are missing."""

_THICKEST = 0.36
_STEEPEST_EDGE = 3.2  # 73° of sweep; beyond it lie strakes, dorsal fins and the sides of bodies
_STEEPEST_RISE = 2.0
_STEEPEST_CHORD = 0.5
_LONGEST_TIP = 12  # slices; a longer sheet is a surface of its own


def find_sheets(slices: Sequence[Sequence[Cut]], step: float) -> list[Sheet]:
    """The sheets in slices `step` apart, largest first."""
    runs = [run for run in _runs(slices, step) if _is_flat(run, step)]
    runs.sort(key=lambda run: -sum(cut.chord for cut in run))
    sheets = []
    while runs:
        sheet = runs.pop(0)
        while joining := [run for run in runs if _continues(sheet, run)]:
            nearest = min(joining, key=lambda run: _distance(sheet, run))
            runs.remove(nearest)
            sheet = sorted(sheet + nearest)
        sheets.append(sheet)
    taken = {cut for sheet in sheets if len(sheet) > _LONGEST_TIP for cut in sheet}
    free = [[cut for cut in cuts if cut not in taken] for cuts in slices]
    sheets = [_with_tip(sheet, free, step) for sheet in sheets]
    return sorted(sheets, key=lambda sheet: -sum(cut.chord for cut in sheet))


def edges_of(cuts: Sequence[Cut]) -> Floats:
    """One row a cut: station, front, back, level."""
    return np.array([(cut.station, cut.front, cut.back, cut.level) for cut in cuts])


def trend(edges: Floats, station: float) -> Floats:
    """The row that `edges` lead to at `station`, by Theil-Sen lines, which a fillet or a notch does not sway."""
    first, second = np.triu_indices(len(edges), 1)
    change = edges[second] - edges[first]
    slopes = np.median(change / change[:, :1], axis=0)
    row: Floats = np.median(edges + slopes * (station - edges[:, :1]), axis=0)
    return row


def _is_aerofoil(cut: Cut) -> bool:
    return cut.depth < _THICKEST * cut.chord and abs(cut.front_level - cut.back_level) < _STEEPEST_CHORD * cut.chord


def _follows(before: Cut, cut: Cut, step: float) -> bool:
    slack = min(_STEEPEST_EDGE * step + 0.02 * cut.chord, 0.6 * max(cut.chord, before.chord))
    return (
        max(abs(cut.front - before.front), abs(cut.back - before.back)) < slack
        and abs(cut.level - before.level) < _STEEPEST_RISE * step
        and abs(cut.depth - before.depth) < 0.7 * step + 0.01 * cut.chord
    )


def _runs(slices: Sequence[Sequence[Cut]], step: float) -> list[Sheet]:
    runs: list[Sheet] = []
    growing: list[Sheet] = []
    for cuts in slices:
        ends, growing = growing, []
        for cut in sorted(filter(_is_aerofoil, cuts), key=lambda cut: -cut.chord):
            run = next((run for run in ends if _follows(run[-1], cut, step)), None)
            if run is None:
                runs.append(run := [])
            else:
                ends.remove(run)
            run.append(cut)
            growing.append(run)
    return runs


def _is_flat(run: Sheet, step: float) -> bool:
    """A slice of a fuselage or a nacelle can be as slender as an aerofoil, but such a body is as deep as it is wide."""
    return len(run) >= 3 and len(run) * step > 1.2 * sorted(cut.depth for cut in run)[len(run) // 2]


def _distance(sheet: Sheet, run: Sheet) -> float:
    return max(run[0].station - sheet[-1].station, sheet[0].station - run[-1].station)


def _continues(sheet: Sheet, run: Sheet) -> bool:
    distance = _distance(sheet, run)
    if distance <= 0:
        return False
    outward = run[0].station > sheet[-1].station
    near, met = (sheet[-12:], run[1]) if outward else (sheet[:12], run[-2])
    _, front, back, level = trend(edges_of(near), met.station)
    chord = max(cut.chord for cut in near)
    return bool(
        distance < 2.0 * chord
        and abs(met.front - front) + abs(met.back - back) < 0.4 * chord + 0.4 * distance
        and abs(met.level - level) < 0.1 * chord + 0.25 * distance
        and 0.5 * chord < met.chord < 2.0 * chord
    )


def _with_tip(sheet: Sheet, slices: Sequence[Sequence[Cut]], step: float) -> Sheet:
    """A rounded or raked tip narrows too fast to count as a run."""
    sheet = list(sheet)
    for cuts in slices:
        last = sheet[-1]
        slack = _STEEPEST_EDGE * step
        sheet += [
            cut
            for cut in cuts
            if 0 < cut.station - last.station < 1.5 * step
            and last.front - slack < cut.front < cut.back < last.back + slack
            and abs(cut.level - last.level) < _STEEPEST_RISE * step
            and cut.depth < last.depth + step
        ][:1]
    return sheet
