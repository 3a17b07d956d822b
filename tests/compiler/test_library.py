"""Each function of the library against the function that it stands for."""

import itertools
import math
from contextlib import suppress

import numpy as np
import pytest

from hingeline.compiler.library import TRACED
from hingeline.physics import maths
from tests.support.kernels import Compiled, Shared, define, rows_with

_SIZES = [0.0, 1e-20, 1e-7, 1e-3, 0.1, 0.29, 0.31, 0.49999999999999994, 0.5, 0.99, 1.0, 1.5, math.pi / 2, 1.99, 2.0]
_SIZES += [2.5, 3.0, math.pi, 5.5, 8.0, 9.9, 20.25, 80.0, 1000.0]
ORDINARY = [sign * size for size in _SIZES for sign in (1, -1)]
EDGES = [math.nan, math.inf, -math.inf]
EXTREMES = {64: [5e-324, 1e-310, 1e-300, 700.0, -700.0, 1e300, 1.7e308], 32: [1e-44, 1e-37, 1e30, 3e38]}
PAIRS = list(itertools.product([0.0, 0.1, -0.3, 1.0, -1.0, 2.0, -2.0, 3.0, 7.5, 100.0, math.nan], repeat=2))
TOLERANCE = {64: 1e-12, 32: 3e-5}

OF_TWO = {"atan2", "arctan2", "pow", "power", "hypot", "fmod", "mod", "remainder", "copysign", "nextafter", "isclose"}
OF_TWO |= {"maximum", "minimum", "max", "min", "divmod"}
SPELT_OUT = {
    "clip": "f(x, y, 2.0), f(x, None, y), f(x, a_min=y, a_max=None)",
    "astype": "f(np.float64(np.clip(np.where(x == x, x, 0.0), -1e3, 1e3)), np.int64), f(np.float64(x), np.float64)",
    "where": "f(x, y, 2.0)",
    "ldexp": "f(x, 3 * int(y > 0) - 2)",
    "dist": "f((x, 1.0), (y, 3.0))",
    "fsum": "f((x, y, 1))",
    "sumprod": "f((x, 1.0), (y, 3.0))",
    "fma": "f(x, y, 0.5)",
    "any": "f((x, y))",
    "all": "f((x, y))",
}
EXACT = {
    "sqrt",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "round",
    "int",
    "fmod",
    "mod",
    "remainder",
    "divmod",
    "modf",
    "frexp",
}
EXACT |= {"ldexp", "ulp", "nextafter", "copysign", "min", "max", "minimum", "maximum", "clip"}
ANY_SIZE = {"exp", "log", "log1p", "log2", "log10", "sqrt", "frexp", "ulp", "asinh", "acosh", "tanh", "atan", "erf"}
NEAR_A_ROOT = {"sin", "cos", "tan", "lgamma"}
"""Their error is a share of 1 or of the argument, and not of the result."""
NOT_OF_NUMBERS = {len, range, enumerate, zip, np.float32, np.int64}
FUNCTIONS = [f for f in TRACED if f not in NOT_OF_NUMBERS and getattr(f, "__module__", "") != maths.__name__]


def outcomes(expression, pairs, bits, **names):
    """For each pair that Python does not raise at: the pair, what compiled code gives, and what Python does."""
    text = f"def find(x, y, shared):\n    return {expression}\n"
    find, shared = define(text, **names)["find"], Shared(knots=(-1.0, 0.125, 2.0, 2.5))
    pairs = [tuple(map(float, np.array(pair, f"f{bits // 8}"))) for pair in pairs]
    expected = {}
    for number, pair in enumerate(pairs):
        with np.errstate(all="ignore"), suppress(ValueError, ArithmeticError):
            if not np.iscomplexobj(result := find(*pair, shared)):
                expected[number] = np.array(result, float).ravel().astype(f"f{bits // 8}").tolist()
    size = len(next(iter(expected.values())))
    targets = ", ".join(f"row.values[{n}]" for n in range(size))
    program = define(f"def program(row, shared):\n    {targets} = find(row.x, row.y, shared)\n", find=find)["program"]
    compiled, rows = Compiled(program, bits, shared), rows_with(x=[x for x, _ in pairs], y=[y for _, y in pairs])
    found = compiled.in_machine_code(rows)
    assert repr(compiled.in_machine_code(rows, width=1)) == repr(found)
    return [(pairs[number], found[number]["values"][:size], wanted) for number, wanted in expected.items()]


def cases():
    """NumPy's twin of one of `math`'s is the same code, so float64 is enough for it."""
    for function in FUNCTIONS:
        name, is_numpys = function.__name__, getattr(function, "__module__", "numpy") == "numpy"
        is_twin = is_numpys and (hasattr(math, name) or name.startswith("arc"))
        for bits in (64,) if is_twin or name == "ulp" else (64, 32):
            yield pytest.param(function, bits, id=f"{'np.' * is_numpys}{name}-{bits}")


@pytest.mark.parametrize(("function", "bits"), list(cases()))
def test_a_function_of_numbers(function, bits):
    name, wrong = function.__name__, []
    expression = SPELT_OUT.get(name, "f(x, y)" if name in OF_TWO else "f(x)")
    pairs = PAIRS if "y" in expression else [(x, 0.0) for x in ORDINARY + EDGES + EXTREMES[bits] * (name in ANY_SIZE)]
    share = 0.0 if bits == 64 and name in EXACT else TOLERANCE[bits]
    for (x, y), found, wanted in outcomes(expression, pairs, bits, f=function):
        scale = max(1.0, abs(x)) if name in NEAR_A_ROOT and math.isfinite(x) else 1e-30
        scale *= 1.0 + wanted[0] ** 2 if name == "tan" and math.isfinite(x) else 1.0
        if found != pytest.approx(wanted, rel=share, abs=0.2 * share * scale, nan_ok=True):
            wrong.append((x, y, found, wanted))
    assert not wrong


def test_in_float32_the_next_number_is_float32s():
    for (x, y), found, _ in outcomes("math.nextafter(x, y), math.ulp(x)", PAIRS, 32):
        np.testing.assert_equal(found, [np.nextafter(np.float32(x), np.float32(y)), np.spacing(np.float32(abs(x)))])


@pytest.mark.parametrize("bits", [64, 32])
@pytest.mark.parametrize(
    "expression",
    [
        "x ** y, x ** 2.5, x ** -3",
        "x // y, x % y",
        "math.log(x, y), round(x, 1), np.round(y, decimals=-1)",
        "np.interp(x, shared.knots, (y, 1.0, -4.0, 2.0)), np.interp(x, (0, 2), [1, 4], left=-1.0, right=y + 1)",
        "np.interp(x, np.arange(-5.0, 50.0), np.arange(55.0) ** 2), np.interp(x, (0, 1, 1, 2), (0, 1, 5, 6))",
        "np.searchsorted(shared.knots, min(9, x)), np.searchsorted((0, 1, 2), min(9, x), side='right')",
    ],
)
def test_operators_and_tables(expression, bits):
    for pair, found, wanted in outcomes(expression, PAIRS, bits):
        assert found == pytest.approx(wanted, rel=TOLERANCE[bits], abs=1e-30, nan_ok=True), pair


def test_what_python_raises_at_gives_nan_or_infinity():
    text = """
def program(row, shared):
    row.vector = Vec3(math.sqrt(row.x), math.log(row.y), math.exp(row.z))
    row.x, row.y, row.z = math.acos(row.z), row.x**0.3, np.interp(row.x, shared.knots, (1.0, 2.0))
"""
    (found,) = Compiled(define(text)["program"]).in_machine_code(rows_with(x=[-1.0], y=[0.0], z=[1000.0]))
    np.testing.assert_equal(
        found["vector"] + found["x"] + found["y"] + found["z"], [np.nan, -np.inf, np.inf, *[np.nan] * 3]
    )


@pytest.mark.parametrize("bits", [64, 32])
def test_the_laws_own_functions_mean_the_same_on_floats(bits):
    for expression in (
        "maths.maximum(x, y), maths.minimum(x, y), maths.interp(x, shared.knots, (1.0, 2.0, 0.0, 3.0))",
        "maths.atan2(x, y), maths.log(x), maths.floor(x)",
        "maths.exp(x / 9), maths.sin(x / 9), maths.cos(x / 9)",
        "maths.hash_bits(maths.floor(abs(x)), 0), maths.hash_bits(maths.floor(abs(x)), 42)",
    ):
        for pair, found, wanted in outcomes(expression, PAIRS, bits, maths=maths):
            assert found == pytest.approx(wanted, rel=TOLERANCE[bits], nan_ok=True), (expression, pair)


def test_all_of_math_that_takes_floats_is_in_the_library():
    of_whole_numbers = {"comb", "factorial", "gcd", "isqrt", "lcm", "perm"}
    functions = {name for name, member in vars(math).items() if callable(member) and not name.startswith("_")}
    assert functions - of_whole_numbers - {function.__name__ for function in TRACED} == {"prod"}  # it is only operators
