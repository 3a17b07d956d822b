"""Code means what it means in Python, with its source or without, or it is refused in one line."""

import math
import re
import textwrap

import pytest

from hingeline.common.errors import HingelineError
from tests.support.kernels import Compiled, Shared, define, in_python, random_rows, rows_with

NAMES = """
import enum, functools, random, time
from typing import NamedTuple
TABLE, OTHER, GRID = np.array([1.0, 4.0, 9.0]), np.array([-1.0, 0.5, 3.0]), np.arange(12.0).reshape(3, 4)
LIST, GAINS, RNG, total = [1.0, 2.0], {"x": 2.0, "y": 3.0}, np.random.default_rng(0), 0.0

class Mode(enum.Enum):
    FAST, SLOW = 1, 2

class Pair(NamedTuple):
    low: float
    high: float
    def within(self, x):
        return self.low if x < self.low else math.fabs(x)

class Curve:
    slope = 0.5
    def __call__(self, x):
        return self.slope * x if x > 0 else 0.0
    @property
    def noise(self):
        return random.random()
CURVE = Curve()

def doubled(function):
    @functools.wraps(function)
    def wrapper(*arguments, **named):
        return 2 * function(*arguments, **named)
    return wrapper

@doubled
def looked_up(index, table=TABLE, *, scale=1.0):
    return table[index] * scale

def twice(function, x):
    return function(function(x))

def perhaps(x):
    if x > 0:
        return x

def remembers(x, memory=[0.0]):
    memory[0] += x

def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)

def noted(row):
    row.y += 1.0
    return 1
"""

ANYWHERE = {
    "bools add up": "row.n = row.flag + (row.x > 0) - (not row.m)",
    "and and or give an operand": "row.x, row.y = (row.m and row.x) or row.y, row.flag or 2.5",
    "floor division": "row.x, row.y, row.n, row.m = row.x // -0.3, row.y % 0.1, row.n // -4, row.n % (row.m - 7)",
    "large whole numbers": "row.n = (((row.m + 2**30) * 1103515245 + 12345) % 2**31 >> 3) ^ (row.n << 2)",
    "whole powers": "row.x, row.y, row.n = 2**row.m, (-3.0) ** row.m, row.n**3",
    "equal squares cancel": "row.y = row.x / 7\nrow.x = row.y * row.y - abs(row.y) * abs(row.y)",
    "a name that an earlier iteration set": """
        for k, knot in enumerate(shared.knots):
            if k:
                row.y += knot * before
            before = knot""",
    "a table chosen by an if": "xs = TABLE if row.flag else OTHER if row.m else GRID[0, 1:]\nrow.x = xs[row.m % 3]",
    "a chosen table is an array": "table = TABLE if row.flag else OTHER\nrow.x = (table[1:] * 2)[1]",
    "a chosen table of two axes": "table = GRID if row.flag else GRID + 1\nrow.x = table[row.m % 3, 1]",
    "a record chosen by an if": "thing = shared.things[0] if row.flag else shared.things[2]\nrow.x = thing.weight",
    "None on some paths": "x = (1.0, None) if row.flag else (1.0, row.x)\nrow.y = 0.0 if x[1] is None else 1.0",
    "a tuple that changes its kind": "x = (None, 1)\nfor k in range(6):\n    row.n += x[0] is None\n    x = (k, 1)",
    "dicts with other keys": "d = {'a': 1.0} if row.flag else {}\nrow.x = d.get('a', 5.0)",
    "a list of its own": "xs = ys = [0.0]\nxs += [row.x]\nxs.append(row.y)\nxs[0] = 2.0\nrow.z = sum(ys)",
    "a filter": "row.z = sum(x for x in row.values if x > 0) + max(x if x < 1 else 0.0 for x in row.others)",
    "an iterator across a branch": "for k, x in zip(range(2), LIST):\n    if row.x > k:\n        row.y += x",
    "NumPy's numbers times a vector": "row.vector = TABLE[1] * row.vector + np.where(True, 2.0, 1.0) * row.vector",
    "a literal table": "row.x = (1.0, 5.0, 7.0, 8.0, 2.0)[row.m] + row.vector[row.m % 3]",
    "a tuple of tables": "row.x = (TABLE, OTHER)[1][row.m % 3] + LIST[row.flag]",
    "rows and columns": "row.x = np.interp(row.x, TABLE, GRID[:, row.m % 4]) + GRID[row.m % 3][1:][-1]",
    "default tables and decorators": "row.x = looked_up(row.m % 3) + looked_up(-1, OTHER, scale=row.y)",
    "objects of one's own": "row.x = CURVE(row.x) + Pair(-1.0, row.y).within(row.z) + GAINS['y'] * factorial(4)",
    "an enum": "row.x = 1.0 if Mode(1) == Mode.FAST else 2.0",
    "closures": "def add(x, by=row.y):\n    return x + by + k\nk = row.z\nrow.x = add(1.0) + (lambda *xs: xs[1])(1, k)",
    "a function that is passed on": "row.x = twice(lambda x: math.fabs(x) if x < 1 else TABLE[1], row.x)",
    "a target is found once": "row.values[noted(row)] += 1.0",
    "stores that may overlap": """
        row.values[shared.count - 2] = 1.0
        row.values[1] += row.x
        row.y = row.values[shared.count - 2]
        row.values[row.m % 3] = row.y + 1
        row.z = row.values[1]""",
    "a choice for each of many": "for k in range(len(shared.knots)):\n    if shared.knots[k] > 1:\n        row.x += k",
    "a range in steps": "for k in range(0, len(shared.knots), 2):\n    row.x += shared.knots[k + 1]",
    "in": "row.flag = row.m in (1, 3) and row.n not in (2, row.m)",
    "vectors compare": "row.flag = row.vector == Vec3(row.vector.x, row.vector.y, max(row.vector.z, 0.0))",
    "an assertion that is known to hold": "assert len(TABLE) == 3\nrow.x = 1.0",
    "a range that is empty": "row.n = len(range(row.n)) + len(range(0, row.n, -2))",
    "match": "match row.m:\n    case 1 | 2:\n        row.x = 1.0\n    case _:\n        row.x = 2.0",
}
WITH_SOURCE = {
    "a name that only some iterations set": """
        for k in range(5):
            if k == row.m:
                found = k * row.x
        row.y = found""",
    "is": "row.x = 1.0 if row.flag is True else 2.0",
    "a tuple of tables, indexed in flight": "row.x = (TABLE, OTHER)[row.flag][row.m % 3]",
    "while True": """
        def halved(x):
            while True:
                x /= 2
                if abs(x) < 1:
                    return x
        row.x = halved(row.x)""",
    "leaving nested loops": """
        for i in range(row.m):
            for j in range(6):
                if j == row.n:
                    break
                if row.values[j % 3] > 5:
                    return
                if j < i:
                    continue
                row.x += j
            else:
                continue
            row.y += 1""",
}
REFUSED = {
    "random": "row.x = random.random()",
    "NumPy's random": "row.x = RNG.normal()",
    "the clock": "row.x = time.time()",
    "print": "print(row.x)",
    "a global": "global total; total += row.x",
    "a global list": "LIST.append(1.0)",
    "a global list by another name": "xs = LIST; xs += [1.0]",
    "a global dict": "GAINS['x'] += 1.0",
    "a global array": "TABLE[0] = row.x",
    "a global array, by a method": "TABLE.fill(2.0)",
    "an object": "CURVE.slope += 1.0",
    "a constant": "shared.gain = 2.0",
    "a vector's member": "row.vector.x = 2.0",
    "an index out of range": "row.x = TABLE[3]",
    "an empty table": "row.x = TABLE[:0][row.m]",
    "a fractional index": "row.x = TABLE[row.x]",
    "a misspelt name": "row.x = row.xx",
    "raising": "assert row.x > 0",
    "records compared": "row.flag = shared.things[0] == shared.things[row.m % 3]",
    "records identified": "row.flag = shared.things[0] is shared.things[row.m % 3]",
    "an array made in flight": "row.x = np.linalg.norm(np.array([row.x, row.y]))",
    "an array compared in flight": "row.n = np.sum(TABLE == row.x)",
    "text": "row.x = 'fast'",
    "import": "import math",
}


def program(body, has_source):
    text = "def program(row, shared):\n" + textwrap.indent(textwrap.dedent(body).strip(), "    ") + "\n" + NAMES
    return define(text, has_source)["program"]


@pytest.mark.parametrize(
    ("name", "has_source"), [*((name, True) for name in ANYWHERE | WITH_SOURCE), *((name, False) for name in ANYWHERE)]
)
def test_it_gives_what_python_gives(name, has_source):
    function, rows = program((ANYWHERE | WITH_SOURCE)[name], has_source), random_rows(24)
    assert Compiled(function).in_machine_code(rows) == in_python(function, rows)


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_its_line(name, has_source):
    with pytest.raises(HingelineError, match=r"^<cell \d+>, line 3: program cannot be compiled: [^\n]+$"):
        Compiled(program(f"row.y = 1.0\n{REFUSED[name]}", has_source))


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("row.flag = perhaps(row.x) is None", "perhaps cannot be compiled: it must return the same kind"),
        ("remembers(row.x)", "remembers cannot be compiled: that list cannot be changed"),
        ("row.x = CURVE.noise", "Curve.noise cannot be compiled: 'random'"),
        ("row.n = factorial(row.m)", "calls itself without end"),
        ("row.x = looked_up()", "other arguments than (index, table, scale)"),
        ("try:\n    row.x = 1 / row.y\nexcept ZeroDivisionError:\n    pass", "a statement like 'try'"),
    ],
)
def test_a_refusal_names_the_innermost_function_and_the_cause(body, words, has_source):
    with pytest.raises(HingelineError, match=re.escape(words)):
        Compiled(program(body, has_source))


def test_a_while_loop_with_no_source_is_refused():
    with pytest.raises(HingelineError, match="or a while loop, for code with no source"):
        Compiled(program("while row.x > 1:\n    row.x /= 2", False))


def test_with_no_source_a_choice_for_each_of_a_long_list_is_assumed_and_checked():
    function = program(ANYWHERE["a choice for each of many"], False)
    shared, rows = Shared(knots=[k % 3 for k in range(100)]), random_rows(2)
    compiled = Compiled(function, shared=shared)
    assert compiled.in_machine_code(rows) == in_python(function, rows, shared)
    assert compiled.kernel.suits(*compiled.constants(Shared(knots=[k % 3 - 0.5 for k in range(100)])))
    assert not compiled.kernel.suits(*compiled.constants(Shared(knots=[k % 4 for k in range(100)])))
    assert not compiled.kernel.suits(*compiled.constants(Shared(knots=[], things=[])))


def every_way(body, rows, **shared):
    compiled = Compiled(program(body, True), shared=Shared(**shared))
    found = compiled.in_graph(rows)
    assert repr(compiled.in_machine_code(rows)) == repr(compiled.in_machine_code(rows, width=1)) == repr(found)
    return found


def test_an_index_past_an_end_takes_that_end():
    body = "row.y, row.z = TABLE[int(row.x)], shared.knots[int(row.x)]"
    found = every_way(body, rows_with(x=[-math.inf, -9, -1, 3, 1e30, math.nan]))
    assert [row["y"] + row["z"] for row in found] == [[1, 0.5], [1, 0.5], [9, 7], [9, 7], [9, 7], [1, 0.5]]


@pytest.mark.parametrize("things", [0, 3])
def test_an_item_that_a_list_lacks_reads_as_nan_and_cannot_be_written(things):
    body = """
        row.values[3] = row.values[-4] = row.values[shared.count] = 1.0
        row.vector = Vec3(row.values[3], shared.things[3].weight, shared.knots[row.m])"""
    rows = random_rows(2, things=things)
    for before, after in zip(rows, every_way(body, rows, things=Shared().things[:things], knots=[]), strict=True):
        assert (after["values"], after["others"]) == (before.values, before.others)
        assert all(map(math.isnan, after["vector"]))


def test_dividing_by_zero_never_stops_the_program():
    body = "row.n, row.m, row.x, row.y = row.n // row.m, row.n % row.m, 1 / row.x, 0.0**-1 + 1 / 0"
    found = every_way(body, rows_with(n=[5, -(2**63)], m=[0, -1], x=[0.0, -0.0]))
    assert [row["x"] + row["y"] + row["m"] for row in found] == [[math.inf, math.inf, 5], [-math.inf, math.inf, 0]]
