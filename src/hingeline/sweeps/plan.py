"""Lays out every case's inputs before any is run, so that they cannot depend on how the work is split."""

import math
from collections.abc import Sized
from typing import Any

import numpy as np

from hingeline.common.arrays import Ints
from hingeline.common.errors import HingelineError
from hingeline.sweeps.table import Columns, as_column, as_dict, take_rows

MAX_CASES = 10_000_000
_SEEDS = 2**48  # few enough digits to pass through a spreadsheet unrounded
_SEED_STRIDE = 0x9E3779B97F4B  # odd, so no two cases of a study share a seed


def plan_cases(cases: Any, grid: Any, random: Any, repeats: int, seed: int) -> Columns:
    """Every case's inputs, as nested loops: the repeats outermost, then the listed cases, then each grid axis."""
    listed, axes, distributions = (
        {} if given is None else as_dict(what, given)
        for what, given in (("cases", cases), ("grid", grid), ("random", random))
    )
    _check_names([*listed, *axes, *distributions])
    factors = [_factor("cases", listed)] * bool(listed) + [_factor("grid", {name: axes[name]}) for name in axes]
    lengths = [len(next(iter(factor.values()))) for factor in factors]
    count = stride = _within_limit(repeats * math.prod(lengths))
    numbers = np.arange(count)
    inputs: Columns = {"case": numbers, "seed": _seeds(seed, numbers)}
    stride //= repeats
    for factor, length in zip(factors, lengths, strict=True):
        stride //= length
        inputs |= take_rows(factor, numbers // stride % length)
    inputs |= {name: _draw(name, distribution, seed, count) for name, distribution in distributions.items()}
    if inputs["seed"].dtype.kind not in "iu" or inputs["seed"].ndim > 1 or (inputs["seed"] < 0).any():
        raise HingelineError("An input named 'seed' decides the turbulence, so it must hold whole numbers from 0 up.")
    return inputs


def _check_names(names: list[str]) -> None:
    if "case" in names:
        raise HingelineError("The column 'case' holds each case's number. Give that input another name.")
    for name in names:
        if names.count(name) > 1:
            raise HingelineError(f"The input {name!r} is given twice. Keep it in one of cases, grid and random.")


def _within_limit(count: int) -> int:
    if count > MAX_CASES:
        raise HingelineError(f"That is {count:,} cases, and a sweep takes up to {MAX_CASES:,}. Split the study.")
    return count


def _factor(what: str, given: dict[str, Any]) -> Columns:
    """Columns that vary together: one factor of the full factorial design."""
    factor: Columns = {}
    rows = None
    for name, values in given.items():
        if _is_distribution(values):
            raise HingelineError(f"{what}[{name!r}] is a distribution. Pass it as random={{{name!r}: ...}}.")
        if isinstance(values, Sized) and getattr(values, "ndim", None) != 0:
            _within_limit(len(values))
        factor[name] = as_column(f"{what}[{name!r}]", values, rows)
        rows = len(factor[name])
    return factor


def _seeds(seed: int, numbers: Ints) -> Ints:
    first = np.random.default_rng(seed).integers(_SEEDS, dtype=np.uint64)
    return ((first + numbers.astype(np.uint64) * _SEED_STRIDE) % _SEEDS).astype(np.int64)


def _is_distribution(given: Any) -> bool:
    return hasattr(given, "rvs") or hasattr(given, "icdf")


def _draw(name: str, distribution: Any, seed: int, count: int) -> Any:
    """Each name has a stream of its own, so adding an input leaves the others' draws as they were."""
    what = f"random[{name!r}]"
    generator = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=tuple(name.encode(errors="replace"))))
    if not (_is_distribution(distribution) or callable(distribution)):
        raise HingelineError(f"{what} must be a distribution, such as scipy.stats.norm(0, 1). A list goes in grid.")
    try:
        if hasattr(distribution, "rvs"):  # asked for one row, a multivariate distribution drops that axis
            values = distribution.rvs(size=max(count, 2), random_state=generator)[:count]
        elif hasattr(distribution, "icdf"):
            values = distribution.sample(count, rng=generator)
        else:
            values = distribution(generator, count)
    except (TypeError, ValueError) as error:
        raise HingelineError(f"{what} could not be drawn from: {' '.join(str(error).split())}") from error
    return as_column(what, values, count)
