"""Converts a `CoefficientModel` to the trees of nodes that the step walks, or to grids."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.coefficients import CoefficientModel, CoefficientTerm
from hingeline.dynamics.constants import Airframe, to_vec3
from hingeline.physics.tables import (
    AeroTables,
    DeflectionSum,
    FlowVariables,
    GridAxis,
    GridTerm,
    PartWeight,
    Ramp,
    TableNode,
    TermColumn,
    TermColumns,
    TermGrid,
    TermSum,
    VariablePair,
    ZeroRange,
)
from hingeline.physics.vectors import Vec3

# Each coefficient's place among the longitudinal and lateral shares, and its sign there.
_PLACES = {
    "CX": (0, 1),
    "CD": (0, -1),
    "CZ": (1, 1),
    "CL": (1, -1),
    "Cm": (2, 1),
    "CY": (3, 1),
    "Cl": (4, 1),
    "Cn": (5, 1),
}
_HELD = {"alpha": "held_alpha", "beta": "held_beta"}
_ONE = FlowVariables._fields.index("one")
_UNUSUAL = set(FlowVariables._fields[FlowVariables._fields.index("mach") + 1 :])
_NO_COLUMNS, _NO_RAMP = TermColumns((), ()), Ramp(0.0, 0.0)
_MOST_SEARCHED = 4  # more breakpoints than these are split in two
_MOST_LEVELS = 4
_UNBOUNDED, _PAST_ROUNDING = 1e30, 1.0001

_Axis = tuple[int, tuple[float, ...]]
"""A variable's place, and its breakpoints."""


class _Branch:
    """The terms at one breakpoint of each of the axes that lead to it."""

    def __init__(self) -> None:
        self.shares: dict[VariablePair, list[float]] = defaultdict(lambda: [0.0] * 6)
        self.below: dict[_Axis, dict[int, _Branch]] = defaultdict(lambda: defaultdict(_Branch))

    def columns(self) -> TermColumns:
        longitudinal, lateral = (
            [TermColumn(*pair, Vec3(*shares[half])) for pair, shares in self.shares.items() if any(shares[half])]
            for half in (slice(3), slice(3, 6))
        )
        return TermColumns(longitudinal, lateral)


def with_tables(
    airframe: Airframe,
    aircraft: Aircraft,
    model: CoefficientModel,
    replaces_panels: bool,
    may_be_grid: Callable[[CoefficientTerm], bool] = lambda _: False,
) -> Airframe:
    numbers = {part.name: number for number, part in enumerate(aircraft.parts)}
    used = [name for name in model.deflections if name in model.variables]
    places = {name: place for place, name in enumerate(FlowVariables._fields)}
    first_deflection, first_product = len(places), len(places) + len(used)
    places = {name: place for place, name in enumerate(used, first_deflection)} | places
    products: dict[VariablePair, int] = {}

    def pair_of(factors: Sequence[str]) -> VariablePair:
        """The last factor, and the product of the others."""
        product, *others, last = [
            places[_HELD.get(name, name)] for name in (*factors, "one", "one")[: max(len(factors), 2)]
        ]
        for place in others:
            product = products.setdefault(VariablePair(product, place), first_product + len(products))
        return VariablePair(product, last)

    def tree_and_grids(reads_lift: bool) -> tuple[_Branch, list[TermGrid]]:
        terms: dict[bool, list[CoefficientTerm]] = {False: [], True: []}
        for term in (term for term in model.terms if ("CL" in (*term.times, *term.over)) == reads_lift):
            has_cells = min(map(len, term.breakpoints), default=0) > 1 and any(term.values)
            terms[has_cells and may_be_grid(term)].append(term)
        return _tree(terms[False], places, pair_of), _grids(terms[True], places, pair_of)

    plain, of_lift = tree_and_grids(False), tree_and_grids(True)
    first_weight, (area, span, chord) = first_product + len(products), model.sizes
    propellers = sum(engine.has_propeller for engine in airframe.engines)
    tables = AeroTables(
        is_used=True,
        replaces_panels=replaces_panels,
        terms=_term_sum(*plain, first_weight),
        lift_terms=_term_sum(*of_lift, first_weight),
        deflections=[
            DeflectionSum(mix.offset, [PartWeight(numbers[part], weight) for part, weight in mix.weights.items()])
            for mix in map(model.deflections.__getitem__, used)
        ],
        products=list(products),
        list_length=first_weight + _MOST_LEVELS,
        reads_mach="mach" in model.variables,
        reads_unusual=bool(model.variables & _UNUSUAL),
        has_lift_and_drag=model.has_lift_and_drag,
        has_stability_moments=model.axes == "stability",
        is_off_centre=any(model.moment_centre_body),
        moment_centre=to_vec3(model.moment_centre_body),
        area=area,
        lengths=Vec3(span, chord, span),
        min_alpha=model.alpha_range[0],
        max_alpha=model.alpha_range[1],
        max_beta=model.max_beta,
        min_airspeed=model.min_airspeed,
        per_propeller=1.0 / propellers if propellers and "slipstream" in model.variables else 0.0,
        alpha_stall_min=model.stall_alphas[0],
        alpha_stall_max=model.stall_alphas[1],
        stall_per_flap=model.stall_per_flap * ("flap" in places),
        flap=places.get("flap", _ONE),
    )
    return airframe._replace(tables=tables)


def _tree(
    terms: Iterable[CoefficientTerm], places: dict[str, int], pair_of: Callable[[Sequence[str]], VariablePair]
) -> _Branch:
    root = _Branch()
    for term in terms:
        (share, sign), pair, table = _PLACES[term.coefficient], pair_of(term.times), term.table
        axes = [(places[name], points) for name, points in zip(term.over, term.breakpoints, strict=True)]
        for indices, value in zip(np.argwhere(table).tolist(), table[table != 0].tolist(), strict=True):
            branch = root
            for axis, index in zip(axes, indices, strict=True):
                branch = branch.below[axis][index]
            branch.shares[pair][share] += sign * value
    return root


def _grids(
    terms: Iterable[CoefficientTerm], places: dict[str, int], pair_of: Callable[[Sequence[str]], VariablePair]
) -> list[TermGrid]:
    grids: dict[tuple[_Axis, ...], list[GridTerm]] = defaultdict(list)
    for term in terms:
        share, sign = _PLACES[term.coefficient]
        signs = [float(sign * (place == share)) for place in range(6)]
        axes = tuple(zip(map(places.__getitem__, term.over), term.breakpoints, strict=True))
        grids[axes].append(GridTerm(*pair_of(term.times), Vec3(*signs[:3]), Vec3(*signs[3:]), term.values))

    def grid_axis(axes: Sequence[_Axis], number: int) -> GridAxis:
        (variable, points), stride = axes[number], math.prod(len(inner) for _, inner in axes[number + 1 :])
        return GridAxis(variable, [_ramp(*ends) for ends in pairwise(points)], stride, 2**number)

    return [TermGrid([grid_axis(axes, n) for n in range(len(axes))], 2 ** len(axes), on) for axes, on in grids.items()]


def _term_sum(root: _Branch, grids: list[TermGrid], first_weight: int) -> TermSum:
    nodes, zero_ranges, number = _nodes(root, _ONE, first_weight, 0), [], 0
    while number < len(nodes):
        variable, base, rise, fall = nodes[number][:4]
        fallen = fall.start + _PAST_ROUNDING / fall.slope if fall.slope else _UNBOUNDED
        if rise.slope and not base:  # zero below its first breakpoint
            zero_ranges.append(ZeroRange(variable, -_UNBOUNDED, rise.start))
        else:
            zero_ranges.append(ZeroRange(variable, fallen, rise.start if rise.slope else _UNBOUNDED))
        number = nodes[number].after
    return TermSum(root.columns(), nodes, zero_ranges, grids)


def _nodes(branch: _Branch, parent_weight: int, own_weight: int, first: int) -> list[TableNode]:
    """Those below a branch, numbered from `first`."""
    nodes: list[TableNode] = []

    def add(
        variable: int, base: float, rise: Ramp, fall: Ramp, columns: TermColumns, below: Callable[[], None]
    ) -> None:
        number = len(nodes)
        nodes.append(TableNode(variable, base, rise, fall, parent_weight, own_weight, 0, columns))
        below()
        nodes[number] = nodes[number]._replace(after=first + len(nodes))

    def search(variable: int, ramps: list[Ramp], branches: dict[int, _Branch], run: list[int]) -> None:
        """A node that bounds a run of breakpoints, with them below it; or else the one breakpoint's own."""

        def below() -> None:
            if not run[1:]:
                nodes.extend(_nodes(branches[run[0]], own_weight, own_weight + 1, first + len(nodes)))
                return
            size = 1 if len(run) <= _MOST_SEARCHED else -(-len(run) // 3)
            for start in range(0, len(run), size):
                search(variable, ramps, branches, run[start : start + size])

        columns = _NO_COLUMNS if run[1:] else branches[run[0]].columns()
        add(variable, float(run[0] == 0), ramps[run[0]], ramps[run[-1] + 1], columns, below)

    def add_axis(variable: int, ramps: list[Ramp], branches: dict[int, _Branch]) -> None:
        """If its tables are zero over a stretch, as in ordinary flight, one node skips them all there."""
        indices = sorted(branches)
        gap, split = max(
            ((after - before, n) for n, (before, after) in enumerate(pairwise(indices), 1)), default=(0, 0)
        )

        def search_both_sides() -> None:
            for run in (indices[:split], indices[split:]):
                search(variable, ramps, branches, run)

        if gap > 2:
            add(variable, 1.0, ramps[indices[split]], ramps[indices[split - 1] + 1], _NO_COLUMNS, search_both_sides)
        else:
            search(variable, ramps, branches, indices)

    for (variable, points), branches in branch.below.items():
        add_axis(variable, [_NO_RAMP, *(_ramp(*ends) for ends in pairwise(points)), _NO_RAMP], branches)
    return nodes


def _ramp(start: float, end: float) -> Ramp:
    """Rounded so that it has reached 1 at the end."""
    slope = 1.0 / (end - start)
    return Ramp(start, slope if slope * (end - start) >= 1.0 else float(np.nextafter(slope, np.inf)))
