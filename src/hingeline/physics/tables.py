"""The sum of a coefficient model's terms, in the form that the step evaluates.

A table is a tree, with a level for each of its variables. A node is one breakpoint, and its weight is that of linear
interpolation. Tables on the same breakpoints share nodes, and zeros have none. The walk skips each branch that has no
weight for any aircraft in the tile, so it reads no memory by aircraft, and takes any spacing of breakpoints.

Differentiation takes every branch, so for that a table is a grid, which reads only the corners of one cell.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hingeline.physics.maths import any_lane, atan2, maximum, polynomial, sqrt, where
from hingeline.physics.vectors import Vec3

# Least-squares fits of atan(x) / x and asin(x) / x, in x². Up to these limits on x, the angles are within 5e-9 rad.
_ARCTANGENT_SERIES, _ARCTANGENT_LIMIT = (0.079331082, -0.138328923, 0.199725444, -0.333327695, 1.0), 0.41
_ARCSINE_SERIES, _ARCSINE_LIMIT = (0.050877693, 0.074627119, 0.166673303, 1.0), 0.3


class FlowVariables(NamedTuple):
    """What a term may depend on, apart from deflections. These are the first of the step's list of variables."""

    one: float
    alpha: float
    beta: float
    held_alpha: float
    held_beta: float
    abs_alpha: float
    """Of the held one. Vortex lift has a corner at 0."""
    p: float
    q: float
    r: float
    alphadot: float
    """pb/2V, qc/2V, rb/2V and alphadot c/2V."""
    per_airspeed: float
    """1/V, through which Reynolds number acts."""
    slipstream: float
    """The mean velocity that the propellers add to their far wakes, over V."""
    height: float
    """Of the centre of mass above the ground, in spans."""
    gear: float
    airbrake: float
    """Their extensions, from 0 to 1."""
    mach: float
    abs_beta: float
    sign_beta: float
    CT: float
    """The engines' mean: T / (rho n² D⁴) of a propeller, and T / (q S) of a jet."""
    CL: float
    """The sum of the terms that do not depend on it."""


class TermColumn(NamedTuple):
    """Three coefficients' shares of the product of two variables, which are given by their places in the list."""

    first: int
    second: int
    shares: Vec3


class TermColumns(NamedTuple):
    longitudinal: Sequence[TermColumn]
    """CX, CZ and Cm. In stability axes the first two are -CD and -CL."""
    lateral: Sequence[TermColumn]
    """CY, Cl and Cn."""


class Ramp(NamedTuple):
    """Rises from 0 at `start` to 1."""

    start: float
    slope: float


class TableNode(NamedTuple):
    """Its weight is its parent's, times `base` - `fall` + `rise`. One with no columns only bounds a search."""

    variable: int
    base: float
    rise: Ramp
    fall: Ramp
    parent_weight: int
    own_weight: int
    """Places in the list of variables."""
    after: int
    """The next node that is not below it."""
    columns: TermColumns


class ZeroRange(NamedTuple):
    """Within it, all the tables on one axis are zero."""

    variable: int
    low: float
    high: float


class GridAxis(NamedTuple):
    variable: int
    intervals: Sequence[Ramp]
    stride: int
    """The distance in a term's values from one breakpoint to the next."""
    corner_bit: int
    """The bit of a corner's number that is set for an interval's upper end."""


class GridTerm(NamedTuple):
    """A table times two variables. The two vectors give its coefficient's place and sign, as in `TermColumns`."""

    first: int
    second: int
    longitudinal: Vec3
    lateral: Vec3
    values: Sequence[float]


class TermGrid(NamedTuple):
    """Tables on the same breakpoints."""

    axes: Sequence[GridAxis]
    corners: int
    terms: Sequence[GridTerm]


class TermSum(NamedTuple):
    columns: TermColumns
    """The terms with no table."""
    nodes: Sequence[TableNode]
    """Depth first."""
    zero_ranges: Sequence[ZeroRange]
    """One for each node that has no parent. In ordinary flight they spare the walk."""
    grids: Sequence[TermGrid] = ()
    """The tables that are not among the nodes."""


class PartWeight(NamedTuple):
    part: int
    weight: float


class DeflectionSum(NamedTuple):
    offset: float
    parts: Sequence[PartWeight]


class VariablePair(NamedTuple):
    first: int
    second: int


class AeroTables(NamedTuple):
    """A `CoefficientModel`, as the step reads it. By default there is none."""

    is_used: bool = False
    replaces_panels: bool = False
    terms: TermSum = TermSum(TermColumns((), ()), (), ())
    lift_terms: TermSum = terms
    """Those that depend on CL."""
    deflections: Sequence[DeflectionSum] = ()
    products: Sequence[VariablePair] = ()
    """These two follow the `FlowVariables` in the list of variables. The nodes' weights come last."""
    list_length: int = 0
    reads_mach: bool = False
    reads_unusual: bool = False
    """Whether it reads any of the `FlowVariables` after `mach`."""
    has_lift_and_drag: bool = False
    has_stability_moments: bool = False
    is_off_centre: bool = False
    moment_centre: Vec3 = Vec3(0.0, 0.0, 0.0)
    area: float = 0.0
    lengths: Vec3 = Vec3(0.0, 0.0, 0.0)
    """The span, the chord and the span."""
    min_alpha: float = 0.0
    max_alpha: float = 0.0
    max_beta: float = 0.0
    min_airspeed: float = 1.0
    per_propeller: float = 0.0
    """1 over their number, if the slipstream is read."""
    alpha_stall_min: float = 0.0
    alpha_stall_max: float = 0.0
    stall_per_flap: float = 0.0
    flap: int = 0
    """That variable's place in the list."""


def add_terms(terms: TermSum, variables: list[float], longitudinal: Vec3, lateral: Vec3) -> tuple[Vec3, Vec3]:
    longitudinal = _add_columns(terms.columns.longitudinal, variables, longitudinal, 1.0)
    lateral = _add_columns(terms.columns.lateral, variables, lateral, 1.0)
    excess = 0.0
    for zero in terms.zero_ranges:
        excess = maximum(maximum(zero.low - variables[zero.variable], variables[zero.variable] - zero.high), excess)
    number = 0 if any_lane(excess > 0.0) else len(terms.nodes)
    while number < len(terms.nodes):
        node = terms.nodes[number]
        x = variables[node.variable]
        weight = (node.base - _ramp(node.fall, x) + _ramp(node.rise, x)) * variables[node.parent_weight]
        if any_lane(weight != 0.0):
            variables[node.own_weight] = weight
            longitudinal = _add_columns(node.columns.longitudinal, variables, longitudinal, weight)
            lateral = _add_columns(node.columns.lateral, variables, lateral, weight)
            number += 1
        else:
            number = node.after
    return longitudinal, lateral


def add_grids(
    grids: Sequence[TermGrid], variables: list[float], longitudinal: Vec3, lateral: Vec3
) -> tuple[Vec3, Vec3]:
    """Multilinear interpolation."""
    for grid in grids:
        for corner in range(grid.corners):
            index, weight = 0, 1.0
            for axis in grid.axes:
                lower, share = _interval(axis.intervals, variables[axis.variable])
                is_upper = (corner & axis.corner_bit) != 0
                index += (lower + is_upper) * axis.stride
                weight *= share if is_upper else 1.0 - share
            for term in grid.terms:
                value = term.values[index] * (variables[term.first] * variables[term.second] * weight)
                longitudinal, lateral = longitudinal + term.longitudinal * value, lateral + term.lateral * value
    return longitudinal, lateral


def _interval(intervals: Sequence[Ramp], x: float) -> tuple[int, float]:
    """The number of the one that holds `x`, or else of the nearest, and how far along it that is."""
    found, (start, slope) = 0, intervals[0]
    for number in range(1, len(intervals)):
        if x >= intervals[number].start:
            found, (start, slope) = number, intervals[number]
    return found, _ramp(Ramp(start, slope), x)


def _add_columns(columns: Sequence[TermColumn], variables: list[float], total: Vec3, weight: float) -> Vec3:
    for column in columns:
        total += column.shares * (variables[column.first] * variables[column.second] * weight)
    return total


def _ramp(ramp: Ramp, x: float) -> float:
    """At each corner it has the slope of the side above, so that a table has one there too."""
    share = (x - ramp.start) * ramp.slope
    share = where(share < 0.0, 0.0, share)
    return where(share < 1.0, share, 1.0)


def flow_angles(velocity_body: Vec3, per_airspeed: float) -> tuple[float, float]:
    """Alpha and beta. In ordinary flight, short series stand for the arctangents."""
    u, v, w = velocity_body
    tangent, sine = w / maximum(u, 1e-9), v * per_airspeed
    alpha = tangent * polynomial(tangent * tangent, _ARCTANGENT_SERIES)
    beta = sine * polynomial(sine * sine, _ARCSINE_SERIES)
    is_large = (abs(w) >= _ARCTANGENT_LIMIT * u) | (abs(sine) >= _ARCSINE_LIMIT)
    if any_lane(is_large):
        alpha, beta = where(is_large, atan2(w, u), alpha), where(is_large, atan2(v, sqrt(u * u + w * w)), beta)
    return alpha, beta
